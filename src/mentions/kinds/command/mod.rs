//! Commands: a task such as `make lint` or `npm run build`, or one of the project's slash commands.
//!
//! A task is broken when no manifest defines it and one once did.

mod slash;
mod syntax;

use self::syntax::Call;
use super::{Kind, context};
use crate::formats::manifest::{self, Runner, packages};
use crate::formats::{layout, paths};
use crate::git::Change;
use crate::mentions::document::{Document, Purpose};
use crate::mentions::extract::{Form, Found, Mention, Piece, Stance};
use crate::mentions::facts::{Case, Moment, Said, terms};
use crate::mentions::reason::{Reason, filters, first};
use crate::mentions::ruling::{DOUBTFUL, Fault, Loss, Ruling};
use crate::model::{MentionKind, Rule, Verdict};

pub const KIND: Kind = Kind { name: MentionKind::Command, find, rule, judge };

/// Every project has tasks of these names, the reader's too.
#[rustfmt::skip]
const COMMON_TASKS: &[&str] = &[
    "all", "build", "check", "clean", "deploy", "dev", "format", "install", "lint", "preview", "release", "serve",
    "spec", "start", "test", "typecheck", "watch",
];

fn find(piece: Piece, found: &mut Found) {
    match piece {
        Piece::Command(command) => match command.words {
            [first, ..] if slash::is_one(first) => found.add(MentionKind::Command, command.form, first).is_core = false,
            words => add(words, command.form, found),
        },
        Piece::Code(code) if slash::is_one(code) => found.add(MentionKind::Command, Form::Code, code).is_core = false,
        Piece::Prose(prose) => syntax::in_prose(prose).for_each(|words| add(&words, Form::Prose, found)),
        _ => {}
    }
}

fn add(words: &[&str], form: Form, found: &mut Found) {
    for Call { runner, program, verb, name } in syntax::calls(words) {
        // These runners' other words are their own commands, and any word could be a script.
        let needs_manifest = matches!(runner, Runner::Script | Runner::Cargo | Runner::Composer | Runner::Mise);
        if needs_manifest && !(found.reading.is_known)(terms::task(runner, name)) {
            continue;
        }
        let subject = if runner == Runner::Script { name.to_owned() } else { format!("{program}{verb} {name}") };
        let (start, end) = (found.locate(program).start, found.locate(name).end);
        let is_core = matches!(runner, Runner::Make | Runner::Just | Runner::Package) && program == words[0];
        found.add_at(MentionKind::Command, form, &subject, start.min(end)..end).is_core &= is_core;
    }
}

fn rule(document: &Document, mention: &Mention) -> Rule {
    if document.is_core && mention.is_core { Rule::INVALID_COMMAND_REFERENCE } else { Rule::DEAD_COMMAND }
}

struct Suspect<'a> {
    case: Case<'a>,
    call: &'a Call<'a>,
    /// The manifest that last had the task.
    manifest: &'a str,
    said: Said,
}

const FILTERS: filters!(Suspect) = &[
    (Reason::WrittenWithRemoval, |suspect| suspect.said == Said::With),
    (Reason::NeverTrue, |suspect| matches!(suspect.said, Said::After(_)) && suspect.needs_proof()),
    (Reason::NeverHad, |suspect| suspect.is_in_another_namespace()),
    (Reason::TellsOfChange, |suspect| !suspect.case.is_core() && context::tells_of_change(suspect.case)),
    (Reason::ReadersProject, |suspect| !suspect.case.is_core() && suspect.is_the_readers()),
    (Reason::DefinedInDocument, |suspect| !suspect.case.is_core() && suspect.is_defined_in_document()),
    (Reason::MadeElsewhere, |suspect| match suspect.call.runner {
        Runner::Make => suspect.may_be_made_elsewhere(),
        Runner::Mise => suspect.has_includes(),
        _ => false,
    }),
    // A dependency may install a program of that name, and a script whose module stays may be a subcommand now.
    (Reason::LibraryName, |Suspect { case, call, .. }| {
        let has_module = || case.files.with_stem(call.name).any(|path| case.files.has(path) && !layout::is_prose(path));
        call.runner == Runner::Script
            && !call.name.contains(['-', '_'])
            && !context::is_own_name(*case, call.name, true)
            && (case.page.around(case.mention, 12).0.contains(" run ") || has_module())
    }),
];

