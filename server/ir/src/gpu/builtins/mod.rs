//! The intrinsics, library functions and MLIR ops through which threads differ or wait for each other.

mod assembly;
mod tables;

use std::sync::LazyLock;

use foldhash::HashMap;

pub(super) use assembly::of_assembly;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Builtin {
    pub gives: Gives,
    /// All threads of this scope must reach it together, at the same place in the code.
    pub waits: Option<Scope>,
    /// Of an id or a size: 0, 1 or 2 for x, y or z.
    pub axis: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    Wave,
    Group,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gives {
    ThreadId(Id),
    /// Differs between the waves of a work-group.
    WaveId,
    /// Differs between threads whatever its operands, as a shader's input or a scan does.
    PerLane,
    Atomic,
    /// The same in a whole wave, whatever its operands.
    WaveWide,
    /// The same in a whole work-group, whatever its operands.
    GroupWide,
    /// The same in a whole wave if its second argument is: the lane whose value it gives.
    ReadLane,
    /// How many threads a scope has.
    Size(Scope),
    /// Differs only if an operand does.
    Computed,
}

/// What an id counts from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Id {
    InWave,
    InGroup,
    InGrid,
    /// A mask of lanes, or the like.
    Other,
}

/// The arguments that are integer constants, by index.
pub(super) type Arguments<'a> = &'a dyn Fn(usize) -> Option<i128>;

impl Builtin {
    pub const fn giving(gives: Gives) -> Builtin {
        Builtin { gives, waits: None, axis: None }
    }

    pub const fn barrier(waits: Option<Scope>) -> Builtin {
        Builtin { waits, ..Builtin::giving(Gives::GroupWide) }
    }
}

#[derive(Clone, Copy)]
enum Meaning {
    Gives(Gives),
    /// It also waits for the whole work-group.
    Collective(Gives),
    By(fn(Arguments) -> Builtin),
}

/// Names, with spaces between. One that ends in `*` also stands for those that go on after a `.` or a `_`.
type Rows = &'static [(&'static str, Meaning)];

struct Table(LazyLock<HashMap<&'static str, (Meaning, bool)>>);

fn index(rows: Rows) -> HashMap<&'static str, (Meaning, bool)> {
    let entry = |name: &'static str, meaning| (name.trim_end_matches('*'), (meaning, name.ends_with('*')));
    rows.iter().flat_map(|&(names, meaning)| names.split_ascii_whitespace().map(move |it| entry(it, meaning))).collect()
}

impl Table {
    /// The longest name that fits decides.
    fn get(&self, name: &str, argument: Arguments) -> Option<Builtin> {
        const LONGEST: usize = 64;
        let head = &name[..name.floor_char_boundary(LONGEST)];
        let mut families = head.rmatch_indices(['.', '_']).filter_map(|(end, _)| self.0.get(&name[..end]));
        let builtin = match self.0.get(name).or_else(|| families.find(|(_, is_family)| *is_family))?.0 {
            Meaning::Gives(gives) => Builtin::giving(gives),
            Meaning::Collective(gives) => Builtin { gives, ..Builtin::barrier(Some(Scope::Group)) },
            Meaning::By(meaning) => meaning(argument),
        };
        let passed = || argument(0).and_then(|axis| u8::try_from(axis).ok()).filter(|&axis| axis < 3);
        Some(Builtin { axis: name.rsplit(['.', '_']).next().and_then(axis_named).or_else(passed), ..builtin })
    }
}

pub(super) fn axis_named(name: &str) -> Option<u8> {
    (0..).zip(["x", "y", "z"]).find_map(|(axis, own)| (name == own).then_some(axis))
}

/// Whether a name is `family`, or starts with it and a dot.
pub(super) fn is_in(name: &str, family: &str) -> bool {
    name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

pub(super) fn is_in_any(name: &str, families: &[&str]) -> bool {
    families.iter().any(|family| is_in(name, family))
}

/// What a function or a variable is, by its name with no sigil.
pub(super) fn of_symbol(symbol: &str, argument: Arguments) -> Option<Builtin> {
    let (table, name) = match symbol.split_once('.') {
        Some(("llvm", intrinsic)) => match intrinsic.split_once('.')? {
            ("amdgcn" | "r600", name) => (&tables::AMDGPU, name),
            ("nvvm" | "cuda", name) => (&tables::NVVM, name),
            ("dx" | "spv", name) => (&tables::HLSL, name),
            _ => return None,
        },
        Some(("dx", name)) => (&tables::DXIL, name.strip_prefix("op.")?),
        Some(("_Z8spirv", name)) => (&tables::SPIRV, name),
        _ => {
            let plain = unmangled(symbol);
            match plain.unwrap_or(symbol).strip_prefix("__") {
                Some(name) => match name.strip_prefix("spirv_") {
                    Some(name) => (&tables::SPIRV, name.trim_start_matches("BuiltIn")),
                    None => (&tables::DEVICE_LIBRARIES, name),
                },
                // OpenCL's functions are overloaded, and so always mangled.
                None => (&tables::OPENCL, plain?),
            }
        }
    };
    table.get(name, argument)
}

/// What an MLIR op is by its name. Its clauses may say more.
pub(super) fn of_mlir_op(name: &str, argument: Arguments) -> Option<Builtin> {
    match name.split_once('.')? {
        ("rocdl", name) => tables::AMDGPU.get(name, argument),
        ("nvvm", name) if !matches!(name, "barrier" | "barrier.reduction") => tables::NVVM.get(name, argument),
        ("gpu" | "amdgpu" | "nvgpu" | "nvvm" | "memref" | "llvm", _) => tables::MLIR.get(name, argument),
        _ => None,
    }
}

/// The `barrier` of `_Z7barrierj`.
fn unmangled(symbol: &str) -> Option<&str> {
    let rest = symbol.strip_prefix("_Z")?;
    let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    rest.get(..length.parse().ok()?)
}

#[cfg(test)]
#[test]
fn a_name_is_found_whole_or_by_its_family() {
    let find = |symbol| of_symbol(symbol, &|_| Some(1)).map(|it| (it.gives, it.axis));
    assert_eq!(find("_Z12get_local_idj"), Some((Gives::ThreadId(Id::InGroup), Some(1))));
    assert_eq!(find("llvm.nvvm.read.ptx.sreg.ntid.z"), Some((Gives::Size(Scope::Group), Some(2))));
    let others = ["barrier", "_Z12barrier_initj", "_Z99short", "llvm.amdgcn.s.barrier.join", "_Z11atomic_loadPi"];
    assert_eq!(others.map(find), [None; 5]);
}
