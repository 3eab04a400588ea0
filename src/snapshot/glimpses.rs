//! What a snapshot has seen of the disk. git's status is silent on ignored files, submodules and sparse checkouts, so
//! this is what tells whether a result that was reached earlier still stands.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Snapshot, disk};
use crate::git::Stamp;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Glimpse {
    Missing,
    Unreadable,
    Folder,
    File(Stamp),
}

/// Each path that was looked up or read, as it was just before.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Glimpses(FxHashMap<Box<str>, Glimpse>);

impl Snapshot {
    /// Where a path is in the work tree, for a caller that is about to look there.
    pub(super) fn glimpsed(&self, path: &str) -> std::io::Result<std::path::PathBuf> {
        self.glimpse(path);
        self.on_disk(path)
    }

    fn glimpse(&self, path: &str) -> Glimpse {
        if let Some(known) = self.glimpses.lock().ok().and_then(|seen| seen.0.get(path).copied()) {
            return known;
        }
        let glimpse = match self.on_disk(path).and_then(|place| place.metadata()) {
            Ok(found) if found.is_dir() => Glimpse::Folder,
            Ok(found) => Glimpse::File(Stamp::of(&found)),
            Err(error) if disk::is_absence(&error) => Glimpse::Missing,
            Err(_) => Glimpse::Unreadable,
        };
        self.glimpses.lock().map_or(glimpse, |mut seen| *seen.0.entry(path.into()).or_insert(glimpse))
    }

    pub fn glimpses(&self) -> Glimpses {
        self.glimpses.lock().map(|seen| seen.clone()).unwrap_or_default()
    }

    /// Whether the disk is as an earlier snapshot saw it, but for the paths that are known to have changed.
    pub fn bears_out(&self, earlier: &Glimpses, has_changed: impl Fn(&str) -> bool) -> bool {
        earlier.0.iter().all(|(path, glimpse)| self.glimpse(path) == *glimpse || has_changed(path))
    }
}