fn judge(case: Case) -> Ruling {
    let (rule, subject) = (rule(case.document, case.mention), &*case.mention.text);
    let Some(call) = syntax::parse(subject).filter(|_| !slash::is_one(subject)) else { return slash::judge(case) };
    if let Some(path) = definition(case, &call) {
        return Ruling::at(Reason::Defined, path);
    }
    if let Some(reason) = case.disowned().or(case.mention.is_abroad().then_some(Reason::LeavesProject)) {
        return reason.into();
    }
    if let Some(broken) = case.manifests.unreadable(|present| present.kind.serves(call.runner)) {
        return case.left(rule, Reason::UnreadableFile, format!("{} cannot be parsed", broken.path));
    }
    let loss = case.manifests.loss(terms::task(call.runner, own_name(&call)), |path| case.speaks_for(path));
    let Some((manifest, moment)) = loss else {
        return case
            .manifests
            .blind_spot()
            .map_or(Reason::NeverHad.into(), |blind_spot| undecided(case, rule, blind_spot));
    };
    let suspect = Suspect { case, call: &call, manifest, said: case.said(moment) };
    match first(FILTERS, &suspect).unwrap_or(Reason::Removed) {
        reason if reason.verdict() == Verdict::Skipped => reason.into(),
        _ if suspect.said == Said::Unknown && suspect.needs_proof() => case.undecided(rule, Reason::MissingObjects),
        reason => Ruling::faulty(reason, suspect.fault(rule, moment)),
    }
}

/// A Rakefile defines `docs:build` as `build`, under a namespace that is given elsewhere.
fn own_name<'a>(call: &Call<'a>) -> &'a str {
    if call.runner == Runner::Rake { call.name.rsplit(':').next().unwrap_or(call.name) } else { call.name }
}

/// Well-known programs whose package has another name.
#[rustfmt::skip]
const PROVIDERS: &[(&str, &str)] = &[
    ("tsc", "typescript"), ("changeset", "@changesets/cli"), ("biome", "@biomejs/biome"), ("ng", "@angular/cli"),
    ("playwright", "@playwright/test"), ("commitlint", "@commitlint/cli"), ("nest", "@nestjs/cli"),
];

/// The file that defines a task.
fn definition<'a>(case: Case<'a>, call: &Call) -> Option<&'a str> {
    let Call { runner, program, name, .. } = *call;
    let (manifests, last) = (case.manifests, name.rsplit(':').next().unwrap_or(name));
    if let Some(present) = manifests.find(terms::task(runner, name)) {
        return Some(&present.path);
    }
    let fits = |(own, task): &(Runner, String)| {
        *own == runner
            && task.split_once('%').is_some_and(|(start, end)| name.starts_with(start) && name.ends_with(end))
    };
    let package = PROVIDERS.iter().find(|(program, _)| *program == name).map_or(name, |(_, package)| package);
    let provided = || manifests.find(terms::package(&packages::key(package)));
    let other = match runner {
        Runner::Task | Runner::Rake => manifests.find(terms::task(runner, last)),
        // Every package manager but npm falls back on a dependency's program of that name.
        Runner::Package if program != "npm" => provided(),
        // tox runs any environment that its list names, and a script may now come from another package.
        Runner::Tox => manifests.all().find(|present| {
            present.kind.serves(runner)
                && present.kind != manifest::Kind::Python
                && present.has(terms::package(&packages::key(name)))
        }),
        Runner::Script => provided(),
        Runner::Mise => return case.files.with_stem(last).find(|path| path.contains("tasks/") && case.files.has(path)),
        _ => None,
    };
    let by_pattern = || {
        manifests
            .all()
            .filter(|present| present.kind.serves(runner))
            .find(|present| present.manifest().is_some_and(|manifest| manifest.tasks.iter().any(fits)))
    };
    other.or_else(by_pattern).map(|present| &*present.path)
}

fn undecided(case: Case, rule: Rule, blind_spot: Reason) -> Ruling {
    let fault = case.is_core().then(|| {
        let message = format!("`{}` is not defined, and history cannot say whether it once was", case.mention.text);
        let advice = format!("Check it against the whole history: {}.", case.scene.cause_of(blind_spot));
        Fault { advice, confidence: DOUBTFUL, ..case.fault(rule, message, "not defined") }.into()
    });
    Ruling { fault, ..case.undecided(rule, blind_spot) }
}

