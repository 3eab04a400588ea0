//! What to do next, most urgent first.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Handover;
use crate::model::{Finding, Rule, Severity, count};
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

    /// For one or more findings with the same fix.
    fn fixing(findings: &[&Finding]) -> Self {
        let place = |finding: &&Finding| finding.place().unwrap_or_else(|| finding.subject.clone());
        let mut targets: Vec<_> = findings.iter().map(place).collect();
        targets.dedup();
        let (told, more) = few(findings);
        let wrong: String = told.iter().map(|finding| format!("{}. ", finding.message.trim_end_matches('.'))).collect();
        let step = format!("{}{wrong}{}", if more > 0 { "The first of them: " } else { "" }, findings[0].fix);
        Self::new(findings.iter().map(|finding| finding.severity).fold(Severity::Info, Ord::max), targets, step)
    }

    pub fn named(&self) -> (&[String], usize) {
        few(&self.targets)
    }
}

/// A short list whole, or the first of a long one and how many more there are.
fn few<T>(all: &[T]) -> (&[T], usize) {
    let shown = if all.len() > 3 { 1 } else { all.len() };
    (&all[..shown], all.len() - shown)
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
        let (mut groups, mut places) = (Vec::<Vec<&Finding>>::new(), FxHashMap::default());
        for finding in self.open().map(|item| &item.finding) {
            let at = *places.entry(&finding.fix).or_insert(groups.len());
            groups.resize_with(groups.len().max(at + 1), Vec::new);
            groups[at].push(finding);
        }
        groups.iter().map(|findings| Action::fixing(findings)).collect()
    }

    fn source_steps(&self) -> [Action; 3] {
        let ailing = |rule: Rule| {
            let sources = self.ailing_sources().filter(|ailing| ailing.1 == rule);
            Action::new(rule.severity, sources.map(|(source, _)| source.subject.clone()), rule.fix)
        };
        let unread = self.sources.iter().filter(|source| source.checked_at.is_none());
        [
            ailing(Rule::GONE),
            ailing(Rule::DRIFTED),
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
