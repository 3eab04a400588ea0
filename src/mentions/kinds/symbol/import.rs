//! Imports in a sample, such as `from harbour.berths import Berth` or `python -m harbour.serve`.
//!
//! Each word of one may live on in the source while the import fails, because the module or the class has moved.

use crate::formats::code::{self, Import};
use crate::formats::{layout, paths};
use crate::git::Change;
use crate::mentions::extract::{Form, Found, Piece};
use crate::mentions::facts::{Case, Moment, Said};
use crate::mentions::kinds::{context, moved_out, name};
use crate::mentions::reason::{Reason, filters, first};
use crate::mentions::ruling::{Loss, Ruling};
use crate::model::{MentionKind, Rule, Verdict};

const RULE: Rule = Rule::DEAD_NAME;
/// A class that more files are called after is not followed.
const MAX_FILES: usize = 10;

pub fn find(piece: Piece, found: &mut Found) {
    let name = match piece {
        Piece::Sample(line) | Piece::Code(line) => code::imported_by(line),
        Piece::Command(command) => command.words.windows(3).find_map(|words| {
            (words[0].starts_with("python") && words[1] == "-m" && Import::parse(words[2]).is_some())
                .then_some(words[2])
        }),
        _ => None,
    };
    if let Some(name) = name {
        found.add(MentionKind::Symbol, Form::FullName, name).is_core = false;
    }
}

/// How an import stopped working.
struct Suspect<'a> {
    case: Case<'a>,
    /// The file or folder that it last led to.
    path: String,
    moment: Moment,
    /// What to import now, and whether that is certain.
    successor: Option<(String, bool)>,
}

const FILTERS: filters!(Suspect) = &[
    (Reason::NeverTrue, |suspect| matches!(suspect.case.said(suspect.moment), Said::With | Said::After(_))),
    (Reason::TellsOfChange, |suspect| context::tells_of_change(suspect.case)),
    (Reason::GitIgnored, |suspect| suspect.case.files.is_output(&suspect.path)),
    (Reason::MovedOut, |Suspect { case, path, moment, successor }| {
        successor.is_none() && (moved_out::went_with_its_package(*case, path, *moment) || !has_top_package(*case))
    }),
];

/// A package of which nothing is left may be installed from elsewhere now.
fn has_top_package(Case { mention, files, .. }: Case) -> bool {
    let top = mention.text.split('.').next().unwrap_or_default();
    files.with_stem(top).any(|path| paths::file_name(path) == top && files.has(path))
}

pub fn judge(case: Case) -> Ruling {
    let found = match Import::parse(&case.mention.text) {
        Some(Import::Class { namespace, name }) => class(case, namespace, name),
        _ => module(case),
    };
    let suspect = match (found, name::disowned(case)) {
        (Err(ruling), _) => return ruling,
        (_, Some(reason)) => return reason.into(),
        (Ok(suspect), None) => suspect,
    };
    match first(FILTERS, &suspect).unwrap_or(Reason::Removed) {
        reason if reason.verdict() == Verdict::Skipped => reason.into(),
        _ if case.said(suspect.moment) == Said::Unknown => case.undecided(RULE, Reason::MissingObjects),
        reason => suspect.ruling(reason),
    }
}

fn never_had(case: Case) -> Ruling {
    case.blind_spot().map_or(Reason::NeverHad.into(), |blind_spot| case.undecided(RULE, blind_spot))
}

