//! Renames, which git does not record: a deleted file's likeness to the files that the same commit added.

use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

use super::{Mode, Repo, TreeChange};
use crate::formats::paths;
use crate::model::{ObjectId, Result};

/// git's own default: half the content is shared.
const LIKE_ENOUGH: f64 = 0.5;
const MAX_CANDIDATES: usize = 100;
const MAX_BYTES: u64 = 1 << 20;

impl Repo {
    /// The added file that `path`, deleted among `changes`, became. `None` where several are equally likely.
    pub fn rename_of<'c>(&self, path: &str, changes: &'c [TreeChange]) -> Result<Option<&'c str>> {
        let deleted = changes.iter().find(|change| change.path == path && change.new.is_none());
        let Some(old) = deleted.and_then(|change| change.old).filter(|old| old.mode != Mode::Submodule) else {
            return Ok(None);
        };
        let added = changes.iter().filter(|change| change.old.is_none());
        let mut added: Vec<_> = added
            .filter_map(|change| Some((change.path.as_str(), change.new.filter(|new| new.mode == old.mode)?.id)))
            .collect();
        if added.is_empty() {
            return Ok(None);
        }
        let size = self.blob_size(old.id)?;
        // Every empty file is like every other, so only the name can tell.
        if size == 0 {
            added.retain(|(new, _)| paths::file_name(new) == paths::file_name(path));
        }
        let mut scored: Vec<_> = added.iter().filter(|(_, id)| *id == old.id).map(|&(new, _)| (1.0, new)).collect();
        if scored.is_empty() && size <= MAX_BYTES {
            added.sort_by_cached_key(|(new, _)| std::cmp::Reverse(closeness(path, new)));
            let before = self.line_weights(old.id)?;
            for &(new, id) in added.iter().take(MAX_CANDIDATES) {
                if (size / 2..=size * 2).contains(&self.blob_size(id)?) {
                    scored.push((likeness(&before, &self.line_weights(id)?), new));
                }
            }
        }
        let mut ranked: Vec<_> = scored
            .into_iter()
            .filter(|(score, _)| *score >= LIKE_ENOUGH)
            .map(|(score, new)| (((score * 100.0) as u8, closeness(path, new)), new))
            .collect();
        ranked.sort_unstable_by(|a, b| b.cmp(a));
        Ok(match ranked[..] {
            [(best, _), (second, _), ..] if best == second => None,
            _ => ranked.first().map(|(_, new)| *new),
        })
    }

    /// The bytes that each distinct line contributes, by the line's hash. Indentation is left out.
    fn line_weights(&self, blob: ObjectId) -> Result<FxHashMap<u64, usize>> {
        self.blob(blob, |bytes| {
            let mut weights = FxHashMap::default();
            for line in bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
                *weights.entry(FxBuildHasher.hash_one(line)).or_default() += line.len();
            }
            weights
        })
    }
}

fn likeness(a: &FxHashMap<u64, usize>, b: &FxHashMap<u64, usize>) -> f64 {
    let shared: usize = a.iter().filter_map(|(line, &weight)| Some(weight.min(*b.get(line)?))).sum();
    shared as f64 / a.values().sum::<usize>().max(b.values().sum()).max(1) as f64
}

/// How many trailing parts two paths share, then how many leading ones.
fn closeness(a: &str, b: &str) -> (usize, usize) {
    let trailing = a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b).count();
    (trailing, a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count())
}
