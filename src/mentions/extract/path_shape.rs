//! Which words have the shape of a path. Shape only nominates: whether the project is meant is for history to say.

use crate::formats::layout::{extension, has_file_extension};
use crate::formats::paths;

pub const MAX_LENGTH: usize = 300;
#[rustfmt::skip]
const BARE_FILES: &[&str] = &[
    "Makefile", "Dockerfile", "Justfile", "justfile", "Gemfile", "Rakefile", "Procfile", "Jenkinsfile", "Brewfile",
];
#[rustfmt::skip]
const FILLER_WORDS: &[&str] = &[
    "foo", "bar", "baz", "qux", "xx", "xxx", "xxxx", "yyy", "nn", "nnn", "nnnn", "yyyy", "your", "placeholder",
];
const FILLER_NAMES: &[&str] = &["url", "link", "file", "filename", "path", "name"];

/// The folder that a variable at the start of a path stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    Plugin,
    Skill,
}

const ROOTS: [(&str, Root); 5] = [
    ("${CLAUDE_PLUGIN_ROOT}/", Root::Plugin),
    ("$CLAUDE_PLUGIN_ROOT/", Root::Plugin),
    ("${CLAUDE_SKILL_DIR}/", Root::Skill),
    ("$CLAUDE_SKILL_DIR/", Root::Skill),
    ("{baseDir}/", Root::Skill),
];

/// The variable that a path starts with, if any, and the rest.
pub fn split_root(path: &str) -> (Option<Root>, &str) {
    let rooted = path
        .starts_with(['$', '{'])
        .then(|| ROOTS.iter().find_map(|(start, root)| Some((Some(*root), path.strip_prefix(start)?))));
    rooted.flatten().unwrap_or((None, path))
}

/// Whether each checkout has a file of its own by this name, as with `.env` and `settings.local.json`.
pub fn is_private(path: &str) -> bool {
    let name = paths::file_name(path);
    let is_personal =
        ["_PERSONAL.md", "-personal.md", ".personal.md", ".private.md"].iter().any(|end| name.ends_with(end));
    name == ".env" || is_personal || (name.split('.').skip(1).any(|part| part == "local") && !name.contains("example"))
}

pub fn is_glob(path: &str) -> bool {
    path.contains(['*', '{'])
}

/// Whether the way a path is written shows that the reader is to fill it in: `<name>`, `{id}`, `path/to/`.
pub fn has_placeholder_syntax(path: &str) -> bool {
    let is_masked = |word: &str| ["XX", "XXX", "XXXX", "NN", "NNN", "NNNN", "YYYY"].contains(&word);
    path.contains(['<', '>', '{', '}', '[', ']', '$', '*', '…', '%'])
        || ["path/to", "...", "relative/path"].iter().any(|part| path.to_lowercase().contains(part))
        || path.split(|c: char| !c.is_alphanumeric()).any(is_masked)
}

/// Whether a path stands for a name that the reader is to choose, by its syntax or by its words.
pub fn is_placeholder(path: &str) -> bool {
    let lower = path.to_lowercase();
    has_placeholder_syntax(path)
        || paths::file_name(&lower).split('.').next().is_some_and(|stem| FILLER_NAMES.contains(&stem))
        || lower.split(|c: char| !c.is_alphanumeric()).any(|word| FILLER_WORDS.contains(&word))
}

/// `my-app/` stands for any project.
pub fn is_in_a_made_up_project(path: &str) -> bool {
    path.starts_with("my-") || path.starts_with("your-")
}

/// Without `:12`, `:12-30`, `::test_name` or `#anchor`.
pub fn without_position(word: &str) -> &str {
    match word.split_once([':', '#']) {
        Some((path, rest)) if has_file_extension(path) && !rest.starts_with('/') => path,
        _ => word,
    }
}

/// The path that a word in code style is, if it has the shape of one.
pub fn in_code(word: &str) -> Option<&str> {
    let from_root =
        ["$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/", "@"].iter().find_map(|prefix| word.strip_prefix(prefix));
    let whole = without_position(from_root.unwrap_or(word));
    // Go's `./pkg/...` means a folder and all below it.
    let whole = whole.strip_suffix("...").filter(|folder| folder.ends_with('/')).unwrap_or(whole);
    let (root, path) = split_root(whole);
    let has_shape =
        path.contains('/') || extension(path).is_some() || path.starts_with('.') || BARE_FILES.contains(&path);
    if !has_shape && root.is_none() {
        return None;
    }
    let is_package = word.starts_with('@') && !has_file_extension(path) && !path.ends_with('/');
    let is_allowed = |c: char| c.is_alphanumeric() || "/._-*+@[](){},$".contains(c);
    let is_plain = path.len() < MAX_LENGTH && path.chars().all(is_allowed) && path.contains(char::is_alphanumeric);
    (is_plain && !is_package && !path.starts_with(['-', '$', '@']) && !path.contains("//") && !path.ends_with(')'))
        .then_some(whole)
}

/// The words of prose that hold one of two marks, without the punctuation around them.
pub fn words_with(text: &str, marks: [u8; 2]) -> impl Iterator<Item = &str> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let mark = end + memchr::memchr2(marks[0], marks[1], &bytes[end..])?;
        let start = bytes[end..mark].iter().rposition(u8::is_ascii_whitespace).map_or(end, |at| end + at + 1);
        end = bytes[mark..].iter().position(u8::is_ascii_whitespace).map_or(bytes.len(), |at| mark + at);
        let word = text[start..end].trim_start_matches(['(', '"', '\'', '“', '[']);
        Some(word.trim_end_matches([')', '"', '\'', '”', ']', '.', ',', ';', ':', '!', '?']))
    })
}

/// The path in a comment such as `// src/app.ts`, which says where a code sample comes from.
pub fn in_caption(line: &str) -> Option<&str> {
    let comment = ["//", "#", "--"].iter().find_map(|mark| line.trim().strip_prefix(mark))?;
    comment.split_whitespace().take(3).filter_map(in_code).find(|path| path.contains('/') && has_file_extension(path))
}
