//! Settings: an environment variable such as `APP_SYNC_MODE`, a long flag such as `--dry-run`, a dotted key such as
//! `export.error_policy`, or a subcommand.

mod subcommand;

use super::name::{self, Suspect};
use super::{Kind, context, symbol};
use crate::formats::code::{self, Level, Word};
use crate::formats::{layout, paths};
use crate::mentions::document::Purpose;
use crate::mentions::extract::{Command, Form, Found, Piece};
use crate::mentions::facts::{Case, Fall};
use crate::mentions::reason::{Reason, filters};
use crate::mentions::ruling::Ruling;
use crate::model::{MentionKind, Rule};

const RULE: Rule = Rule::DEAD_SETTING;
pub const KIND: Kind = Kind { name: MentionKind::Setting, find, rule: |_, _| RULE, judge };

/// With these, viper, pydantic, config-rs and their like read a variable for each key.
const PREFIXERS: &[&str] =
    &["AutomaticEnv", "SetEnvPrefix", "BindEnv", "env_prefix", "auto_envvar_prefix", "with_prefix", "envconfig"];

/// A package such as `node-harbour` starts with its tool's name, and the variables that do are the tool's.
#[rustfmt::skip]
const TOOLS_PREFIXES: &[&str] = &[
    "NODE", "NPM", "GIT", "GITHUB", "AWS", "AZURE", "GOOGLE", "PYTHON", "CARGO", "RUST", "JAVA", "DOCKER",
];

fn find(piece: Piece, found: &mut Found) {
    match piece {
        Piece::Code(code) => {
            let name = code.trim_start_matches(['$', '{']).split(['=', ' ', '}']).next().unwrap_or_default();
            let is_taken = found.reading.is_core_rule && !name.starts_with('-') && name == code.trim_start_matches('$');
            // A code span with a space in it comes again as a command.
            if !code.contains(' ') && !is_taken && (is_variable(name) || is_flag(name) || is_key(name)) {
                found.add(MentionKind::Setting, Form::Code, name);
            }
        }
        Piece::Command(command) => find_in_command(command, found),
        // Its other words in capitals are constants, most often of a library or of the sample itself.
        Piece::Sample(line) if line.to_ascii_lowercase().contains("env") || !line.contains(['(', '{', ',', ';']) => {
            find_variables(line, Form::Sample, found)
        }
        Piece::Sample(line) if line.trim_start().starts_with('"') => find_variables(line, Form::Sample, found),
        _ => {}
    }
}

fn find_in_command(command: &Command, found: &mut Found) {
    let program = command.program();
    subcommand::find(command, found);
    for word in command.prefix.iter().chain(command.words) {
        match word.trim_matches(['[', ']']).split(['=', ',']).next().unwrap_or_default() {
            flag if is_flag(flag) => {
                found.add(MentionKind::Setting, command.form, flag).program = program.map(Into::into)
            }
            _ => find_variables(word, command.form, found),
        }
    }
}

fn find_variables(text: &str, form: Form, found: &mut Found) {
    for name in text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| is_variable(word)) {
        found.add(MentionKind::Setting, form, name);
    }
}

/// Whether a code span in which a symbol could be seen is a setting instead.
pub fn claims(code: &str, name: &str) -> bool {
    is_key(code) || (is_variable(name) && code.trim_start_matches('$') == name)
}

