//! `Closes #N`: does the commit's tree meet the checklist of the issue that it closes?

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::PROBE;
use crate::checks::Context;
use crate::checks::probes::criteria::{Judge, Judged, Verdict, failures};
use crate::checks::probes::hosting::Hosting;
use crate::config::ForgeKind;
use crate::formats::session::criteria::{self, Criterion};
use crate::formats::session::issue_refs::{self, Closing};
use crate::git::Repo;
use crate::model::{Basis, CommitId, Coverage, Finding, Observation, Outcome, Result, Rule, State};
use crate::remote::forge::Forge;

/// Judges the commits that may close an issue, newest first.
pub fn check(cx: Context, hosting: &Hosting, repo: &Repo, commits: &[CommitId], outcome: &mut Outcome) {
    if commits.is_empty() || !cx.settings.is_on(Rule::UNMET_CRITERIA) {
        return;
    }
    match hosting.own().and_then(|forge| judge_all(cx, forge, repo, commits)) {
        Ok(judged) => {
            outcome.observations.extend(judged.observations);
            outcome.findings.extend(judged.findings);
        }
        Err(error) => outcome.coverage.push(Coverage::not_checked(Rule::UNMET_CRITERIA, error.reason())),
    }
}

fn judge_all(cx: Context, forge: &Forge, repo: &Repo, commits: &[CommitId]) -> Result<Outcome> {
    let style = if forge.kind() == ForgeKind::Gitlab { Closing::Lists } else { Closing::OnePerKeyword };
    let mut outcome = Outcome::default();
    let mut last_closer = FxHashMap::default();
    for &id in commits {
        for number in issue_refs::closed_by(&repo.commit(id)?.message, style, forge.project()) {
            let subject = format!("{id} closes #{number}");
            let unverified = |reason: String| Observation::new(PROBE, &subject, State::Unverified).reason(reason);
            // Where several commits close one issue, the last of them answers for it.
            let observation = match last_closer.entry(number) {
                Entry::Occupied(later) => unverified(format!("{} closes it later", CommitId::short(*later.get()))),
                Entry::Vacant(first) => {
                    first.insert(id);
                    match forge.description(number)?.map(|text| criteria::checklist(&text)) {
                        None => unverified("the forge has no such issue".into()),
                        Some(checklist) => {
                            let judged = judge(cx, repo, id, &checklist)?;
                            outcome.findings.extend(finding(repo, id, number, &subject, &judged)?);
                            observation(&subject, &judged)
                        }
                    }
                }
            };
            outcome.observations.push(observation);
        }
    }
    Ok(outcome)
}

fn judge(cx: Context, repo: &Repo, id: CommitId, checklist: &[Criterion]) -> Result<Vec<Judged>> {
    let snapshot = cx.snapshot.of_commit(id)?;
    let changed = repo.changes_of(id)?.into_iter().map(|change| change.path).collect();
    let judge = Judge { snapshot: &snapshot, changed: &changed, plan: None };
    checklist.iter().map(|criterion| judge.judge(criterion, &[])).collect()
}

fn observation(subject: &str, judged: &[Judged]) -> Observation {
    let any = |verdict| judged.iter().any(|judged| judged.result == verdict);
    let (state, reason) = match (any(Verdict::Fail), any(Verdict::Pass)) {
        (true, _) => (State::Unverified, "the tree fails part of the issue's checklist"),
        (false, true) => (State::Confirmed, "the tree meets what can be checked of the issue's checklist"),
        (false, false) => (State::Unverified, "the issue has no checklist that names a path or a literal"),
    };
    Observation::new(PROBE, subject, state).reason(reason).with("criteria", judged)
}

fn finding(repo: &Repo, id: CommitId, number: u64, subject: &str, judged: &[Judged]) -> Result<Option<Finding>> {
    let failed = failures(judged).join(", ");
    if failed.is_empty() {
        return Ok(None);
    }
    let finding = Finding::new(
        Rule::UNMET_CRITERIA,
        None,
        subject,
        format!("Commit {} closes #{number}, but does not meet {failed}.", id.short()),
    )
    .fix(format!("Finish the work, or reopen #{number}."))
    .caused_by(id)
    .basis(Basis::Remote)
    .with("commit", id)
    .with("commit_message", &repo.commit(id)?.info.subject)
    .with("claim", format!("closes #{number}"))
    .with("issue", number)
    .with("criteria", judged);
    Ok(Some(finding))
}
