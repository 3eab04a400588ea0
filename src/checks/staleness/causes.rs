//! The commit that made a library file drift, where git can tell.

use super::classify::{Change, Drift};
use super::library::Library;
use crate::formats::shelf_index::Sha256;
use crate::git::{ChangeKind, History};
use crate::model::{Basis, CommitId};
use crate::snapshot::{Hashed, Snapshot};

/// How many versions of a file are searched for the one that was indexed.
const VERSIONS: usize = 100;

/// One answer for each drift. Trouble with history costs the causes, never the findings.
pub fn of(snapshot: &Snapshot, library: &Library, drifts: &[Drift]) -> Vec<Option<CommitId>> {
    let history = || snapshot.history().ok().flatten();
    let folder = snapshot.real_path(&library.folder).unwrap_or_else(|| library.folder.clone());
    let cause = |drift: &Drift| {
        let path = crate::formats::paths::child(&folder, &drift.subject);
        let is_committed = snapshot.committed(&path).is_some();
        let cause = match &drift.change {
            Change::Content { recorded, .. } if is_committed => {
                first_change_after(snapshot, history()?, &path, recorded)?
            }
            Change::Added { .. } if is_committed => arrival(history()?, &path)?,
            Change::NeverHashed if is_committed => never_hashed(history()?, &path, &library.index)?,
            Change::Removed { .. } if !is_committed => history()?.removal(&path)?.commit,
            _ => return None,
        };
        // A shallow clone's first commit seems to add everything.
        snapshot.repo().filter(|repo| !repo.is_shallow_boundary(cause)).map(|_| cause)
    };
    drifts.iter().map(cause).collect()
}

/// The change that followed the version with the recorded digest. `None` if that change is not committed.
fn first_change_after(snapshot: &Snapshot, history: &History, path: &str, recorded: &Sha256) -> Option<CommitId> {
    let mut later = None;
    for change in history.changes(path).rev().filter(|change| change.kind != ChangeKind::Deleted).take(VERSIONS) {
        if snapshot.hash_blob(change.blob).ok()? == Hashed::Digest(*recorded) {
            return later;
        }
        later = Some(change.commit);
    }
    None
}

fn arrival(history: &History, path: &str) -> Option<CommitId> {
    history.changes(path).rfind(|change| change.kind == ChangeKind::Added).map(|change| change.commit)
}

/// An entry with no hash is as old as the file, or as the index if that came later.
fn never_hashed(history: &History, path: &str, index: &str) -> Option<CommitId> {
    let added = history.changes(path).rfind(|change| change.kind == ChangeKind::Added)?;
    history.changes(index).find(|change| change.number >= added.number).map(|change| change.commit)
}

pub fn basis(snapshot: &Snapshot, library: &Library, drift: &Drift) -> Basis {
    let path = library.path_of(&drift.subject);
    match drift.change {
        Change::Removed { .. } => snapshot.basis(&library.index),
        // A dangling symlink is in git though it leads nowhere; a permission is not.
        Change::Unreadable { .. }
            if snapshot.committed(&path).is_some_and(|entry| entry.mode == crate::git::Mode::Symlink) =>
        {
            Basis::Git
        }
        Change::Unreadable { .. } if snapshot.is_work_tree() => Basis::Untracked,
        _ => snapshot.basis(&path).max(snapshot.basis(&library.index)),
    }
}
