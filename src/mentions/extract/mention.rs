//! A mention: a range of a document that states something checkable.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::model::MentionKind;

/// How a mention is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Link,
    /// Cursor's `mdc:` link, which counts from the project's root.
    RootLink,
    /// `@docs/setup.md`.
    Import,
    /// An address with a host.
    Url,
    /// In backticks, or a word of a shell command.
    Code,
    Prose,
    /// In a fenced sample of source code.
    Sample,
    /// A module or a class, as an import names it.
    FullName,
    /// A comment that heads a code sample with its file's name.
    Caption,
    /// An entry of the folder diagram that starts at this byte. Its text is the whole path from the diagram's root.
    Diagram(u32),
    /// One of the patterns that say which files a rule or a skill is for.
    Pattern,
    /// The value of this key in Session Config.
    Configured(SessionKey),
    /// A word of a command that an agent tool runs by itself.
    Script,
}

/// The keys of Session Config that name files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum SessionKey {
    Pencil,
    SsotFiles,
}

/// What a sentence says of the thing that it names, in rising order of doubt that the thing should be there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stance {
    #[default]
    Asserted,
    /// An example, which may be real or made up.
    Illustrative,
    /// It shows a way to write names or paths.
    Style,
    /// Not to be used.
    Forbidden,
    /// In another project.
    Elsewhere,
    Optional,
    /// Generated, or yet to be made.
    Made,
    Gone,
}

/// Bytes of a document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// The text around a mention that says how it is meant.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Place {
    /// The word, code span, link or command that holds it.
    pub span: Span,
    /// Its paragraph, list item or table row; in a fence, its line and the comment above.
    pub block: Span,
    /// The paragraph or list item that introduces the block.
    pub lead_in: Span,
    pub heading: Span,
    /// What the syntax alone implies, as a struck-out word or an `<example>` tag does.
    pub implied: Stance,
    /// It is in a list item that starts with a date.
    pub is_dated: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Mention {
    pub kind: MentionKind,
    pub form: Form,
    /// What it says, which is the subject of a finding about it.
    pub text: Box<str>,
    /// Where it is written.
    pub span: Span,
    pub line: u32,
    /// `claude-md-audit` has a rule for this way of writing it. The rest is for `doc-audit`.
    pub is_core: bool,
    /// The folder that an earlier `cd` entered.
    pub after_cd: Option<Arc<str>>,
    /// For a flag or a path on a command line, the program that it is given to.
    pub program: Option<Box<str>>,
    pub place: Place,
    #[serde(skip)]
    pub(super) stance: OnceLock<Stance>,
}

impl Mention {
    /// The text without `./` or a closing `/`.
    pub fn bare(&self) -> &str {
        self.text.trim_start_matches("./").trim_end_matches('/')
    }

    /// Whether a `cd` has left the project.
    pub fn is_abroad(&self) -> bool {
        self.after_cd.as_ref().is_some_and(|folder| folder.starts_with(['/', '~']))
    }
}
