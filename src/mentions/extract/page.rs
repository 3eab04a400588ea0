//! A page is one version of a document, read: its mentions, and what its text says about them.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::mention::{Mention, Span, Stance};
use super::opening::Opening;
use super::wording::{self, Sentence};
use super::{languages, log_marks, titles};
use crate::formats::paths;
use crate::formats::text::LineIndex;
use crate::model::{MentionKind, Quote};

/// How far around a mention its context is read, in bytes, so that the work grows only as the file does.
const NEAR: usize = 4000;
/// How much of a line is quoted on each side of a mention, in bytes.
const QUOTED: usize = 160;

/// How many lines of a page's samples are searched for each name, so that the work grows only as the file does.
const MAX_SAMPLE_LINES: usize = 5000;

/// A heading's level, and where it is.
pub(super) type Heading = (u8, Span);

#[derive(Serialize, Deserialize)]
pub struct Page {
    /// With `\n` line ends.
    pub text: String,
    /// In the order of the text.
    pub mentions: Vec<Mention>,
    pub opening: Opening,
    lines: LineIndex,
    headings: Vec<Heading>,
    outputs: FxHashSet<String>,
    samples: Vec<Span>,
    #[serde(skip)]
    named_paths: OnceLock<FxHashSet<Box<str>>>,
    #[serde(skip)]
    used_labels: OnceLock<FxHashSet<String>>,
    #[serde(skip)]
    reads_as_a_log: OnceLock<bool>,
}

impl Page {
    pub(super) fn new(
        text: String,
        lines: LineIndex,
        mentions: Vec<Mention>,
        headings: Vec<Heading>,
        outputs: FxHashSet<String>,
        samples: Vec<Span>,
    ) -> Self {
        let (opening, named_paths) = (Opening::of(&text), OnceLock::new());
        Self {
            opening,
            text,
            mentions,
            lines,
            headings,
            outputs,
            samples,
            named_paths,
            used_labels: OnceLock::new(),
            reads_as_a_log: OnceLock::new(),
        }
    }

    /// The bytes of a mention, as they stand.
    pub fn written(&self, mention: &Mention) -> &str {
        &self.text[mention.span.range()]
    }

    /// In characters, from 1.
    pub fn column(&self, mention: &Mention) -> u32 {
        self.text[self.lines.start(mention.line)..mention.span.start as usize].chars().count() as u32 + 1
    }

    pub fn quote(&self, mention: &Mention) -> Quote {
        let (before, after) = self.around(mention, QUOTED);
        let mention_text = self.written(mention).lines().next().unwrap_or_default();
        let after = if self.written(mention).contains('\n') { "" } else { after };
        Quote { column: self.column(mention), before: before.into(), mention: mention_text.into(), after: after.into() }
    }

    /// The mention's line before it and after it, within some bytes.
    pub fn around(&self, mention: &Mention, reach: usize) -> (&str, &str) {
        let range = mention.span.range();
        let from = self.text.ceil_char_boundary(range.start.saturating_sub(reach).max(self.lines.start(mention.line)));
        let after = &self.text[range.end..self.near(range.end + reach)];
        (&self.text[from..range.start], after.split('\n').next().unwrap_or_default())
    }

    /// Whether the mention's line has some text too.
    pub fn line_has(&self, mention: &Mention, text: &str) -> bool {
        let (before, after) = self.around(mention, NEAR);
        before.contains(text) || after.contains(text)
    }

    /// Whether the line above says `driftbook: ignore-next-line` in a comment. Above a fence, that holds for the fence.
    pub fn is_switched_off(&self, mention: &Mention) -> bool {
        self.opening
            .ignored
            .binary_search_by(|lines| {
                if lines.contains(&mention.line) { std::cmp::Ordering::Equal } else { lines.start().cmp(&mention.line) }
            })
            .is_ok()
    }

    /// The lines of its code samples that have some text.
    pub fn sample_lines_with<'p>(&'p self, text: &'p str) -> impl Iterator<Item = &'p str> {
        let lines = self.samples.iter().take(MAX_SAMPLE_LINES).map(|span| &self.text[span.range()]);
        lines.filter(move |line| line.contains(text))
    }

    /// The line that follows one of [`Self::sample_lines_with`].
    pub fn line_after(&self, line: &str) -> &str {
        let start = line.as_ptr().addr() - self.text.as_ptr().addr();
        self.text[start..].lines().nth(1).unwrap_or_default()
    }

    /// Whether one of the page's own commands writes this file.
    pub fn writes(&self, path: &str) -> bool {
        self.outputs.contains(path)
    }

    pub fn sentence(&self, mention: &Mention) -> Sentence {
        Sentence::of(&self.text, &mention.place)
    }

    /// How the text means a mention. Few mentions are ever in doubt, so this is worked out on demand.
    pub fn stance(&self, mention: &Mention) -> Stance {
        *mention.stance.get_or_init(|| {
            let (place, start) = (&mention.place, mention.place.span.start as usize);
            let from = self.near(start.saturating_sub(wording::REACH).max(place.block.start as usize));
            let to = self.near(place.block.range().end.min(place.span.range().end + wording::REACH));
            // A heading or a lead-in that is long is not about one thing.
            let above = [place.heading, place.lead_in]
                .map(|title| &self.text[title.range()])
                .map(|title| if title.len() < 200 { title } else { "" });
            let foreign = languages::stance(self.text[from..to].split_at(start - from), above);
            self.sentence(mention).stance().max(foreign).max(place.implied)
        })
    }

