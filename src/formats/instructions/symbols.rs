//! Identifiers: those that a rule names in code style, and those that a source file holds.
//!
//! Only compound names count (`loadTenant`, `load_tenant`, `TenantStore`). A single word says nothing about where it
//! is defined, and every program has lost and kept a thousand of them.

use super::path_shape::{extension, has_file_extension};

const MIN_LENGTH: usize = 5;

/// Code, and the configuration in which names such as environment variables live.
pub fn is_source(path: &str) -> bool {
    matches!(
        extension(path).unwrap_or_default(),
        "ts" | "tsx"
            | "js"
            | "jsx"
            | "mjs"
            | "cjs"
            | "mts"
            | "cts"
            | "vue"
            | "svelte"
            | "astro"
            | "py"
            | "pyi"
            | "go"
            | "rs"
            | "rb"
            | "erb"
            | "rake"
            | "java"
            | "kt"
            | "kts"
            | "scala"
            | "swift"
            | "m"
            | "mm"
            | "c"
            | "h"
            | "cc"
            | "cpp"
            | "hpp"
            | "cs"
            | "razor"
            | "fs"
            | "php"
            | "ex"
            | "exs"
            | "erl"
            | "hs"
            | "ml"
            | "clj"
            | "dart"
            | "lua"
            | "zig"
            | "nix"
            | "sh"
            | "bash"
            | "zsh"
            | "ps1"
            | "sql"
            | "proto"
            | "graphql"
            | "prisma"
            | "tf"
            | "gradle"
            | "mk"
            | "toml"
    )
}

/// The identifier that a code span is about: `name`, `name(…)`, `Type.name`, `module::name` or `<Name />`.
pub fn named_by(code: &str) -> Option<&str> {
    let head = code
        .trim_start_matches(['<', '@', '.', '$', '#'])
        .split(['(', '<'])
        .next()?
        .trim_end_matches([' ', '/', '>', '!', '?']);
    let is_name = head.chars().all(|c| c.is_ascii_alphanumeric() || "_.:#".contains(c)) && !has_file_extension(head);
    let is_colour = code.starts_with('#') && head.chars().all(|c| c.is_ascii_hexdigit());
    head.rsplit(['.', ':', '#']).find(|part| is_compound(part.as_bytes())).filter(|_| is_name && !is_colour)
}

/// `AgentConnect` for `agent_connect`; `None` for a name in another style.
pub fn as_variant(name: &str) -> Option<String> {
    let is_snake_case = name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    let words = name.split('_').filter(|word| !word.is_empty());
    is_snake_case.then(|| words.map(|word| word[..1].to_uppercase() + &word[1..]).collect())
}

/// Every compound name in a source file, comments and strings included, with repeats.
pub fn in_source(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_outside = |byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'_';
    let mut rest = bytes;
    // Every compound name has a capital or a `_`, and skipping to those is far quicker than visiting each word.
    let words = std::iter::from_fn(move || {
        let mark = rest.iter().position(|byte| (b'A'..=b'_').contains(byte))?;
        let start = rest[..=mark].iter().rposition(is_outside).map_or(0, |at| at + 1);
        let end = rest[mark + 1..].iter().position(is_outside).map_or(rest.len(), |at| mark + 1 + at);
        let word = &rest[start..end];
        rest = &rest[end..];
        Some(word)
    });
    words.filter(|word| is_compound(word))
}

fn is_compound(word: &[u8]) -> bool {
    let joins = |pair: &[u8]| {
        (pair[1] == b'_' && pair[0] != b'_') || (pair[1].is_ascii_uppercase() && !pair[0].is_ascii_uppercase())
    };
    let ends_acronym =
        |three: &[u8]| three[0].is_ascii_uppercase() && three[1].is_ascii_uppercase() && three[2].is_ascii_lowercase();
    (MIN_LENGTH..80).contains(&word.len())
        && !word[0].is_ascii_digit()
        && (word.windows(2).any(joins) || word.windows(3).any(ends_acronym))
}