impl Suspect<'_> {
    /// Whether the document must have named the task while it was defined.
    fn needs_proof(&self) -> bool {
        !self.case.is_core() || self.case.stance() != Stance::Asserted
    }

    fn is_the_readers(&self) -> bool {
        let (document, folder) = (self.case.document, paths::parent(self.manifest));
        let is_for_users = document.site.is_some() || document.is(Purpose::Routine);
        let is_far = paths::below(folder, &document.path).is_none() && self.case.mention.after_cd.is_none();
        // A script that is installed by name may be installed from anywhere now.
        let has_moved_out = self.call.runner == Runner::Script && !self.case.files.has(self.manifest);
        // An alias works only under the folder that holds its `.cargo/`, as in an app that the project generates.
        let is_an_apps =
            self.call.runner == Runner::Cargo && paths::below(paths::parent(folder), &document.path).is_none();
        has_moved_out
            || is_an_apps
            || context::is_about_the_readers_project(self.case)
            || (COMMON_TASKS.contains(&self.call.name)
                && (is_for_users || is_far || self.call.runner == Runner::Rake || layout::is_sample(self.manifest)))
    }

    /// A sample on the page shows a manifest with the task, so the command is for that manifest.
    fn is_defined_in_document(&self) -> bool {
        let name = self.call.name;
        let defines = |line: &str| {
            let rest = line.trim_start().trim_start_matches('"').strip_prefix(name);
            rest.is_some_and(|rest| rest.trim_start_matches('"').starts_with(':'))
        };
        self.case.page.sample_lines_with(name).any(defines)
    }

    /// `parallel:migrate` is a gem's task, though the project lost a `migrate` of its own.
    fn is_in_another_namespace(&self) -> bool {
        let namespace = self.call.name.rsplit(':').nth(1).filter(|_| self.call.runner == Runner::Rake);
        namespace.is_some_and(|namespace| {
            let past = self.case.past;
            let lacks_it =
                |version: &Change| past.has_words(version.blob, namespace, MentionKind::Symbol) == Some(false);
            past.versions_of(self.manifest).iter().all(lacks_it)
        })
    }

    fn has_includes(&self) -> bool {
        let own = self.case.manifests.all().find(|present| *present.path == *self.manifest);
        own.and_then(|present| present.manifest()).is_some_and(|manifest| !manifest.includes.is_empty())
    }

    /// The target may be in a Makefile that a build generates, or in an included file that the project does not show.
    fn may_be_made_elsewhere(&self) -> bool {
        let Case { document, mention, files, manifests, .. } = self.case;
        let makefiles = manifests.all().filter(|present| present.kind == manifest::Kind::Makefile);
        let is_read = |name: &String| match name.strip_prefix('*') {
            Some(end) => makefiles.clone().any(|present| present.path.ends_with(end)),
            None => makefiles.clone().any(|present| paths::file_name(&present.path) == name),
        };
        let (folder, is_gone) = (paths::parent(self.manifest), !files.has(self.manifest));
        let lost_from =
            makefiles.clone().filter(|present| paths::below(paths::parent(&present.path), self.manifest).is_some());
        let is_generated = is_gone
            && ["CMakeLists.txt", "Makefile.am", "configure"].iter().any(|name| files.has(&paths::child(folder, name)));
        let is_far = is_gone && mention.after_cd.is_none() && paths::below(folder, &document.path).is_none();
        let is_standard = ["all", "clean", "install", "check", "test"].contains(&self.call.name);
        is_generated
            || (is_standard && (is_far || self.manifest.ends_with(".am")))
            || lost_from.filter_map(|present| present.manifest()).any(|manifest| !manifest.includes.iter().all(is_read))
    }

    fn fault(&self, rule: Rule, moment: Moment) -> Fault {
        let (case, Call { runner, name, .. }, noun) = (self.case, *self.call, self.call.runner.noun());
        let is_defined = |name: &str| case.manifests.find(terms::task(runner, name)).is_some();
        let next = |name: &str| case.manifests.loss(terms::task(runner, name), |path| path == self.manifest);
        let renamed = case.past.present_name(name, (self.manifest, moment), is_defined, next);
        let present = case
            .manifests
            .all()
            .filter(|present| *present.path == *self.manifest)
            .filter_map(|present| present.manifest());
        let others =
            present.flat_map(|manifest| &manifest.tasks).map(|(_, task)| (strsim::sorensen_dice(task, name), task));
        let closest = others.filter(|(likeness, _)| *likeness >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0));
        let actual = format!("{} no longer has that {noun}", self.manifest);
        let mut fault = case.fault(rule, format!("`{}` is not defined: {actual}", case.mention.text), actual);
        fault.advice = match (&renamed, closest) {
            (Some(renamed), _) => format!("The {noun} is now called `{}`. Change the command to that.", renamed.name),
            (_, Some((_, task))) => {
                format!("Name a {noun} that exists (the closest is `{task}`), or remove the command.")
            }
            _ => format!("Name the command that does this now, or restore the {noun} in {}.", self.manifest),
        };
        // `npm test` needs no `run`, and its new name does.
        let verb = if self.call.program == "npm" && self.call.verb.is_empty() { "run " } else { "" };
        fault.fix =
            renamed.as_ref().and_then(|renamed| case.fix(name, &format!("{verb}{}", renamed.name), renamed.is_certain));
        fault.caused_by = self.said.cause(moment);
        fault.proof.manifest = Some(self.manifest.to_owned());
        fault.proof.loss = Some(Loss { removed_in: moment.commit, renamed_to: renamed.map(|renamed| renamed.name) });
        fault
    }
}
