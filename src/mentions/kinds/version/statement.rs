//! How a text gives a version to a toolchain or a package.

use super::badge;
use crate::formats::manifest::{Toolchain, Version};
use crate::mentions::extract::{Form, Found, Piece};
use crate::mentions::facts::terms;
use crate::model::MentionKind;

#[rustfmt::skip]
const TOOLCHAINS: [(&str, Toolchain); 15] = [
    ("Go", Toolchain::Go), ("Golang", Toolchain::Go), ("Node", Toolchain::Node), ("Node.js", Toolchain::Node), ("NodeJS", Toolchain::Node),
    ("Python", Toolchain::Python), ("Rust", Toolchain::Rust), ("rustc", Toolchain::Rust), ("MSRV", Toolchain::Rust), ("Java", Toolchain::Java),
    ("JDK", Toolchain::Java), ("PHP", Toolchain::Php), ("Ruby", Toolchain::Ruby), (".NET", Toolchain::Dotnet), ("dotnet", Toolchain::Dotnet),
];
/// What may stand between a toolchain's name and its version.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "v", "version", "versions", "is", "of", "at", "least", "minimum", "sdk", "toolchain", "runtime",
];
/// What joins a package's name to its version in an install line, and whether it pins that very version.
const JOINS: [(&str, bool); 7] = [
    ("@v", true),
    ("@", true),
    ("==", true),
    (":", true),
    (" = \"", false),
    ("\": \"^", false),
    (" = { version = \"", false),
];
/// How far back from a number its name is looked for, in bytes.
pub const REACH: usize = 120;

/// What a mention says has a version.
pub enum Subject<'a> {
    Toolchain(Toolchain),
    Package { name: &'a str, is_pinned: bool },
}

pub fn find(piece: Piece, found: &mut Found) {
    let (text, form) = match piece {
        Piece::Prose(text) | Piece::Label(text) => (text, Form::Prose),
        Piece::Link(url, _) => return badge::find(url, found),
        Piece::Code(text) => (text, Form::Code),
        Piece::Sample(text) => (text, Form::Sample),
        Piece::Command(command) if !found.is_in_code_span() => {
            return command.words.iter().for_each(|word| find_in(word, Form::Sample, found));
        }
        _ => return,
    };
    find_in(text, form, found);
}

fn find_in(text: &str, form: Form, found: &mut Found) {
    let (bytes, mut end) = (text.as_bytes(), 0);
    while let Some(at) = bytes[end..].iter().position(u8::is_ascii_digit).map(|at| end + at) {
        end = at
            + bytes[at..].iter().position(|byte| !byte.is_ascii_digit() && *byte != b'.').unwrap_or(bytes.len() - at);
        let start = found.locate(&text[at..end]).start;
        let from = found.text.ceil_char_boundary(start.saturating_sub(REACH));
        let before = found.text[from..start].rsplit('\n').next().unwrap_or_default();
        let named = subject(before).filter(|(_, subject)| match subject {
            Subject::Toolchain(_) => form != Form::Sample,
            Subject::Package { name, .. } => (found.reading.is_known)(terms::own(name, None)),
        });
        if let Some(((name_at, _), version)) = named.and_then(|named| Some((named, Version::parse(&text[at..])?))) {
            let end = start + version.to_string().len();
            let is_open_ended = found.text.get(end..).is_some_and(|rest| rest.starts_with('+'));
            let range = start - before.len() + name_at..end + usize::from(is_open_ended);
            found.text.get(range.clone()).map(|written| found.add_at(MentionKind::Version, form, written, range));
        }
    }
}

/// What the text before a number gives that version to, and where its name starts.
fn subject(before: &str) -> Option<(usize, Subject<'_>)> {
    let start_of =
        |text: &str, marks: &str| text.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || marks.contains(c)).len();
    let mut rest = before;
    for _ in 0..4 {
        rest = rest.trim_end_matches(|c: char| " *`|:(>=≥^_".contains(c));
        // A name may be a link: `[Go](https://go.dev) 1.21`.
        rest = rest
            .strip_suffix(')')
            .and_then(|link| link.rsplit_once("]("))
            .map_or(rest, |(label, _)| label)
            .trim_end_matches(['*', ')']);
        let (at, word) = (start_of(rest, "."), &rest[start_of(rest, ".")..]);
        match toolchain(word).filter(|_| word != "go" && word != "GO") {
            Some(toolchain) if rest.len() < before.len() && !rest[..at].ends_with(['-', '/']) => {
                return Some((at, Subject::Toolchain(toolchain)));
            }
            None if FILLERS.iter().any(|filler| filler.eq_ignore_ascii_case(word)) => rest = &rest[..at],
            _ => break,
        }
    }
    let (named, is_pinned) =
        JOINS.into_iter().find_map(|(join, is_pinned)| Some((before.strip_suffix(join)?, is_pinned)))?;
    let at = start_of(named, "-_@/.");
    (at < named.len()).then_some((at, Subject::Package { name: &named[at..], is_pinned }))
}

pub fn toolchain(word: &str) -> Option<Toolchain> {
    TOOLCHAINS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, toolchain)| *toolchain)
}

/// What a mention's text gives a version to, and that version as it is written.
pub fn parse(text: &str) -> Option<(Subject<'_>, Version)> {
    let read = |(at, _)| Some((subject(&text[..at]).filter(|(start, _)| *start == 0)?.1, Version::parse(&text[at..])?));
    text.char_indices().filter(|(_, c)| c.is_ascii_digit()).find_map(read)
}
