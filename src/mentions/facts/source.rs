//! The words of the project's source code, as they are and as they were.

use super::past::Moment;
use super::scene::Scene;
use super::trail::{Fact, Trail};
use crate::formats::code::{Level, Tier, Word};
use crate::git::{History, Shift, WordsAt};
use crate::mentions::reason::Reason;
use crate::model::Result;
use crate::snapshot::{Listing, PARSE_LIMIT, Progress, Snapshot};

/// The words of a snapshot, its uncommitted edits included.
pub fn read_words(snapshot: &Snapshot, listing: &Listing, history: &History, progress: Progress) -> Result<WordsAt> {
    let words = history.words(progress)?;
    let mut edits = Vec::new();
    for path in listing.uncommitted(snapshot.status()?).filter(|path| Tier::of(path).is_some()) {
        // A file that cannot be read may still have all that it had.
        if let Ok(new) = snapshot.read(path, PARSE_LIMIT) {
            let old =
                snapshot.committed(path).map(|entry| history.repo().blob(entry.id, <[u8]>::to_vec)).transpose()?;
            edits.push((path, old.unwrap_or_default(), new.unwrap_or_default()));
        }
    }
    if edits.is_empty() { Ok(words) } else { words.with_edits(history.repo(), &edits) }
}

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub(super) scene: &'a Scene<'a>,
    pub(super) trail: &'a Trail,
}

/// How the source lost a word.
#[derive(Clone, Copy, Debug)]
pub struct Fall<'a> {
    /// The highest level that the word had in the stretch that ended here.
    pub level: Level,
    /// The file that last had it at that level.
    pub path: &'a str,
    pub moment: Moment,
}

impl<'a> Source<'a> {
    fn words(self, word: Word) -> Option<&'a WordsAt> {
        self.trail.note(Fact::word(word));
        self.scene.words?.as_ref().ok()
    }

    /// The latest change of a word's level.
    pub fn latest(self, word: Word) -> Option<Shift<'a>> {
        self.words(word)?.shifts(word).next_back()
    }

    pub fn level(self, word: Word) -> Level {
        self.latest(word).map_or(Level::Absent, |shift| shift.level)
    }

    /// Every spelling of a word that the source has or had.
    pub fn spellings(self, word: Word) -> Vec<Word> {
        self.words(word).map(|words| words.spellings(word)).unwrap_or_default()
    }

    /// The highest level that any spelling of a word has.
    pub fn level_in_any_spelling(self, word: Word) -> Level {
        self.spellings(word).into_iter().map(|spelling| self.level(spelling)).max().unwrap_or(Level::Absent)
    }

    /// The last time that a word fell from one of the levels that pass `counts` to one that does not.
    pub fn fall(self, word: Word, counts: impl Fn(Level) -> bool) -> Option<Fall<'a>> {
        let shifts: Vec<_> = self.words(word)?.shifts(word).collect();
        let last = shifts.iter().rposition(|shift| counts(shift.level))?;
        let level = shifts[..=last].iter().rev().map(|shift| shift.level).take_while(|level| counts(*level)).max()?;
        let after = shifts.get(last + 1)?;
        let commit = after.number.zip(self.scene.history).map(|(number, history)| history.numbered(number).0);
        Some(Fall { level, path: after.path, moment: Moment { number: after.number.unwrap_or(u32::MAX), commit } })
    }

    /// Why "the source never defined it" cannot be told from "it once did", if it cannot.
    pub fn blind_spot(self) -> Option<Reason> {
        self.trail.note(Fact::COMPLETENESS);
        let is_unread = self.scene.words.is_some_and(|words| match words {
            Ok(words) => words.lacking().any(|(_, path)| Tier::of(path) == Some(Tier::Program)),
            Err(_) => true,
        });
        self.scene.blind_spot().or(is_unread.then_some(Reason::MissingObjects))
    }

    /// Whether git lacks a file that the commit of a fall wrote, in which the word may live on.
    pub fn is_unproven(self, fall: &Fall) -> bool {
        let words = self.scene.words.and_then(|words| words.as_ref().ok());
        words.is_some_and(|words| words.lacking().any(|(number, _)| number == fall.moment.number))
    }
}
