//! The things that a verdict rests on.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::formats::code::Word;
use crate::formats::layout;
use crate::model::Error;

/// One thing about the project that can change, by its hash. Two that share a hash only cause needless work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fact(u64);

impl Fact {
    /// Any change at all.
    pub const ANYTHING: Self = Self(0);
    /// Any file that comes or goes.
    pub const ANY_NAME: Self = Self(1);
    /// Any document that comes, goes or is edited.
    pub const ANY_DOCUMENT: Self = Self(5);
    pub const IGNORE_RULES: Self = Self(2);
    pub const MANIFESTS: Self = Self(3);
    /// Whether history has all its objects.
    pub const COMPLETENESS: Self = Self(4);

    /// Roughly how many documents the project has.
    pub const SIZE: Self = Self(6);

    fn of(what: impl Hash) -> Self {
        Self(FxBuildHasher.hash_one(what))
    }

    /// Which files and folders have this path's last name, whatever their extension.
    pub fn name(path: &str) -> Self {
        let folded = layout::bare_stem(path)
            .bytes()
            .fold(0_u64, |hash, byte| hash.wrapping_mul(131) ^ u64::from(byte.to_ascii_lowercase()));
        Self::of(('n', folded))
    }

    pub fn content(path: &str) -> Self {
        Self::of(('c', path))
    }

    /// How the source has a word, in any spelling.
    pub fn word(word: Word) -> Self {
        Self::of(('w', word.spellings().start()))
    }
}

#[derive(Default)]
pub struct Trail {
    facts: RefCell<Vec<Fact>>,
    lacks_objects: Cell<bool>,
}

impl Trail {
    pub fn note(&self, fact: Fact) {
        let mut facts = self.facts.borrow_mut();
        if facts.last() != Some(&fact) {
            facts.push(fact);
        }
    }

    /// Notes that git lacked an object that was asked for.
    pub fn note_lack(&self) {
        self.lacks_objects.set(true);
    }

    /// The same, if that is why a read failed.
    pub fn note_failure(&self, error: &Error) {
        if error.is_missing_object() {
            self.note_lack();
        }
    }

    pub fn has_lack(&self) -> bool {
        self.lacks_objects.get()
    }

    /// Empties the trail, and returns whether an object was lacking.
    pub fn take(&self, mut each: impl FnMut(Fact)) -> bool {
        self.facts.borrow_mut().drain(..).for_each(&mut each);
        self.lacks_objects.take()
    }
}
