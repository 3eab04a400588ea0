//! Subcommands of the project's own program, such as `sync` in `harbour sync origin`.
//!
//! Only the first word is judged. One after it as often became an argument as it went.

use super::RULE;
use crate::formats::code::{Level, Word};
use crate::formats::{layout, paths};
use crate::git::Shift;
use crate::mentions::extract::{Command, Found};
use crate::mentions::facts::{Case, Fall, Said};
use crate::mentions::kinds::{context, name};
use crate::mentions::reason::{Reason, filters, first};
use crate::mentions::ruling::{Loss, Ruling};
use crate::model::{MentionKind, Verdict};

/// Their operands are not worth showing as mentions, since none is ever the project's own program.
#[rustfmt::skip]
const COMMON_PROGRAMS: &[&str] = &[
    "git", "gh", "cd", "ls", "cat", "echo", "grep", "mkdir", "rm", "cp", "mv", "export", "make", "just", "task", "cargo",
    "go", "pip", "brew", "apt", "apt-get", "docker", "kubectl", "helm", "dotnet", "composer", "bundle", "mise", "which",
];

pub fn find(command: &Command, found: &mut Found) {
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c))
    };
    // After `npm` or `python` alone comes one of their own commands, or a script.
    let words = match command.words {
        ["npx" | "bunx" | "uvx", rest @ ..] | ["uv" | "poetry", "run", rest @ ..] => rest,
        words => words,
    };
    if let [program, operand, ..] = *words
        && command.program() == Some(program)
        && is_word(program)
        && is_word(operand)
        && !COMMON_PROGRAMS.contains(&program)
    {
        let (start, end) = (found.locate(program).start, found.locate(operand).end);
        found.add_at(MentionKind::Setting, command.form, &format!("{program} {operand}"), start.min(end)..end);
    }
}

struct Suspect<'a> {
    case: Case<'a>,
    program: &'a str,
    name: &'a str,
    fall: Fall<'a>,
    said: Said,
}

const FILTERS: filters!(Suspect) = &[
    (Reason::NeverTrue, |suspect| matches!(suspect.said, Said::With | Said::After(_))),
    (Reason::TellsOfChange, |suspect| context::tells_of_change(suspect.case)),
    (Reason::RegisteredOtherwise, |suspect| suspect.may_be_registered_otherwise() || !suspect.has_living_sibling()),
];

impl Suspect<'_> {
    /// cobra has one field for the name, and the commit may have put a constant there. Other parsers also take a class
    /// or a function, with the name somewhere in it.
    fn may_be_registered_otherwise(&self) -> bool {
        let Self { case, fall, .. } = *self;
        let constants =
            |text: &str| text.split("Use:").skip(1).filter(|value| !value.trim_start().starts_with('"')).count();
        match fall.path.ends_with(".go") {
            true => {
                case.past.ask_of_change(fall.path, fall.moment, "constants", |old, new| constants(new) > constants(old))
                    == Some(true)
            }
            // The history of words has none as short as `ls`.
            false => self.name.len() < 4 || case.source.level_in_any_spelling(Word::of(self.name)) >= Level::Quoted,
        }
    }

    /// If the page shows no subcommand that is still registered in that language, the program may have changed its parser, or
    /// the lost one may have been another program's.
    fn has_living_sibling(&self) -> bool {
        let others = self.case.page.mentions.iter().filter(|other| other.kind == MentionKind::Setting);
        let mut names = others.filter_map(|other| other.text.strip_prefix(self.program)?.strip_prefix(' '));
        let is_beside = |shift: Shift| {
            shift.level == Level::Declared && layout::extension(shift.path) == layout::extension(self.fall.path)
        };
        names.any(|name| self.case.source.latest(Word::subcommand(name)).is_some_and(is_beside))
    }
}

pub fn judge(case: Case, program: &str, name: &str) -> Ruling {
    let word = Word::subcommand(name);
    let is_registered = case.source.level(word) == Level::Declared;
    let fall = case.source.fall(word, |level| level == Level::Declared).filter(|fall| !layout::is_sample(fall.path));
    let could_tell = is_registered || fall.is_some() || case.source.blind_spot().is_some();
    if could_tell && !context::is_own_name(case, paths::file_name(program), false) {
        return Reason::OtherProgram.into();
    }
    let fall = match fall {
        _ if is_registered => return Reason::Defined.into(),
        None => return name::unknown(case, RULE),
        Some(fall) => fall,
    };
    if let Some(reason) = name::disowned(case) {
        return reason.into();
    }
    let suspect = Suspect { case, program, name, fall, said: case.said(fall.moment) };
    let reason = first(FILTERS, &suspect).unwrap_or(Reason::Removed);
    if reason.verdict() == Verdict::Skipped {
        return reason.into();
    }
    if suspect.said == Said::Unknown || case.source.is_unproven(&fall) {
        return case.undecided(RULE, Reason::MissingObjects);
    }
    let actual = format!("last seen in {}", fall.path);
    let mut fault = case.fault(RULE, format!("`{program}` no longer has the subcommand `{name}` ({actual})"), actual);
    fault.advice = format!("Name the command that replaced `{program} {name}`, or remove that part of the text.");
    fault.caused_by = fall.moment.commit;
    fault.proof.last_seen_in = Some(fall.path.to_owned());
    fault.proof.loss = Some(Loss { removed_in: fall.moment.commit, renamed_to: None });
    Ruling::faulty(reason, fault)
}
