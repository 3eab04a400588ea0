//! The history of the words in the source code: at which commit each was declared, was only used, or went.
//!
//! It follows first parents, so each commit's edits apply to the state before it, and a count of each word is exact.
//! Only the commits at which a word changes its level are kept, with the counts at the newest commit.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Entry, History, Mode, Repo};
use crate::formats::code::{self, Level, Tier, Word};
use crate::model::{CommitId, ObjectId, Result};

const CACHE: &str = "words-9";
/// Fewer edits than this are read again sooner than the cache file is rewritten.
const WORTH_SAVING: usize = 40;
/// How many edits are read before their words are folded in, which bounds the memory.
const BATCH: usize = 4096;

/// How many times the source has a word at each level above `Absent`.
type Counts = [i32; Level::VARIANTS.len() - 1];

fn level_of(counts: &Counts) -> Level {
    Level::VARIANTS[counts.iter().rposition(|count| *count > 0).map_or(0, |at| at + 1)]
}

/// A word's new level. `step` is a commit's place along first parents.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Record {
    word: Word,
    step: u32,
    level: Level,
    path: u32,
}

/// What the cache file holds.
#[derive(Default, Serialize, Deserialize)]
struct Ledger {
    commits: Vec<CommitId>,
    paths: Vec<Arc<str>>,
    /// In the order of words, then steps.
    records: Vec<Record>,
    /// At the last of `commits`, in the order of words.
    counts: Vec<(Word, Counts)>,
    /// The blobs that git lacked, which were taken to be empty: the step, the path and the blob.
    lacking: Vec<(u32, u32, ObjectId)>,
}

pub struct Words {
    ledger: Ledger,
    /// The index's number for each step.
    numbers: Vec<u32>,
    by_step: OnceLock<Vec<(u32, Word)>>,
}

/// A change of one word's level.
#[derive(Clone, Copy, Debug)]
pub struct Shift<'a> {
    pub level: Level,
    /// The file whose edit did it.
    pub path: &'a str,
    /// The number of the commit, as in [`super::Change`]. `None` while the edit is uncommitted.
    pub number: Option<u32>,
}

/// The words as one commit had them, and perhaps with uncommitted edits on top.
#[derive(Clone)]
pub struct WordsAt {
    words: Arc<Words>,
    step: u32,
    /// In the order of words.
    uncommitted: Arc<[(Word, Level, Arc<str>)]>,
}

/// What must be known of the words at one time to tell later which have changed.
#[derive(Clone, Serialize, Deserialize)]
pub struct WordsMark {
    step: u32,
    uncommitted: Vec<Word>,
}

struct Edit {
    step: u32,
    path: u32,
    old: Option<ObjectId>,
    new: Option<ObjectId>,
}

/// How many more times a step's edits have a word at one level.
#[derive(Clone, Copy)]
struct Delta {
    word: Word,
    step: u32,
    level: Level,
    times: i32,
    path: u32,
}

impl History {
    /// The first call reads every edit of the source that no earlier run has read.
    pub fn words(&self, progress: &(dyn Fn(u64, u64) + Sync)) -> Result<WordsAt> {
        let slot = &self.index.lookups.words;
        // Built outside the cell: a rayon thread that waits for it may be the thread that should fill it.
        let built = slot.get().cloned().unwrap_or_else(|| self.read_words(progress).map(Arc::new));
        let words = slot.get_or_init(|| built).clone()?;
        let step = words.numbers.partition_point(|number| *number < self.limit) as u32;
        Ok(WordsAt { words, step, uncommitted: Arc::default() })
    }

    fn read_words(&self, progress: &(dyn Fn(u64, u64) + Sync)) -> Result<Words> {
        let mainline = (0..).zip(&self.index.nodes).filter(|(_, node)| node.mainline);
        let (numbers, commits): (Vec<u32>, Vec<_>) = mainline.map(|(number, node)| (number, node.id)).unzip();
        let mut ledger =
            self.repo.load_cache::<Ledger>(CACHE).filter(|old| !old.has_been_fetched(&self.repo)).unwrap_or_default();
        let shared = ledger.commits.iter().zip(&commits).take_while(|(a, b)| a == b).count();
        if shared < commits.len() {
            if ledger.go_back(&self.repo, shared).is_none() {
                ledger = Ledger::default();
            }
            if ledger.extend(&self.repo, &commits, progress)? >= WORTH_SAVING {
                self.repo.save_cache(CACHE, &ledger);
            }
        }
        Ok(Words { ledger, numbers, by_step: OnceLock::new() })
    }
}

