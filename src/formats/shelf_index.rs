//! The shelf-index: a numbered heading for each library file, with the hash that the file had.

use std::collections::hash_map::Entry as Slot;

use rustc_hash::FxHashMap;

use super::markdown::{self, Role};
use super::{Malformed, paths};
use crate::model::{Time, nfc};

pub type Sha256 = [u8; 32];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// `None` for a placeholder, a short value or no `Hash` line.
    pub hash: Option<Sha256>,
    pub line: u32,
}

#[derive(Debug, Default)]
pub struct ShelfIndex {
    pub format_version: Option<String>,
    pub last_rebuilt: Option<Time>,
    /// By library-relative path, in the form that [`key`] gives.
    pub entries: FxHashMap<String, Entry>,
}

/// A path without the differences that platforms make: `\`, a leading `./`, and Unicode normalisation.
pub fn key(path: &str) -> String {
    if path.is_ascii() && !path.contains('\\') && !path.starts_with('.') {
        return path.to_owned();
    }
    let path = nfc(path).replace('\\', "/");
    paths::join("", &path).unwrap_or(path)
}

pub fn parse(text: &str) -> Result<ShelfIndex, Malformed> {
    let mut reader = Reader { index: ShelfIndex::default(), open: None, line: 0 };
    // An index can be far larger than a CommonMark tree of it should be. Only a fence or a comment can change what a
    // line means, so the parser gets just the entries that hold one, and the others are read line by line.
    let mut marks = LITERAL_MARKS.find_iter(text).map(|mark| mark.start());
    let mut at = 0;
    while let Some(mark) = marks.find(|&mark| mark >= at) {
        let start = text[at..mark].rfind("\n## ").map_or(at, |heading| at + heading + 1);
        text[at..start].lines().try_for_each(|line| reader.read(line, true))?;
        let (lines, end) = literal_window(text, start, mark);
        lines.iter().try_for_each(|line| match line.role {
            Role::Comment => reader.comment(&line.text),
            _ => reader.read(
                &line.text,
                line.role != Role::Code || line.text.starts_with([' ', '\t']) && is_hash_line(&line.text),
            ),
        })?;
        at = end;
    }
    text[at..].lines().try_for_each(|line| reader.read(line, true))?;
    reader.close()?;
    Ok(reader.index)
}

static LITERAL_MARKS: std::sync::LazyLock<regex::Regex> =
    std::sync::LazyLock::new(|| regex::Regex::new("```|~~~|<!--").expect("the pattern is valid"));

/// The parsed lines from `start` up to an entry heading past `mark` that is in no fence or comment.
fn literal_window(text: &str, start: usize, mark: usize) -> (Vec<markdown::Line<'_>>, usize) {
    let mut reach = mark;
    loop {
        let Some(heading) = memchr::memmem::find(&text.as_bytes()[reach..], b"\n## ").map(|at| reach + at + 1) else {
            return (markdown::lines(&text[start..]), text.len());
        };
        let mut lines = markdown::lines(&text[start..heading + 3]);
        if lines.pop().is_some_and(|line| matches!(line.role, Role::Heading { .. } | Role::Prose)) {
            return (lines, heading);
        }
        reach = (heading + (heading - start)).min(text.len());
    }
}

struct Reader {
    index: ShelfIndex,
    /// The entry whose lines are being read.
    open: Option<(String, Entry)>,
    line: u32,
}

impl Reader {
    fn comment(&mut self, text: &str) -> Result<(), Malformed> {
        for comment in text.split("<!--").skip(1).filter_map(|rest| rest.split("-->").next()) {
            match markdown::key_value(comment) {
                Some((_, "")) | None => {}
                Some((key, value)) if key == "format-version" => {
                    self.index.format_version = Some(markdown::bare_value(value).to_owned())
                }
                Some((key, value)) if key == "last-rebuilt" => {
                    self.index.last_rebuilt = markdown::bare_value(value).parse().ok()
                }
                Some(_) => {}
            }
        }
        self.read(text, false)
    }

