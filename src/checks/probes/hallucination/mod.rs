//! hallucination-check: does each recent commit do what its message says?

mod closes;
mod verify;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::verify::{Verdict, Verifier};
use super::hosting::Hosting;
use crate::checks::Context;
use crate::formats::paths;
use crate::formats::session::{claims, issue_refs};
use crate::git::patch::Patch;
use crate::git::{CommitObject, History, Repo};
use crate::model::{CommitId, Coverage, Finding, Observation, Outcome, Probe, Result, Rule, State, Undecided};
use crate::snapshot::Snapshot;

const PROBE: Probe = Probe::HallucinationCheck;
/// A replay asks again only for the commits of its window, so older judgements may go.
const REMEMBERED: u16 = 4096;

/// What was made of one commit's message.
#[derive(Default)]
struct Judgement {
    observations: Vec<Observation>,
    findings: Vec<Finding>,
    may_close_an_issue: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct Slot(u16);

pub fn check(cx: Context, hosting: &Hosting) -> Result<Outcome> {
    let Some(history) = cx.snapshot.history()? else {
        return Ok(Outcome::skipped(if cx.snapshot.repo().is_some() {
            "no commits yet"
        } else {
            "not a git repository"
        }));
    };
    let commits = window(cx, history)?;
    if commits.is_empty() && history.repo().is_shallow() {
        return Ok(Outcome::skipped(
            "this shallow clone has no commit with its parent; fetch more with `git fetch --deepen 20`",
        ));
    }
    let mut outcome = Outcome::default();
    let (mut unread, mut closers) = (Vec::new(), Vec::new());
    for &id in &commits {
        match remembered(cx.snapshot, history.repo(), id) {
            Ok(judgement) => {
                outcome.observations.extend_from_slice(&judgement.observations);
                outcome.findings.extend_from_slice(&judgement.findings);
                closers.extend(judgement.may_close_an_issue.then_some(id));
            }
            Err(error) => {
                outcome.lacks_objects |= error.is_missing_object();
                outcome
                    .observations
                    .push(Observation::new(PROBE, id.to_string(), State::Unverified).reason(error.reason()));
                unread.push((Undecided::Subject(id.to_string()), error));
            }
        }
    }
    if let Some(reason) = unread.first().map(|(_, error)| error.reason()) {
        outcome.coverage.push(Coverage::partial(
            Rule::CLAIM_CONTRADICTED,
            reason,
            unread.into_iter().map(|(id, _)| id).collect(),
        ));
    }
    closes::check(cx, hosting, history.repo(), &closers, &mut outcome);
    outcome.commits = commits;
    Ok(outcome)
}

/// Judges the commits that a snapshot's own brought in, so that its check finds them done.
pub fn prepare(snapshot: &Snapshot) {
    let Ok(Some(history)) = snapshot.history() else { return };
    let repo = history.repo();
    history.arrivals().filter(|id| has_own_diff(repo, *id)).for_each(|id| drop(remembered(snapshot, repo, id)));
}

/// An unreadable commit stays in, so that it is reported.
fn has_own_diff(repo: &Repo, id: CommitId) -> bool {
    !repo.is_shallow_boundary(id)
        && repo.commit(id).map_or(true, |commit| commit.parents.len() < 2 && !commit.is_grafted)
}

fn remembered(snapshot: &Snapshot, repo: &Repo, id: CommitId) -> Result<Arc<Judgement>> {
    let slot = Slot(u16::from_le_bytes([id.as_bytes()[0], id.as_bytes()[1]]) % REMEMBERED);
    snapshot.memo().latest(slot, id, || judge(repo, id).map(Arc::new))
}

/// The commits to judge, newest first.
fn window(cx: Context, history: &History) -> Result<Vec<CommitId>> {
    let (options, repo) = (cx.settings.options, history.repo());
    let has_own_diff = |id: &CommitId| has_own_diff(repo, *id);
    if let Some(since) = &options.since {
        let known = cx.snapshot.repo().map(|repo| repo.history(repo.resolve(since)?)).transpose()?;
        let after = history.log().filter(|&id| !known.as_ref().is_some_and(|known| known.contains(id)));
        return Ok(after.filter(has_own_diff).take(options.commits.map_or(usize::MAX, |most| most as usize)).collect());
    }
    let mut commits: Vec<_> = history.log().filter(has_own_diff).take(cx.settings.commits() as usize).collect();
    if options.commits.is_none() {
        let latest: FxHashSet<_> = commits.iter().copied().collect();
        commits.extend(history.arrivals().filter(|id| !latest.contains(id)).filter(has_own_diff));
    }
    Ok(commits)
}

fn judge(repo: &Repo, id: CommitId) -> Result<Judgement> {
    let commit = repo.commit(id)?;
    let message = claims::parse(&commit.message);
    let parent = commit.parents.first().map(|&parent| repo.commit(parent)).transpose()?;
    let mut judgement =
        Judgement { may_close_an_issue: issue_refs::may_close(&commit.message), ..Judgement::default() };
    let subject = &commit.info.subject;
    // Trees are compared whole, since a change of file mode, or one outside the project, is a change too.
    if let Some(parent) = parent.as_ref().filter(|parent| parent.tree == commit.tree) {
        // Nothing ties an empty commit to a project in a subfolder.
        let is_false = message.claims_change && repo.prefix().is_empty() && parent.info.subject != *subject;
        let state = if is_false { State::Contradicted } else { State::Unverified };
        judgement.add(&commit, subject, (state, "the diff is empty".into()));
        return Ok(judgement);
    }
    if !message.claims.is_empty() {
        let patch = Patch::between(repo, parent.map(|parent| parent.tree), commit.tree)?;
        let verifier = Verifier { repo, patch: &patch, commit: &commit };
        let is_ours = repo.prefix().is_empty()
            || patch.changes().iter().any(|change| paths::below(repo.prefix(), &change.path).is_some());
        for claim in message.claims.iter().filter(|_| is_ours) {
            judgement.add(&commit, &claim.to_string(), verifier.verify(claim)?);
        }
    }
    if judgement.observations.is_empty() {
        judgement.add(
            &commit,
            subject,
            (State::Unverified, "it names no file, literal or version of this project".into()),
        );
    }
    Ok(judgement)
}

impl Judgement {
    fn add(&mut self, commit: &CommitObject, claim: &str, (state, evidence): Verdict) {
        let id = commit.info.sha;
        let subject = format!("{id} {claim}");
        if state == State::Contradicted {
            let message = format!("Commit {} says \"{claim}\", but {evidence}.", id.short());
            let finding = Finding::new(Rule::CLAIM_CONTRADICTED, None, &subject, message)
                .fix(format!(
                    "See `git show --stat {}`. Commit what is missing, or reword the message if it is not pushed yet.",
                    id.short()
                ))
                .caused_by(id)
                .with("commit", id)
                .with("commit_message", &commit.info.subject)
                .with("claim", claim)
                .with("verification", state)
                .with("found", &evidence);
            self.findings.push(finding);
        }
        self.observations.push(Observation::new(PROBE, subject, state).reason(evidence));
    }
}
