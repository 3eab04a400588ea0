//! What to do next, most urgent first.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Handover;
use crate::model::{Finding, Rule, Severity, State, count};
use crate::report::escape::Prose;

/// A waiver that ends within this many days needs a decision now.
const SOON: i64 = 30;

#[derive(Serialize)]
pub struct Action {
    /// The files, commits or sources to do it to.
    pub targets: Vec<String>,
    pub step: Prose,
    #[serde(skip)]
    urgency: Severity,
}

impl Action {
    fn new(urgency: Severity, targets: impl IntoIterator<Item = String>, step: impl Into<String>) -> Self {
        Self { targets: targets.into_iter().collect(), step: Prose(step.into()), urgency }
    }

    /// The first few targets, and how many more there are.
    pub fn named(&self) -> (&[String], usize) {
        let shown = if self.targets.len() > 3 { 2 } else { self.targets.len() };
        (&self.targets[..shown], self.targets.len() - shown)
    }
}

impl Handover {
    pub(super) fn actions(&self) -> Vec<Action> {
        let failures = self.gaps.iter().filter(|gap| gap.is_failure()).map(|gap| {
            Action::new(Severity::Critical, gap.names.clone(), format!("Get it running again. {}", gap.reason.0))
        });
        let mut actions: Vec<_> = failures.chain(self.fixes()).collect();
        let others = self.source_steps().into_iter().chain(self.reviews());
        actions.extend(others.filter(|action| !action.targets.is_empty()));
        actions.sort_by_key(|action| Reverse(action.urgency));
        actions
    }

    /// One action for all findings with the same fix. New ones come first, while their authors remember them.
    fn fixes(&self) -> Vec<Action> {
        let (mut actions, mut places) = (Vec::new(), FxHashMap::default());
        for Finding { fix, severity, .. } in self.open().map(|item| &item.finding) {
            let at = *places.entry(fix).or_insert_with(|| {
                actions.push(Action::new(*severity, [], fix.clone()));
                actions.len() - 1
            });
            actions[at].urgency = actions[at].urgency.max(*severity);
        }
        for finding in self.open().map(|item| &item.finding) {
            actions[places[&finding.fix]].targets.push(finding.place().unwrap_or_else(|| finding.subject.clone()));
        }
        actions.iter_mut().for_each(|action| action.targets.dedup());
        actions
    }

    fn source_steps(&self) -> [Action; 3] {
        let ailing = |state, rule: Rule| {
            let sources = self.ailing_sources().filter(|source| source.state == state);
            Action::new(rule.severity, sources.map(|source| source.subject.clone()), rule.fix)
        };
        let unread = self.sources.iter().filter(|source| source.checked_at.is_none());
        [
            ailing(State::Gone, Rule::GONE),
            ailing(State::Drifted, Rule::DRIFTED),
            Action::new(
                Severity::Low,
                unread.map(|source| source.subject.clone()),
                "No run has read this yet. Run `driftbook audit` with network access.",
            ),
        ]
    }

    fn reviews(&self) -> [Action; 4] {
        let mut commits: Vec<_> = self.claims.iter().map(|claim| claim.sha.short()).collect();
        commits.dedup();
        let waivers = |days: std::ops::Range<i64>| {
            let ending =
                self.waivers.iter().filter(move |waiver| waiver.days_left.is_some_and(|left| days.contains(&left)));
            ending.map(|waiver| waiver.subject.clone())
        };
        let soon = count(SOON, "day");
        [
            Action::new(Severity::High, commits, "Check whether the change that the message claims was ever made."),
            Action::new(
                Severity::Medium,
                waivers(i64::MIN..0),
                "The waiver has expired. Fix the finding, or renew it.",
            ),
            Action::new(
                Severity::Medium,
                self.undecided().into_iter().map(|item| item.finding.subject.clone()),
                "It was open before, and is undecided now. Check it by hand.",
            ),
            Action::new(
                Severity::Low,
                waivers(0..SOON),
                format!("The waiver ends within {soon}. Fix the finding, or renew it."),
            ),
        ]
    }
}
