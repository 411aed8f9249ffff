//! The text of a pass pipeline: LLVM's `function(a<x;y>,loop(b))` and MLIR's `builtin.module(a{x=1},func.func(b))`.

/// No real pipeline nests deeper, and a chain's text grows with its depth.
const DEEPEST: usize = 16;

/// One pass, with the managers round it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chain {
    /// Without parameters.
    pub pass: String,
    /// With them.
    pub element: String,
    /// A pipeline of that pass alone.
    pub text: String,
    /// Outermost first, each with where it starts in the pipeline.
    managers: Vec<(usize, String)>,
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
                    managers.push((at, element.to_owned()));
                } else if !name(element).is_empty() && managers.len() <= DEEPEST {
                    let opening: String = managers.iter().flat_map(|(_, manager)| [manager, "("]).collect();
                    let text = format!("{opening}{element}{}", ")".repeat(managers.len()));
                    chains.push(Chain {
                        pass: name(element).to_owned(),
                        element: element.to_owned(),
                        text,
                        managers: managers.clone(),
                    });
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

/// A pipeline of some of another's passes. Those that shared a manager still do.
pub fn join(chains: &[Chain]) -> String {
    let (mut text, mut open) = (String::new(), &[][..]);
    for chain in chains {
        let shared = chain.managers.iter().zip(open).take_while(|(own, other)| own == other).count();
        text.extend([&*")".repeat(open.len() - shared), if text.is_empty() { "" } else { "," }]);
        let start: usize = chain.managers[..shared].iter().map(|(_, manager)| manager.len() + 1).sum();
        text += &chain.text[start..chain.text.len() - chain.managers.len()];
        open = &chain.managers;
    }
    text + &")".repeat(open.len())
}

/// On one line, the last pipeline that `--dump-pass-pipeline` or `-print-pipeline-passes` wrote into a text.
pub fn printed_in(text: &str) -> Option<String> {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    if let Some(heading) = lines.iter().rposition(|line| line.starts_with("Pass Manager with ")) {
        let dump: String = lines[heading + 1..].iter().copied().take_while(|line| !line.is_empty()).collect();
        // MLIR pads a pass's options with spaces.
        let words: Vec<&str> = dump.split(' ').filter(|word| !word.is_empty()).collect();
        return Some(words.join(" ").replace("{ ", "{").replace(" }", "}"));
    }
    let is_pipeline = |line: &&&str| {
        line.starts_with(|c: char| c.is_ascii_lowercase()) && line.contains([',', '(', '<']) && !line.contains(' ')
    };
    lines.iter().rfind(is_pipeline).map(|line| line.to_string())
}

/// The name of a pipeline's pass, if it is one pass in no manager.
pub fn single_pass(pipeline: &str) -> Option<&str> {
    let pass = name(pipeline);
    matches!(&chains(pipeline)[..], [only] if only.pass == pass).then_some(pass)
}

/// Gives every mention of one of MLIR's passes more options, also one inside the options of another.
pub fn with_options(pipeline: &str, pass: &str, options: &str) -> String {
    let mut edited = pipeline.to_owned();
    for end in mentions(pipeline, pass).rev().map(|start| start + pass.len()) {
        match pipeline[end..].starts_with('{') {
            true => edited.insert_str(end + 1, &format!("{options} ")),
            false => edited.insert_str(end, &format!("{{{options}}}")),
        }
    }
    edited
}

/// Leaves out every mention of one of MLIR's passes, with its options.
pub fn without(pipeline: &str, pass: &str) -> String {
    let mut edited = pipeline.to_owned();
    for start in mentions(pipeline, pass).rev() {
        let mut depth = 0;
        let length = edited[start..].find(|c| {
            depth += i64::from(c == '{') - i64::from(c == '}');
            depth < 0 || depth == 0 && matches!(c, ',' | ')')
        });
        let end = length.map_or(edited.len(), |length| start + length);
        let before = edited[..start].trim_end().strip_suffix(',').map_or(start, str::len);
        edited.replace_range(if edited[end..].starts_with(',') { start..end + 1 } else { before..end }, "");
    }
    edited
}

/// Where the name stands as a pass, and not as a part of another name, or as an option's.
fn mentions(pipeline: &str, pass: &str) -> impl DoubleEndedIterator<Item = usize> {
    let is_whole = |&start: &usize| {
        let (before, after) = (pipeline[..start].trim_end(), &pipeline[start + pass.len()..]);
        before.ends_with(['(', ',', '=', '{', '"'])
            && (after.is_empty() || after.starts_with([',', ')', '{', '}', ' ', '"', '\n']))
    };
    pipeline.match_indices(pass).map(|(start, _)| start).filter(is_whole).collect::<Vec<_>>().into_iter()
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
    let mut some = chains("f(a,b,loop(c,d)),f(e),g");
    some.retain(|chain| chain.pass != "b" && chain.pass != "d");
    assert_eq!(join(&some), "f(a,loop(c)),f(e),g");
    assert_eq!((single_pass("a<x,y>"), single_pass("loop(a)"), single_pass("a,b")), (Some("a"), None, None));
}

#[cfg(test)]
#[test]
fn a_pass_is_edited_wherever_it_stands_and_its_namesakes_are_not() {
    let pipeline = "m(fold,pre-fold{fold=1},f(fold{x={1,2}}, cse),inline{with=fold n=4})";
    let with = "m(fold{y=2},pre-fold{fold=1},f(fold{y=2 x={1,2}}, cse),inline{with=fold{y=2} n=4})";
    assert_eq!(with_options(pipeline, "fold", "y=2"), with);
    assert_eq!(without("m(fold,pre-fold,f(cse, fold{x={1,2}}))", "fold"), "m(pre-fold,f(cse))");
}
