//! The settings in force.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cyclens_analysis::Settings;
use serde_json::Value;

/// The value of each setting that the client gave.
pub type Values = BTreeMap<&'static str, Value>;

#[derive(Default)]
pub struct Configuration(Mutex<Current>);

#[derive(Default)]
pub struct Current {
    pub settings: Arc<Settings>,
    /// The verifier's program and arguments; empty if it is off.
    pub verifier: Vec<String>,
    pub initial: Values,
    pub values: Values,
    /// Counts changes, so that a slow answer to `workspace/configuration` cannot undo a later one.
    pub generation: u64,
}

impl Configuration {
    pub fn lock(&self) -> MutexGuard<'_, Current> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
