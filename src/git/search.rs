//! Searching the content of past commits: which commit brought a term into a file, and which took it out.
//!
//! A lexicon records that for every term at once, so each blob is read once whatever is asked later. It is built for
//! the whole index, and a [`History`] sees only the part up to its own commit.

use std::hash::Hasher;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use serde::{Deserialize, Serialize};

use super::History;
use super::index::Event;
use super::repo::locked;
use crate::model::{CommitId, ObjectId};

/// A larger file is generated or minified, and holds no term that a person chose.
const MAX_BYTES: usize = 512 << 10;
/// Fewer edits than this are read again sooner than a cache file is rewritten.
const WORTH_SAVING: usize = 25;

/// A word, by its hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Term([u8; 8]);

impl Term {
    pub fn of(word: impl AsRef<[u8]>) -> Self {
        let mut hasher = FxHasher::default();
        hasher.write(word.as_ref());
        Self(hasher.finish().to_be_bytes())
    }

    fn number(self) -> u64 {
        u64::from_be_bytes(self.0)
    }
}

/// Which files to search, and what their terms are.
pub struct Vocabulary {
    /// Names the cache file. Change it whenever either function changes.
    pub name: &'static str,
    pub covers: fn(path: &str) -> bool,
    /// `None` if the content cannot be understood.
    pub terms: fn(path: &str, content: &[u8]) -> Option<Vec<Term>>,
}

/// One commit's effect on one term in one file.
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    pub path: &'a str,
    pub commit: CommitId,
    /// As in [`super::Change`].
    pub number: u32,
    pub is_loss: bool,
    /// A merge repeats what one of the commits that it brings in has done.
    pub is_merge: bool,
}

/// What the cache file holds.
#[derive(Default, Serialize, Deserialize)]
struct Scanned {
    /// A digest of the commit and the path of each edit that was read.
    edits: Vec<Term>,
    /// In the order of their terms: the term, the edit's place in `edits`, and whether it took the term out.
    turns: Vec<(Term, u32, bool)>,
}

pub struct Lexicon {
    turns: Vec<(Term, u32, bool)>,
    /// For each scanned edit, its commit and path in the index; `None` if it is of another branch.
    edits: Vec<Option<(u32, u32)>>,
    /// The earliest commit with an edit whose blob git lacks.
    first_unread: Option<u32>,
    digest: Term,
}

impl Lexicon {
    /// It changes with the set of terms.
    pub fn digest(&self) -> Term {
        self.digest
    }

    /// Whether any commit, later ones included, had the term. It is only good for ruling terms out.
    pub fn may_have(&self, term: Term) -> bool {
        self.of(term).next().is_some()
    }

    fn of(&self, term: Term) -> impl Iterator<Item = &(Term, u32, bool)> {
        let from = self.turns.partition_point(|turn| turn.0.number() < term.number());
        self.turns[from..].iter().take_while(move |turn| turn.0 == term)
    }
}

impl History {
    /// The first call for a vocabulary reads every version of its files that no earlier run has read.
    pub fn lexicon(&self, vocabulary: &Vocabulary) -> Arc<Lexicon> {
        if let Some(known) = locked(&self.index.lookups.lexicons).get(vocabulary.name) {
            return known.clone();
        }
        let lexicon = Arc::new(self.build_lexicon(vocabulary));
        locked(&self.index.lookups.lexicons).entry(vocabulary.name).or_insert(lexicon).clone()
    }

    /// Whether git had every version that a lexicon covers, up to this commit.
    pub fn has_read(&self, lexicon: &Lexicon) -> bool {
        lexicon.first_unread.is_none_or(|number| number > self.limit)
    }

