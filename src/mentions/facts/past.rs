//! What a document and other files said in the past. A mention that was there before its target went was true once.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::is_manifest;
use super::scene::Scene;
use super::trail::{Fact, Trail};
use crate::formats::code::{self, Renamed};
use crate::formats::{layout, paths};
use crate::git::{Change, ChangeKind};
use crate::mentions::document::{Document, MEMORY_FILES};
use crate::model::{CommitId, MentionKind, ObjectId, Result};

/// When a commit deletes more pages than this, only a name can tell where one file came from.
const MAX_FORERUNNERS: usize = 100;

const FIRST_COMMITS: u32 = 5;

/// How many lines of an edit are kept.
const MAX_EDITED_LINES: usize = 2000;

/// How many times a name is followed to the next.
const MAX_RENAMES: usize = 5;

/// A point in history: a commit, or the work tree, which comes after all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub number: u32,
    pub commit: Option<CommitId>,
}

/// The files of one change.
pub struct Touched {
    pub count: usize,
    pub deleted: FxHashSet<Box<str>>,
    pub has_manifest: bool,
}

/// The lines of a document that one change wrote, and those that it took away.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Edit {
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

/// The key under which an edit is remembered.
#[derive(PartialEq, Eq, Hash)]
struct EditOf(Arc<str>, u32);

impl Moment {
    pub const UNCOMMITTED: Self = Self { number: u32::MAX, commit: None };
}

impl From<Change> for Moment {
    fn from(change: Change) -> Self {
        Self { number: change.number, commit: Some(change.commit) }
    }
}

/// When a document first had a mention, against the moment at which its target went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Said {
    Before,
    /// The very change that took the target away wrote the mention.
    With,
    After(Moment),
    /// git lacks the version that would tell.
    Unknown,
}

impl Said {
    /// The commit since which the mention is stale. A sentence is not stale before it is written.
    pub fn cause(self, loss: Moment) -> Option<CommitId> {
        if let Self::After(written) = self { written.commit } else { loss.commit }
    }
}

/// The earlier versions of one document.
pub struct Past<'a> {
    pub(super) scene: &'a Scene<'a>,
    pub(super) trail: &'a Trail,
    pub(super) document: &'a Document,
    /// Oldest first, through the document's renames.
    versions: OnceCell<Vec<Change>>,
    names: OnceCell<Vec<(String, u32)>>,
}

impl<'a> Past<'a> {
    pub fn new(scene: &'a Scene<'a>, trail: &'a Trail, document: &'a Document) -> Self {
        Self { scene, trail, document, versions: OnceCell::new(), names: OnceCell::new() }
    }

    /// The document's names, the present one first, each with the number of the commit that ended it.
    fn names(&self) -> &[(String, u32)] {
        self.names.get_or_init(|| {
            let path = &*self.document.path;
            let renames = self.scene.snapshot.uncommitted_renames();
            let committed = renames.iter().find(|(_, new)| *new == path).map(|(old, _)| old.as_str());
            let earlier =
                self.scene.history.into_iter().flat_map(|history| history.predecessors(committed.unwrap_or(path)));
            let latest = std::iter::once(path).chain(committed).map(|name| (name.to_owned(), u32::MAX));
            latest.chain(earlier.map(|(name, change)| (name, change.number))).collect()
        })
    }

    /// The names that the document had before this one, latest first, each with the change that renamed it.
    pub fn earlier_names(&self) -> impl Iterator<Item = (&str, Moment)> {
        self.names()[1..].iter().map(|(name, number)| (name.as_str(), self.moment(*number)))
    }

    pub fn moment(&self, number: u32) -> Moment {
        let commit = self.scene.history.filter(|_| number != u32::MAX).map(|history| history.numbered(number).0);
        Moment { number, commit }
    }

    fn versions(&self) -> &[Change] {
        self.versions.get_or_init(|| {
            let mut versions = Vec::new();
            for (name, end) in self.names() {
                versions.extend(self.versions_of(name).into_iter().filter(|change| change.number < *end));
            }
            versions.sort_by_key(|change| change.number);
            versions
        })
    }

