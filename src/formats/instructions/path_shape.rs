//! Which words have the shape of a path. Shape only nominates: whether the project is meant is for history to say.

use super::{Form, listed};
use crate::formats::paths;

const MAX_LENGTH: usize = 300;
const DOCUMENTS: &str = "md mdc mdx markdown txt rst";
const DATA: &str =
    "json jsonc yaml yml toml ini cfg conf xml html css scss lock csv png svg jpg gif pdf mod env example";
const BARE_FILES: &str = "Makefile Dockerfile Justfile justfile Gemfile Rakefile Procfile Jenkinsfile Brewfile";
const STAND_INS: &str = "foo bar baz qux xx xxx xxxx yyy nn nnn nnnn yyyy your placeholder";

/// The last extension of a path's file name; a name such as `.env` has none.
pub fn extension(path: &str) -> Option<&str> {
    let (stem, extension) = paths::file_name(path).rsplit_once('.')?;
    let is_word = extension.starts_with(|c: char| c.is_ascii_alphabetic())
        && extension.chars().all(|c| c.is_ascii_alphanumeric());
    (!stem.is_empty() && is_word && extension.len() <= 10).then_some(extension)
}

pub fn is_document(path: &str) -> bool {
    extension(path).is_some_and(|extension| listed(DOCUMENTS, &extension.to_ascii_lowercase()))
}

/// Whether the extension is one that files have, unlike that of `console.log` or `example.com`.
pub fn has_file_extension(path: &str) -> bool {
    is_document(path)
        || super::symbols::is_source(path)
        || extension(path).is_some_and(|extension| listed(DATA, extension))
}

/// Whether each checkout has a file of its own by this name, as with `.env` and `settings.local.json`.
pub fn is_private(path: &str) -> bool {
    let name = paths::file_name(path);
    name == ".env" || (name.split('.').skip(1).any(|part| part == "local") && !name.contains("example"))
}

pub fn is_glob(path: &str) -> bool {
    path.contains(['*', '{'])
}

/// Whether a path stands for a name that the reader is to choose.
pub fn is_placeholder(path: &str) -> bool {
    let lower = path.to_lowercase();
    path.contains(['<', '>', '{', '}', '[', ']', '$', '*', '…', '%'])
        || ["path/to", "...", "relative/path"].iter().any(|part| lower.contains(part))
        || paths::file_name(&lower)
            .split('.')
            .next()
            .is_some_and(|stem| listed("url link file filename path name", stem))
        || lower.split(|c: char| !c.is_alphanumeric()).any(|word| listed(STAND_INS, word))
}

/// Without `:12`, `:12-30`, `::test_name` or `#anchor`.
pub fn without_position(word: &str) -> &str {
    match word.split_once([':', '#']) {
        Some((path, rest)) if has_file_extension(path) && !rest.starts_with('/') => path,
        _ => word,
    }
}

pub fn is_link_target(target: &str) -> bool {
    let first = target.split('/').next().unwrap_or_default();
    let is_host =
        first.starts_with("www.") || extension(first).is_some_and(|end| listed("com org net io dev ai app", end));
    let is_forge_page = target.contains("/-/")
        || (first == ".."
            && target.split('/').find(|part| *part != "..").is_some_and(|part| {
                listed("issues pull pulls wiki releases actions discussions blob tree commit security", part)
            }));
    (1..MAX_LENGTH).contains(&target.len())
        && !target.contains([':', '\\'])
        && !target.starts_with('~')
        && !["//", "/Users/", "/home/", "/tmp/"].iter().any(|start| target.starts_with(start))
        && !is_host
        && !is_forge_page
}

/// The path that a word in code style is, if it has the shape of one.
pub fn in_code(word: &str) -> Option<&str> {
    let from_root =
        ["$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/", "@"].iter().find_map(|prefix| word.strip_prefix(prefix));
    let path = without_position(from_root.unwrap_or(word));
    // Go's `./pkg/...` means a folder and all below it.
    let path = path.strip_suffix("...").filter(|folder| folder.ends_with('/')).unwrap_or(path);
    let is_package = word.starts_with('@') && !has_file_extension(path) && !path.ends_with('/');
    let is_allowed = |c: char| c.is_alphanumeric() || "/._-*+@[](){},$".contains(c);
    let has_shape =
        path.contains('/') || extension(path).is_some() || path.starts_with('.') || listed(BARE_FILES, path);
    let is_plain = path.len() < MAX_LENGTH && path.chars().all(is_allowed) && path.contains(char::is_alphanumeric);
    (has_shape
        && is_plain
        && !is_package
        && !path.starts_with(['-', '$', '@'])
        && !path.contains("//")
        && !path.ends_with(')'))
    .then_some(path)
}

/// The path or import that a word of prose is. Prose has many slashes, so it must look like a file or a folder.
pub fn in_prose(word: &str) -> Option<(&str, Form)> {
    if !word.contains(['/', '.']) {
        return None;
    }
    let word = word
        .trim_start_matches(['(', '"', '\'', '“', '['])
        .trim_end_matches([')', '"', '\'', '”', ']', '.', ',', ';', ':', '!', '?']);
    if let Some(target) = word.strip_prefix('@') {
        let is_relative = target.starts_with("./") || target.starts_with("../");
        let path = in_code(target).filter(|path| !path.starts_with('/'))?;
        // `@scope/name.js` may be a package, so history must vouch for it.
        let is_import = is_relative || (has_file_extension(path) && extension(path) != Some("js"));
        return Some((path, if is_import { Form::Import } else { Form::Prose }));
    }
    let path = in_code(word)?;
    (has_file_extension(path) || path.ends_with('/') || path.matches('/').count() >= 2).then_some((path, Form::Prose))
}

/// The path in a comment such as `// src/app.ts`, which says where a code sample comes from.
pub fn in_caption(line: &str) -> Option<&str> {
    let comment = ["//", "#", "--"].iter().find_map(|mark| line.trim().strip_prefix(mark))?;
    comment.split_whitespace().take(3).filter_map(in_code).find(|path| path.contains('/') && has_file_extension(path))
}
