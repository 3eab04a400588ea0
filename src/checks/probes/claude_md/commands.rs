//! invalid-command-reference: make targets, just recipes and package scripts that the project no longer defines.

use super::confidence::{self, Support};
use super::files::File;
use super::manifests::{self, Loss, Present};
use super::{Audit, Report};
use crate::formats::instructions::manifest::Kind;
use crate::formats::instructions::{CommandMention, Runner, Stance, listed, packages};
use crate::formats::paths;
use crate::model::{Finding, Result, Rule, Undecided};

const RULE: Rule = Rule::INVALID_COMMAND_REFERENCE;

pub fn check(audit: &Audit, report: &mut Report) -> Result<()> {
    for file in audit.files {
        for command in file.document.commands.iter().filter(|command| !is_defined(audit, command)) {
            let stance = file.document.stance(&command.place);
            let is_abroad = command.after_cd.as_ref().is_some_and(|folder| folder.starts_with(['/', '~']));
            let is_its_runners = |broken: &Present| broken.kind.runner() == Some(command.runner);
            if stance > Stance::Illustrative
                || is_abroad
                || audit.manifests().leave_if_broken(RULE, report, is_its_runners)
            {
                continue;
            }
            let subject = format!("{} {}", command.program, command.name);
            let is_ours = |path: &str| manifests::speaks_for(path, file);
            let term = manifests::task_term(command.runner, &command.name);
            match (audit.manifest_lexicon().and_then(|lexicon| audit.loss(&lexicon, term, is_ours)), audit.blind_spot())
            {
                (Some(loss), _) if stance == Stance::Asserted || audit.said_before(file, &subject, loss.number) => {
                    let finding = removed(audit, file, command, &subject, &loss);
                    let is_doubtful =
                        command.runner == Runner::Make && may_be_made_elsewhere(audit, file, command, &loss);
                    report.add(if is_doubtful { finding.confidence(confidence::DOUBTFUL) } else { finding });
                }
                (None, Some(reason)) => {
                    let message = format!("`{subject}` is not defined, and history cannot say whether it once was");
                    let finding =
                        audit.reference(RULE, file, &command.place, &subject, message).with("actual", "not defined");
                    report.add(
                        finding
                            .confidence(confidence::DOUBTFUL)
                            .fix(format!("Check it against the whole history: {reason}.")),
                    );
                    report.leave(RULE, reason, Undecided::Subject(subject));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn tasks<'a>(audit: &'a Audit, runner: Runner) -> impl Iterator<Item = (&'a str, &'a str)> {
    let present = audit.manifests().0.iter().filter(move |present| present.kind.runner() == Some(runner));
    present.flat_map(|present| {
        present.manifest().into_iter().flat_map(|manifest| &manifest.tasks).map(|task| (&*present.path, task.as_str()))
    })
}

fn is_defined(audit: &Audit, command: &CommandMention) -> bool {
    let name = command.name.as_str();
    let fits = |task: &str| {
        task == name
            || (command.runner == Runner::Make
                && task.split_once('%').is_some_and(|(start, end)| name.starts_with(start) && name.ends_with(end)))
    };
    // Every package manager but npm falls back on a dependency's program of that name.
    let runs_programs = command.runner == Runner::Package && !command.program.starts_with("npm");
    tasks(audit, command.runner).any(|(_, task)| fits(task))
        || (runs_programs
            && audit.manifests().has_package(&packages::key(if name == "tsc" { "typescript" } else { name })))
}

/// The target may be in a Makefile that a build generates, or in an included file that the project does not show.
fn may_be_made_elsewhere(audit: &Audit, file: &File, command: &CommandMention, loss: &Loss) -> bool {
    let makefiles = || audit.manifests().0.iter().filter(|present| present.kind == Kind::Makefile);
    let is_read = |name: &String| match name.strip_prefix('*') {
        Some(end) => makefiles().any(|present| present.path.ends_with(end)),
        None => makefiles().any(|present| paths::file_name(&present.path) == name),
    };
    let folder = paths::parent(loss.path);
    let lost_from = makefiles().filter(|present| paths::below(paths::parent(&present.path), loss.path).is_some());
    let is_generated = !audit.has(loss.path)
        && ["CMakeLists.txt", "Makefile.am", "configure"].iter().any(|name| audit.has(&paths::child(folder, name)));
    let is_far = command.after_cd.is_none() && paths::below(folder, &file.path).is_none() && !audit.has(loss.path);
    is_generated
        || (is_far && listed("all clean install check test", &command.name))
        || lost_from.filter_map(|present| present.manifest()).any(|manifest| !manifest.includes.iter().all(is_read))
}

fn removed(audit: &Audit, file: &File, command: &CommandMention, subject: &str, loss: &Loss) -> Finding {
    let noun = match command.runner {
        Runner::Make => "target",
        Runner::Just => "recipe",
        Runner::Package => "script",
    };
    let actual = format!("{} no longer has that {noun}", loss.path);
    let others = tasks(audit, command.runner).filter(|(path, _)| *path == loss.path).map(|(_, task)| task);
    let closest = others
        .map(|task| (strsim::sorensen_dice(task, &command.name), task))
        .filter(|(likeness, _)| *likeness >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let fix = match closest {
        Some((_, task)) => format!("Name a {noun} that exists (the closest is `{task}`), or remove the command."),
        None => format!("Name the command that does this now, or restore the {noun} in {}.", loss.path),
    };
    audit
        .reference(RULE, file, &command.place, subject, format!("`{subject}` is not defined: {actual}"))
        .confidence(confidence::score(Support::Full, file.life, Support::Full))
        .caused_by(loss.commit)
        .with("actual", actual)
        .with("manifest", loss.path)
        .with("removed_in", loss.commit)
        .fix(fix)
}
