//! The command that runs one pass alone.

use cyclens_syntax::{Banner, Language};

/// The words before the input's path. `anchor` is the op that an MLIR pass ran on, if that is not the module.
///
/// None if the banner does not tell which flag runs the pass.
pub(super) fn words(banner: &Banner, language: Language, anchor: Option<&str>) -> Option<Vec<String>> {
    Some(match (language, banner.argument) {
        (Language::Mlir, argument) => {
            let nested = anchor.map(|anchor| Some(format!("{anchor}({})", argument?)));
            let pipeline = nested.unwrap_or(argument.map(str::to_owned))?;
            vec!["mlir-opt".into(), format!("--pass-pipeline=builtin.module({pipeline})")]
        }
        // Only the back end still has the pass manager whose banners give flags.
        (Language::Llvm | Language::Mir, Some(argument)) => {
            let (start, stop) = (format!("-start-before={argument}"), format!("-stop-after={argument}"));
            vec!["llc".into(), start, stop, "-o".into(), "-".into()]
        }
        (Language::Llvm | Language::Mir, None) => {
            let mut pairs = include_str!("pass_names.txt").lines().filter_map(|line| line.split_once(' '));
            let (_, name) = pairs.find(|(class, _)| *class == banner.pass)?;
            vec!["opt".into(), "-S".into(), format!("-passes={name}")]
        }
    })
}
