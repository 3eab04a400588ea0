//! What differs between two snapshots, as the facts that verdicts rest on.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::facts::{Fact, is_manifest};
use crate::formats::{layout, paths, skill_lock};
use crate::git::{Entry, Mode};
use crate::model::CommitId;
use crate::snapshot::{Glimpses, Listing, Snapshot};

/// What must be known of a snapshot to tell later what has changed since.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub commit: CommitId,
    pub uncommitted: Vec<String>,
}

#[derive(Default)]
pub struct Changes {
    /// The files whose content or history may differ.
    pub paths: FxHashSet<String>,
    /// Those of them that may have come or gone.
    pub names: Vec<String>,
    pub facts: FxHashSet<Fact>,
}

impl Mark {
    /// `None` where there is no commit to count from.
    pub fn of(snapshot: &Snapshot, listing: &Listing) -> Option<Self> {
        let uncommitted = listing.uncommitted(snapshot.status().ok()?).map(str::to_owned).collect();
        Some(Self { commit: snapshot.commit()?, uncommitted })
    }

    /// `None` if anything may have changed: history went another way, a symlink or a submodule did, or the disk differs
    /// where git does not look.
    pub fn changes_since(&self, earlier: &Self, seen: &Glimpses, snapshot: &Snapshot) -> Option<Changes> {
        let (history, listing) = (snapshot.history().ok()??, snapshot.files().ok()?);
        let (repo, mut changes) = (history.repo(), Changes::default());
        let is_link = |entry: Option<Entry>| entry.is_some_and(|entry| entry.mode == Mode::Symlink);
        let events = history.changed_since(earlier.commit)?;
        let mut added = 0;
        for change in repo.diff(repo.project_tree(earlier.commit).ok()?, repo.project_tree(self.commit).ok()?).ok()? {
            let modes = [change.old, change.new].map(|entry| entry.map(|entry| entry.mode));
            if is_link(change.old)
                || is_link(change.new)
                || (modes[0] != modes[1] && modes.contains(&Some(Mode::Submodule)))
            {
                return None;
            }
            changes.note(&change.path, modes[0] != modes[1]);
            added += usize::from(change.old.is_none());
        }
        // A file that came and went within a merged branch is in neither tree, and history has it now.
        events.for_each(|(path, is_deleted)| changes.note(path, is_deleted));
        for path in self.uncommitted.iter().chain(&earlier.uncommitted) {
            if is_link(snapshot.committed(path)) || snapshot.real_path(path).is_some_and(|real| real != *path) {
                return None;
            }
            changes.note(path, true);
            added += 1;
        }
        // A folder comes or goes only with all its files.
        let folders = changes.names.iter().flat_map(|path| paths::ancestors(path));
        let folders: FxHashSet<_> = folders.filter(|folder| listing.under(folder).len() <= added).collect();
        changes.facts.extend(folders.iter().map(|folder| Fact::name(folder)));
        // An installer's record decides the role of whole skills.
        let is_record = |path: &String| skill_lock::RECORDS.iter().any(|(file, _)| paths::ends_in(path, file));
        let is_all = !changes.paths.iter().any(is_record)
            && snapshot.bears_out(seen, |path| changes.paths.contains(path) || folders.contains(path));
        is_all.then_some(changes)
    }
}

impl Changes {
    fn note(&mut self, path: &str, is_name: bool) {
        self.facts.extend([Fact::ANYTHING, Fact::content(path)]);
        self.facts.extend(layout::is_markdown(path).then_some(Fact::ANY_DOCUMENT));
        self.facts.extend(paths::ends_in(path, ".gitignore").then_some(Fact::IGNORE_RULES));
        self.facts.extend(is_manifest(path).then_some(Fact::MANIFESTS));
        if is_name {
            self.facts.extend([Fact::ANY_NAME, Fact::name(path)]);
            self.names.push(path.to_owned());
        }
        if !self.paths.contains(path) {
            self.paths.insert(path.to_owned());
        }
    }
}