impl Ledger {
    /// Whether git now has blobs that it lacked. A fetch brings many at once, so a few tell.
    fn has_been_fetched(&self, repo: &Repo) -> bool {
        self.lacking.iter().step_by(self.lacking.len() / 32 + 1).any(|&(_, _, blob)| repo.blob_size(blob).is_ok())
    }

    /// Forgets all but the first `steps` commits, as after a switch of branches.
    fn go_back(&mut self, repo: &Repo, steps: usize) -> Option<()> {
        if steps < self.commits.len() {
            let mut counts: FxHashMap<_, _> = std::mem::take(&mut self.counts).into_iter().collect();
            let undone = between(repo, *self.commits.last()?, self.commits[steps.checked_sub(1)?]).ok()?;
            undone
                .into_iter()
                .for_each(|(word, level, times)| counts.entry(word).or_default()[level as usize - 1] += times);
            self.keep(counts);
            self.commits.truncate(steps);
            self.records.retain(|record| (record.step as usize) < steps);
            self.lacking.retain(|(step, ..)| (*step as usize) < steps);
        }
        Some(())
    }

    fn keep(&mut self, counts: FxHashMap<Word, Counts>) {
        self.counts = counts.into_iter().filter(|(_, counts)| *counts != Counts::default()).collect();
        self.counts.par_sort_unstable_by_key(|(word, _)| *word);
    }

    /// Reads the commits that it does not yet have. Returns how many edits they made.
    fn extend(&mut self, repo: &Repo, commits: &[CommitId], progress: &(dyn Fn(u64, u64) + Sync)) -> Result<usize> {
        let edits = self.edits(repo, commits)?;
        let mut counts: FxHashMap<_, _> = std::mem::take(&mut self.counts).into_iter().collect();
        let mut deltas = Vec::new();
        for (at, batch) in (1..).zip(edits.chunks(BATCH)) {
            // A file's versions are read together and newest first, since packs store each as a delta against the next.
            let mut order: Vec<_> = batch.iter().collect();
            order.sort_unstable_by_key(|edit| (edit.path, std::cmp::Reverse(edit.step)));
            let files = order.par_chunk_by(|a, b| a.path == b.path);
            let read: Vec<_> =
                files.map(|versions| read_file(repo, &self.paths[versions[0].path as usize], versions)).collect();
            for (found, lacking) in read {
                deltas.extend(found);
                self.lacking.extend(lacking);
            }
            let unfinished = edits.get(at * BATCH).map_or(u32::MAX, |next| next.step);
            deltas = self.fold(deltas, unfinished, &mut counts);
            progress(batch.len() as u64, edits.len() as u64);
        }
        self.keep(counts);
        self.records.par_sort_by_key(|record| record.word);
        self.lacking.sort_unstable();
        self.commits = commits.to_vec();
        Ok(edits.len())
    }

    /// The edits of source files in the commits that it does not yet have, oldest first.
    fn edits(&mut self, repo: &Repo, commits: &[CommitId]) -> Result<Vec<Edit>> {
        let changes = (self.commits.len()..commits.len()).into_par_iter().rev().with_min_len(128).map(|step| {
            let before = step.checked_sub(1).map(|before| commits[before]);
            Ok((step as u32, source_changes(repo, before, commits[step])?))
        });
        let changes: Vec<_> = changes.collect::<Result<_>>()?;
        let mut numbers: FxHashMap<Arc<str>, u32> = self.paths.iter().cloned().zip(0..).collect();
        let mut edits = Vec::new();
        for (step, changes) in changes.into_iter().rev() {
            for (path, old, new) in changes {
                let path = *numbers.entry(path.into()).or_insert_with_key(|path| {
                    self.paths.push(path.clone());
                    self.paths.len() as u32 - 1
                });
                edits.push(Edit { step, path, old, new });
            }
        }
        Ok(edits)
    }