    /// The heading above a mention, and the headings that it comes under.
    pub fn headings_over(&self, mention: &Mention) -> impl Iterator<Item = &str> {
        let earlier = &self.headings[..self.headings.partition_point(|(_, span)| span.start <= mention.span.start)];
        let mut level = u8::MAX;
        let outer =
            earlier.iter().rev().take(200).filter(move |(own, _)| (*own < level).then(|| level = *own).is_some());
        outer.map(|(_, span)| &self.text[span.range()])
    }

    /// Whether a mention is in a list item that starts with a date, or under a heading that does or is a release's number.
    pub fn is_dated(&self, mention: &Mention) -> bool {
        mention.place.is_dated
            || self.headings_over(mention).any(|title| titles::is_dated(title) || titles::is_release(title))
    }

    pub fn reads_as_a_log(&self) -> bool {
        *self.reads_as_a_log.get_or_init(|| log_marks::are_many(&self.text))
    }

    fn near(&self, offset: usize) -> usize {
        self.text.floor_char_boundary(offset)
    }

    /// The paths on a mention's line.
    fn paths_beside(&self, mention: &Mention) -> impl Iterator<Item = &Mention> {
        let (line, from) = (mention.line, self.mentions.partition_point(|other| other.line < mention.line));
        let beside = self.mentions[from..].iter().take(100).take_while(move |other| other.line == line);
        beside.filter(|other| matches!(other.kind, MentionKind::Path | MentionKind::Link))
    }

    /// Whether the sentence lists folder names as such, as in "use `rules/`, `agents/` or `skills/`".
    pub fn lists_folders(&self, mention: &Mention) -> bool {
        let is_lone_folder = |other: &&Mention| other.text.strip_suffix('/').is_some_and(|name| !name.contains('/'));
        self.paths_beside(mention).filter(is_lone_folder).count() >= 3
    }

    /// Whether an arrow leads from the mention to another.
    pub fn points_on(&self, mention: &Mention) -> bool {
        let rest = self.text[mention.place.span.end as usize..].trim_start_matches([' ', '*']);
        ["→ `", "-> `", "=> `"].iter().any(|arrow| rest.starts_with(arrow))
    }

    /// Whether a mention starts its list item or table cell, and its line has no second arrow, as a chain of calls has.
    pub fn opens_its_item(&self, mention: &Mention) -> bool {
        let (before, after) = self.around(mention, QUOTED);
        before.trim_end_matches(['`', ' ', '*']).ends_with(['-', '|']) && after.matches(['→', '>']).count() == 1
    }

    /// Whether a mention is in a reference definition, `[label]: target`, whose label is nowhere else on the page.
    pub fn is_unused_definition(&self, mention: &Mention) -> bool {
        let label = self.around(mention, QUOTED).0.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix("]:"));
        let used = || {
            let ends = self.text.split('[').skip(1).filter_map(|rest| rest.split_once(']'));
            ends.filter(|(_, rest)| !rest.starts_with(':')).map(|(label, _)| folded(label)).collect()
        };
        label.is_some_and(|label| !self.used_labels.get_or_init(used).contains(&folded(label)))
    }

    /// The last folder that the line names before a mention, as in "`specs/` holds `plan.json`".
    pub fn folder_before(&self, mention: &Mention) -> Option<&str> {
        let earlier = self.paths_beside(mention).filter(|other| other.place.span.start < mention.place.span.start);
        earlier.map(|other| &*other.text).filter(|text| text.ends_with('/')).last()
    }

    /// Whether the page names `folder` itself, anywhere, and not only something in it.
    pub fn names_folder(&self, folder: &str) -> bool {
        let paths = self.mentions.iter().filter(|other| matches!(other.kind, MentionKind::Path | MentionKind::Link));
        self.named_paths.get_or_init(|| paths.map(|mention| mention.bare().into()).collect()).contains(folder)
    }

    /// Whether the section has said by then that it speaks of `folder`, so that its paths may start there.
    pub fn speaks_of(&self, mention: &Mention, folder: &str) -> bool {
        let (place, span, name) = (&mention.place, mention.place.span.range(), paths::file_name(folder));
        let from = (place.heading.start.min(place.block.start) as usize).max(span.start.saturating_sub(NEAR));
        let section = &self.text[self.near(from)..self.near(place.block.range().end.min(span.end + NEAR))];
        let is_folder_itself = |(at, found): (usize, &str)| {
            let rest = section[at + found.len()..].trim_start_matches('/');
            !section[..at].ends_with(char::is_alphanumeric) && !rest.starts_with(char::is_alphanumeric)
        };
        let has_name = |title: Span| {
            let title = &self.text[title.start as usize..self.near(title.range().end.min(title.start as usize + NEAR))];
            title.split(|c: char| !c.is_alphanumeric() && c != '-').any(|word| word.eq_ignore_ascii_case(name))
        };
        section.match_indices(folder).any(is_folder_itself) || has_name(place.heading) || has_name(place.lead_in)
    }
}

/// A label as Markdown compares it.
fn folded(label: &str) -> String {
    label.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
