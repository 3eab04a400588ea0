//! Shell lines, read for the paths that they use and the tasks that they run.

use super::{Runner, Stance, listed, path_shape};
use crate::formats::paths;

const PROGRAMS: &str = "make just npm npx pnpm yarn bun node deno python python3 pytest uv poetry cargo go bash sh cd cat \
                        source docker dotnet bundle ruby php swift";
const WRAPPERS: &str = "$ > % ! sudo time env exec then do if corepack";
/// Programs whose arguments need not exist beforehand.
const MAKERS: &str = "mkdir touch tee rm rmdir test [ [[ echo printf curl wget";
const OUTPUT_FLAGS: &str =
    "> >> 2> &> -o --out --output --outdir --out-dir --outfile --output-dir -b --exclude --ignore";
/// Options that take the next word as their value.
const VALUE_FLAGS: &str = "-C -f --file --directory --filter -F --workspace --prefix --dir --cwd --justfile";
/// What pnpm and yarn do themselves, whatever the scripts are called.
const BUILT_IN: &str = "add audit bin cache config create dedupe dlx exec fetch help i import info init install \
                        link list login ls node outdated pack patch prune publish rebuild remove set store unlink up \
                        update upgrade version why workspaces";

pub enum What {
    Path(String),
    /// A file that the line writes.
    Output(String),
    Task {
        runner: Runner,
        program: String,
        name: String,
    },
}

pub struct Found {
    pub what: What,
    pub stance: Stance,
    pub after_cd: Option<String>,
}

/// What the earlier lines of one fence have done.
#[derive(Default)]
pub struct Session {
    folder: Option<String>,
    made: rustc_hash::FxHashSet<String>,
    /// The word that ends the open here-document.
    here_document: Option<String>,
}

impl Session {
    pub fn read(&mut self, line: &str) -> Vec<Found> {
        if let Some(end) = &self.here_document {
            self.here_document = (line.trim() != end).then(|| end.clone());
            return Vec::new();
        }
        let marker = line.split_once("<<").and_then(|(_, rest)| rest.split_whitespace().find(|word| *word != "-"));
        self.here_document = marker
            .map(|word| word.trim_matches(['-', '\'', '"']).to_owned())
            .filter(|word| word.starts_with(char::is_alphabetic));
        let spaced = line.trim_end_matches('\\').replace("$(", " ; ").replace([';', '`'], " ; ");
        let words = shlex::split(&spaced).unwrap_or_else(|| spaced.split_whitespace().map(str::to_owned).collect());
        let words: Vec<_> = words
            .iter()
            .map(|word| if word.contains('(') && !word.starts_with('(') { word } else { word.trim_matches(['(', ')']) })
            .collect();
        let (mut found, outer) = (Vec::new(), self.folder.clone());
        for command in words.split(|word| listed("&& || | ; &", word)) {
            let start = command.iter().position(|word| !listed(WRAPPERS, word) && !word.contains('='));
            self.command(&command[start.unwrap_or(command.len())..], &mut found);
        }
        if line.trim_start().starts_with('(') {
            self.folder = outer;
        }
        found
    }

