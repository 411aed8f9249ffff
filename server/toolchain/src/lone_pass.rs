//! The flag and the command for one pass, where only its banner is known and there is no tool to ask.

use cyclens_syntax::{Banner, Language};

use crate::output::pipeline::Chain;

/// The name that `-passes=` has for the class that a banner or a trace names.
pub fn pipeline_name(class: &str) -> Option<&'static str> {
    let mut pairs = include_str!("pass_names.txt").lines().filter_map(|line| line.split_once(' '));
    pairs.find(|(own, _)| *own == class).map(|(_, name)| name)
}

/// What a pipeline or a command line calls a banner's pass, without its options.
pub fn flag_of<'a>(banner: &Banner<'a>) -> Option<&'a str> {
    banner.argument.and_then(|argument| argument.split('{').next()).or_else(|| pipeline_name(&banner.pass))
}

/// The words before the input's path. None if the banner does not tell which flag runs the pass.
///
/// `anchor` is the op that an MLIR pass ran on, if that is not the module. `listed` is the pass in its pipeline.
pub fn lone_command(
    banner: &Banner,
    language: Language,
    anchor: Option<&str>,
    listed: Option<&Chain>,
) -> Option<Vec<String>> {
    Some(match (language, banner.argument) {
        (Language::Mlir, argument) => {
            let pass = listed.map(|chain| &*chain.element).or(argument)?;
            let pipeline = anchor.map_or(pass.to_owned(), |anchor| format!("{anchor}({pass})"));
            vec!["mlir-opt".into(), format!("--pass-pipeline=builtin.module({pipeline})")]
        }
        // Only the back end still has the pass manager whose banners give flags.
        (Language::Llvm | Language::Mir, Some(argument)) => {
            let (start, stop) = (format!("-start-before={argument}"), format!("-stop-after={argument}"));
            vec!["llc".into(), start, stop, "-o".into(), "-".into()]
        }
        (Language::Llvm | Language::Mir, None) => {
            let pipeline = listed.map(|chain| &*chain.text).or_else(|| pipeline_name(&banner.pass))?;
            vec!["opt".into(), "-S".into(), format!("-passes={pipeline}")]
        }
    })
}