    /// Every gain and loss of a term up to this commit, oldest first.
    pub fn turns(&self, lexicon: &Lexicon, term: Term) -> Vec<Turn<'_>> {
        let turn = |&(_, edit, is_loss): &(Term, u32, bool)| {
            let (number, path) = (*lexicon.edits.get(edit as usize)?).filter(|(number, _)| *number <= self.limit)?;
            let (node, path) = (&self.index.nodes[number as usize], &self.index.paths[path as usize].0);
            Some(Turn { path, commit: node.id, number, is_loss, is_merge: node.parents.len() > 1 })
        };
        let mut turns: Vec<_> = lexicon.of(term).filter_map(turn).collect();
        turns.sort_unstable_by_key(|turn| (turn.number, turn.path));
        turns
    }

    fn build_lexicon(&self, vocabulary: &Vocabulary) -> Lexicon {
        let mut scanned: Scanned = self.repo.load_cache(vocabulary.name).unwrap_or_default();
        let known: FxHashSet<Term> = scanned.edits.iter().copied().collect();
        let (mut places, mut unread) = (FxHashMap::default(), Vec::new());
        for (number, (path, events)) in (0..).zip(&self.index.paths).filter(|(_, (path, _))| (vocabulary.covers)(path))
        {
            let digest = |event: &Event| {
                Term::of([self.index.nodes[event.commit as usize].id.as_bytes(), path.as_bytes()].concat())
            };
            let edits: Vec<_> = events.iter().map(|event| (digest(event), event)).collect();
            places.extend(edits.iter().map(|(digest, event)| (*digest, (event.commit, number))));
            unread.push((path, edits.into_iter().filter(|(digest, _)| !known.contains(digest)).collect::<Vec<_>>()));
        }
        unread.retain(|(_, edits)| !edits.is_empty());
        let read: Vec<_> =
            unread.par_iter().flat_map_iter(|(path, edits)| self.scan(vocabulary, path, edits)).collect();
        let newly_read = read.len();
        for (digest, turns) in read {
            let edit = scanned.edits.len() as u32;
            scanned.edits.push(digest);
            scanned.turns.extend(turns.into_iter().map(|(term, is_loss)| (term, edit, is_loss)));
        }
        if newly_read > 0 {
            scanned.turns.sort_by_key(|turn| turn.0.number());
        }
        if newly_read >= WORTH_SAVING {
            self.repo.save_cache(vocabulary.name, &scanned);
        }
        let edits = scanned.edits.iter().map(|digest| places.remove(digest)).collect();
        let terms = scanned.turns.chunk_by(|a, b| a.0 == b.0).flat_map(|turns| turns[0].0.0);
        let (digest, first_unread) =
            (Term::of(terms.collect::<Vec<_>>()), places.into_values().map(|(commit, _)| commit).min());
        Lexicon { edits, turns: scanned.turns, first_unread, digest }
    }

    /// The terms that each edit of one file gained or lost. An edit whose blob is missing is left for a later run.
    fn scan(&self, vocabulary: &Vocabulary, path: &str, edits: &[(Term, &Event)]) -> Vec<(Term, Vec<(Term, bool)>)> {
        let mut last = None::<(Option<ObjectId>, Option<Vec<Term>>)>;
        let mut found = Vec::new();
        // Newest first, since packs store an old blob as a delta against the next newer one.
        for (digest, event) in edits.iter().rev() {
            let kept = last.take().filter(|(blob, _)| *blob == event.new).map(|(_, terms)| terms);
            let new = kept.or_else(|| self.terms(vocabulary, path, event.new));
            let (Some(new), Some(old)) = (new, self.terms(vocabulary, path, event.old)) else { continue };
            // A version that cannot be understood loses nothing, and the next one gains all that it has.
            let turns = new.as_ref().map(|new| difference(old.as_deref().unwrap_or_default(), new));
            found.push((*digest, turns.unwrap_or_default()));
            last = Some((event.old, old));
        }
        found
    }

    /// Sorted. `None` if the blob is missing, and `Some(None)` if it is too large or makes no sense.
    fn terms(&self, vocabulary: &Vocabulary, path: &str, blob: Option<ObjectId>) -> Option<Option<Vec<Term>>> {
        let Some(blob) = blob else { return Some(Some(Vec::new())) };
        let read = |content: &[u8]| {
            let mut terms = (content.len() <= MAX_BYTES).then(|| (vocabulary.terms)(path, content))??;
            terms.sort_unstable_by_key(|term| term.number());
            terms.dedup();
            Some(terms)
        };
        self.repo.blob(blob, read).ok()
    }
}

/// The terms that only one of two sorted lists has, each with whether that is the old one.
fn difference(mut old: &[Term], mut new: &[Term]) -> Vec<(Term, bool)> {
    let mut turns = Vec::new();
    while let (Some(a), Some(b)) = (old.first(), new.first()) {
        let order = a.number().cmp(&b.number());
        if order.is_ne() {
            turns.push(if order.is_lt() { (*a, true) } else { (*b, false) });
        }
        (old, new) = (&old[usize::from(order.is_le())..], &new[usize::from(order.is_ge())..]);
    }
    turns.extend(old.iter().map(|term| (*term, true)).chain(new.iter().map(|term| (*term, false))));
    turns
}
