//! The findings of a range, each with its age and the commit that matters to it.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::json;

use super::Release;
use crate::model::{Commit, CommitId, Finding, FindingId, Result, Time};
use crate::policy::Comparison;
use crate::report::Scope;
use crate::report::escape::Prose;

pub struct Item {
    pub finding: Finding,
    pub since: Time,
    /// The commit that fixed a resolved finding. For any other, its cause, else the first commit that had it.
    pub commit: Option<Commit>,
}

/// The four lists of a diff, each with the worst and oldest first.
pub struct Lists {
    pub opened: Vec<Item>,
    pub resolved: Vec<Item>,
    pub carried: Vec<Item>,
    pub not_checked: Vec<Item>,
}

/// A row of `handover/episodes`.
#[derive(Deserialize)]
struct Episode {
    id: FindingId,
    since: Time,
    opened_at: Time,
    opened_commit: Option<CommitId>,
    resolved_commit: Option<CommitId>,
}

/// What the store knows of the findings' past.
struct Past<'a> {
    release: &'a Release,
    ended_at: Time,
    /// Newest first.
    episodes: FxHashMap<FindingId, Vec<Episode>>,
    commits: FxHashMap<CommitId, Commit>,
}

impl Lists {
    pub fn read(scope: Scope, comparison: Comparison, release: &Release) -> Result<Self> {
        let Comparison { opened, resolved, carried, not_checked } = comparison;
        let all = || [&opened, &resolved, &carried, &not_checked].into_iter().flatten();
        let ids: Vec<_> = all().map(|finding| finding.id).collect();
        let episodes: Vec<Episode> = scope.rows_with("handover/episodes", json!({ "ids": ids }))?;
        let ends = episodes.iter().flat_map(|episode| [episode.opened_commit, episode.resolved_commit]);
        let named: Vec<_> = all().map(|finding| finding.caused_by).chain(ends).flatten().collect();
        let commits: Vec<Commit> = scope.rows_with("handover/commits", json!({ "ids": named }))?;
        let mut past = Past {
            release,
            ended_at: release.runs.iter().map(|run| run.as_of).max().unwrap_or(scope.now),
            episodes: FxHashMap::default(),
            commits: commits.into_iter().map(|commit| (commit.sha, commit)).collect(),
        };
        episodes.into_iter().for_each(|episode| past.episodes.entry(episode.id).or_default().push(episode));
        Ok(Self {
            opened: sorted(opened, |finding| past.lasting(finding, true)),
            resolved: sorted(resolved, |finding| past.fixed(finding)),
            carried: sorted(carried, |finding| past.lasting(finding, false)),
            not_checked: sorted(not_checked, |finding| past.lasting(finding, false)),
        })
    }
}

fn sorted(findings: Vec<Finding>, item: impl Fn(Finding) -> Item) -> Vec<Item> {
    let mut items: Vec<_> = findings.into_iter().map(item).collect();
    items.sort_by_key(|item| (Reverse(item.finding.severity), item.since));
    items
}

impl Past<'_> {
    fn episode(&self, finding: &Finding, wanted: impl Fn(&Episode) -> bool) -> Option<&Episode> {
        self.episodes.get(&finding.id)?.iter().find(|episode| wanted(episode))
    }

    fn is_in_range(&self, commit: &CommitId) -> bool {
        self.release.commits.contains(commit)
    }

    fn since(&self, finding: &Finding, episode: Option<&Episode>) -> Time {
        let caused = finding.caused_by.and_then(|id| self.commits.get(&id)).map(|commit| commit.committed_at);
        caused.or(episode.map(|episode| episode.since)).unwrap_or(self.ended_at)
    }

    fn lasting(&self, finding: Finding, is_new: bool) -> Item {
        let episode = self.episode(&finding, |episode| episode.opened_at <= self.ended_at);
        let first =
            episode.and_then(|episode| episode.opened_commit).filter(|commit| is_new && self.is_in_range(commit));
        let commit = finding.caused_by.or(first).and_then(|id| self.commits.get(&id)).cloned();
        Item { since: self.since(&finding, episode), commit, finding }
    }

    fn fixed(&self, finding: Finding) -> Item {
        let episode = self.episode(&finding, |episode| episode.resolved_commit.is_some_and(|id| self.is_in_range(&id)));
        let commit = episode.and_then(|episode| self.commits.get(&episode.resolved_commit?)).cloned();
        Item { since: self.since(&finding, episode), commit, finding }
    }
}

impl Item {
    pub fn message(&self) -> Prose {
        Prose(self.finding.message.clone())
    }
}