    /// `live` is false for a line in a fence or a comment.
    fn read(&mut self, text: &str, live: bool) -> Result<(), Malformed> {
        self.line += 1;
        if !live {
            return Ok(());
        }
        if ["<<<<<<<", ">>>>>>>"]
            .iter()
            .any(|marker| text.strip_prefix(marker).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')))
        {
            return Err(Malformed::new(self.line, "it holds a merge conflict marker"));
        }
        let text = text.trim();
        if let Some(title) = text.strip_prefix("##") {
            let path = entry_path(title.trim_start_matches('#'));
            if path.is_some() || !title.starts_with('#') {
                self.close()?;
                self.open = path.map(|path| (key(path), Entry { hash: None, line: self.line }));
            }
        } else if let (Some((path, entry)), Some(hash)) =
            (&mut self.open, is_hash_line(text).then(|| hash_in(text)).flatten())
        {
            if entry.hash.is_some_and(|first| first != hash) {
                return Err(two_hashes(path, entry.line, self.line));
            }
            entry.hash = Some(hash);
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), Malformed> {
        let Some((path, entry)) = self.open.take() else { return Ok(()) };
        match self.index.entries.entry(path) {
            Slot::Vacant(slot) => drop(slot.insert(entry)),
            Slot::Occupied(mut slot) => match (slot.get().hash, entry.hash) {
                (Some(first), Some(second)) if first != second => {
                    return Err(two_hashes(slot.key(), slot.get().line, entry.line));
                }
                (None, Some(_)) => drop(slot.insert(entry)),
                _ => {}
            },
        }
        Ok(())
    }
}

fn two_hashes(path: &str, first: u32, line: u32) -> Malformed {
    Malformed::new(line, format!("`{path}` has two different hashes (its first entry is at line {first})"))
}

/// The path in ` 1. sub/page.md`. A heading that names no Markdown file, such as `Summary`, is no entry.
fn entry_path(title: &str) -> Option<&str> {
    let title = title.strip_prefix(char::is_whitespace)?.trim().trim_end_matches([' ', '#']);
    let path = if title.starts_with(|c: char| c.is_ascii_digit()) { markdown::without_bullet(title) } else { title };
    let path = if path.ends_with(".md") { path } else { markdown::bare_value(path.split(" <!--").next()?) };
    let link = || path.strip_prefix('[')?.split_once("](").map(|(label, _)| label.trim_matches('`'));
    let is_page = |path: &&str| path.len() >= 3 && path.as_bytes()[path.len() - 3..].eq_ignore_ascii_case(b".md");
    Some(path).filter(is_page).or_else(|| link().filter(is_page))
}

fn is_hash_line(text: &str) -> bool {
    let key = text.trim_start_matches([' ', '\t', '\u{a0}', '-', '*', '_', '+', '`']);
    key.get(..4).is_some_and(|key| key.eq_ignore_ascii_case("hash"))
        && key[4..].trim_start_matches(['*', '_', '`', ' ']).starts_with(':')
}

fn hash_in(text: &str) -> Option<Sha256> {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).skip(1);
    hex::FromHex::from_hex(
        words.find(|word| !["sha256", "sha", "256"].iter().any(|name| word.eq_ignore_ascii_case(name)))?,
    )
    .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(text: &str) -> Vec<(String, Option<u8>, u32)> {
        let text = text.replace("H1", &"11".repeat(32)).replace("H2", &"AB".repeat(32));
        let index = parse(&text).unwrap();
        let mut all: Vec<_> =
            index.entries.into_iter().map(|(path, entry)| (path, entry.hash.map(|hash| hash[0]), entry.line)).collect();
        all.sort();
        all
    }

    #[test]
    fn paths_and_hashes_in_every_spelling() {
        let text = "## 1. .\\sub\\a b.md\n**Hash:** H1\n## 2. `b.md` \n- **hash**: `sha256:H2`\n## Notes\n**Hash:** H1\n## 3. c.md\n**Hash:** todo";
        assert_eq!(
            entries(text),
            [("b.md".into(), Some(0xAB), 3), ("c.md".into(), None, 7), ("sub/a b.md".into(), Some(0x11), 1)]
        );
    }

    #[test]
    fn entries_in_fences_and_comments_are_examples() {
        let text = "## 1. a.md\n**Hash:** H1\n```\n## 2. no.md\n## 2. no.md\n**Hash:** H2\n```\n<!--\n## 3. no.md\n-->\n## 4. b.md\n**Hash:** H2\n";
        assert_eq!(entries(text), [("a.md".into(), Some(0x11), 1), ("b.md".into(), Some(0xAB), 11)]);
    }

    #[test]
    fn header_comments_may_be_empty() {
        let index = parse("<!-- format_version: 2 -->\n<!-- last_rebuilt:  -->\n# Index\n").unwrap();
        assert_eq!((index.format_version.as_deref(), index.last_rebuilt), (Some("2"), None));
    }

    #[test]
    fn conflicts_name_their_line() {
        let entry = |digit: &str| format!("## 1. a.md\n**Hash:** {}\n", digit.repeat(64));
        assert_eq!(parse(&(entry("1") + &entry("2"))).unwrap_err().line, 3);
        assert_eq!(parse(&(entry("1") + "<<<<<<< HEAD\n")).unwrap_err().line, 3);
        assert_eq!(parse(&entry("1").repeat(2)).unwrap().entries.len(), 1);
    }
}
