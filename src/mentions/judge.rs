//! Judging a snapshot, starting from the last judgement that this process or an earlier one made.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::changes::Mark;
use super::facts::Manifests;
use super::judged::Judged;
use super::last::{Last, Terms};
use super::reason::Reason;
use super::round::Round;
use crate::config::Settings;
use crate::model::Result;
use crate::snapshot::{Progress, Snapshot};

/// Which documents to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    /// Those of `claude-md-audit`, for its rules alone.
    Core,
    All,
}

pub struct Judgement {
    /// In the order of their paths.
    pub documents: Vec<Arc<Judged>>,
    pub manifests: Arc<Manifests>,
    /// What keeps history from saying what manifests once had, if anything does: the reason, and the same in words.
    pub manifest_blind_spot: Option<(Reason, String)>,
}

impl Judgement {
    pub(super) fn place(&self, path: &str) -> Option<usize> {
        self.documents.binary_search_by(|judged| (**judged.path()).cmp(path)).ok()
    }

    pub fn document(&self, path: &str) -> Option<&Judged> {
        self.place(path).map(|at| &*self.documents[at])
    }
}

/// Every document of a snapshot, with a verdict on each mention. `progress` is told of the first reading of history.
pub fn judge(snapshot: &Snapshot, settings: &Settings, scope: Scope, progress: Progress) -> Result<Arc<Judgement>> {
    let kept = Last::take(snapshot);
    let is_first = kept.is_none();
    let last = kept.or_else(|| Last::load(snapshot, scope));
    let (listing, history) = (snapshot.files()?, snapshot.history()?);
    let lexicon = history.map(|history| history.lexicon(&Manifests::VOCABULARY));
    let (terms, mark) = (Terms::of(snapshot, settings, scope, lexicon.as_deref()), Mark::of(snapshot, listing));
    let before = last
        .filter(|last| last.state.terms == terms)
        .and_then(|last| Some((mark.as_ref()?.changes_since(&last.state.mark, &last.state.glimpses, snapshot)?, last)));
    let earlier = before.as_ref().map(|(_, last)| &last.state.mark);
    // The cache file is written again only when that would spare the next run some work.
    let is_behind = |then: &Mark| {
        Some(then.commit) != snapshot.commit() || then.uncommitted.iter().any(|path| snapshot.is_as_committed(path))
    };
    let is_worth_saving = is_first && earlier.is_none_or(is_behind);
    let is_unchanged = earlier == mark.as_ref() && before.as_ref().is_some_and(|(changes, _)| changes.paths.is_empty());
    let (judgement, next) = match before {
        Some((_, last)) if is_unchanged => (last.judgement.clone(), Some(last)),
        before => Round { snapshot, settings, listing, lexicon: lexicon.as_deref(), scope, progress }
            .judge(terms, mark, before),
    };
    // What was judged without an object that git lacks must not be taken for settled.
    if let Some(next) = next.filter(|_| snapshot.unread().is_none()) {
        is_worth_saving.then(|| next.save(snapshot));
        next.keep(snapshot);
    }
    Ok(judgement)
}
