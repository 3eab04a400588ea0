//! Replaying first-parent history into the store.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::Engine;
use super::place::branch_of;
use super::replay::{Replayed, Replayer, replayer};
use crate::config::Options;
use crate::git::Repo;
use crate::model::{Branch, CommitId, Error, ProbeStatus, Result, Run, Status, Time, named};
use crate::policy::chronology::{Dated, times_in_order};
use crate::policy::partial_probes;
use crate::snapshot::Progress;

named! {
    /// Which commits to replay: all, the last of each UTC day or week, or the tagged ones.
    pub enum Every { Commit, Day, Week, Tag }
}

pub struct Backfill<'a> {
    /// `FROM..TO`, where either may be left out, or `TO` alone.
    pub range: &'a str,
    pub every: Every,
    pub options: &'a Options,
    pub progress: Progress<'a>,
    /// Once it is set, what has been replayed is recorded and the rest is left.
    pub stop: &'a AtomicBool,
}

#[derive(Debug, serde::Serialize)]
pub struct Backfilled {
    pub branch: Branch,
    /// The commits that the range and `--every` select.
    pub commits: usize,
    pub already_recorded: usize,
    pub replayed: usize,
    pub runs_added: usize,
    /// Replayed commits with an `error` run.
    pub errors: usize,
    pub first_error: Option<String>,
    /// The open findings at the newest commit, if it was replayed just now.
    pub open: Option<usize>,
    pub shallow: bool,
    /// git lacked objects for the newest commit, and a check of it failed or left something undecided.
    #[serde(skip)]
    pub newest_lacks_objects: bool,
}

/// A batch is handed over when it has this many rows, so that memory stays level.
const BATCH_ROWS: usize = 60_000;
/// Or when it is this old, which is the most that a kill loses.
const BATCH_AGE: Duration = Duration::from_secs(1);
/// How far preparing may get ahead.
const PREPARED_COMMITS: usize = 32;

pub fn backfill(engine: &mut Engine, request: &Backfill) -> Result<Backfilled> {
    let repo = engine.project.git("`backfill`")?.clone();
    let (from, to) = split_range(request.range)?;
    let (from, tip) = (from.map(|from| repo.resolve(from)).transpose()?, repo.resolve(to)?);
    let selected = select(&repo, from, tip, request.every, engine.now)?;
    let branch = branch_of(engine, &repo, to, tip);
    let replayer = replayer(engine, tip, branch.clone(), request.options)?;
    let store = engine.store()?;
    let is_pending = |&commit: &CommitId| {
        replayer.is_recorded(store.reader(), commit).map(|done| (!done).then_some(commit)).transpose()
    };
    let pending = selected.iter().filter_map(is_pending).collect::<Result<Vec<_>>>()?;
    let mut summary = Backfilled {
        branch,
        commits: selected.len(),
        already_recorded: selected.len() - pending.len(),
        replayed: 0,
        runs_added: 0,
        errors: 0,
        first_error: None,
        open: None,
        shallow: repo.is_shallow(),
        newest_lacks_objects: false,
    };
    // Commits are checked in order, since each reuses the last one's work. Preparing and recording run beside that.
    let (prepared, to_replay) = sync_channel(PREPARED_COMMITS);
    let (batches, to_record) = sync_channel::<Vec<Replayed>>(1);
    let (replayed, recorded) = std::thread::scope(|scope| {
        let (replayer, pending) = (&replayer, &pending);
        scope.spawn(move || {
            pending.iter().inspect(|&&commit| replayer.prepare(commit)).try_for_each(|&commit| prepared.send(commit))
        });
        let recorder = scope.spawn(|| {
            to_record
                .into_iter()
                .map(|batch| store.write(|writer| replayer.record(writer, &batch)))
                .sum::<Result<usize>>()
        });
        (replay_all(replayer, to_replay, pending.len(), request, batches, &mut summary), recorder.join())
    });
    summary.runs_added = recorded.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    if summary.replayed < pending.len() || pending.last() != selected.last() {
        (summary.open, summary.newest_lacks_objects) = (None, false);
    }
    replayed.map(|()| summary)
}