    /// Applies the deltas of the steps before `unfinished`, and returns the rest with like ones added up.
    fn fold(&mut self, mut deltas: Vec<Delta>, unfinished: u32, counts: &mut FxHashMap<Word, Counts>) -> Vec<Delta> {
        deltas.par_sort_unstable_by_key(|delta| (delta.word, delta.step, delta.level, delta.times > 0, delta.path));
        let mut rest = Vec::new();
        for group in deltas.chunk_by(|a, b| (a.word, a.step) == (b.word, b.step)) {
            let Delta { word, step, .. } = group[0];
            if step == unfinished {
                let alike = group.chunk_by(|a, b| (a.level, a.times > 0) == (b.level, b.times > 0));
                rest.extend(alike.map(|same| Delta { times: same.iter().map(|delta| delta.times).sum(), ..same[0] }));
                continue;
            }
            let counts = counts.entry(word).or_default();
            let before = level_of(counts);
            group.iter().for_each(|delta| counts[delta.level as usize - 1] += delta.times);
            let level = level_of(counts);
            let is_cause = |delta: &&Delta| delta.level == before.max(level) && (delta.times > 0) == (level > before);
            if let Some(cause) = group.iter().find(is_cause).filter(|_| level != before) {
                self.records.push(Record { word, step, level, path: cause.path });
            }
        }
        rest
    }
}

type SourceChange = (String, Option<ObjectId>, Option<ObjectId>);

fn source_changes(repo: &Repo, from: Option<CommitId>, to: CommitId) -> Result<Vec<SourceChange>> {
    let blob = |entry: Option<Entry>, tier: Tier| {
        // A file of an unknown kind may be a model or a disk image.
        let is_huge = |id| repo.blob_size(id).is_ok_and(|size| size > tier.max_bytes() as u64);
        let id = entry.filter(|entry| entry.mode == Mode::File)?.id;
        (tier != Tier::Unknown || !is_huge(id)).then_some(id)
    };
    let from = from.map(|from| repo.project_tree(from)).transpose()?.flatten();
    let changes = repo.diff(from, repo.project_tree(to)?)?.into_iter().filter_map(|change| {
        let tier = Tier::of(&change.path)?;
        Some((change.path, blob(change.old, tier), blob(change.new, tier)))
    });
    Ok(changes.collect())
}

fn bytes(repo: &Repo, blob: Option<ObjectId>) -> Result<Vec<u8>> {
    blob.map_or_else(|| Ok(Vec::new()), |blob| repo.blob(blob, <[u8]>::to_vec))
}

/// The effect on the words of going from one commit to another.
fn between(repo: &Repo, from: CommitId, to: CommitId) -> Result<Vec<(Word, Level, i32)>> {
    let changes = source_changes(repo, Some(from), to)?.into_par_iter();
    let effects = changes.map(|(path, old, new)| Ok(code::difference(&path, &bytes(repo, old)?, &bytes(repo, new)?)));
    Ok(effects.collect::<Result<Vec<_>>>()?.concat())
}

/// The deltas of one file's edits, which come newest first, and the blobs that git lacks.
fn read_file(repo: &Repo, path: &str, edits: &[&Edit]) -> (Vec<Delta>, Vec<(u32, u32, ObjectId)>) {
    let (mut deltas, mut lacking, mut kept) = (Vec::new(), Vec::new(), None);
    for &&Edit { step, path: number, old, new } in edits {
        let after =
            kept.take().filter(|(blob, _)| *blob == new).map_or_else(|| bytes(repo, new), |(_, content)| content);
        let before = bytes(repo, old);
        lacking.extend(new.filter(|_| after.is_err()).map(|blob| (step, number, blob)));
        let found = code::difference(path, before.as_deref().unwrap_or_default(), after.as_deref().unwrap_or_default());
        deltas.extend(found.into_iter().map(|(word, level, times)| Delta { word, step, level, times, path: number }));
        kept = Some((old, before));
    }
    (deltas, lacking)
}

impl WordsAt {
    /// The same words after some uncommitted edits: each file's path, its committed content and its content now.
    pub fn with_edits(self, repo: &Repo, edits: &[(&str, Vec<u8>, Vec<u8>)]) -> Result<Self> {
        let ledger = &self.words.ledger;
        let mut changed = FxHashMap::<Word, (Counts, [Option<&str>; Level::VARIANTS.len()])>::default();
        let effects: Vec<_> = edits.par_iter().map(|(path, old, new)| code::difference(path, old, new)).collect();
        for ((path, ..), effect) in edits.iter().zip(effects) {
            for (word, level, times) in effect {
                let (counts, paths) =
                    changed.entry(word).or_insert_with(|| (self.newest_counts(word), Default::default()));
                counts[level as usize - 1] += times;
                paths[level as usize].get_or_insert(path);
            }
        }
        // The counts are those of the newest commit that the ledger has, which may be later than this one.
        if let Some(&newest) = ledger.commits.last().filter(|_| !changed.is_empty()) {
            for (word, level, times) in between(repo, newest, ledger.commits[self.step as usize])? {
                changed.entry(word).and_modify(|(counts, _)| counts[level as usize - 1] += times);
            }
        }
        let shifts = changed.into_iter().filter_map(|(word, (counts, paths))| {
            let (before, level) = (self.level(word), level_of(&counts));
            Some((word, level, paths[before.max(level) as usize].filter(|_| level != before)?.into()))
        });
        let mut uncommitted: Vec<_> = shifts.collect();
        uncommitted.sort_unstable();
        Ok(Self { uncommitted: uncommitted.into(), ..self })
    }

