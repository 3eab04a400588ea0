//! The pieces that a document is cut into, and the list to which each kind adds the mentions that it sees in them.

use std::ops::Range;
use std::sync::Arc;

use super::listings::Listings;
use super::mention::{Form, Mention, Place, Span};
use super::shell::Command;
use crate::formats::text::LineIndex;
use crate::git::search::Term;
use crate::model::MentionKind;

/// No real document comes near this many.
pub const MAX_MENTIONS: usize = 50_000;

/// A piece of a document. Its text is a slice of the document's wherever it is written there as it is meant.
#[derive(Clone, Copy)]
pub enum Piece<'a> {
    /// Where a link or an image leads.
    Link(&'a str, Form),
    /// What stands between backticks.
    Code(&'a str),
    Prose(&'a str),
    /// The prose that a link shows.
    Label(&'a str),
    Command(&'a Command<'a>),
    /// A line of a fenced sample that is not shell, without its comment.
    Sample(&'a str),
    /// An entry of the folder diagram that starts at a byte, with its path from the diagram's root.
    Entry {
        name: &'a str,
        path: &'a str,
        diagram: u32,
    },
    /// A path whose form is known from where it stands.
    Path(&'a str, Form),
}

/// Adds the mentions of one kind that a piece holds.
pub type Finder = fn(Piece, &mut Found);

/// How to read one document.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub finders: &'a [Finder],
    /// Whether a manifest ever had a term. Any word could name a package or a program, and this tells which do.
    pub is_known: &'a (dyn Fn(Term) -> bool + Sync),
    /// `claude-md-audit` reads it.
    pub is_core: bool,
    /// It is a rules file that `claude-md-audit` reads, in which a constant or a dotted name is a symbol.
    pub is_core_rule: bool,
    /// An agent tool loads it, so `@path` is an import.
    pub is_instruction: bool,
    /// It is a README or a memory file, whose samples are short and leave things out.
    pub is_quick_start: bool,
    /// Its frontmatter may say which files it is for.
    pub has_scope: bool,
    pub has_session_config: bool,
    /// MDX and MkDocs indent prose, where CommonMark sees code.
    pub indents_prose: bool,
}

pub struct Found<'a> {
    /// The whole document.
    pub text: &'a str,
    pub reading: Reading<'a>,
    pub(super) lines: LineIndex,
    pub(super) mentions: Vec<Mention>,
    pub(super) listings: Listings,
    place: Place,
    after_cd: Option<Arc<str>>,
    is_core: bool,
}

impl<'a> Found<'a> {
    pub(super) fn new(text: &'a str, reading: Reading<'a>) -> Self {
        let (mentions, listings, place, after_cd) = Default::default();
        Self { text, reading, lines: LineIndex::new(text), mentions, listings, place, after_cd, is_core: true }
    }

    /// Shows a piece to every kind.
    pub(super) fn offer(&mut self, piece: Piece, place: Place) {
        self.place = place;
        self.after_cd = if let Piece::Command(command) = piece { command.after_cd.clone() } else { None };
        let finders = if self.mentions.len() > MAX_MENTIONS { &[] } else { self.reading.finders };
        for find in finders {
            find(piece, self);
        }
    }

    /// The same, for a piece that only `doc-audit` reads.
    pub(super) fn offer_extra(&mut self, piece: Piece, place: Place) {
        self.is_core = false;
        self.offer(piece, place);
        self.is_core = true;
    }

    /// Where a slice of the document is. Text that was unquoted or unescaped is looked for in the piece.
    pub fn locate(&self, part: &str) -> Range<usize> {
        self.locate_in(part, self.place.span)
    }

    pub(super) fn locate_in(&self, part: &str, piece: Span) -> Range<usize> {
        let (at, piece) = (part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr()), piece.range());
        if at <= self.text.len() && at + part.len() <= self.text.len() {
            return at..at + part.len();
        }
        self.text[piece.clone()].rfind(part).map_or(piece.clone(), |at| piece.start + at..piece.start + at + part.len())
    }

    /// Whether the piece is part of a code span, which was itself a piece just before.
    pub fn is_in_code_span(&self) -> bool {
        self.text[self.place.span.range()].starts_with('`')
    }

    /// The place that a mention at this range would have.
    pub fn place_of(&self, range: Range<usize>, form: Form) -> Place {
        // A run of prose is no unit, so there the words around a mention start at the mention itself.
        let is_word = matches!(form, Form::Prose | Form::Import | Form::Sample | Form::Url);
        let span = if is_word { Span::from(range) } else { self.place.span };
        let block = Span { start: self.place.block.start.min(span.start), end: self.place.block.end.max(span.end) };
        Place { span, block: if form == Form::Sample { span } else { block }, ..self.place }
    }

    /// Adds a mention that is written as `text` says.
    pub fn add(&mut self, kind: MentionKind, form: Form, text: &str) -> &mut Mention {
        self.add_at(kind, form, text, self.locate(text))
    }

    pub fn add_at(&mut self, kind: MentionKind, form: Form, text: &str, range: Range<usize>) -> &mut Mention {
        let mention = Mention {
            kind,
            form,
            text: text.into(),
            line: self.lines.line(range.start),
            place: self.place_of(range.clone(), form),
            span: range.into(),
            is_core: self.is_core,
            after_cd: self.after_cd.clone(),
            program: None,
            stance: Default::default(),
        };
        self.mentions.push_mut(mention)
    }
}
