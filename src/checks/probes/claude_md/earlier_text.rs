//! What the instructions said in the past. A mention that was there before its subject went was true until then.

use std::sync::Arc;

use super::Audit;
use super::files::{File, MEMORY_FILES};
use crate::formats::instructions::path_shape;
use crate::formats::paths;
use crate::git::{ChangeKind, History};
use crate::model::{CommitId, ObjectId};

/// When a commit deletes more pages than this, only a name can tell where one file came from.
const MAX_FORERUNNERS: usize = 100;

#[derive(PartialEq, Eq, Hash)]
struct Text(ObjectId);

#[derive(PartialEq, Eq, Hash)]
struct Said(ObjectId, String);

#[derive(PartialEq, Eq, Hash)]
struct DeletedPages(CommitId);

impl Audit<'_> {
    /// Whether a file, or one that it may have come from, held some words before the commit with this number.
    pub(super) fn said_before(&self, file: &File, words: &str, number: u32) -> bool {
        let Some(history) = self.history else { return false };
        let said = |name: &str| {
            let version = history.changes(name).rfind(|change| change.number < number);
            version.is_some_and(|change| change.kind != ChangeKind::Deleted && self.holds(history, change.blob, words))
        };
        let mut twins = MEMORY_FILES.iter().flat_map(|name| [paths::child(&file.home, name), (*name).to_owned()]);
        said(&file.path)
            || twins.any(|name| said(&name))
            || self.forerunners(history, file).iter().any(|name| said(name))
    }

    /// The pages that were deleted as this file was added. Of very many, those that kept their folder's name too.
    fn forerunners(&self, history: &History, file: &File) -> Vec<String> {
        let Some(addition) = history.changes(&file.path).next() else { return Vec::new() };
        let pages = self.cx.snapshot.memo().get(DeletedPages(addition.commit), || {
            let pages = history.deleted_with(addition).filter(|path| path_shape::is_document(path));
            Arc::new(pages.map(str::to_owned).collect::<Vec<_>>())
        });
        let is_alike = |page: &&String| {
            pages.len() <= MAX_FORERUNNERS || page.rsplit('/').take(2).eq(file.path.rsplit('/').take(2))
        };
        pages.iter().filter(is_alike).take(MAX_FORERUNNERS).cloned().collect()
    }

    fn holds(&self, history: &History, blob: ObjectId, words: &str) -> bool {
        let memo = self.cx.snapshot.memo();
        memo.get(Said(blob, words.to_owned()), || {
            let read = || history.repo().blob(blob, |bytes| Arc::<str>::from(String::from_utf8_lossy(bytes))).ok();
            let is_name_part = |c: char| c.is_alphanumeric() || "-_/".contains(c);
            let Some(text) = memo.get(Text(blob), read) else { return false };
            text.match_indices(words).any(|(at, _)| !text[..at].trim_end_matches("./").ends_with(is_name_part))
        })
    }
}
