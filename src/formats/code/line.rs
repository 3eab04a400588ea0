//! One line of source code, read for its words. What it declares is told by its shape.

use super::commands;
use super::word::{Level, Word, is_upper_case};
use crate::formats::layout;

/// A longer line is data or minified.
const MAX_LINE: usize = 2000;
pub const MIN_WORD: usize = 4;
const MAX_WORD: usize = 80;
const IMPORTS: &[&str] = &["import", "from", "use", "using", "require", "require_relative", "#include", "package"];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "if", "else", "elif", "while", "for", "foreach", "switch", "match", "return", "await", "new", "throw", "catch",
    "case", "yield", "defer", "go",
];
#[rustfmt::skip]
const MODIFIERS: &[&str] = &[
    "public", "private", "protected", "internal", "pub", "export", "static", "readonly", "abstract", "final",
    "override", "open", "extern", "virtual", "declare",
];
/// What a line has if it registers a flag, where other lines only pass one to some program.
#[rustfmt::skip]
const REGISTRATIONS: &[&str] = &[
    "option(", "Option(", "add_argument(", "addoption(", ".on(", "case ", "==", "argv", "args.includes(",
    "args.indexOf(",
];
/// The same, where the flag is given without its dashes, as to cobra and clap.
const BARE_REGISTRATIONS: &[&str] = &["Flags()", "flag.", "Flag{", "long =", "long(", "long:"];

#[derive(Clone, Copy)]
pub struct Syntax {
    hash_comments: bool,
    dash_comments: bool,
    is_shell: bool,
    /// `var` and `val` declare members too, and not only variables.
    has_properties: bool,
    /// `log.level` needs no quotes to be one key.
    has_bare_keys: bool,
}

impl Syntax {
    pub fn of(path: &str) -> Self {
        let extension = layout::extension(path).unwrap_or("sh");
        let is_shell = matches!(extension, "sh" | "bash" | "zsh" | "fish" | "ps1" | "mk");
        Self {
            hash_comments: is_shell
                || ["py", "pyi", "rb", "rake", "yaml", "yml", "toml", "ex", "exs", "tf", "nix", "pl", "jl", "example"]
                    .contains(&extension),
            dash_comments: matches!(extension, "sql" | "lua" | "hs"),
            is_shell,
            has_properties: matches!(extension, "kt" | "swift" | "scala"),
            has_bare_keys: matches!(extension, "yaml" | "yml" | "toml" | "properties" | "ini" | "conf" | "xml"),
        }
    }

    /// Where a line's comment starts; its length if it has none.
    fn comment(self, line: &str) -> usize {
        let text = line.trim_start();
        if text.starts_with("* ") || text.starts_with("/*") || text.starts_with("<!--") {
            return 0;
        }
        let mark = match self {
            Self { hash_comments: true, .. } => "#",
            Self { dash_comments: true, .. } => "--",
            _ => "//",
        };
        let starts_comment = |&at: &usize| {
            let before = &line[..at];
            (before.is_empty() || before.ends_with([' ', '\t']))
                && ['"', '\''].iter().all(|&quote| before.matches(quote).count() % 2 == 0)
        };
        let marks = memchr::memchr_iter(mark.as_bytes()[0], line.as_bytes()).filter(|&at| line[at..].starts_with(mark));
        marks.take(8).find(starts_comment).unwrap_or(line.len())
    }
}

/// Whether a line declares a name or a variable, whatever the language.
pub fn defines(line: &str, name: &str) -> bool {
    // `const [open, setOpen] = …` declares each name in the brackets.
    let unpacks = line.split_once(" = ").is_some_and(|(left, right)| {
        left.contains(name) && left.contains(" [") && left.ends_with(']') && !right.contains("require(")
    });
    let mut is_defined = unpacks || line.trim_start().strip_prefix(name).is_some_and(|rest| rest.starts_with(" = "));
    scan(line, Syntax::of("any.c"), &mut |word, level| {
        is_defined |= word == Word::of(name) && matches!(level, Level::Local | Level::Declared);
    });
    is_defined
}

