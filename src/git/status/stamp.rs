//! A stamp is what the file system says of a file: its inode, size and times. While it stays, so does the content.

use std::fs::{DirEntry, Metadata};

use gix_index::entry::{Stat, stat::Time};
use serde::{Deserialize, Serialize};

/// As git's index keeps it, in 32 bits each.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    inode: u32,
    size: u32,
    modified: (u32, u32),
    /// When the inode last changed. Only Unix says.
    changed: Option<(u32, u32)>,
}

impl Stamp {
    #[cfg(unix)]
    pub fn of(found: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;

        Self {
            inode: found.ino() as u32,
            size: found.len() as u32,
            modified: (found.mtime() as u32, found.mtime_nsec() as u32),
            changed: Some((found.ctime() as u32, found.ctime_nsec() as u32)),
        }
    }

    #[cfg(not(unix))]
    pub fn of(found: &Metadata) -> Self {
        let modified: Time = found.modified().ok().and_then(|time| time.try_into().ok()).unwrap_or_default();
        Self { inode: 0, size: found.len() as u32, modified: (modified.secs, modified.nsecs), changed: None }
    }

    /// The stamp that a listed file has if it is as the index knew it. A listing tells the inode at no cost.
    #[cfg(unix)]
    pub(super) fn expected(kept: &Stat, listed: &DirEntry) -> Option<Self> {
        Some(Self {
            inode: std::os::unix::fs::DirEntryExt::ino(listed) as u32,
            size: kept.size,
            modified: (kept.mtime.secs, kept.mtime.nsecs),
            changed: Some((kept.ctime.secs, kept.ctime.nsecs)),
        })
    }

    #[cfg(not(unix))]
    pub(super) fn expected(_: &Stat, _: &DirEntry) -> Option<Self> {
        None
    }

    /// Some programs that write the index keep no nanoseconds.
    pub(super) fn matches(self, kept: &Stat, trusts_ctime: bool) -> bool {
        let is_same =
            |kept: Time, (secs, nsecs): (u32, u32)| kept.secs == secs && (kept.nsecs == nsecs || kept.nsecs == 0);
        self.size == kept.size
            && is_same(kept.mtime, self.modified)
            && self.changed.filter(|_| trusts_ctime).is_none_or(|changed| is_same(kept.ctime, changed))
    }
}
