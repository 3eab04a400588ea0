//! Instruction files, read for what they claim about the project, and the manifests that those claims are held to.

pub mod definitions;
mod diagram;
mod languages;
pub mod manifest;
pub mod outline;
pub mod packages;
pub mod path_shape;
mod reader;
mod samples;
mod scope;
mod shell;
pub mod skills;
pub mod symbols;
mod wording;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use percent_encoding::percent_decode_str;

pub use manifest::Runner;
pub use reader::parse;
pub use wording::Stance;

use super::session_config::Item;

/// How far around a mention its context is read, in bytes, so that the work grows only as the file does.
const NEAR: usize = 4000;

/// One instruction file. Each list is in the order of the text.
#[derive(Debug, Default)]
pub struct Document {
    pub text: String,
    pub paths: Vec<PathMention>,
    pub commands: Vec<CommandMention>,
    pub identifiers: Vec<Mention>,
    /// The patterns of `paths:`, `globs:` or `applyTo:` in the frontmatter.
    pub scope: Vec<Item>,
    /// Its frontmatter is that of a skill that was written for others to install.
    pub is_published: bool,
    /// The files that its own commands write.
    pub outputs: rustc_hash::FxHashSet<String>,
    /// Runs of prose and single code spans, in which a package may be named.
    phrases: Vec<Place>,
}

/// Where a mention stands, and the text around it that says how it is meant. Ranges are bytes of the document.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub line: u32,
    span: Range<usize>,
    /// Its paragraph, list item or table row; in a fence, its line and the comment above.
    block: Range<usize>,
    /// The paragraph or list item that introduces the block.
    lead_in: Range<usize>,
    heading: Range<usize>,
    /// What the syntax alone implies, such as the target of a redirect being output.
    implied: Stance,
    stance: OnceLock<Stance>,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub text: String,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Link,
    /// Cursor's `mdc:` link, which counts from the project's root.
    RootLink,
    Import,
    /// In backticks, or an argument of a shell command.
    Code,
    Prose,
    /// A comment that heads a code sample with its file's name.
    Caption,
    /// An entry of a folder diagram. Its text is the whole path from the diagram's root.
    Diagram,
}

#[derive(Clone, Debug)]
pub struct PathMention {
    /// As written, without a line number or an anchor.
    pub text: String,
    pub form: Form,
    /// The folder that an earlier `cd` entered.
    pub after_cd: Option<String>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct CommandMention {
    pub runner: Runner,
    /// The words before the name, such as `pnpm run`.
    pub program: String,
    pub name: String,
    pub after_cd: Option<String>,
    pub place: Place,
}

impl PathMention {
    pub fn is_link(&self) -> bool {
        matches!(self.form, Form::Link | Form::RootLink | Form::Import)
    }

    /// The text without `./` or a closing `/`.
    pub fn bare(&self) -> &str {
        self.text.trim_start_matches("./").trim_end_matches('/')
    }

    /// The path that the text spells: a link may write a space as `%20`.
    pub fn path(&self) -> Cow<'_, str> {
        if self.is_link() { percent_decode_str(&self.text).decode_utf8_lossy() } else { self.text.as_str().into() }
    }
}

impl Document {
    /// How the text means a mention. Few mentions are ever in doubt, so this is worked out on demand.
    pub fn stance(&self, place: &Place) -> Stance {
        *place.stance.get_or_init(|| {
            let from = self.near(place.span.start.saturating_sub(wording::REACH).max(place.block.start));
            let block = &self.text[from..self.near(place.block.end.min(place.span.end + wording::REACH))];
            let titles = [&place.heading, &place.lead_in].map(|title| self.title(title));
            let foreign = languages::stance(block.split_at(place.span.start - from), titles);
            wording::Setting::of(&self.text, place).stance().max(foreign).max(place.implied)
        })
    }

    /// A heading or a lead-in, unless it is too long to be about one thing.
    fn title(&self, range: &Range<usize>) -> &str {
        Some(&self.text[range.clone()]).filter(|title| title.len() < 200).unwrap_or_default()
    }

    fn near(&self, offset: usize) -> usize {
        self.text.floor_char_boundary(offset)
    }

    /// Whether the sentence lists folder names as such, as in "use `rules/`, `agents/` or `skills/`".
    pub fn lists_folders(&self, place: &Place) -> bool {
        let same_line = self.paths.partition_point(|other| other.place.line < place.line);
        let neighbours = self.paths[same_line..].iter().take(100).take_while(|other| other.place.line == place.line);
        neighbours.filter(|other| other.text.strip_suffix('/').is_some_and(|name| !name.contains('/'))).count() >= 3
    }

    /// Whether an arrow leads from the mention to another.
    pub fn points_on(&self, place: &Place) -> bool {
        let rest = self.text[place.span.end..].trim_start_matches([' ', '*']);
        ["→ `", "-> `", "=> `"].iter().any(|arrow| rest.starts_with(arrow))
    }

    /// The last folder that the line names before a mention, as in "`specs/` holds `plan.json`".
    pub fn folder_before(&self, place: &Place) -> Option<&str> {
        let earlier = &self.paths[..self.paths.partition_point(|other| other.place.span.start < place.span.start)];
        let same_line = earlier.iter().rev().take(100).take_while(|other| other.place.line == place.line);
        same_line.map(|other| other.text.as_str()).find(|text| text.ends_with('/'))
    }

    /// The line that a mention starts on, or as much of a long one as is near.
    pub fn line_of(&self, place: &Place) -> &str {
        let (from, to) = (self.near(place.span.start.saturating_sub(NEAR)), self.near(place.span.start + NEAR));
        let start = self.text[from..place.span.start].rfind('\n').map_or(from, |at| from + at + 1);
        self.text[start..to].lines().next().unwrap_or_default()
    }

    /// Whether the file names `folder` itself, anywhere, and not only something in it.
    pub fn names_folder(&self, folder: &str) -> bool {
        self.paths.iter().any(|mention| mention.bare() == folder)
    }

    /// Whether the section has said by then that it speaks of `folder`, so that its paths may start there.
    pub fn speaks_of(&self, place: &Place, folder: &str) -> bool {
        let name = super::paths::file_name(folder);
        let from = place.heading.start.min(place.block.start).max(place.span.start.saturating_sub(NEAR));
        let section = &self.text[self.near(from)..self.near(place.block.end.min(place.span.end + NEAR))];
        let titles = [&place.heading, &place.lead_in]
            .map(|range| self.text[range.start..self.near(range.end.min(range.start + NEAR))].to_lowercase());
        let is_folder_itself = |(at, found): (usize, &str)| {
            let rest = section[at + found.len()..].trim_start_matches('/');
            !section[..at].ends_with(char::is_alphanumeric) && !rest.starts_with(char::is_alphanumeric)
        };
        section.match_indices(folder).any(is_folder_itself)
            || titles
                .iter()
                .any(|title| title.split(|c: char| !c.is_alphanumeric() && c != '-').any(|word| word == name))
    }
}

/// Whether a list of words that spaces separate holds `word`.
pub fn listed(list: &str, word: &str) -> bool {
    list.contains(word) && list.as_bytes().split(|byte| *byte == b' ').any(|known| known == word.as_bytes())
}

#[cfg(test)]
mod tests;
