//! The text that a commit changed. Blobs are read only when a question needs them, and then once.

use std::cell::{Cell, OnceCell};

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::{Entry, Mode, Repo, TreeChange};
use crate::model::{ObjectId, Result};

const MAX_FILE: u64 = 4 << 20;
const MAX_TOTAL: u64 = 48 << 20;

/// The difference between two trees.
pub struct Patch<'r> {
    repo: &'r Repo,
    changes: Vec<TreeChange>,
    texts: Vec<OnceCell<Result<Sides>>>,
    bytes_read: Cell<u64>,
    left_out: Cell<bool>,
}

/// One file before and after. A side that is absent, binary or too large is empty.
#[derive(Default)]
pub struct Sides {
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

impl<'r> Patch<'r> {
    /// `None` is the empty tree.
    pub fn between(repo: &'r Repo, old: Option<ObjectId>, new: ObjectId) -> Result<Self> {
        let changes = repo.diff(old, Some(new))?;
        let texts = changes.iter().map(|_| OnceCell::new()).collect();
        Ok(Self { repo, changes, texts, bytes_read: Cell::new(0), left_out: Cell::new(false) })
    }

    pub fn changes(&self) -> &[TreeChange] {
        &self.changes
    }

    /// Whether a file that was asked for was too large to read, so that finding nothing proves nothing.
    pub fn left_out_a_file(&self) -> bool {
        self.left_out.get()
    }

    /// The first changed file whose text passes `test`.
    pub fn find(&self, wanted: impl Fn(&TreeChange) -> bool, test: impl Fn(&Sides) -> bool) -> Result<Option<&str>> {
        for (change, text) in self.changes.iter().zip(&self.texts).filter(|(change, _)| wanted(change)) {
            let sides = text.get_or_init(|| Ok(Sides { old: self.read(change.old)?, new: self.read(change.new)? }));
            if test(sides.as_ref().map_err(Clone::clone)?) {
                return Ok(Some(&change.path));
            }
        }
        Ok(None)
    }

    fn read(&self, entry: Option<Entry>) -> Result<Vec<u8>> {
        let Some(entry) = entry.filter(|entry| entry.mode != Mode::Submodule) else { return Ok(Vec::new()) };
        let size = self.repo.blob_size(entry.id)?;
        if size > MAX_FILE || self.bytes_read.get() > MAX_TOTAL {
            self.left_out.set(true);
            return Ok(Vec::new());
        }
        self.bytes_read.set(self.bytes_read.get() + size);
        self.repo.blob(entry.id, |bytes| if is_binary(bytes) { Vec::new() } else { bytes.to_vec() })
    }
}

impl Sides {
    /// How many more times the new side holds a text than the old.
    pub fn growth(&self, text: &str) -> isize {
        let times = |side: &[u8]| memmem::find_iter(side, text).count() as isize;
        times(&self.new) - times(&self.old)
    }

    /// The lines that one side has more often than the other. A line that only moved is not among them.
    pub fn touched_lines(&self) -> impl Iterator<Item = &[u8]> {
        let mut balance = FxHashMap::<&[u8], isize>::default();
        for (side, step) in [(&self.old, -1), (&self.new, 1)] {
            side.split(|&byte| byte == b'\n').for_each(|line| *balance.entry(line).or_default() += step);
        }
        balance.into_iter().filter(|(_, balance)| *balance != 0).map(|(line, _)| line)
    }
}

impl Repo {
    /// The first text file of a tree that passes `test`. It may read every blob, so it is a last resort.
    pub fn find_in_tree(&self, tree: ObjectId, test: impl Fn(&[u8]) -> bool) -> Result<Option<String>> {
        for change in self.diff(None, Some(tree))? {
            let Some(entry) = change.new.filter(|entry| entry.mode == Mode::File) else { continue };
            if self.blob_size(entry.id)? <= MAX_FILE && self.blob(entry.id, |bytes| !is_binary(bytes) && test(bytes))? {
                return Ok(Some(change.path));
            }
        }
        Ok(None)
    }
}

/// git's own test.
fn is_binary(bytes: &[u8]) -> bool {
    memchr::memchr(0, &bytes[..bytes.len().min(8000)]).is_some()
}
