//! An unused parameter goes, with the argument that each call passes for it.

use cyclens_syntax::Role;
use foldhash::HashMap;

use crate::code::functions::Function;
use crate::code::operands;
use crate::module::Module;
use crate::parts::Parts;

pub fn parameters(module: &Module) -> Parts<'_> {
    let (mut functions, mut parts) = (Vec::new(), Vec::new());
    for (index, item) in module.items.iter().enumerate() {
        // An intrinsic's type is fixed, and a call of a variadic function writes the type again.
        let is_fixed = |it: &Function| it.name.starts_with("llvm.") || it.is_variadic && module.is_called(&it.name);
        for function in Function::all_in(&item.tree).filter(|it| !is_fixed(it)) {
            let is_unused =
                |&place: &usize| function.parameters[place].value.is_none_or(|it| !item.values().is_used(it));
            parts.extend((0..function.parameters.len()).filter(is_unused).map(|place| (functions.len(), place)));
            functions.push((index, function));
        }
    }
    Parts::new(parts, move |chunk, draft| {
        let mut changed = HashMap::default();
        for own in chunk.chunk_by(|a, b| a.0 == b.0) {
            let (item, function) = &functions[own[0].0];
            let goes = move |place| own.binary_search(&(own[0].0, place)).is_ok();
            function.set_parameters(draft.patch(*item), goes, &[]);
            changed.insert(function.name.clone(), goes);
        }
        for (index, tree) in module.items.iter().map(|item| &item.tree).enumerate() {
            for callee in
                tree.name_ids().filter(|&name| tree[name].role == Role::Callee && tree[name].value().is_none())
            {
                if let Some(goes) = changed.get(&tree.bare_name(callee)) {
                    operands::delete(draft.patch(index), tree[callee].op, goes);
                }
            }
        }
    })
}