    /// Each version of a file, oldest first.
    pub fn versions_of(&self, path: &str) -> Vec<Change> {
        self.trail.note(Fact::content(path));
        let changes = self.scene.history.into_iter().flat_map(|history| history.changes(path));
        changes.filter(|change| change.kind != ChangeKind::Deleted).collect()
    }

    /// The answer to a question about a blob's text, which `question` must name in full. `None` if git lacks the blob.
    pub fn ask<T: Serialize + DeserializeOwned>(
        &self,
        blob: ObjectId,
        question: impl Serialize,
        answer: impl FnOnce(&str) -> T,
    ) -> Option<T> {
        let history = self.scene.history?;
        history
            .remember((blob, question), || Ok(answer(&history.text(blob)?)))
            .inspect_err(|_| self.trail.note_lack())
            .ok()
    }

    pub fn has_words(&self, blob: ObjectId, words: &str, kind: MentionKind) -> Option<bool> {
        self.ask(blob, ("has words", words, kind), |text| has_words(text, words, kind))
    }

    /// When the document first had some words, against a moment.
    pub fn said(&self, words: &str, kind: MentionKind, moment: Moment) -> Said {
        let mut is_unknown = false;
        let mut has = |version: Option<Change>| {
            let answer = version.map_or(Some(false), |version| self.has_words(version.blob, words, kind));
            is_unknown |= answer.is_none();
            answer == Some(true)
        };
        let own = self.versions().iter().copied().rfind(|change| change.number < moment.number);
        let version_of = |name: &String| {
            let version = self.scene.history?.changes(name).rfind(|change| change.number < moment.number);
            version.filter(|change| change.kind != ChangeKind::Deleted)
        };
        if has(own) || self.kin().iter().any(|name| has(version_of(name))) {
            return Said::Before;
        }
        match self.written(words, kind, moment.number) {
            Some(written) if !is_unknown => {
                if written == moment {
                    Said::With
                } else {
                    Said::After(written)
                }
            }
            _ => Said::Unknown,
        }
    }

    /// The change that wrote some words that the document has now, looking no further back than a commit's number.
    pub fn written(&self, words: &str, kind: MentionKind, from: u32) -> Option<Moment> {
        let versions = self.versions();
        let versions = &versions[versions.partition_point(|change| change.number < from)..];
        let mut is_unknown = false;
        let mut lacks = |change: &Change| {
            let answer = self.has_words(change.blob, words, kind);
            is_unknown |= answer.is_none();
            answer == Some(false)
        };
        let first =
            versions.get(versions.partition_point(&mut lacks)).filter(|_| !versions.last().is_some_and(&mut lacks));
        (!is_unknown).then(|| first.map_or(Moment::UNCOMMITTED, |change| (*change).into()))
    }

    /// The seconds from the document's first commit to its latest. `None` if it came with the project's first commits,
    /// which bring in files of any age.
    pub fn edited_for(&self) -> Option<i64> {
        let repo = self.scene.history.filter(|_| self.scene.blind_spot().is_none())?.repo();
        let time = |change: Option<&Change>| Some(repo.commit(change?.commit).ok()?.info.committed_at.unix());
        let first = self.versions().first().filter(|first| first.number >= FIRST_COMMITS);
        Some(time(self.versions().last())? - time(first)?)
    }

    /// How many texts the document has had. A move gives it no new one.
    pub fn version_count(&self) -> usize {
        self.versions().chunk_by(|earlier, later| earlier.blob == later.blob).count()
    }

    /// Whether the change of a moment edited the document too.
    pub fn was_edited_in(&self, moment: Moment) -> bool {
        self.versions().iter().any(|change| change.number == moment.number)
    }

