//! Questions about the past, as one commit could have answered them: it sees its ancestors and nothing later.

use std::collections::BinaryHeap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Repo;
use super::index::{Event, Index};
use crate::model::{CommitId, ObjectId, Result, Time};

/// In commits. A branch that kept a file for longer is a line of development, and the file was no slip.
const SHORT_STAY: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
}

/// One commit's change to one file. It is the commit inside a merge, and the merge only if that made the change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub commit: CommitId,
    pub time: Time,
    pub kind: ChangeKind,
    /// The new content, or for a deletion the last content.
    pub blob: ObjectId,
    /// Orders changes: a commit's number is above all of its ancestors'.
    pub number: u32,
}

/// Cheap to clone. Paths are relative to the project root.
#[derive(Clone)]
pub struct History {
    pub(super) repo: Arc<Repo>,
    pub(super) index: Arc<Index>,
    /// The number of the commit whose view this is.
    pub(super) limit: u32,
}

impl History {
    pub(super) fn new(repo: Arc<Repo>, index: Arc<Index>, limit: u32) -> Self {
        Self { repo, index, limit }
    }

    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    /// False in a shallow clone, and where objects are missing: "never had" then proves nothing.
    pub fn is_complete(&self) -> bool {
        !self.repo.is_shallow() && self.index.first_unreadable.is_none_or(|number| number > self.limit)
    }