fn is_variable(word: &str) -> bool {
    word.len() >= 5
        && code::is_upper_case(word)
        && !word.ends_with('_')
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_flag(word: &str) -> bool {
    let name = word.strip_prefix("--").unwrap_or_default();
    name.len() > 1
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && !name.ends_with('-')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

fn is_key(word: &str) -> bool {
    let is_part = |part: &str| {
        part.len() > 1
            && part.starts_with(|c: char| c.is_ascii_lowercase())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    let is_host = layout::extension(word)
        .is_some_and(|end| ["com", "org", "net", "io", "dev", "ai", "app", "exe"].contains(&end));
    word.contains('.') && word.split('.').all(is_part) && !layout::has_file_extension(word) && !is_host
}

fn judge(case: Case) -> Ruling {
    let name = &*case.mention.text;
    match name.split_once(' ') {
        Some((program, name)) => subcommand::judge(case, program, name),
        None if name.starts_with('-') => judge_flag(case, name),
        None if name.contains('.') => judge_key(case, name),
        None => judge_variable(case, name),
    }
}

const VARIABLE_FILTERS: filters!(Suspect) = &[
    (Reason::OtherSpelling, |suspect| is_derived(suspect)),
    (Reason::DefinedInDocument, |suspect| is_the_pages_own(suspect)),
    (Reason::OutsideVariable, |suspect| {
        let prefix = suspect.name.split('_').next().unwrap_or_default();
        !context::is_own_name(suspect.case, prefix, !TOOLS_PREFIXES.contains(&prefix))
    }),
];

fn judge_variable(case: Case, name: &str) -> Ruling {
    let word = Word::of(name);
    match (name::living(case, word), case.source.fall(word, name::is_definition)) {
        (Some(ruling), _) => ruling,
        (None, None) => name::unknown(case, RULE),
        (None, Some(fall)) if fall.level == Level::Declared && !is_assigned(case) && case.document.site.is_none() => {
            symbol::judge_part(case, name)
        }
        (None, Some(fall)) => name::judge(case, RULE, name, fall, VARIABLE_FILTERS),
    }
}

/// Whether the document sets or expands a name, as only a variable can be, or has it in a sample.
fn is_assigned(case: Case) -> bool {
    let (before, after) = case.page.around(case.mention, 4);
    case.mention.form == Form::Sample || after.starts_with('=') || before.ends_with(['$', '{'])
}

/// Only a script of the project's had the variable, and the page's own commands expand it.
fn is_the_pages_own(Suspect { case: Case { page, mention, .. }, fall, .. }: &Suspect) -> bool {
    let is_expanded = |other| page.around(other, 2).0.trim_end_matches('{').ends_with('$');
    let is_set = |other| page.around(other, 2).1.starts_with(['=', ':']);
    let mut mentions = page.same_as(mention);
    is_spelled_out(fall) && mentions.clone().any(is_expanded) && mentions.any(is_set)
}

/// A program may build a variable's name from a prefix and a key: `APP_LOG_LEVEL` from `log.level`.
fn is_derived(suspect: &Suspect) -> bool {
    let Suspect { case: Case { source, .. }, name, fall, .. } = *suspect;
    let mut keys = name.match_indices('_').map(|(at, _)| &name[at + 1..]).take(2).filter(|key| key.contains('_'));
    let prefixes = name.match_indices('_').map(|(at, _)| &name[..=at]).take(2);
    let is_in_that_language = |word: &str| {
        let shift = source.latest(Word::of(word)).filter(|shift| shift.level >= Level::Used);
        shift.is_some_and(|shift| layout::extension(shift.path) == layout::extension(fall.path))
    };
    // After `.env('APP')`, yargs reads a variable for each flag.
    let is_a_flags = name.split_once('_').is_some_and(|(prefix, key)| {
        source.level(Word::of("yargs")) >= Level::Used
            && source.level(Word::of(prefix)) >= Level::Quoted
            && source.level_in_any_spelling(Word::of(key)) >= Level::Quoted
    });
    is_a_flags
        || (keys.any(|key| source.level_in_any_spelling(Word::of(key)) >= Level::Quoted)
            && PREFIXERS.iter().copied().chain(prefixes).any(is_in_that_language))
}

const FLAG_FILTERS: filters!(Suspect) = &[
    (Reason::OtherProgram, |suspect| is_another_programs(suspect)),
    // A parser adds these by itself.
    (Reason::LibraryName, |Suspect { name, .. }| ["--help", "--version"].contains(name)),
    // `--env` may now be made of a field that is too short to be among the source's words.
    (Reason::OtherSpelling, |Suspect { name, fall, .. }| {
        name[2..].len() < code::MIN_WORD && fall.path.ends_with(".rs")
    }),
];

fn judge_flag(case: Case, flag: &str) -> Ruling {
    let (source, word) = (case.source, Word::of(flag));
    // A plain word such as `into` is in any source, so it keeps a flag alive only as a string or a field.
    let least = if flag[2..].contains('-') { Level::Used } else { Level::Quoted };
    let affirmed = flag.strip_prefix("--no-").map(|name| source.level(Word::of(&format!("--{name}"))));
    if let Some(ruling) = name::living(case, word) {
        return ruling;
    }
    let registered = source.fall(word, |level| level == Level::Declared);
    if !registered.is_some_and(|fall| is_spelled_out(&fall))
        && (source.level_in_any_spelling(word) >= least || affirmed == Some(Level::Declared))
    {
        return if registered.is_some() || least == Level::Used { Reason::Defined } else { Reason::OnlyUsed }.into();
    }
    // clap and its like make a flag of a field, which proves it only on the project's own command line.
    let fields =
        || source.spellings(word).into_iter().filter_map(|field| source.fall(field, |level| level == Level::Declared));
    let is_own = || {
        least == Level::Used
            && case.mention.program.as_deref().is_some_and(|program| context::is_own_name(case, program, false))
    };
    match registered.or_else(|| fields().max_by_key(|fall| fall.moment).filter(|_| is_own())) {
        Some(fall) => name::judge(case, RULE, flag, fall, FLAG_FILTERS),
        None => name::unknown(case, RULE),
    }
}

/// A shell script has no parser to make its flags of other words.
pub fn is_spelled_out(fall: &Fall) -> bool {
    matches!(layout::extension(fall.path), Some("sh" | "bash"))
}

fn is_another_programs(suspect: &Suspect) -> bool {
    let case = suspect.case;
    let is_ours = |program: &str| {
        context::is_own_name(case, paths::file_name(program), false)
            || layout::stem(program) == layout::stem(suspect.fall.path)
            || super::path::resolve(case, program).is_some()
    };
    // A prompt reads its own flags, and no source need have them.
    let is_a_prompts = || case.document.is(Purpose::Routine) && case.document.plugin.is_some();
    // A helper script's flag is any program's, unless the page is about that script.
    let is_a_helpers = || {
        let path = suspect.fall.path;
        layout::is_in(path, &["scripts"]) && !case.page.names_file(paths::file_name(path))
    };
    case.mention.program.as_deref().map_or_else(|| is_a_prompts() || is_a_helpers(), |program| !is_ours(program))
}

const KEY_FILTERS: filters!(Suspect) = &[
    // A key that was one string may now be a field of a nested table.
    (Reason::OtherSpelling, |suspect| {
        suspect.case.source.level_in_any_spelling(Word::of(last_part(suspect.name))) >= Level::Used
    }),
    // `router.visit` and `build.bat` are spelled in strings too, and are no keys.
    (Reason::LibraryName, |Suspect { name, .. }| name.matches('.').count() == 1 && !name.contains(['_', '-'])),
];

fn last_part(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}

fn judge_key(case: Case, key: &str) -> Ruling {
    let word = Word::of(key);
    match (name::living(case, word), case.source.fall(word, name::is_definition)) {
        (Some(ruling), _) => ruling,
        (None, Some(fall)) => name::judge(case, RULE, key, fall, KEY_FILTERS),
        // No string ever spelled it, so it is a field or a method with its qualifier.
        (None, None) => match key.rsplit('.').find(|part| code::is_compound(part) && !part.contains('-')) {
            Some(name) => symbol::judge_part(case, name),
            None => Reason::NeverHad.into(),
        },
    }
}