    /// What the change of a moment did to the document.
    pub fn edit_at(&self, moment: Moment) -> Arc<Edit> {
        let only_in = |text: &str, other: &str| {
            let other: FxHashSet<_> = other.lines().collect();
            text.lines().filter(|line| !other.contains(line)).take(MAX_EDITED_LINES).map(str::to_owned).collect()
        };
        let edit = |old: &str, new: &str| Edit { added: only_in(new, old), removed: only_in(old, new) };
        let path = &self.document.path;
        let read = || Arc::new(self.ask_of_change(path, moment, "edit", edit).unwrap_or_default());
        self.scene.memo.get(EditOf(path.clone(), moment.number), read)
    }

    /// What the change of a moment touched.
    pub fn touched_at(&self, moment: Moment) -> Arc<Touched> {
        let Scene { history, listing, status, memo, .. } = self.scene;
        let history = history.filter(|_| moment.commit.is_some());
        if history.is_none() {
            self.trail.note(Fact::ANYTHING);
        }
        memo.get(history.map(|_| moment.number), || {
            let files: FxHashSet<_> = match history {
                Some(history) => history.brought_by(moment.number).collect(),
                None => listing.uncommitted(status).map(|path| (path, !listing.has_file(path))).collect(),
            };
            let deleted = files.iter().filter(|(_, is_deleted)| *is_deleted).map(|(path, _)| (*path).into()).collect();
            Arc::new(Touched {
                count: files.len(),
                deleted,
                has_manifest: files.iter().any(|(path, _)| is_manifest(path)),
            })
        })
    }

    /// The files that an instruction file may have taken its text from: its twins, and pages deleted as it was added.
    fn kin(&self) -> Vec<String> {
        let (Some(history), document) = (self.scene.history.filter(|_| self.document.purpose.is_some()), self.document)
        else {
            return Vec::new();
        };
        let twins = MEMORY_FILES.iter().flat_map(|name| [paths::child(&document.home, name), (*name).to_owned()]);
        let addition = history.changes(&document.path).next();
        let pages: Vec<_> = addition
            .into_iter()
            .flat_map(|addition| history.deleted_with(addition))
            .filter(|path| layout::is_prose(path))
            .collect();
        let is_alike = |page: &&&str| {
            pages.len() <= MAX_FORERUNNERS || page.rsplit('/').take(2).eq(document.path.rsplit('/').take(2))
        };
        twins.chain(pages.iter().filter(is_alike).take(MAX_FORERUNNERS).map(|page| (*page).to_owned())).collect()
    }

    /// The change at which a file stopped passing a test that it passed at a moment, with the last version that did.
    /// `None` if it did not pass then.
    pub fn stopped(
        &self,
        path: &str,
        from: Moment,
        passes: impl Fn(ObjectId) -> Option<bool>,
    ) -> Option<(Change, Moment)> {
        let versions = self.versions_of(path);
        let versions = &versions[versions.partition_point(|change| change.number <= from.number).checked_sub(1)?..];
        passes(versions[0].blob).filter(|passes| *passes)?;
        let end = 1 + versions[1..].partition_point(|change| passes(change.blob) == Some(true));
        Some((versions[end - 1], versions.get(end).map_or(Moment::UNCOMMITTED, |change| (*change).into())))
    }