    fn command(&mut self, words: &[&str], found: &mut Vec<Found>) {
        let Some(&program) = words.first() else { return };
        // `src/a.ts:4:7 - error …` is what a compiler printed.
        if words.len() > 1 && path_shape::without_position(program) != program {
            return;
        }
        let mut note = |what, stance| found.push(Found { what, stance, after_cd: self.folder.clone() });
        if let ["cd" | "pushd", folder, ..] = words {
            let path = format!("{}/", folder.trim_end_matches('/'));
            if path_shape::in_code(&path).is_some() && !self.made.contains(*folder) {
                note(What::Path(if folder.contains('/') { (*folder).to_owned() } else { path }), Stance::Asserted);
            }
            let within =
                self.folder.as_deref().filter(|outer| outer.len() < 200).and_then(|outer| paths::join(outer, folder));
            self.folder =
                Some(within.filter(|_| !folder.starts_with(['/', '~', '$'])).unwrap_or_else(|| (*folder).to_owned()));
            return;
        }
        tasks(words).into_iter().for_each(|task| note(task, Stance::Asserted));
        for (at, word) in words.iter().enumerate() {
            let (flag, value) = word.split_once('=').unwrap_or((words[at.saturating_sub(1)], word));
            let is_output = listed(MAKERS, program)
                || listed(OUTPUT_FLAGS, flag)
                || (listed("cp mv ln rsync", program) && at + 1 == words.len())
                // What is installed by name is a package, even if the name is `chart.js`.
                || (words.get(1).is_some_and(|verb| listed("i install add", verb)) && program != "git" && !value.contains('/') && !flag.starts_with("-r"))
                || matches!(words, ["git", "clone" | "rm" | "show" | "log" | "worktree" | "checkout", ..]);
            let is_copy = listed("cp mv", program) && at + 1 == words.len();
            if (flag == ">" || is_copy || (listed("touch tee", program) && at > 0))
                && path_shape::has_file_extension(value)
            {
                note(What::Output(value.trim_start_matches("./").to_owned()), Stance::Absent);
            }
            if is_output {
                self.made.insert(value.to_owned());
            } else if let Some(path) = path_shape::in_code(value).filter(|_| !self.made.contains(value)) {
                note(What::Path(path.to_owned()), Stance::Asserted);
            }
        }
    }
}

fn tasks(words: &[&str]) -> Vec<What> {
    let is_operand =
        |at: &usize| !words[*at].starts_with('-') && !words[*at].contains('=') && !listed(VALUE_FLAGS, words[at - 1]);
    let end = words.iter().position(|word| *word == "--" || word.contains('>')).unwrap_or(words.len());
    let operands: Vec<_> = (1..end).filter(is_operand).map(|at| words[at]).collect();
    let program = words[0];
    let (runner, verb, names) = match (program, &operands[..]) {
        ("make", names) => (Runner::Make, "", names),
        ("just", [name, ..]) => (Runner::Just, "", std::slice::from_ref(name)),
        ("npm" | "pnpm" | "yarn" | "bun", ["run" | "run-script", name, ..])
        | ("yarn", ["workspace", _, "run", name, ..]) => (Runner::Package, " run", std::slice::from_ref(name)),
        ("npm", [name @ "test", ..]) => (Runner::Package, "", std::slice::from_ref(name)),
        ("yarn", ["workspace", _, name, ..]) | ("pnpm" | "yarn" | "bun", [name, ..]) => {
            let is_own = listed(BUILT_IN, name) || (program == "bun" && listed("test build x", name));
            (Runner::Package, "", if is_own { &[][..] } else { std::slice::from_ref(name) })
        }
        _ => return Vec::new(),
    };
    let is_name = |name: &&&str| {
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_:./".contains(c))
    };
    let names = names.iter().take_while(is_name).filter(|name| !path_shape::has_file_extension(name));
    names.map(|name| What::Task { runner, program: format!("{program}{verb}"), name: (*name).to_owned() }).collect()
}

/// The command that prose starts with, where it cannot be English: "npm run lint" or "make lint-docs", not "make sure".
pub fn in_prose(text: &str) -> Option<&str> {
    let program = ["npm run ", "pnpm run ", "yarn run ", "bun run ", "make "]
        .into_iter()
        .find(|program| text.starts_with(program))?;
    let name = text[program.len()..].split(' ').next()?.trim_end_matches(|c: char| !c.is_alphanumeric());
    (program != "make " || name.contains(['-', '_'])).then(|| &text[..program.len() + name.len()])
}

pub fn starts_with_program(line: &str) -> bool {
    line.split_whitespace().next().is_some_and(|word| word == "$" || word.starts_with("./") || listed(PROGRAMS, word))
}

pub fn without_comment(line: &str) -> &str {
    let comment = line.match_indices('#').find(|(at, _)| *at == 0 || line[..*at].ends_with(char::is_whitespace));
    comment.map_or(line, |(at, _)| line[..at].trim_end())
}
