//! The text of a pass pipeline: LLVM's `function(a<x;y>,loop(b))` and MLIR's `builtin.module(a{x=1},func.func(b))`.

/// No real pipeline nests deeper, and a chain's text grows with its depth.
const DEEPEST: usize = 16;

/// One pass, with the managers round it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chain {
    /// Without parameters.
    pub pass: String,
    /// A pipeline of that pass alone.
    pub text: String,
}

/// Each pass of a pipeline, in order.
pub fn chains(pipeline: &str) -> Vec<Chain> {
    let (mut chains, mut managers) = (Vec::new(), Vec::new());
    let (mut start, mut in_parameters) = (0, 0usize);
    for (at, c) in pipeline.char_indices().chain([(pipeline.len(), ',')]) {
        match c {
            '<' | '{' => in_parameters += 1,
            '>' | '}' => in_parameters = in_parameters.saturating_sub(1),
            '(' | ',' | ')' if in_parameters == 0 => {
                let element = pipeline[start..at].trim();
                start = at + 1;
                if c == '(' {
                    managers.push(element);
                } else if !name(element).is_empty() && managers.len() <= DEEPEST {
                    let opening: String = managers.iter().flat_map(|manager| [manager, "("]).collect();
                    let text = format!("{opening}{element}{}", ")".repeat(managers.len()));
                    chains.push(Chain { pass: name(element).to_owned(), text });
                }
                if c == ')' {
                    managers.pop();
                }
            }
            _ => {}
        }
    }
    chains
}

/// The name of a pipeline's pass, if it is one pass in no manager.
pub fn single_pass(pipeline: &str) -> Option<&str> {
    let pass = name(pipeline);
    matches!(&chains(pipeline)[..], [only] if only.pass == pass).then_some(pass)
}

fn name(element: &str) -> &str {
    element.split(['<', '{']).next().unwrap_or(element)
}

#[cfg(test)]
#[test]
fn each_pass_keeps_its_managers_and_parameters() {
    let texts = |pipeline| chains(pipeline).into_iter().map(|chain| chain.text).collect::<Vec<_>>();
    assert_eq!(texts("f<e>(a<x;y>,loop(b)),c"), ["f<e>(a<x;y>)", "f<e>(loop(b))", "c"]);
    assert_eq!(texts("m(\n  a{p=f(x),y},\n  f(\n    b\n  )\n)"), ["m(a{p=f(x),y})", "m(f(b))"]);
    assert_eq!((single_pass("a<x,y>"), single_pass("loop(a)"), single_pass("a,b")), (Some("a"), None, None));
}