    /// The answer to a question about a file's text before and after the change of a moment.
    pub fn ask_of_change<T: Serialize + DeserializeOwned>(
        &self,
        path: &str,
        moment: Moment,
        question: impl Serialize,
        answer: impl FnOnce(&str, &str) -> T,
    ) -> Option<T> {
        let (history, snapshot) = (self.scene.history?, self.scene.snapshot);
        let repo = history.repo();
        let read = || -> Result<_> {
            match moment.commit {
                Some(commit) => history.remember((commit, path, question), || {
                    let text = |commit, path: &str| {
                        repo.entry_at(commit, path)?.map(|entry| history.text(entry.id)).transpose()
                    };
                    let parent = history.numbered(moment.number).1.map(|parent| history.numbered(parent).0);
                    let old = parent.map(|parent| text(parent, path)).transpose()?.flatten();
                    let removal = history
                        .changes(path)
                        .find(|change| change.number == moment.number && change.kind == ChangeKind::Deleted);
                    let moved = removal.map(|removal| history.renamed_in(removal, path)).transpose()?.flatten();
                    Ok(old.zip(text(commit, moved.as_deref().unwrap_or(path))?).map(|(old, new)| answer(&old, &new)))
                }),
                None => {
                    let moved = snapshot.uncommitted_renames().get(path).map_or(path, String::as_str);
                    self.trail.note(Fact::content(moved));
                    let old = snapshot.committed(path).map(|entry| history.text(entry.id)).transpose()?;
                    Ok(old.zip(snapshot.text(moved)?).map(|(old, new)| answer(&old, &new)))
                }
            }
        };
        read().inspect_err(|error| self.trail.note_failure(error)).ok()?
    }

    /// The present name of something that a file lost at a moment, through any renames. `next` says where and when a
    /// name that is not defined now was lost in its turn.
    pub fn present_name<'p>(
        &self,
        name: &str,
        mut loss: (&'p str, Moment),
        is_defined: impl Fn(&str) -> bool,
        next: impl Fn(&str) -> Option<(&'p str, Moment)>,
    ) -> Option<Renamed> {
        let mut present = Renamed { name: name.to_owned(), is_certain: true };
        for _ in 0..MAX_RENAMES {
            let old = &present.name;
            let step = self
                .ask_of_change(loss.0, loss.1, ("renamed", old), |before, after| code::renamed(before, after, old))??;
            present = Renamed { is_certain: present.is_certain && step.is_certain, ..step };
            if is_defined(&present.name) {
                return Some(present);
            }
            loss = next(&present.name)?;
        }
        None
    }
}

/// Whether a text has some words as a whole: `make lint-all` does not have `make lint`, nor `web/a.ts` `a.ts`.
pub fn has_words(text: &str, words: &str, kind: MentionKind) -> bool {
    let joiners = match kind {
        MentionKind::Symbol => "_",
        MentionKind::Setting | MentionKind::Package | MentionKind::Version | MentionKind::Command => "_-",
        _ => "_-/",
    };
    let is_part = |c: char| c.is_ascii_alphanumeric() || joiners.contains(c);
    let goes_on = |rest: &str| match rest.strip_prefix(['.', ':', '/']) {
        Some(_) if kind == MentionKind::Symbol => false,
        Some(next) if rest.starts_with(':') => kind == MentionKind::Command && next.starts_with(char::is_alphabetic),
        Some(next) => kind != MentionKind::Package && next.starts_with(|c: char| c.is_ascii_alphanumeric()),
        None => rest.starts_with(is_part),
    };
    let starts_here = |at: usize| {
        let follows_root = ["_DIR/", "_DIR}/", "\"/"].iter().any(|root| text[..at].ends_with(root));
        words.starts_with('#') || follows_root || !text[..at].trim_end_matches("./").ends_with(is_part)
    };
    memchr::memmem::find_iter(text.as_bytes(), words).any(|at| starts_here(at) && !goes_on(&text[at + words.len()..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_name_does_not_vouch_for_a_shorter_one() {
        for (text, words, kind, expected) in [
            ("`make lint-all`", "make lint", MentionKind::Command, false),
            ("`npm run test:e2e`", "npm run test", MentionKind::Command, false),
            ("Run make lint.", "make lint", MentionKind::Command, true),
            ("`web/a.ts` `a.tsx` `a.ts.map`", "a.ts", MentionKind::Path, false),
            ("`./a.ts:12`", "a.ts", MentionKind::Path, true),
            ("`docs/a.md`", "docs/", MentionKind::Path, false),
            ("`db.loadTenant.call()`", "loadTenant", MentionKind::Symbol, true),
        ] {
            assert_eq!(has_words(text, words, kind), expected, "{text}");
        }
    }
}
