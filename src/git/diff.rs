//! Which files differ between trees. Subtrees with equal ids are never opened.

use std::cmp::Ordering;
use std::sync::Arc;

use super::tree::order;
use super::{Entry, Mode, Repo, Tree};
use crate::formats::paths;
use crate::model::{CommitId, Error, ObjectId, Result};

/// git's own limit. It bounds the recursion on a hostile repository.
const MAX_DEPTH: usize = 512;

/// One file, symlink or submodule that differs. At least one side is present.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeChange {
    pub path: String,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Repo {
    /// The changes from one tree to another, in byte order of their paths. `None` is the empty tree.
    pub fn diff(&self, old: Option<ObjectId>, new: Option<ObjectId>) -> Result<Vec<TreeChange>> {
        let mut changes = Vec::new();
        self.compare("", old, new, &[], &mut changes)?;
        Ok(changes)
    }

    /// What a commit itself changed in the project. For a merge, that is what differs from every parent.
    pub fn changes_of(&self, commit: CommitId) -> Result<Vec<TreeChange>> {
        let parents =
            self.commit(commit)?.parents.iter().map(|&parent| self.project_tree(parent)).collect::<Result<Vec<_>>>()?;
        let (first, others) = parents.split_first().unwrap_or((&None, &[]));
        let mut changes = Vec::new();
        self.compare("", *first, self.project_tree(commit)?, others, &mut changes)?;
        Ok(changes)
    }

    fn compare(
        &self,
        folder: &str,
        old: Option<ObjectId>,
        new: Option<ObjectId>,
        others: &[Option<ObjectId>],
        changes: &mut Vec<TreeChange>,
    ) -> Result<()> {
        if old == new || others.contains(&new) {
            return Ok(());
        }
        if folder.matches('/').count() > MAX_DEPTH {
            return Err(Error::new(format!("a git tree is nested more than {MAX_DEPTH} deep")));
        }
        let load = |id: Option<ObjectId>| id.map_or_else(|| Ok(Arc::<Tree>::default()), |id| self.tree(id));
        let (old, new) = (load(old)?, load(new)?);
        let others = others.iter().map(|&id| load(id)).collect::<Result<Vec<_>>>()?;
        for (name, old, new) in differing(&old, &new) {
            let path = paths::child(folder, &String::from_utf8_lossy(name));
            let is_folder = old.or(new).is_some_and(|entry| entry.mode == Mode::Folder);
            let mut theirs = others.iter().map(|tree| tree.find(name, is_folder));
            if is_folder {
                let id = |entry: Option<Entry>| entry.map(|entry| entry.id);
                self.compare(&path, id(old), id(new), &theirs.map(id).collect::<Vec<_>>(), changes)?;
            } else if !theirs.any(|entry| entry == new) {
                changes.push(TreeChange { path, old, new });
            }
        }
        Ok(())
    }
}

/// The names whose entries differ. A file and a folder of one name are separate entries.
fn differing<'t>(old: &'t Tree, new: &'t Tree) -> impl Iterator<Item = (&'t [u8], Option<Entry>, Option<Entry>)> {
    let (mut old, mut new) = (old.raw_entries().peekable(), new.raw_entries().peekable());
    std::iter::from_fn(move || {
        loop {
            let side = match (old.peek(), new.peek()) {
                (None, None) => return None,
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (Some(a), Some(b)) => order((a.0, a.1.mode == Mode::Folder), (b.0, b.1.mode == Mode::Folder)),
            };
            let (a, b) = (old.next_if(|_| side.is_le()), new.next_if(|_| side.is_ge()));
            if a.map(|a| a.1) != b.map(|b| b.1) {
                return Some((a.or(b)?.0, a.map(|a| a.1), b.map(|b| b.1)));
            }
        }
    })
}