    /// The changes to a file, oldest first.
    pub fn changes(&self, path: &str) -> impl DoubleEndedIterator<Item = Change> + use<'_> {
        let found = self.index.paths.binary_search_by(|(known, _)| (**known).cmp(path));
        self.visible(found.map_or(&[], |at| &self.index.paths[at].1))
    }

    fn visible<'a>(&'a self, events: &'a [Event]) -> impl DoubleEndedIterator<Item = Change> + use<'a> {
        events[..events.partition_point(|event| event.commit <= self.limit)].iter().filter_map(|event| {
            let node = &self.index.nodes[event.commit as usize];
            let kind = match (event.old, event.new) {
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            };
            Some(Change {
                commit: node.id,
                time: node.time,
                kind,
                blob: event.new.or(event.old)?,
                number: event.commit,
            })
        })
    }

    /// Every file that a folder ever held, at any depth, in byte order. `""` is the whole project.
    pub fn files_under(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.inside(folder).filter(|(_, events)| events[0].commit <= self.limit).map(|(path, _)| &**path)
    }

    fn inside(&self, folder: &str) -> impl Iterator<Item = &(Arc<str>, Vec<Event>)> + use<'_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from = self.index.paths.partition_point(|(path, _)| **path < *prefix);
        self.index.paths[from..].iter().take_while(move |(path, _)| path.starts_with(&prefix))
    }

    /// Whether there ever was a file or a folder at this path.
    pub fn once_had(&self, path: &str) -> bool {
        self.changes(path).next().is_some() || self.files_under(path).next().is_some()
    }

    /// Every file and folder that there ever was whose path ends in this name or these names.
    pub fn ending_in<'a>(&'a self, end: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.index.lookups.ending_in(&self.index.paths, end).filter(|path| self.once_had(path))
    }

    /// Every file and folder that there ever was whose name is this one but for its number, extension and letter case.
    pub fn with_stem<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.index.lookups.with_stem(&self.index.paths, name).filter(|path| self.once_had(path))
    }

    /// How many times a file or folder has gone, by losing its last file.
    pub fn times_emptied(&self, path: &str) -> usize {
        let inside =
            self.inside(path).flat_map(|(file, events)| self.visible(events).map(move |change| (&**file, change)));
        let mut changes: Vec<_> = inside.chain(self.changes(path).map(|change| (path, change))).collect();
        changes.sort_unstable_by_key(|(_, change)| change.number);
        let mut present = rustc_hash::FxHashSet::default();
        let emptying = changes.chunk_by(|a, b| a.1.number == b.1.number).filter(|commit| {
            let was_there = !present.is_empty();
            for (file, change) in *commit {
                match change.kind {
                    ChangeKind::Deleted => present.remove(*file),
                    _ => present.insert(*file),
                };
            }
            was_there && present.is_empty()
        });
        emptying.count()
    }

    /// Every file in a folder that any commit, later ones included, deleted. It is only good for ruling files out.
    pub fn maybe_lost_under(&self, folder: &str) -> impl Iterator<Item = &Arc<str>> + use<'_> {
        self.inside(folder).filter(|(_, events)| events.iter().any(|event| event.new.is_none())).map(|(path, _)| path)
    }

    /// The files that commits changed since an earlier one, each with whether that commit deleted it. `None` unless the
    /// other is this commit or one of its first parents.
    pub fn changed_since(&self, earlier: CommitId) -> Option<impl Iterator<Item = (&str, bool)> + use<'_>> {
        let earlier = *self.index.numbers.get(&earlier)?;
        let follows = self.index.nodes[earlier as usize].mainline && earlier <= self.limit;
        let commits = earlier + 1..=self.limit;
        follows.then(|| commits.flat_map(|commit| self.index.lookups.changed_by(&self.index.paths, commit)))
    }

    /// The same for the commit with a number, which is on the first-parent line, and the commits that it merged.
    pub fn brought_by(&self, number: u32) -> impl Iterator<Item = (&str, bool)> + use<'_> {
        self.merged_by(number).flat_map(|commit| self.index.lookups.changed_by(&self.index.paths, commit))
    }

    /// A number on the first-parent line, after those of the commits that it merged.
    fn merged_by(&self, number: u32) -> std::ops::RangeInclusive<u32> {
        self.numbered(number).1.map_or(0, |parent| parent + 1)..=number
    }

    /// The files that this commit and the commits that it merged changed.
    pub fn arriving_files(&self) -> impl Iterator<Item = &str> + use<'_> {
        self.brought_by(self.limit).map(|(path, _)| path)
    }

    /// The answer to a question about git objects, which is worked out once and kept for later runs. The question must
    /// name all that the answer depends on.
    pub fn remember<T: Serialize + DeserializeOwned>(
        &self,
        question: impl Serialize,
        answer: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.index.lookups.answers.get(&self.repo, question, answer)
    }

    pub fn save_answers(&self) {
        self.index.lookups.answers.save(&self.repo);
    }

    /// A blob's text with `\n` line ends.
    pub fn text(&self, blob: ObjectId) -> Result<Arc<str>> {
        self.index.lookups.answers.text(&self.repo, blob)
    }

    /// The commit with a number, and the number of its first parent.
    pub fn numbered(&self, number: u32) -> (CommitId, Option<u32>) {
        let node = &self.index.nodes[number as usize];
        (node.id, node.parents.first().copied())
    }

    /// The latest change to a file, or to anything in a folder.
    pub fn last_change(&self, path: &str) -> Option<Change> {
        self.latest(path, |_| true)
    }

    /// The latest deletion of a file, or of anything in a folder. For a path that is gone, that is what removed it.
    pub fn removal(&self, path: &str) -> Option<Change> {
        self.latest(path, |change| change.kind == ChangeKind::Deleted)
    }

    fn latest(&self, path: &str, wanted: impl Fn(&Change) -> bool) -> Option<Change> {
        let inside = self.inside(path).filter_map(|(_, events)| self.visible(events).rfind(&wanted));
        inside.chain(self.changes(path).rfind(&wanted)).max_by_key(|change| change.number)
    }

    /// The files that the commit of a change deleted.
    pub fn deleted_with(&self, change: Change) -> impl Iterator<Item = &str> + use<'_> {
        let changed = self.index.lookups.changed_by(&self.index.paths, change.number);
        changed.filter(|(_, is_deleted)| *is_deleted).map(|(path, _)| path)
    }

    /// If a file or folder soon came and went within one merged branch, the commit that first added it.
    pub fn passing_addition(&self, path: &str) -> Option<Change> {
        let additions = self.inside(path).filter_map(|(_, events)| self.visible(events).next());
        let first = additions.chain(self.changes(path).next()).min_by_key(|change| change.number)?;
        let between = self.index.nodes.get(first.number as usize..self.removal(path)?.number as usize)?;
        (between.len() <= SHORT_STAY && between.iter().all(|node| !node.mainline)).then_some(first)
    }

    /// Whether a commit is this one or one of its ancestors.
    pub fn contains(&self, commit: CommitId) -> bool {
        self.index.numbers.get(&commit).is_some_and(|&number| number <= self.limit)
    }

    /// This commit and its first parents, oldest first.
    pub fn first_parents(&self) -> impl DoubleEndedIterator<Item = CommitId> + use<'_> {
        self.index.nodes[..=self.limit as usize].iter().filter(|node| node.mainline).map(|node| node.id)
    }

    /// This commit, and for a merge the commits that it brought in; children before parents.
    pub fn arrivals(&self) -> impl Iterator<Item = CommitId> + use<'_> {
        self.merged_by(self.limit).rev().map(|number| self.numbered(number).0)
    }

    /// This commit and all its ancestors in the order of `git log`: by committer time, newest first.
    pub fn log(&self) -> impl Iterator<Item = CommitId> + use<'_> {
        let nodes = &self.index.nodes;
        let mut queue = BinaryHeap::from([(Time::default(), self.limit)]);
        let mut seen = rustc_hash::FxHashSet::default();
        std::iter::from_fn(move || {
            let node = &nodes[queue.pop()?.1 as usize];
            queue.extend(
                node.parents
                    .iter()
                    .filter(|&&parent| seen.insert(parent))
                    .map(|&parent| (nodes[parent as usize].time, parent)),
            );
            Some(node.id)
        })
    }
}