/// Gives each word of a line, with how firmly the line has it.
pub fn scan(line: &str, syntax: Syntax, take: &mut dyn FnMut(Word, Level)) {
    if line.len() > MAX_LINE {
        return;
    }
    let (code, comment) = line.trim_end().split_at(syntax.comment(line.trim_end()));
    let has_quotes = code.contains(['"', '\'', '`']);
    for run in runs(comment) {
        pieces(comment, run, |piece| found(take, &comment[piece], Level::Aside));
    }
    let code = code.trim_end();
    let first = code.split_ascii_whitespace().next().unwrap_or_default();
    let line = Line { code, first, syntax, is_import: IMPORTS.contains(&first) || code.contains("require(") };
    let mut has_flag = false;
    for run in runs(code) {
        let text = &code[run.clone()];
        let is_quoted = line.is_quoted(&run);
        if has_quotes && commands::is_subcommand(&code[..run.start]) {
            take(Word::subcommand(text), Level::Declared);
        } else if has_quotes && commands::is_slash_command(&code[..run.start]) {
            take(Word::slash_command(text), Level::Quoted);
        }
        if text.starts_with("--") {
            let flag = text.split('.').next().unwrap_or(text);
            found(take, flag, if line.registers_flag(run.end) { Level::Declared } else { Level::Used });
            continue;
        }
        // The path in an import names a file, which may outlast the function that it is called after.
        if code[..run.start].ends_with('/') && (line.is_import || code.contains(" from ")) {
            continue;
        }
        if is_quoted {
            found(take, text, Level::Quoted);
            if !has_flag && text.len() > 1 && BARE_REGISTRATIONS.iter().any(|cue| code[..run.start].contains(cue)) {
                has_flag = true;
                found(take, &format!("--{text}"), Level::Declared);
            }
        } else if syntax.has_bare_keys && text.contains('.') && text.starts_with(char::is_lowercase) {
            found(take, text, Level::Used);
        }
        pieces(code, run, |piece| {
            found(take, &code[piece.clone()], if is_quoted { Level::Used } else { line.level(piece) })
        });
    }
}

fn found(take: &mut dyn FnMut(Word, Level), word: &str, level: Level) {
    if (MIN_WORD..MAX_WORD).contains(&word.len()) {
        take(Word::of(word), level);
    }
}

type Span = std::ops::Range<usize>;

/// The stretches of letters, digits, `_`, `-` and `.`.
fn runs(text: &str) -> impl Iterator<Item = Span> {
    let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(is_inside)?;
        end = bytes[start..].iter().position(|byte| !is_inside(byte)).map_or(bytes.len(), |length| start + length);
        Some(start..end)
    })
}

/// The identifiers of a run. Words that `-` joins also count as one.
fn pieces(text: &str, run: Span, mut take: impl FnMut(Span)) {
    let mut start = run.start;
    for part in text[run].split('.') {
        if part.contains('-') {
            take(start..start + part.len());
        }
        for name in part.split('-') {
            take(start..start + name.len());
            start += name.len() + 1;
        }
    }
}

struct Line<'a> {
    code: &'a str,
    first: &'a str,
    syntax: Syntax,
    is_import: bool,
}

