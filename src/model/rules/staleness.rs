//! The rules of the staleness check.

use crate::model::{Probe, Severity};

const REBUILD: &str = "Rebuild the shelf-index with /sdlc-knowledge-base:kb-rebuild-indexes.";

rules! {
    MODIFIED {
        name: "modified",
        probe: Some(Probe::Staleness),
        summary: "A library file differs from its shelf-index entry",
        detail: "The file's SHA-256 is not the recorded one (reason `content`), or the entry holds a placeholder, a \
                 short value or no hash (reason `never-hashed`). A file that matches once its line ends are \
                 converted is fresh.",
        fix: REBUILD,
    }
    ADDED {
        name: "added",
        probe: Some(Probe::Staleness),
        summary: "A library file has no shelf-index entry",
        detail: "Agents find pages through the index, so they do not see this one. When its hash is that of a \
                 removed entry, the message names the rename.",
        fix: REBUILD,
    }
    REMOVED {
        name: "removed",
        probe: Some(Probe::Staleness),
        summary: "A shelf-index entry has no file",
        detail: "The entry names a file that is not in the library, or one that the library's rules leave out. \
                 Paths that differ only by `\\`, a leading `./` or Unicode normalisation are the same path.",
        fix: REBUILD,
    }
    UNREADABLE {
        name: "unreadable",
        probe: Some(Probe::Staleness),
        severity: Severity::High,
        summary: "A library file cannot be read",
        detail: "A dangling symlink, a file or folder without read permission, a FIFO or a device. Nothing is known \
                 of its content, so its other findings are neither raised nor resolved.",
        fix: "Make it a readable file, or take it out of the library.",
    }
}
