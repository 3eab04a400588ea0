//! How fresh each library was at its last check.

use serde::Deserialize;

use super::axis::Percent;
use crate::model::{Kind, State, Status, Time};
use crate::report::escape::Prose;

/// A row of `drift/latest`.
#[derive(Deserialize)]
pub struct LatestRun {
    pub project: String,
    pub kind: Kind,
    pub status: Status,
    pub reason: Option<Prose>,
    pub as_of: Time,
    counts: String,
}

/// A part of a library's bar.
pub struct Share {
    pub state: State,
    pub files: i64,
    pub x: Percent,
    pub width: Percent,
}

impl LatestRun {
    pub fn has_result(&self) -> bool {
        matches!(self.status, Status::Clean | Status::Drift)
    }

    /// For a staleness run: the states that any file or entry is in, fresh first.
    pub fn shares(&self) -> Vec<Share> {
        let counts: serde_json::Value = serde_json::from_str(&self.counts).unwrap_or_default();
        let states = [State::Fresh, State::Modified, State::Added, State::Removed, State::Unreadable]
            .map(|state| (state, counts[state.to_string()].as_i64().unwrap_or(0)));
        let (all, mut before) = (states.iter().map(|state| state.1).sum(), 0);
        let share = |(state, files)| {
            before += files;
            Share { state, files, x: Percent::of(before - files, all), width: Percent::of(files, all) }
        };
        states.into_iter().filter(|state| state.1 > 0).map(share).collect()
    }

    /// "12 of 19".
    pub fn fresh(&self) -> String {
        let shares = self.shares();
        let fresh = shares.iter().find(|share| share.state == State::Fresh).map_or(0, |share| share.files);
        format!("{fresh} of {}", shares.iter().map(|share| share.files).sum::<i64>())
    }
}

impl Share {
    pub fn label(&self) -> String {
        let meaning = match self.state {
            State::Fresh => "fresh",
            State::Modified => "not as indexed",
            State::Added => "not in the index",
            State::Removed => "indexed but gone",
            _ => "unreadable",
        };
        format!("{} {meaning}", self.files)
    }
}
