//! What a document's code blocks hold, gathered as they are read.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::mention::Span;
use super::shell::Command;
use crate::formats::paths;

/// How many lines of a page's samples are searched for each name, so that the work grows only as the file does.
const MAX_SAMPLE_LINES: usize = 5000;
/// How far a `cd` into a clone holds, in bytes.
const CLONE_REACH: u32 = 20_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Listings {
    /// The files that its commands write.
    outputs: FxHashSet<String>,
    /// Each line of its samples.
    samples: Vec<Span>,
    languages: Stretches,
    /// The clone that its commands have entered, by the name of the repository.
    entered: Stretches,
    #[serde(skip)]
    last_clone: String,
}

/// Words that each hold from a byte of the document until the next one. An empty word only ends the one before.
#[derive(Default, Serialize, Deserialize)]
struct Stretches(Vec<(u32, Box<str>)>);

impl Stretches {
    fn start(&mut self, at: usize, word: &str) {
        if !word.is_empty() || self.0.last().is_some_and(|(_, last)| !last.is_empty()) {
            self.0.push((at as u32, word.into()));
        }
    }

    fn at(&self, at: u32) -> Option<(u32, &str)> {
        let (start, word) = self.0[..self.0.partition_point(|(start, _)| *start <= at)].last()?;
        (!word.is_empty()).then_some((*start, word))
    }
}

impl Listings {
    /// `language` is the first word after the fence, which may go on with a file's name: `ts:src/a.ts`.
    pub(super) fn open_sample(&mut self, at: usize, language: &str) {
        self.languages.start(at, language.split(|c: char| !c.is_alphanumeric() && c != '#').next().unwrap_or_default());
    }

    pub(super) fn add_sample_line(&mut self, line: Span) {
        if self.samples.len() < MAX_SAMPLE_LINES {
            self.samples.push(line);
        }
    }

    /// `end` is the byte after the command's last word.
    pub(super) fn add_command(&mut self, command: &Command, end: usize) {
        self.outputs.extend(command.outputs.iter().map(|path| path.trim_start_matches("./").to_owned()));
        match command.words {
            ["git", "clone", rest @ ..] => {
                let address = rest.iter().find(|word| word.contains('/')).unwrap_or(&"").trim_end_matches('/');
                paths::file_name(address).trim_end_matches(".git").clone_into(&mut self.last_clone);
                self.entered.start(end, "");
            }
            ["cd", folder, ..] => {
                let top = folder.trim_start_matches("./").split('/').next();
                self.entered.start(end, top.filter(|top| *top == self.last_clone).unwrap_or_default());
            }
            _ => {}
        }
    }

    pub(super) fn sample_lines(&self) -> impl Iterator<Item = Span> {
        self.samples.iter().copied()
    }

    /// Whether one of the commands writes this file.
    pub fn writes(&self, path: &str) -> bool {
        self.outputs.contains(path)
    }

    /// The language that the fence around a part of a sample names.
    pub fn language_of(&self, span: Span) -> Option<&str> {
        self.languages.at(span.start).map(|(_, language)| language)
    }

    /// The repository that the last `git clone` fetched, if the last `cd` entered it. Both may be in earlier fences.
    pub fn clone_around(&self, span: Span) -> Option<&str> {
        self.entered.at(span.start).filter(|(start, _)| span.start - start < CLONE_REACH).map(|(_, name)| name)
    }
}
