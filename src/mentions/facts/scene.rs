//! All that the mentions of one snapshot are judged against.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::manifests::Manifests;
use crate::formats::remote_url::RemoteUrl;
use crate::formats::{layout, paths};
use crate::git::search::Lexicon;
use crate::git::{History, Status, WordsAt};
use crate::mentions::document::Document;
use crate::mentions::extract::Page;
use crate::mentions::reason::Reason;
use crate::model::{Branch, Result, Rule};
use crate::snapshot::{Listing, Memo, Snapshot};

/// A document with its text. Records and other projects' documents are not read.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub document: Arc<Document>,
    pub page: Option<Result<Arc<Page>>>,
}

impl Entry {
    /// Whether the document and the reading of its text are the very same.
    pub fn is_same(&self, other: &Self) -> bool {
        let is_same_page = match (&self.page, &other.page) {
            (Some(Ok(page)), Some(Ok(other))) => Arc::ptr_eq(page, other),
            (Some(Err(error)), Some(Err(other))) => error == other,
            (page, other) => page.is_none() && other.is_none(),
        };
        is_same_page && self.document == other.document
    }
}

pub struct Scene<'a> {
    pub snapshot: &'a Snapshot,
    pub rules_off: &'a [Rule],
    pub listing: &'a Listing,
    pub status: &'a Status,
    pub history: Option<&'a History>,
    /// What each manifest defined, at each commit.
    pub lexicon: Option<&'a Lexicon>,
    pub manifests: &'a Manifests,
    /// `None` if there is no history, or if no rule needs them.
    pub words: Option<&'a Result<WordsAt>>,
    /// The project's own address, and its default branch.
    pub remote: Option<&'a (RemoteUrl, Branch)>,
    /// In the order of their paths.
    pub entries: &'a [Entry],
    /// Results that hold for this snapshot alone.
    pub memo: Memo,
    pub unlisted: OnceLock<FxHashMap<String, Vec<Box<str>>>>,
}

impl<'a> Scene<'a> {
    /// Why "the project never had it" cannot be told from "it once did", if it cannot.
    pub fn blind_spot(&self) -> Option<Reason> {
        match self.snapshot.repo() {
            None => Some(Reason::NoHistory),
            Some(repo) if repo.is_shallow() => Some(Reason::ShallowClone),
            Some(_) => self.history.is_some_and(|history| !history.is_complete()).then_some(Reason::MissingObjects),
        }
    }

    /// The same for what manifests once defined, which takes their old versions too.
    pub fn manifest_blind_spot(&self) -> Option<Reason> {
        let is_unread = self.history.zip(self.lexicon).is_some_and(|(history, lexicon)| !history.has_read(lexicon));
        self.blind_spot().or(is_unread.then_some(Reason::MissingObjects))
    }

    /// A blind spot in words, with the command that ends it.
    pub fn cause_of(&self, blind_spot: Reason) -> String {
        let advice = match (blind_spot, self.snapshot.repo()) {
            (Reason::ShallowClone, _) => "; run `git fetch --unshallow`, or check out with `fetch-depth: 0`".into(),
            (Reason::MissingObjects, Some(repo)) => format!(". {}", repo.lacks_objects_hint().trim_end_matches('.')),
            _ => String::new(),
        };
        format!("{}{advice}", blind_spot.explanation())
    }

    /// The documents in a folder, or the one at a path.
    pub fn entries_at(&self, path: &str) -> impl Iterator<Item = &'a Entry> {
        let from = self.entries.partition_point(|entry| *entry.document.path < *path);
        let near = self.entries[from..].iter().take_while(move |entry| entry.document.path.starts_with(path));
        near.filter(move |entry| paths::below(path, &entry.document.path).is_some())
    }

    /// The files and folders with a name's stem that history does not know, since no commit has them yet.
    pub fn uncommitted_with_stem(&self, name: &str) -> &[Box<str>] {
        let by_stem = self.unlisted.get_or_init(|| {
            let is_complete = self.history.is_some_and(|history| history.is_complete());
            let files: Vec<&str> = match is_complete {
                true => self.listing.uncommitted(self.status).filter(|path| self.listing.has_file(path)).collect(),
                false => self.listing.all().iter().map(|path| &**path).collect(),
            };
            let mut all: Vec<_> =
                files.into_iter().flat_map(|path| std::iter::once(path).chain(paths::ancestors(path))).collect();
            all.sort_unstable();
            all.dedup();
            let mut by_stem = FxHashMap::<_, Vec<_>>::default();
            for path in all
                .into_iter()
                .filter(|path| !path.is_empty() && !self.history.is_some_and(|history| history.once_had(path)))
            {
                by_stem.entry(layout::stem(path).to_ascii_lowercase()).or_default().push(path.into());
            }
            by_stem
        });
        if by_stem.is_empty() {
            &[]
        } else {
            by_stem.get(&layout::stem(name).to_ascii_lowercase()).map_or(&[], Vec::as_slice)
        }
    }
}
