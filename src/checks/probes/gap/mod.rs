//! gap-analysis: was each item of the plan carried out?

mod source;

use std::collections::BTreeSet;

use self::source::{Plan, Start};
use super::criteria::{Judge, Judged, Verdict, failures};
use crate::checks::Context;
use crate::formats::session::plan::PlanItem;
use crate::git::Repo;
use crate::model::{Basis, CommitId, Coverage, Finding, Observation, Outcome, Probe, Result, Rule, State};

const PROBE: Probe = Probe::GapAnalysis;

pub fn check(cx: Context) -> Result<Outcome> {
    let Some(plan) = source::plan(cx)? else {
        return Ok(Outcome::absent(PROBE, "no plan; name one with `--plan FILE`"));
    };
    if plan.items.is_empty() {
        return Ok(Outcome::skipped(format!("{} has no `## Task N` sections and no list entries", plan.target.name)));
    }
    let (Some(head), Some(history)) = (cx.snapshot.commit(), cx.snapshot.history()?) else {
        return Ok(Outcome::skipped("no commit to count changes from"));
    };
    let (start, is_stated) = match source::start(cx, &plan, head, history)? {
        Start::Stated(commit) => (commit, true),
        Start::Inferred(commit) => (commit, false),
        Start::Unknown(reason) => return Ok(Outcome::skipped(reason)),
    };
    let changed = changed_files(cx, history.repo(), start, head)?;
    // The plan may as well be finished and merged as not begun.
    if !is_stated && changed.iter().all(|path| Some(path) == plan.path.as_ref()) {
        return Ok(Outcome::skipped(
            "nothing differs from the default branch; give the start of the work with `--since REF`",
        ));
    }
    let judge = Judge { snapshot: cx.snapshot, changed: &changed, plan: plan.path.as_deref() };
    let mut outcome = Outcome { commits: vec![start], ..Outcome::default() };
    outcome.coverage = Rule::of(PROBE).map(|rule| Coverage::checked(rule).target(plan.target.clone())).collect();
    for item in &plan.items {
        let progress = Progress::of(item, &judge)?;
        let mut observation = Observation::new(PROBE, &item.title, progress.state())
            .with("files_changed", &progress.changed)
            .with("files_unchanged", &progress.unchanged)
            .with("criteria", &progress.criteria);
        match progress.finding(item, &plan, start) {
            Some(_) if is_pending(item, &plan) => {
                observation = observation.reason("the session has yet to finish its wave")
            }
            Some(finding) => outcome
                .findings
                .push(finding.basis(plan.path.as_ref().map_or(Basis::Untracked, |path| cx.snapshot.basis(path)))),
            None => {}
        }
        outcome.observations.push(observation);
    }
    Ok(outcome)
}

/// What differs between `start` and the snapshot, uncommitted work included.
fn changed_files(cx: Context, repo: &Repo, start: CommitId, head: CommitId) -> Result<BTreeSet<String>> {
    let committed = repo.diff(repo.project_tree(start)?, repo.project_tree(head)?)?;
    let status = cx.snapshot.status()?;
    let mut changed: BTreeSet<_> =
        committed.into_iter().map(|change| change.path).chain(status.files.iter().cloned()).collect();
    for folder in &status.untracked_folders {
        changed.extend(cx.snapshot.files()?.under(folder).iter().map(|path| path.to_string()));
    }
    Ok(changed)
}

fn is_pending(item: &PlanItem, plan: &Plan) -> bool {
    plan.state.as_ref().filter(|state| state.is_active).is_some_and(|state| match item.wave {
        Some(wave) => state.current_wave.is_none_or(|current| wave >= current),
        None => !plan.target.chosen,
    })
}

struct Progress<'a> {
    changed: Vec<&'a str>,
    unchanged: Vec<&'a str>,
    criteria: Vec<Judged>,
}

impl<'a> Progress<'a> {
    fn of(item: &'a PlanItem, judge: &Judge) -> Result<Self> {
        let has_changed = |text: &&str| {
            let pattern = judge.pattern(text);
            judge.changed.iter().any(|path| pattern.matches(path))
        };
        let (changed, unchanged) =
            item.files.iter().map(String::as_str).filter(|path| judge.can_see(path)).partition(has_changed);
        let criteria =
            item.criteria.iter().map(|criterion| judge.judge(criterion, &item.files)).collect::<Result<_>>()?;
        Ok(Self { changed, unchanged, criteria })
    }

    fn state(&self) -> State {
        let any = |verdict| self.criteria.iter().any(|judged| judged.result == verdict);
        let names_files = !self.changed.is_empty() || !self.unchanged.is_empty();
        let some_done = if names_files { !self.changed.is_empty() } else { any(Verdict::Pass) };
        match (some_done, !self.unchanged.is_empty() || any(Verdict::Fail)) {
            (true, false) => State::Completed,
            (true, true) => State::Partial,
            (false, true) => State::Missing,
            (false, false) => State::Unverifiable,
        }
    }

    fn finding(&self, item: &PlanItem, plan: &Plan, start: CommitId) -> Option<Finding> {
        let (rule, verdict) = match self.state() {
            State::Missing => (Rule::PLAN_ITEM_MISSING, "is not done"),
            State::Partial => (Rule::PLAN_ITEM_PARTIAL, "is partly done"),
            _ => return None,
        };
        let (files, failed) = (self.unchanged.join(", "), failures(&self.criteria).join(", "));
        let (gap, step) = match (files.is_empty(), failed.is_empty()) {
            (false, true) => (format!("no change to {files} since {}", start.short()), format!("Change {files}")),
            (true, _) => (format!("{failed} is not met"), format!("Meet {failed}")),
            _ => (
                format!("no change to {files} since {}, and {failed} is not met", start.short()),
                format!("Change {files} and meet {failed}"),
            ),
        };
        let finding =
            Finding::new(rule, plan.path.as_deref(), &item.title, format!("\"{}\" {verdict}: {gap}.", item.title))
                .fix(format!("{step}, or correct the plan."))
                .with("planned_item", &item.title)
                .with("status", self.state())
                .with("plan", &plan.target.name)
                .with("wave", item.wave)
                .with("start", start)
                .with("files_changed", &self.changed)
                .with("files_unchanged", &self.unchanged)
                .with("criteria", &self.criteria);
        Some(Finding { line: plan.path.is_some().then_some(item.line), ..finding })
    }
}
