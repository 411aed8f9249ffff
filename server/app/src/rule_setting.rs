//! Rule codes and severities as users write them, on the command line and in settings.

use cyclens_db::{Rule, Severity};

pub fn find(code: &str) -> Result<&'static Rule, String> {
    cyclens_rules::find(code).ok_or_else(|| {
        let likeness = |rule: &&&Rule| (strsim::jaro_winkler(code, rule.code) * 100.0) as u32;
        match cyclens_rules::RULES.iter().max_by_key(likeness).filter(|rule| likeness(rule) >= 80) {
            Some(rule) => format!("there is no rule `{code}`; did you mean `{}`?", rule.code),
            None => format!("there is no rule `{code}`; `cyclens explain` lists them"),
        }
    })
}

/// An entry for [`cyclens_db::Settings::rules`].
pub fn parse(code: &str, level: &str) -> Result<(String, Option<Severity>), String> {
    let code = find(code)?.code.to_owned();
    match level {
        "off" => Ok((code, None)),
        _ => {
            Ok((code, Some(level.parse().map_err(|_| format!("`{level}` is not error, warning, info, hint or off"))?)))
        }
    }
}
