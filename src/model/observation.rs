//! An observation is one thing that a probe looked at, whether or not anything was wrong with it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Evidence, Probe, named};

named! {
    pub enum State {
        // Library files; `Fresh` and `Stale` also serve state files, locks and issues.
        Fresh, Modified, Added, Removed, Unreadable, Stale,
        // Sources.
        Unchanged, Drifted, Gone, FreshnessOpaque, NewToKb, Error, NotChecked,
        // Commit claims.
        Confirmed, Unverified, Contradicted,
        // Plan items.
        Completed, Partial, Missing, Unverifiable,
        // Instruction files, agents, and anything else that either passes its rules or does not.
        Clean, Flagged,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub probe: Probe,
    pub subject: String,
    pub state: State,
    pub reason: Option<Cow<'static, str>>,
    /// Boxed, since a library has many observations and none of them has evidence.
    pub evidence: Option<Box<Evidence>>,
}

impl Observation {
    pub fn new(probe: Probe, subject: impl Into<String>, state: State) -> Self {
        Self { probe, subject: subject.into(), state, reason: None, evidence: None }
    }

    pub fn reason(self, reason: impl Into<Cow<'static, str>>) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }

    /// Adds one field of evidence.
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.evidence.get_or_insert_default().insert(key.into(), serde_json::to_value(value).unwrap_or_default());
        self
    }
}
