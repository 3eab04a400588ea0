//! The content of a path that git cannot speak for, and the difference between two texts.

use std::cell::Cell;

use sha2::{Digest, Sha256};
use similar::{ChangeTag, TextDiff};

use crate::formats::kb::page::KEPT_BYTES;
use crate::formats::paths;
use crate::model::{Error, Result};
use crate::snapshot::{FoundKind, Lookup, Snapshot};

/// A source list can name `/`, so there is a limit to what is hashed for one source.
const MAX_ENTRIES: usize = 50_000;
const MAX_BYTES: u64 = 1 << 30;
pub const MAX_FILE_BYTES: u64 = 256 << 20;

const DIFF_LINES: usize = 24;
const DIFF_WIDTH: usize = 200;
/// Comparing takes quadratic time at worst, and only the first changes are shown.
const COMPARED_LINES: usize = 2000;

/// A hash of a work-tree file, or of the names and contents of a folder's files, less those that `skip` names.
pub fn hash(snapshot: &Snapshot, path: &str, skip: impl Fn(&str) -> bool) -> Result<String> {
    let too_large = || {
        Error::new(format!("it holds over {MAX_ENTRIES} entries or {} GiB", MAX_BYTES >> 30))
            .hint("List a smaller folder.")
    };
    let mut files = vec![String::new()];
    if snapshot.lookup(path) == Lookup::Folder {
        let entries = Cell::new(0);
        let wanted =
            |inner: &str| entries.replace(entries.get() + 1) < MAX_ENTRIES && !skip(&paths::child(path, inner));
        let found = snapshot.walk(path, wanted, wanted)?;
        if entries.get() > MAX_ENTRIES {
            return Err(too_large());
        }
        if let Some(closed) = found.iter().find(|found| matches!(found.kind, FoundKind::ClosedFolder(_))) {
            return Err(
                Error::new(format!("its folder {} cannot be listed", closed.path)).hint("Check its permissions.")
            );
        }
        files = found.into_iter().filter(|found| found.kind == FoundKind::File).map(|found| found.path).collect();
        files.sort();
    }
    let (mut hasher, mut total) = (Sha256::new(), 0);
    for name in files {
        let file = if name.is_empty() { path.to_owned() } else { paths::child(path, &name) };
        let size = snapshot.metadata(&file).map_or(0, |metadata| metadata.size);
        total += size;
        if total > MAX_BYTES {
            return Err(too_large());
        }
        // The kernel's files claim to be empty, and reading one can block for ever.
        let bytes = if size == 0 { None } else { snapshot.read(&file, MAX_FILE_BYTES)? };
        hasher.update(Sha256::digest(name));
        hasher.update(Sha256::digest(bytes.unwrap_or_default()));
    }
    Ok(hex::encode(hasher.finalize()))
}

/// The first changed lines, each marked `-` or `+`, with a line of context. `None` if no line differs.
pub fn short_diff(old: &str, new: &str) -> Option<String> {
    let was_capped = [old, new].iter().any(|text| (KEPT_BYTES - 3..=KEPT_BYTES).contains(&text.len()));
    let shared = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
    let [old, new] =
        [old, new].map(|text| text.lines().skip(shared.saturating_sub(1)).take(COMPARED_LINES).collect::<Vec<_>>());
    let diff = TextDiff::configure().diff_slices(&old, &new);
    let mut lines = Vec::new();
    let mut groups = diff.grouped_ops(1);
    // Texts that were cut short end at different places, which is no change in the source.
    if groups.len() > 1 && (was_capped || old.len().max(new.len()) == COMPARED_LINES) {
        groups.pop_if(|group| group.last().is_some_and(|op| op.old_range().end == old.len()));
    }
    for group in groups {
        lines.extend((!lines.is_empty()).then(|| "…".to_owned()));
        for op in &group {
            // In a long paragraph, show the part that changed.
            let first = old[op.old_range()].first().zip(new[op.new_range()].first()).filter(|(old, new)| old != new);
            let same =
                first.map_or(0, |(old, new)| old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count());
            for change in diff.iter_changes(op) {
                let is_first = change.old_index() == Some(op.old_range().start)
                    || change.new_index() == Some(op.new_range().start);
                let mark = match change.tag() {
                    ChangeTag::Delete => '-',
                    ChangeTag::Insert => '+',
                    ChangeTag::Equal => ' ',
                };
                lines.push(format!("{mark}{}", excerpt(change.value(), if is_first { same } else { 0 })));
            }
        }
    }
    if lines.len() > DIFF_LINES {
        lines.truncate(DIFF_LINES);
        lines.push("… and more".into());
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// As much of a line as fits, around the character at `focus`.
fn excerpt(line: &str, focus: usize) -> String {
    let from = if focus > DIFF_WIDTH * 3 / 4 { focus - DIFF_WIDTH / 4 } else { 0 };
    let mut rest = line.chars().skip(from);
    let shown: String = rest.by_ref().take(DIFF_WIDTH).collect();
    format!("{}{shown}{}", if from > 0 { "…" } else { "" }, if rest.next().is_some() { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diff_is_short_and_shows_the_change() {
        assert_eq!(short_diff("a\nb\nc\nd\ne", "a\nb\nC\nd\ne").as_deref(), Some(" b\n-c\n+C\n d"));
        let many: String = (0..3000).map(|n| format!("{n}\n")).collect();
        assert_eq!(short_diff(&many, &format!("new\n{many}")).as_deref(), Some("+new\n 0"));
        assert_eq!(short_diff("a\r\n", "a\n"), None);
        let long = short_diff(&format!("{}first", "é".repeat(900)), &format!("{}last", "é".repeat(900))).unwrap();
        assert!(long.contains("éfirst\n+…é") && long.ends_with("élast"), "{long}");
        assert_eq!(short_diff(&"a\n".repeat(99), "b").unwrap().lines().count(), DIFF_LINES + 1);
    }
}
