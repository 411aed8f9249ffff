//! The settings under `cyclens`: their keys, how each is read, and those in force.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use cyclens_db::Settings;
use cyclens_debug::verifier::Verifiers;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::rule_setting;

pub const SECTION: &str = "cyclens";

#[derive(Default, PartialEq)]
pub struct ServerSettings {
    pub analysis: Arc<Settings>,
    pub verifiers: Verifiers,
    pub disassemblers: Vec<String>,
    pub include_dirs: Arc<[PathBuf]>,
    pub hang_timeout: Option<Duration>,
}

type Setter = fn(&mut ServerSettings, &Value) -> Result<(), String>;

const KEYS: &[(&str, Setter)] = &[
    ("rules", |to, value| set_rules(to.analysis_mut(), read(value)?)),
    ("llvmVersion", |to, value| read(value).map(|version| to.analysis_mut().llvm_version = version)),
    ("split.by", |to, value| read::<String>(value)?.parse().map(|by| to.analysis_mut().split_by = by)),
    ("loopOps", |to, value| read(value).map(|ops: Vec<String>| to.analysis_mut().loop_ops = ops.into())),
    ("includeDirs", |to, value| read(value).map(|folders: Vec<PathBuf>| to.include_dirs = folders.into())),
    ("verifier", |to, value| set_verifiers(&mut to.verifiers, value)),
    ("disassembler", |to, value| read_commands(value).map(|commands| to.disassemblers = commands)),
    ("hang.timeout", |to, value| read_seconds(value).map(|timeout| to.hang_timeout = Some(timeout))),
];

impl ServerSettings {
    /// With a sentence on each wrong value, which costs only itself.
    fn new(sent: &SentSettings) -> (ServerSettings, Vec<String>) {
        let mut settings = ServerSettings::default();
        let problem = |(key, set): &(&str, Setter)| {
            let problem = set(&mut settings, sent.0.get(key).filter(|value| !is_unset(value))?).err()?;
            Some(format!("The setting {SECTION}.{key} is wrong: {problem}"))
        };
        let problems = KEYS.iter().filter_map(problem).collect();
        (settings, problems)
    }

    fn analysis_mut(&mut self) -> &mut Settings {
        Arc::make_mut(&mut self.analysis)
    }
}

/// Lua cannot tell an empty object from an empty array.
fn is_unset(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(|it| it.is_empty())
}

fn set_rules(settings: &mut Settings, levels: BTreeMap<String, Value>) -> Result<(), String> {
    let mut problem = Ok(());
    for (code, level) in levels {
        let rule = read::<String>(&level).and_then(|level| rule_setting::parse(&code, &level));
        problem = problem.and(rule.map(|rule| settings.rules.extend([rule])));
    }
    problem
}

fn set_verifiers(verifiers: &mut Verifiers, value: &Value) -> Result<(), String> {
    let Some(lines) = value.as_object() else { return verifiers.set(None, &read::<String>(value)?) };
    let lines = lines.iter().filter(|(_, line)| !line.is_null());
    lines
        .map(|(language, line)| verifiers.set(Some(language), &read::<String>(line)?))
        .reduce(Result::and)
        .unwrap_or(Ok(()))
}

/// One, or a list. An empty one is none.
fn read_commands(value: &Value) -> Result<Vec<String>, String> {
    let commands: Vec<String> = if value.is_array() { read(value)? } else { vec![read(value)?] };
    Ok(commands.into_iter().filter(|command| !command.trim().is_empty()).collect())
}

fn read_seconds(value: &Value) -> Result<Duration, String> {
    const A_DAY: f64 = 86_400.0;
    let seconds = Some(read::<f64>(value)?).filter(|&seconds| seconds > 0.0 && seconds <= A_DAY);
    seconds.map(Duration::from_secs_f64).ok_or_else(|| format!("{value} is not between 0 and {A_DAY} seconds"))
}

fn read<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    T::deserialize(value).map_err(|error| error.to_string())
}

/// The value that a client gave for each key.
#[derive(Clone, Default, PartialEq)]
pub struct SentSettings(BTreeMap<&'static str, Value>);

impl SentSettings {
    /// Clients send the section or an object that holds it, with dotted keys nested or flat.
    pub fn new(sent: &Value) -> SentSettings {
        let section = sent.get(SECTION).unwrap_or(sent);
        let value = |key: &str| {
            let nested = || key.split('.').try_fold(section, |value, part| value.get(part));
            section.get(key).or_else(nested).or_else(|| sent.get(format!("{SECTION}.{key}")))
        };
        SentSettings(KEYS.iter().filter_map(|&(key, _)| Some((key, value(key)?.clone()))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Default)]
pub struct Configuration {
    pub settings: ServerSettings,
    /// From `initializationOptions`.
    pub initial: SentSettings,
    applied: SentSettings,
    /// Counts changes, so that a slow answer to `workspace/configuration` cannot undo a later one.
    pub generation: u64,
}

impl Configuration {
    /// Lays values over the initial ones. Gives the earlier settings and what is wrong, unless nothing is new.
    pub fn update(&mut self, sent: SentSettings) -> Option<(ServerSettings, Vec<String>)> {
        let values = SentSettings(self.initial.0.clone().into_iter().chain(sent.0).collect());
        if values == self.applied {
            return None;
        }
        let (settings, problems) = ServerSettings::new(&values);
        self.applied = values;
        Some((std::mem::replace(&mut self.settings, settings), problems))
    }
}
