//! Shell lines, cut into commands, with what each reads and writes.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::mention::Form;
use super::path_shape;
use crate::formats::{layout, paths};

#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    "make", "just", "npm", "npx", "pnpm", "yarn", "bun", "node", "deno", "python", "python3", "pytest", "uv", "poetry",
    "cargo", "go", "bash", "sh", "cd", "cat", "source", "docker", "dotnet", "bundle", "ruby", "php", "swift", "task",
    "mise", "tox", "nox", "poe", "composer", "rake", "export",
];
const WRAPPERS: &[&str] = &["$", ">", "%", "!", "sudo", "time", "env", "exec", "then", "do", "if", "corepack"];
/// Words before the program that is really run.
#[rustfmt::skip]
const LAUNCHERS: &[&str] = &[
    "npx", "bunx", "uvx", "uv", "run", "exec", "node", "bun", "deno", "tsx", "python", "python3", "-m", "bash", "sh",
    "poetry", "pnpm", "npm", "yarn",
];
/// Programs whose arguments need not exist beforehand.
const MAKERS: &[&str] = &["mkdir", "touch", "tee", "rm", "rmdir", "test", "[", "[[", "echo", "printf", "curl", "wget"];
#[rustfmt::skip]
const OUTPUT_FLAGS: &[&str] = &[
    ">", ">>", "2>", "&>", "-o", "--out", "--output", "--outdir", "--out-dir", "--outfile", "--output-dir", "-b",
    "--exclude", "--ignore",
];

/// One program with its arguments. The words are slices of the line, unless quotes had to be taken out of them.
pub struct Command<'a> {
    pub form: Form,
    /// What stands before the program, such as `sudo` or `CI=1`.
    pub prefix: &'a [&'a str],
    pub words: &'a [&'a str],
    /// The words of the line that this one continues, or else its own.
    pub opening: &'a [&'a str],
    /// The words that may name a file which has to be there.
    pub inputs: Vec<&'a str>,
    /// The files that it writes.
    pub outputs: Vec<&'a str>,
    pub after_cd: Option<Arc<str>>,
}

impl<'a> Command<'a> {
    /// The program or script that gets the arguments, past any launcher.
    pub fn program(&self) -> Option<&'a str> {
        self.opening.iter().copied().find(|word| !LAUNCHERS.contains(word)).filter(|word| !word.starts_with('-'))
    }
}

/// What the earlier lines of one fence have done.
pub struct Session {
    form: Form,
    folder: Option<Arc<str>>,
    made: FxHashSet<String>,
    /// The word that ends the open here-document.
    here_document: Option<String>,
    /// The first words of the command that a closing `\` left open.
    continued: Vec<String>,
}

impl Session {
    pub fn new(form: Form) -> Self {
        Self { form, folder: None, made: FxHashSet::default(), here_document: None, continued: Vec::new() }
    }

    pub fn read(&mut self, line: &str, take: &mut dyn FnMut(&Command)) {
        if let Some(end) = &self.here_document {
            self.here_document = (line.trim() != end).then(|| end.clone());
            return;
        }
        let marker = line.split_once("<<").and_then(|(_, rest)| rest.split_whitespace().find(|word| *word != "-"));
        let marker = marker.map(|word| word.trim_matches(['-', '\'', '"']));
        self.here_document = marker.filter(|word| word.starts_with(char::is_alphabetic)).map(str::to_owned);
        let spaced = line.trim_end_matches('\\').replace("$(", " ; ").replace([';', '`'], " ; ");
        // Most lines have nothing to unquote. Text that was pasted from a web page has no-break spaces.
        let unquoted =
            spaced.contains(['"', '\'', '\\', '#']).then(|| shlex::split(&spaced.replace('\u{a0}', " "))).flatten();
        let words: Vec<&str> = match &unquoted {
            Some(words) => words.iter().map(String::as_str).collect(),
            None => spaced.split_whitespace().collect(),
        };
        let mut rest = line;
        let words = words.into_iter().map(|word| {
            let word = if word.contains('(') && !word.starts_with('(') { word } else { word.trim_matches(['(', ')']) };
            let Some(at) = rest[..rest.floor_char_boundary(word.len() + 200)].find(word).filter(|_| word != ";") else {
                return word;
            };
            let written = &rest[at..at + word.len()];
            rest = &rest[at + word.len()..];
            written
        });
        let (words, outer): (Vec<_>, _) = (words.collect(), self.folder.clone());
        let continued = std::mem::take(&mut self.continued);
        let mut continued: Vec<_> = continued.iter().map(String::as_str).collect();
        for words in words.split(|word| matches!(*word, "&&" | "||" | "|" | ";" | "&")) {
            let start = words.iter().position(|word| !WRAPPERS.contains(word) && !word.contains('='));
            let (prefix, words) = words.split_at(start.unwrap_or(words.len()));
            let (inputs, outputs) = (Vec::new(), Vec::new());
            let earlier = std::mem::take(&mut continued);
            let opening = if earlier.is_empty() { words } else { &earlier };
            if line.ends_with('\\') {
                self.continued = opening.iter().take(4).map(|word| (*word).to_owned()).collect();
            }
            let mut command =
                Command { form: self.form, prefix, words, opening, inputs, outputs, after_cd: self.folder.clone() };
            // `src/a.ts:4:7 - error …` is what a compiler printed.
            if !matches!(words, [first, _, ..] if path_shape::without_position(first) != *first) {
                self.follow(&mut command);
                take(&command);
            }
        }
        if line.trim_start().starts_with('(') {
            self.folder = outer;
        }
    }

    fn follow(&mut self, command: &mut Command) {
        let words = command.words;
        let Some(program) = words.first() else { return };
        if let ["cd" | "pushd", folder, ..] = words {
            command.inputs.extend(Some(*folder).filter(|folder| !self.made.contains(*folder)));
            let within =
                self.folder.as_deref().filter(|outer| outer.len() < 200).and_then(|outer| paths::join(outer, folder));
            self.folder =
                Some(within.as_deref().filter(|_| !folder.starts_with(['/', '~', '$'])).unwrap_or(folder).into());
            return;
        }
        let makes_all = MAKERS.contains(program)
            || matches!(words, ["git", "clone" | "rm" | "show" | "log" | "worktree" | "checkout", ..]);
        let installs = matches!(words, [_, "i" | "install" | "add", ..]) && *program != "git";
        for (at, word) in words.iter().enumerate() {
            let (flag, value) = word.split_once('=').unwrap_or((words[at.saturating_sub(1)], word));
            let is_destination = matches!(*program, "cp" | "mv" | "ln" | "rsync") && at + 1 == words.len();
            // What is installed by name is a package, even if the name is `chart.js`.
            let is_package = installs && !value.contains('/') && !flag.starts_with("-r");
            let is_written = flag == ">" || is_destination || (matches!(*program, "touch" | "tee") && at > 0);
            if is_written && layout::has_file_extension(value) {
                command.outputs.push(value);
            }
            if makes_all || is_destination || is_package || OUTPUT_FLAGS.contains(&flag) {
                self.made.insert(value.to_owned());
            } else if !self.made.contains(value) {
                command.inputs.push(value);
            }
        }
    }
}

pub fn starts_with_program(line: &str) -> bool {
    line.split_whitespace().next().is_some_and(|word| word == "$" || word.starts_with("./") || PROGRAMS.contains(&word))
}

pub fn without_comment(line: &str) -> &str {
    let comment = line.match_indices('#').find(|(at, _)| *at == 0 || line[..*at].ends_with(char::is_whitespace));
    comment.map_or(line, |(at, _)| line[..at].trim_end())
}
