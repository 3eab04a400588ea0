//! The project's files: those that git tracks, and in the work tree also the untracked ones that it does not ignore.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{FoundKind, Memo, Snapshot};
use crate::formats::paths;
use crate::git::{Entry, Mode, Status};
use crate::model::{ObjectId, Result};

/// Files and symlinks, in byte order. Submodules and nested work trees are left out.
#[derive(Default)]
pub struct Listing {
    paths: Vec<Arc<str>>,
    derived: Memo,
}

impl Listing {
    pub fn all(&self) -> &[Arc<str>] {
        &self.paths
    }

    /// The files in a folder, at any depth.
    pub fn under(&self, folder: &str) -> &[Arc<str>] {
        let prefix = paths::child(folder, "");
        let rest = &self.paths[self.paths.partition_point(|path| **path < *prefix)..];
        &rest[..rest.partition_point(|path| path.starts_with(&prefix))]
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.paths.binary_search_by(|known| (**known).cmp(path)).is_ok()
    }

    /// Whether there is a file, or a folder with files, at a path.
    pub fn has(&self, path: &str) -> bool {
        let rest = &self.paths[self.paths.partition_point(|known| **known < *path)..];
        let tail = |at: usize| rest.get(at).and_then(|known| known.strip_prefix(path));
        // `src.ts` and `src-old/` sort between `src` and `src/`.
        let inside = || rest.partition_point(|known| known.strip_prefix(path).is_some_and(|tail| tail < "/"));
        tail(0).is_some_and(|first| {
            first.is_empty() || path.is_empty() || tail(inside()).is_some_and(|tail| tail.starts_with('/'))
        })
    }

    /// Every file that is modified, deleted or untracked, those in untracked folders too.
    pub fn uncommitted<'a>(&'a self, status: &'a Status) -> impl Iterator<Item = &'a str> {
        let new = status.untracked_folders.iter().flat_map(|folder| self.under(folder));
        status.files.iter().map(String::as_str).chain(new.map(|path| &**path))
    }

    /// For results that depend on the names alone. Commits that add and remove no file share one listing.
    pub fn memo(&self) -> &Memo {
        &self.derived
    }

    fn with(&self, added: BTreeSet<Arc<str>>, removed: impl Fn(&str) -> bool) -> Self {
        let mut paths: Vec<_> = self.paths.iter().filter(|path| !removed(path)).cloned().chain(added).collect();
        // Two sorted runs, which the stable sort merges in one pass.
        paths.sort();
        paths.dedup();
        Self { paths, derived: Memo::default() }
    }
}

/// The last tree that was listed, from which the next differs little.
#[derive(Clone, Default)]
struct LastListed(Option<ObjectId>, Arc<Listing>);

impl Snapshot {
    pub fn files(&self) -> Result<&Listing> {
        let list = || if self.is_work_tree { self.list_work_tree() } else { self.list_commit() };
        self.listing.get_or_init(list).as_deref().map_err(Clone::clone)
    }

    fn list_commit(&self) -> Result<Arc<Listing>> {
        let Some(repo) = self.repo() else { return Ok(Arc::default()) };
        let LastListed(last_tree, mut listing) =
            self.memo().table(|last: &mut LastListed| last.clone()).unwrap_or_default();
        let listed = |entry: Option<Entry>| entry.is_some_and(|entry| entry.mode != Mode::Submodule);
        let (mut added, mut removed) = (BTreeSet::new(), BTreeSet::new());
        for change in repo.diff(last_tree, self.tree)? {
            match (listed(change.old), listed(change.new)) {
                (false, true) => added.insert(change.path.into()),
                // Two names that are not UTF-8 can be shown as one.
                (true, false)
                    if change.path.contains(char::REPLACEMENT_CHARACTER)
                        && listed(self.try_committed(&change.path)?) =>
                {
                    false
                }
                (true, false) => removed.insert(change.path),
                _ => false,
            };
        }
        if !added.is_empty() || !removed.is_empty() {
            listing = Arc::new(listing.with(added, |path| removed.contains(path)));
        }
        self.memo().table(|last: &mut LastListed| *last = LastListed(self.tree, listing.clone()));
        Ok(listing)
    }

    fn list_work_tree(&self) -> Result<Arc<Listing>> {
        let (committed, unknown) = (self.list_commit()?, Status::default());
        // Outside git, or with an index that is damaged, the whole project is walked.
        let known = self.repo().and_then(|_| self.status().ok());
        let status = known.unwrap_or(&unknown);
        // A file that cannot be looked at stays, so that reading it says why.
        let is_present = |path: &&String| {
            let found = self.on_disk(path).and_then(|path| path.symlink_metadata());
            found.map_or_else(|error| !super::disk::is_absence(&error), |found| !found.is_dir())
        };
        let mut added: BTreeSet<Arc<str>> =
            status.files.iter().filter(is_present).map(|path| path.as_str().into()).collect();
        let whole = known.is_none().then_some("");
        for folder in status.untracked_folders.iter().map(String::as_str).chain(whole) {
            let is_ours =
                |path: &str| path != ".driftbook" && !self.is_nested_work_tree(path) && !self.is_ignored(path, true);
            if folder.is_empty() || is_ours(folder) {
                let found = self.walk(folder, |inner| is_ours(&paths::child(folder, inner)), |_| true)?;
                let files = found
                    .into_iter()
                    .filter(|found| !matches!(found.kind, FoundKind::ClosedFolder(_)))
                    .map(|found| paths::child(folder, &found.path));
                added.extend(files.filter(|path| !self.is_ignored(path, false)).map(Arc::from));
            }
        }
        Ok(Arc::new(committed.with(added, |path| status.files.contains(path))))
    }

    /// Whether a folder of the work tree is another checkout: a submodule, a linked work tree or a clone.
    pub fn is_nested_work_tree(&self, folder: &str) -> bool {
        self.is_work_tree
            && !folder.is_empty()
            && self.glimpsed(&paths::child(folder, ".git")).is_ok_and(|mark| mark.exists())
    }
}