fn replay_all(
    replayer: &Replayer,
    commits: Receiver<CommitId>,
    total: usize,
    request: &Backfill,
    batches: SyncSender<Vec<Replayed>>,
    summary: &mut Backfilled,
) -> Result<()> {
    let (mut batch, mut rows, mut began) = (Vec::new(), 0, Instant::now());
    for commit in commits.into_iter().take_while(|_| !request.stop.load(Ordering::Relaxed)) {
        let replayed = replayer.replay(commit)?;
        summary.replayed += 1;
        summary.open = Some(replayed.runs.iter().map(|run| run.open_findings().count()).sum());
        if let Some(run) = replayed.runs.iter().find(|run| run.status == Status::Error) {
            summary.errors += 1;
            summary
                .first_error
                .get_or_insert_with(|| format!("{}: {}", commit.short(), run.reason.as_deref().unwrap_or_default()));
        }
        summary.newest_lacks_objects = replayed.runs.iter().any(|run| run.lacks_objects && has_gaps(run));
        rows += replayed
            .runs
            .iter()
            .map(|run| run.observations.len() + run.findings.len() + run.coverage.len())
            .sum::<usize>();
        batch.push(replayed);
        (request.progress)(1, total as u64);
        if rows >= BATCH_ROWS || began.elapsed() >= BATCH_AGE {
            // The recorder hangs up only when it has failed, and its error is the one to report.
            if batches.send(std::mem::take(&mut batch)).is_err() {
                return Ok(());
            }
            (rows, began) = (0, Instant::now());
        }
    }
    if !batch.is_empty() {
        let _ = batches.send(batch);
    }
    Ok(())
}

fn has_gaps(run: &Run) -> bool {
    run.probes.iter().any(|probe| probe.status == ProbeStatus::Failed) || partial_probes(run).next().is_some()
}

fn split_range(range: &str) -> Result<(Option<&str>, &str)> {
    if range.contains("...") {
        return Err(Error::new(format!("`{range}` is a symmetric range, which has no one line of history"))
            .hint("Use two dots: FROM..TO."));
    }
    let (from, to) = range.split_once("..").unwrap_or(("", range));
    Ok((Some(from).filter(|from| !from.is_empty()), if to.is_empty() { "HEAD" } else { to }))
}

/// The commits to replay, oldest first.
fn select(repo: &Arc<Repo>, from: Option<CommitId>, tip: CommitId, every: Every, now: Time) -> Result<Vec<CommitId>> {
    let line: Vec<_> = repo.history(tip)?.first_parents().collect();
    let start = from.map_or(0, |from| line.partition_point(|&commit| repo.is_ancestor(commit, from)));
    let mut commits = line[start..].to_vec();
    let days = match every {
        Every::Commit => return Ok(commits),
        Every::Tag => {
            let tagged: FxHashSet<_> = repo.tags().into_iter().map(|tag| tag.commit).collect();
            commits.retain(|commit| tagged.contains(commit));
            return Ok(commits);
        }
        Every::Day => 1,
        Every::Week => 7,
    };
    let dated = |&commit: &CommitId| Ok(Dated { claimed: repo.commit(commit)?.info.committed_at, read_at: now });
    let dates = line.iter().map(dated).collect::<Result<Vec<_>>>()?;
    let times = times_in_order(&dates);
    // 1970-01-01 was a Thursday, so three days more start the weeks on Monday.
    let period = |at: usize| (times[at].days_since(Time::default()) + 3) / days;
    // A commit with a wrong date would be replayed at that date, so it stands for a period only as the tip.
    let is_fit = |&&at: &&usize| times[at] == dates[at].claimed || line[at] == tip;
    let places: Vec<_> = (start..line.len()).collect();
    let periods = places.chunk_by(|&a, &b| period(a) == period(b));
    Ok(periods.filter_map(|period| Some(line[*period.iter().rfind(is_fit)?])).collect())
}
