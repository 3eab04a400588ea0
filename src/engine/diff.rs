//! What changed between two runs or commits.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Engine;
use super::place::branch_of;
use crate::config::Options;
use crate::formats::paths;
use crate::git::{Mode, Repo};
use crate::model::{Commit, CommitId, Error, Kind, Result, Run, RunId};
use crate::policy::{self, Comparison, Moves};
use crate::snapshot::{PARSE_LIMIT, Progress, Snapshot};

/// One side of a diff, with its runs as the store holds them.
pub struct End {
    pub commit: Option<CommitId>,
    pub runs: Vec<Run>,
    /// It was named by a run's id, so it has that one run.
    is_one_run: bool,
}

pub struct Diff {
    pub from: End,
    pub to: End,
    pub comparison: Comparison,
    /// The commits that the findings name.
    pub commits: FxHashMap<CommitId, Commit>,
}

impl Engine {
    /// Each side is a run's id or a git revision. A commit that has not been replayed is replayed and recorded first.
    pub fn diff(&mut self, from: &str, to: &str, options: &Options, progress: Progress) -> Result<Diff> {
        let (from_run, to_run) = (self.run_named(from)?, self.run_named(to)?);
        // The newer side first: its history index then serves the older one too.
        let mut to = to_run.map_or_else(|| self.replayed_end(to, options), Ok)?;
        progress(1, 2);
        let mut from = from_run.map_or_else(|| self.replayed_end(from, options), Ok)?;
        progress(1, 2);
        let kinds: FxHashSet<_> = [&from, &to]
            .into_iter()
            .filter(|end| end.is_one_run)
            .flat_map(|end| &end.runs)
            .map(|run| run.kind)
            .collect();
        if kinds.len() > 1 {
            return Err(Error::new("the two runs are of different checks")
                .hint("`driftbook log --kind KIND` lists the runs of one."));
        }
        for end in [&mut from, &mut to] {
            end.runs.retain(|run| kinds.is_empty() || kinds.contains(&run.kind));
        }
        let comparison = self.compare(&from, &to);
        let named = from.runs.iter().chain(&to.runs).flat_map(|run| &run.commits);
        let commits = self.read_history(|reader| reader.commits(named.copied()))?;
        Ok(Diff { from, to, comparison, commits })
    }

    /// A number is a run's id if the store has that run. Otherwise it may still be a tag or a short commit id.
    fn run_named(&self, name: &str) -> Result<Option<End>> {
        let is_revision = || self.project.repo().map(|repo| repo.resolve(name));
        let Some(id) = name.parse().ok().filter(|id: &i64| id.to_string() == name).map(RunId) else {
            return is_revision().transpose().map(|_| None);
        };
        match self.read_history(|reader| reader.run(id)) {
            Ok(stored) => Ok(Some(End { commit: stored.commit, runs: vec![stored.run], is_one_run: true })),
            Err(_) if matches!(is_revision(), Some(Ok(_))) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn replayed_end(&mut self, revision: &str, options: &Options) -> Result<End> {
        let repo = self.project.git(&format!("comparing `{revision}`"))?.clone();
        let commit = repo.resolve(revision)?;
        let replayer = self.replayer(commit, branch_of(&repo, revision, commit), options)?;
        let store = self.store()?;
        if !replayer.is_recorded(store.reader(), commit)? {
            let replayed = replayer.replay(commit)?;
            store.write(|writer| replayer.record(writer, &[replayed]))?;
        }
        Ok(End { commit: Some(commit), runs: replayer.recorded(store.reader(), commit)?, is_one_run: false })
    }

    pub(super) fn compare(&self, from: &End, to: &End) -> Comparison {
        let tip = to.commit.and_then(|commit| Snapshot::at(&self.project, commit).ok());
        let moves = from.commit.map(|base| self.moves(base, &from.runs, tip.as_ref(), &to.runs)).unwrap_or_default();
        policy::compare(&from.runs, &to.runs, &moves)
    }

    /// Where the files with findings at `base` went. Trouble with git costs only the renames.
    pub(super) fn moves(&self, base: CommitId, from: &[Run], tip: Option<&Snapshot>, to: &[Run]) -> Moves {
        let Some(repo) = self.project.repo() else { return Moves::default() };
        let is_new_file =
            |path: &str| !matches!(repo.entry_at(base, path), Ok(Some(entry)) if entry.mode == Mode::File);
        let became = |old: &str, new: &str| tip.and_then(|tip| became(repo, base, tip, old, new)).unwrap_or(false);
        let mut moves = policy::moves_of_findings(from, to, is_new_file, became);
        let changes = tip
            .and_then(Snapshot::commit)
            .and_then(|tip| repo.diff(repo.project_tree(base).ok()?, repo.project_tree(tip).ok()?).ok())
            .unwrap_or_default();
        let deleted: FxHashSet<_> =
            changes.iter().filter(|change| change.new.is_none()).map(|change| change.path.as_str()).collect();
        let with_findings = from.iter().filter(|run| run.kind != Kind::Grounding).flat_map(|run| &run.findings);
        let gone: FxHashSet<_> =
            with_findings.filter_map(|finding| finding.path.as_deref()).filter(|path| deleted.contains(path)).collect();
        moves.files.extend(
            gone.into_iter().filter_map(|old| Some((old.to_owned(), repo.rename_of(old, &changes).ok()??.to_owned()))),
        );
        moves
    }
}

/// Whether `new` holds what `old` held at the base, and `old` is gone or only points to it.
fn became(repo: &Repo, base: CommitId, tip: &Snapshot, old: &str, new: &str) -> Option<bool> {
    let points_to_it = || tip.text(old).ok().flatten().is_some_and(|text| text.contains(paths::file_name(new)));
    if tip.real_path(old).is_some_and(|real| real == old) && !points_to_it() {
        return Some(false);
    }
    repo.resembles(repo.entry_at(base, old).ok()??.id, &tip.read(new, PARSE_LIMIT).ok()??).ok()
}
