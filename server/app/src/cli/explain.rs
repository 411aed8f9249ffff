//! `cyclens explain`, and the manual's page of rules. Both come from the text on each rule.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use cyclens_db::Rule;
use cyclens_rules::RULES;
use serde_json::{Value, json};

use super::output::{self, Format, Stdout};
use crate::rule_setting;

#[derive(clap::Args)]
pub struct Args {
    /// A rule's code, such as irreducible-cycle
    #[arg(value_parser = rule_setting::find)]
    code: Option<&'static Rule>,
    /// Print every rule in full, as one Markdown page
    #[arg(long, conflicts_with = "code")]
    all: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

const INTRODUCTION: &str = "\
<!-- Written by `cyclens explain --all > docs/rules.md` from the text on each rule in server/rules. -->

# Rules

`cyclens explain CODE` prints any of these in the terminal.

| To | On the command line | In an editor |
|---|---|---|
| Change a rule's severity, or turn it off | `--rule CODE=SEVERITY`, `--rule CODE=off` | the setting `rules` |
| Hide hazards that your LLVM no longer has | `--llvm-version N` | the setting `llvmVersion` |

The comment `cyclens: allow(CODE)` silences a rule for the next block, function or global, or for the whole file when it
stands first.

Tests that are meant to fail need no such comment, so `cyclens check` can run over a compiler's test folder:

- Where a `RUN:` line has `not` before a tool that parses IR, as in `RUN: not llvm-as %s`, the file's errors become hints.
  Such a tool has `llvm`, `mlir`, `opt`, `llc`, `lli`, `clang`, `translate` or `compile` as a word of its name. A `not`
  after a pipe does not count, nor does `not --crash`, nor one beside a line in which such a tool accepts `%s`. The lines
  may be at the top of the file, at its end, or beside the function.
- An error on the line that an MLIR `expected-error` comment announces is not reported, nor is a syntax error in the same
  function.

The figures marked **Measured** set a rule against the tool itself on generated inputs. A marked input counts as a hang
if the tool is still running after 0.3 s of CPU time, about ten times what it needs to finish one; an unmarked input is
given 10 s. To repeat them:

```sh
CYCLENS_HAZARD_INPUTS=300 CYCLENS_HAZARD_SEED=5000 cargo test --test main hazards:: -- --nocapture
```
";

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        if self.format == Format::Json {
            return output::print_json(
                &self.code.map_or_else(|| RULES.iter().map(|it| as_json(it)).collect(), as_json),
            );
        }
        output::print(|out| match self.code {
            Some(rule) => writeln!(out, "{} ({})\n\n{}", rule.code, rule.severity.name(), page(rule)),
            None if self.all => manual(out),
            None => list(out),
        })
    }
}

/// A rule's text in Markdown, with no heading.
pub fn page(rule: &Rule) -> String {
    format!("{}\n\n{}", rule.summary, rule.documentation.trim())
}

fn as_json(Rule { code, severity, summary, documentation, .. }: &Rule) -> Value {
    json!({"code": code, "severity": severity.name(), "summary": summary, "documentation": documentation.trim()})
}

fn list(out: &mut Stdout) -> io::Result<()> {
    let width = RULES.iter().map(|rule| rule.code.len()).max().unwrap_or(0);
    RULES
        .iter()
        .try_for_each(|rule| writeln!(out, "{:width$}  {:7}  {}", rule.code, rule.severity.name(), rule.summary))
}

fn manual(out: &mut Stdout) -> io::Result<()> {
    writeln!(out, "{INTRODUCTION}\n| Rule | Severity | Reported when |\n|---|---|---|")?;
    for Rule { code, severity, summary, .. } in RULES {
        writeln!(out, "| [`{code}`](#{code}) | {} | {summary} |", severity.name())?;
    }
    RULES.iter().try_for_each(|rule| writeln!(out, "\n## {}\n\n{}", rule.code, page(rule)))
}