/// `harbour.berths` is `harbour/berths.py` or `harbour/berths/` under some folder. A stub or a native module will do too.
fn module(case: Case) -> Result<Suspect, Ruling> {
    let (files, end) = (case.files, case.mention.text.replace('.', "/"));
    let root_of = |path: &str| {
        let module = paths::child(paths::parent(path), paths::file_name(path).split('.').next()?);
        paths::ends_in(&module, &end).then(|| module[..module.len() - end.len()].trim_end_matches('/').to_owned())
    };
    let mut known: Vec<_> = files.with_stem(&end).filter_map(|path| Some((path, root_of(path)?))).collect();
    if let Some((path, _)) = known.iter().find(|(path, _)| files.has(path) && !layout::is_prose(path)) {
        return Err(Ruling::at(Reason::Defined, path));
    }
    known.retain(|(path, root)| {
        let is_aside = layout::is_foreign(path) || layout::is_test(path) || !case.speaks_for(path);
        let is_python = path.ends_with(".py") || files.was_ever(&paths::child(path, "__init__.py"));
        is_python && files.is_lost(path) && !is_aside && !files.was_ever(&paths::child(root, "__init__.py"))
    });
    let moment_of = |path: &str| files.removal(&[path]).map_or(Moment::UNCOMMITTED, Moment::from);
    let (path, root) = known.into_iter().max_by_key(|(path, _)| moment_of(path)).ok_or_else(|| never_had(case))?;
    let successor = files.later_names(path).pop().filter(|new| files.has(new)).and_then(|new| {
        let inside = paths::below(&root, &new).map(|inside| inside.strip_prefix("src/").unwrap_or(inside))?;
        let name = inside.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".");
        // A file that took another name may have been split.
        Import::parse(&name).is_some().then(|| (name.clone(), paths::file_name(&new) == paths::file_name(path)))
    });
    Ok(Suspect { case, path: path.to_owned(), moment: moment_of(path), successor })
}

/// The one file that is called after a class declares another namespace than it did. A class that is gone is a dead name
/// by itself.
fn class<'a>(case: Case<'a>, namespace: &str, name: &str) -> Result<Suspect<'a>, Ruling> {
    let Case { files, past, mention, .. } = case;
    let is_its_file = |path: &&str| {
        let parts = paths::file_name(path).split_once('.');
        parts.is_some_and(|(stem, end)| stem == name && ["java", "kt", "php"].contains(&end))
            && !layout::is_foreign(path)
    };
    let all: Vec<_> = files.with_stem(name).filter(is_its_file).take(MAX_FILES + 1).collect();
    let declared = |path: &'a str| Some((path, Option::clone(&*files.parsed(path, code::namespace_of).ok()??)?));
    let living: Vec<_> = all.iter().copied().filter(|path| files.has(path)).filter_map(declared).collect();
    if let Some((path, _)) = living.iter().find(|(_, own)| own == namespace) {
        return Err(Ruling::at(Reason::Defined, path));
    }
    let ([(_, own)], true) = (&living[..], all.len() <= MAX_FILES) else { return Err(Reason::NeverHad.into()) };
    let declares_it = |version: &Change| {
        past.ask(version.blob, "namespace", code::namespace_of).flatten().is_some_and(|own| own == namespace)
    };
    let loss = |path: &'a str| {
        let versions = past.versions_of(path);
        let next = versions.get(versions.iter().rposition(declares_it)? + 1).copied();
        let end = next.or_else(|| files.removal(&[path]).filter(|_| !files.has(path)));
        Some((end.map_or(Moment::UNCOMMITTED, Moment::from), path))
    };
    let (moment, path) = all.into_iter().filter_map(loss).max().ok_or_else(|| never_had(case))?;
    let successor = format!("{own}{}", &mention.text[namespace.len()..]);
    let is_the_same = files.has(path) || files.later_names(path).last().is_some_and(|new| new == living[0].0);
    Ok(Suspect { case, path: path.to_owned(), moment, successor: Some((successor, is_the_same)) })
}

impl Suspect<'_> {
    fn ruling(self, reason: Reason) -> Ruling {
        let Self { case, path, moment, successor } = self;
        let name = &*case.mention.text;
        let actual = successor.as_ref().map_or(format!("last seen in {path}"), |(new, _)| format!("now `{new}`"));
        let mut fault = case.fault(RULE, format!("`{name}` can no longer be imported ({actual})"), actual);
        fault.advice = match &successor {
            Some((new, _)) => format!("Change `{name}` to `{new}`."),
            None => format!("Import what replaced `{name}`, or remove that part of the text."),
        };
        fault.fix = successor.as_ref().and_then(|(new, is_certain)| case.fix(name, new, *is_certain));
        fault.caused_by = moment.commit;
        fault.proof.last_seen_in = Some(path);
        fault.proof.loss = Some(Loss { removed_in: moment.commit, renamed_to: successor.map(|(new, _)| new) });
        Ruling::faulty(reason, fault)
    }
}
