//! The rows of the queries that more than one report reads.

use serde::{Deserialize, Serialize};

use super::escape::Prose;
use super::tally::{Tally, Tone};
use super::words;
use crate::model::{CommitId, State, Time};

/// A row of `projects`.
#[derive(Debug, Deserialize)]
pub struct Project {
    pub project: String,
    pub branch: String,
    #[serde(flatten)]
    pub tally: Tally,
    pub waived: i64,
    pub deferred: i64,
    /// How many of the open ones the latest runs did not look at.
    pub no_longer_checked: i64,
    pub opened_30d: i64,
    pub resolved_30d: i64,
    pub oldest_since: Option<Time>,
    pub episodes: i64,
    pub first_opened_at: Option<Time>,
    pub runs: i64,
    pub first_run_at: Time,
    pub last_run_at: Time,
}

/// What a report is about: a project's name, or how many there are.
pub fn title(projects: &[Project]) -> String {
    match projects {
        [only] => only.project.clone(),
        all => format!("{} projects", all.len()),
    }
}

/// A row of `time-to-fix`. The first is for all rules.
#[derive(Debug, Serialize, Deserialize)]
pub struct TimeToFix {
    pub rule: String,
    pub resolved: i64,
    pub median_days: f64,
    pub mean_days: f64,
    pub longest_days: f64,
}

impl TimeToFix {
    pub fn median(&self) -> String {
        words::duration(self.median_days)
    }
}

/// A row of `source-health`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Source {
    pub project: String,
    pub subject: String,
    pub state: State,
    pub reason: Option<Prose>,
    pub checked_at: Option<Time>,
}

impl Source {
    /// `None` where nothing is known, which is not good news either.
    pub fn tone(&self) -> Option<Tone> {
        match self.state {
            State::Unchanged => Some(Tone::Good),
            State::Gone => Some(Tone::Bad),
            State::Drifted | State::NewToKb | State::Error => Some(Tone::Warn),
            _ => None,
        }
    }

    pub fn checked(&self) -> String {
        self.checked_at.map_or("never".into(), words::date)
    }
}

/// A row of `contradicted-claims`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Claim {
    pub project: String,
    pub sha: CommitId,
    pub author: String,
    pub committed_at: Time,
    pub subject: String,
    pub reason: Option<Prose>,
    pub commit_subject: String,
    #[serde(skip_serializing)]
    pub waived: u8,
}

impl Claim {
    /// What the message says, and what the diff shows.
    pub fn story(&self) -> Prose {
        let claim = self.subject.split_once(' ').map_or(&*self.subject, |(_commit, claim)| claim);
        let but = self.reason.as_ref().map(|reason| format!(", but {}", reason.0)).unwrap_or_default();
        Prose(format!("It says “{claim}”{but}."))
    }
}
