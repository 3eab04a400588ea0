//! state-md-staleness: would the next session resume from state that nobody has touched for days?

use crate::checks::Context;
use crate::formats::paths;
use crate::formats::session::state;
use crate::model::{
    CommitId, Coverage, Finding, Observation, Outcome, Probe, Result, Rule, Severity, State, Time, Undecided,
};
use crate::snapshot::Lookup;

const PROBE: Probe = Probe::StateMdStaleness;
const LOW_FROM_DAYS: i64 = 2;
const MEDIUM_FROM_DAYS: i64 = 7;

/// The `STATE.md` of each state directory that has one, each real file once. None under `persistence: false`.
pub fn files(cx: Context) -> Vec<String> {
    if cx.settings.session.persistence == Some(false) {
        return Vec::new();
    }
    let mut seen = rustc_hash::FxHashSet::default();
    let mut is_new = |path: &str| cx.snapshot.real_path(path).is_none_or(|real| seen.insert(real));
    let paths = cx.settings.state_dirs.iter().map(|folder| paths::child(folder, "STATE.md"));
    paths.filter(|path| matches!(cx.snapshot.lookup(path), Lookup::File | Lookup::Unreadable) && is_new(path)).collect()
}

pub fn check(cx: Context) -> Result<Outcome> {
    let files = files(cx);
    let unseen = cx.settings.state_dirs.iter().map(|folder| paths::child(folder, "STATE.md"));
    let unseen: Vec<_> = unseen.filter(|path| cx.snapshot.lookup(path) == Lookup::Unseen).collect();
    match unseen.first() {
        _ if cx.settings.session.persistence == Some(false) => {
            return Ok(Outcome::absent(PROBE, "Session Config has `persistence: false`"));
        }
        None if files.is_empty() => return Ok(Outcome::absent(PROBE, "no STATE.md in a state directory")),
        Some(path) if files.is_empty() => return Ok(Outcome::skipped(format!("{path} is outside this checkout"))),
        _ => {}
    }
    let mut outcome = Outcome::default();
    let mut undecided = unseen;
    for path in files {
        match last_update(cx, &path, &mut outcome.warnings)? {
            Some(update) => judge(cx, &path, &update, &mut outcome),
            None => undecided.push(path),
        }
    }
    if let Some(path) = undecided.first() {
        let reason = format!("the age of {path} is unknown");
        outcome.coverage.push(Coverage::partial(
            Rule::STATE_MD_STALENESS,
            reason,
            undecided.into_iter().map(Undecided::Path).collect(),
        ));
    }
    Ok(outcome)
}

struct Update {
    time: Time,
    source: &'static str,
    line: Option<u32>,
    commit: Option<CommitId>,
}

fn last_update(cx: Context, path: &str, warnings: &mut Vec<String>) -> Result<Option<Update>> {
    if let Some(updated) = cx.snapshot.parsed(path, state::parse)?.and_then(|state| state.updated.clone()) {
        match updated.text.parse() {
            Ok(time) => {
                return Ok(Some(Update {
                    time,
                    source: "frontmatter.updated",
                    line: Some(updated.line),
                    commit: None,
                }));
            }
            Err(error) => warnings.push(format!("{path}:{}: {error}; the file's own age is used", updated.line)),
        }
    }
    Ok(cx.snapshot.changed_at(path)?.map(|(time, commit)| {
        let source = if commit.is_some() { "last-commit" } else { "file-mtime-fallback" };
        Update { time, source, line: None, commit }
    }))
}

fn judge(cx: Context, path: &str, update: &Update, outcome: &mut Outcome) {
    let days = cx.now.days_since(update.time);
    let state = if days < LOW_FROM_DAYS { State::Fresh } else { State::Stale };
    outcome
        .observations
        .push(Observation::new(PROBE, path, state).with("updated", update.time).with("source", update.source));
    if state == State::Stale {
        let message =
            format!("STATE.md was last updated on {}, and the next session would resume from it.", update.time.day());
        let finding = Finding::new(Rule::STATE_MD_STALENESS, Some(path), "STATE.md", message)
            .severity(if days < MEDIUM_FROM_DAYS { Severity::Low } else { Severity::Medium })
            .basis(cx.snapshot.basis(path))
            .with("file", path)
            .with("updated", update.time)
            .with("source", update.source)
            .aged_from(update.time);
        outcome.findings.push(Finding { line: update.line, ..finding });
        outcome.commits.extend(update.commit);
    }
}
