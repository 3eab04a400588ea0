//! The project's own slash commands, such as `/ship-it` for `.claude/commands/ship-it.md` or a skill of that name.

use crate::formats::code::{Level, Word};
use crate::formats::{layout, paths};
use crate::mentions::document::{Purpose, is_slash_command};
use crate::mentions::extract::Stance;
use crate::mentions::facts::{Case, Fact, Said};
use crate::mentions::kinds::context;
use crate::mentions::reason::Reason;
use crate::mentions::ruling::{Loss, Ruling};
use crate::model::Rule;

/// Agent tools have these themselves.
#[rustfmt::skip]
const BUILT_IN: &[&str] = &[
    "agents", "clear", "compact", "config", "context", "cost", "debug", "doctor", "help", "hooks", "init", "login",
    "loop", "mcp", "memory", "model", "plan", "plugin", "resume", "review", "security-review", "simplify", "skills",
    "status", "tasks", "auth", "batch", "branch", "bug", "chat", "code-review", "deep-research", "diff", "docs", "export",
    "feedback", "goal", "import", "release-notes", "restore", "run", "schedule", "stats", "tools", "upgrade", "usage",
    "verify",
];

pub fn is_one(word: &str) -> bool {
    let name = word.strip_prefix('/').unwrap_or_default();
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
}

/// A skill or a prompt may give its command a name of its own.
fn is_a_skills_name(case: Case, name: &str) -> bool {
    case.trail.note(Fact::ANY_DOCUMENT);
    let routines = case.scene.entries.iter().filter(|entry| entry.document.is(Purpose::Routine));
    let mut pages = routines.filter_map(|entry| entry.page.as_ref()?.as_ref().ok());
    pages.any(|page| page.opening.name.as_ref().is_some_and(|own| own.rsplit(':').next() == Some(name)))
}

pub fn judge(case: Case) -> Ruling {
    let (files, text) = (case.files, &*case.mention.text);
    // `/plugin:ship` may be `ship.md` in that plugin, or `plugin-ship.md`.
    let (name, joined) = (text[1..].rsplit(':').next().unwrap_or_default(), text[1..].replace(':', "-"));
    let named = [name, &joined].into_iter().flat_map(|name| files.with_stem(name));
    let (living, lost): (Vec<_>, Vec<_>) =
        named.filter(|path| is_slash_command(path) && !layout::is_vendored(path)).partition(|path| files.has(path));
    if let Some(path) = living.first() {
        return Ruling::at(Reason::Defined, path);
    }
    let moment_of = |path: &str| files.lost_at(&[path]);
    let Some(path) = lost
        .into_iter()
        .filter(|path| files.is_lost(path) && !BUILT_IN.contains(&name))
        .max_by_key(|path| moment_of(path))
    else {
        return Reason::NeverHad.into();
    };
    let moment = moment_of(path);
    match (case.disowned(), case.said(moment)) {
        (Some(reason), _) => return reason.into(),
        // A list of other people's plugins gives each one's address beside its commands.
        _ if case.page.line_has(case.mention, "](https://") => return Reason::SaidElsewhere.into(),
        _ if context::tells_of_change(case) => return Reason::TellsOfChange.into(),
        _ if case.source.level(Word::slash_command(name)) >= Level::Used => return Reason::Defined.into(),
        _ if is_a_skills_name(case, name) => return Reason::Defined.into(),
        _ if files.is_output(path) => return Reason::GitIgnored.into(),
        (_, Said::Unknown) => return case.undecided(Rule::DEAD_COMMAND, Reason::MissingObjects),
        (_, Said::With | Said::After(_)) => return Reason::NeverTrue.into(),
        (_, Said::Before) => {}
    }
    let moved = files.later_names(path).pop().filter(|new| files.has(new));
    // A command that moved into a skill's folder or into the source may well be there still.
    let new_name =
        moved.as_deref().map(|new| layout::stem(if new.ends_with("/SKILL.md") { paths::parent(new) } else { new }));
    if new_name == Some(name) {
        return Reason::MeansAnother.into();
    }
    let actual = new_name.map_or(format!("{path} was removed"), |new| format!("it was renamed to `{new}`"));
    let mut fault = case.fault(Rule::DEAD_COMMAND, format!("`{text}` is no longer a command: {actual}"), actual);
    fault.advice = new_name.map_or("Name the command that does this now, or remove the mention.".into(), |new| {
        format!("Change `{name}` to `{new}`.")
    });
    // A plugin's command is called with the plugin's name before it.
    let is_called_plainly = path.starts_with('.') && !path.starts_with(".claude-plugin");
    fault.fix = new_name.and_then(|new| case.fix(name, new, is_called_plainly || text.contains(':')));
    fault.caused_by = moment.commit;
    fault.proof.target = Some(path.to_owned());
    fault.proof.loss = Some(Loss { removed_in: moment.commit, renamed_to: new_name.map(str::to_owned) });
    let is_example = case.stance() == Stance::Illustrative && case.document.purpose.is_none() && new_name.is_none();
    Ruling::faulty(if is_example { Reason::InExample } else { Reason::Removed }, fault)
}