impl Line<'_> {
    fn is_quoted(&self, run: &Span) -> bool {
        !self.is_import
            && self.code[..run.start].ends_with(['"', '\''])
            && self.code[run.end..].starts_with(['"', '\''])
    }

    fn registers_flag(&self, end: usize) -> bool {
        let rest = self.code[end..].trim_start_matches(['"', '\'', '=', '*']);
        let opens_line = self.first.trim_start_matches(['"', '\'']).starts_with('-');
        // A branch of a shell's `case`, or of a `match`.
        (opens_line && ((self.syntax.is_shell && rest.starts_with([')', '|'])) || rest.starts_with(" =>")))
            || REGISTRATIONS.iter().any(|cue| self.code[..end].contains(cue))
    }

    fn level(&self, span: Span) -> Level {
        if span.len() < MIN_WORD || self.is_import {
            return Level::Used;
        }
        let (before, name, after) = (&self.code[..span.start], &self.code[span.clone()], &self.code[span.end..]);
        let lead = before.trim_start();
        let previous = lead.strip_suffix(' ').map_or("", |lead| lead.rsplit([' ', '\t']).next().unwrap_or_default());
        let is_variable = is_upper_case(name)
            && (before.ends_with('$')
                || before.ends_with("${")
                || before.ends_with("env.")
                || (self.syntax.is_shell && after.starts_with('=')));
        // `type Props,` is a line of an import list, and `struct tenant *load(` declares `load`.
        let is_named = !after.trim_start().starts_with([',', '}', '*']);
        match previous {
            _ if is_variable => Level::Quoted,
            // The name is the base class's, which may be a library's or the language's.
            _ if self.is_modified() && lead.contains("override ") => Level::Used,
            "const" | "let" | "var" | "val" | "local" if is_named => {
                let is_local = lead.len() < before.len() && !self.is_modified() && !is_upper_case(name);
                let is_property = self.syntax.has_properties && after.starts_with(':');
                if is_local && !is_property { Level::Local } else { Level::Declared }
            }
            "function" | "function*" | "def" | "defp" | "defmacro" | "defmodule" | "class" | "fn" | "fun" | "func"
            | "type" | "interface" | "struct" | "enum" | "trait" | "mod" | "module" | "macro_rules!" | "protocol"
            | "record" | "object" | "namespace" | "typealias" | "#define" | "message" | "model" | "TABLE"
            | "EXISTS"
                if is_named && lead.len() < 50 && !lead.contains(['"', '\'', '`']) =>
            {
                Level::Declared
            }
            _ if lead.is_empty() => self.level_at_start(before, name, after),
            _ if self.is_member(lead, after) || self.opens_body(lead, after) => Level::Declared,
            _ => Level::Used,
        }
    }

    fn is_modified(&self) -> bool {
        MODIFIERS.contains(&self.first) || self.first.starts_with("pub(")
    }

    /// A constant, a field or a method. The key of an option, as in `retryCount: 3,`, may be any library's.
    fn level_at_start(&self, indent: &str, name: &str, after: &str) -> Level {
        let is_type = |rest: &str| !rest.starts_with(['"', '\'']) || rest.contains(" | ");
        let is_typed = after.trim_start_matches('?').strip_prefix(": ").is_some_and(is_type)
            && !after.ends_with([',', '{', '[', '(']);
        let is_go_field = indent == "\t" && after.starts_with(' ') && !after.contains(['(', '=']);
        let is_assigned = after.starts_with(" = ") || after.starts_with(" := ");
        match is_assigned {
            true if indent.is_empty() || is_upper_case(name) => Level::Declared,
            true => Level::Local,
            false if is_typed || is_go_field || self.opens_body("", after) => Level::Declared,
            false => Level::Used,
        }
    }

    /// `private Store tenantStore;` declares the last word, and not its type.
    fn is_member(&self, lead: &str, after: &str) -> bool {
        let is_go_method = || lead.starts_with("func (") && lead.ends_with(") ") && lead.matches(')').count() == 1;
        let is_declared = || {
            let rest = lead.split_once(' ').map_or("", |(_, rest)| rest);
            after.trim_start().trim_start_matches('?').starts_with(['(', '=', ':', ';', '{'])
                && !rest.contains(['(', '=', ':', '{', '.'])
                && !rest.split(' ').any(|word| matches!(word, "extends" | "implements" | "default"))
        };
        (matches!(lead, "self." | "this." | "@") && after.starts_with(" = "))
            || lead == "def self."
            || (lead == "async " && after.starts_with('('))
            || is_go_method()
            || (self.is_modified() && is_declared())
    }

    /// A method or a C function, which has no keyword.
    fn opens_body(&self, lead: &str, after: &str) -> bool {
        after.starts_with('(')
            && after.ends_with('{')
            && lead.chars().all(|c| c.is_alphanumeric() || " _*&<>".contains(c))
            && !STATEMENTS.contains(&self.first)
            && after.matches('(').count() == after.matches(')').count()
    }
}