    fn newest_counts(&self, word: Word) -> Counts {
        let counts = &self.words.ledger.counts;
        counts.binary_search_by_key(&word, |(known, _)| *known).map_or_else(|_| Counts::default(), |at| counts[at].1)
    }

    /// Every change of the level of the words in a range: the committed ones of each word, oldest first, then the rest.
    fn shifts_in(&self, range: RangeInclusive<Word>) -> impl DoubleEndedIterator<Item = (Word, Shift<'_>)> {
        let (ledger, numbers) = (&self.words.ledger, &self.words.numbers);
        let records =
            within(&ledger.records, &range, |record| record.word).iter().filter(|record| record.step <= self.step);
        let committed = records.map(|&Record { word, step, level, path }| {
            (word, Shift { level, path: &ledger.paths[path as usize], number: Some(numbers[step as usize]) })
        });
        let uncommitted = within(&self.uncommitted, &range, |shift| shift.0).iter();
        committed.chain(uncommitted.map(|(word, level, path)| (*word, Shift { level: *level, path, number: None })))
    }

    /// Every change of a word's level, oldest first.
    pub fn shifts(&self, word: Word) -> impl DoubleEndedIterator<Item = Shift<'_>> {
        self.shifts_in(word..=word).map(|(_, shift)| shift)
    }

    pub fn level(&self, word: Word) -> Level {
        self.shifts(word).next_back().map_or(Level::Absent, |shift| shift.level)
    }

    /// Every spelling of a word that the source has or had.
    pub fn spellings(&self, word: Word) -> Vec<Word> {
        let mut spellings: Vec<_> = self.shifts_in(word.spellings()).map(|(word, _)| word).collect();
        spellings.dedup();
        spellings
    }

    /// The files of which git lacked a version, up to this commit, each with the number of the commit that wrote it.
    pub fn lacking(&self) -> impl Iterator<Item = (u32, &str)> {
        let (ledger, numbers) = (&self.words.ledger, &self.words.numbers);
        let lacking = ledger.lacking.iter().take_while(|(step, ..)| *step <= self.step);
        lacking.map(|&(step, path, _)| (numbers[step as usize], &*ledger.paths[path as usize]))
    }

    pub fn mark(&self) -> WordsMark {
        WordsMark { step: self.step, uncommitted: self.uncommitted.iter().map(|shift| shift.0).collect() }
    }

    /// The words whose level may differ from that in an earlier view of the same history.
    pub fn changed_since<'a>(&'a self, earlier: &'a WordsMark) -> impl Iterator<Item = Word> + 'a {
        let by_step = (earlier.step < self.step).then(|| {
            self.words.by_step.get_or_init(|| {
                let mut by_step: Vec<_> =
                    self.words.ledger.records.iter().map(|record| (record.step, record.word)).collect();
                by_step.sort_unstable_by_key(|(step, _)| *step);
                by_step
            })
        });
        let committed =
            by_step.into_iter().flat_map(|all| within(all, &(earlier.step + 1..=self.step), |(step, _)| *step));
        let uncommitted = self.uncommitted.iter().map(|shift| shift.0).chain(earlier.uncommitted.iter().copied());
        committed.map(|(_, word)| *word).chain(uncommitted)
    }
}

/// The part of a sorted list whose keys are in a range.
fn within<'l, T, K: Ord>(list: &'l [T], range: &RangeInclusive<K>, key: impl Fn(&T) -> K) -> &'l [T] {
    let rest = &list[list.partition_point(|item| key(item) < *range.start())..];
    &rest[..rest.iter().take_while(|item| key(item) <= *range.end()).count()]
}
