//! Imports in a sample, such as `from harbour.berths import Berth` or `python -m harbour.serve`.
//!
//! Each word of one may live on in the source while the import fails, because the module or the class has moved.

mod class;
mod module;

use crate::formats::code::{self, Level, Renamed, Word};
use crate::mentions::extract::{Form, Found, Piece};
use crate::mentions::facts::{Case, Moment, Said, has_words};
use crate::mentions::kinds::{context, name};
use crate::mentions::reason::{Reason, filters, first};
use crate::mentions::ruling::{Loss, Ruling};
use crate::model::{MentionKind, Rule, Verdict};

const RULE: Rule = Rule::DEAD_NAME;

pub fn find(piece: Piece, found: &mut Found) {
    let is_run = |words: &&[&str]| words[0].starts_with("python") && words[1] == "-m" && code::is_full_name(words[2]);
    let name = match piece {
        Piece::Sample(line) | Piece::Code(line) => code::imported_by(line),
        Piece::Command(command) => command.words.windows(3).find(is_run).map(|words| words[2]),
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
    /// What to import now.
    successor: Option<Renamed>,
}

const FILTERS: filters!(Suspect) = &[
    (Reason::NeverTrue, |suspect| matches!(suspect.case.said(suspect.moment), Said::With | Said::After(_))),
    (Reason::TellsOfChange, |suspect| context::tells_of_change(suspect.case)),
    (Reason::GitIgnored, |suspect| suspect.case.files.is_output(&suspect.path)),
    (Reason::StillSpelled, |Suspect { case, .. }| case.source.level(Word::of(&case.mention.text)) >= Level::Used),
    (Reason::MovedOut, |suspect| suspect.successor.is_none() && module::may_be_installed(suspect)),
    (Reason::ToldWithRemoval, |suspect| suspect.case.past.was_edited_in(suspect.moment) && suspect.shows_successor()),
];

pub fn judge(case: Case) -> Ruling {
    let found = match code::split_class(&case.mention.text) {
        Some((namespace, name)) => class::find(case, namespace, name),
        None => module::find(case),
    };
    let suspect = match found {
        Ok(suspect) => suspect,
        Err(ruling) => return ruling,
    };
    if let Some(reason) = name::disowned(case) {
        return reason.into();
    }
    match first(FILTERS, &suspect).unwrap_or(Reason::Removed) {
        reason if reason.verdict() == Verdict::Skipped => reason.into(),
        _ if case.said(suspect.moment) == Said::Unknown => case.undecided(RULE, Reason::MissingObjects),
        reason => suspect.ruling(reason),
    }
}

/// The ruling on an import that history does not have. Most are of other projects, and no gap in history hides those.
fn unknown(case: Case, may_be_ours: bool) -> Ruling {
    let blind_spot = case.blind_spot().filter(|_| may_be_ours);
    blind_spot.map_or(Reason::NeverHad.into(), |blind_spot| case.undecided(RULE, blind_spot))
}

impl Suspect<'_> {
    /// A page that has both may show the old import on purpose.
    fn shows_successor(&self) -> bool {
        self.successor.as_ref().is_some_and(|new| has_words(&self.case.page.text, &new.name, MentionKind::Symbol))
    }

    fn ruling(self, reason: Reason) -> Ruling {
        let has_both = self.shows_successor();
        let Self { case, path, moment, successor } = self;
        let name = &*case.mention.text;
        let actual = successor.as_ref().map_or(format!("last seen in {path}"), |new| format!("now `{}`", new.name));
        let mut fault = case.fault(RULE, format!("`{name}` can no longer be imported ({actual})"), actual);
        fault.advice = match &successor {
            Some(new) => format!("Change `{name}` to `{}`.", new.name),
            None => format!("Import what replaced `{name}`, or remove that part of the text."),
        };
        fault.fix = successor.as_ref().and_then(|new| case.fix(name, &new.name, new.is_certain && !has_both));
        fault.caused_by = moment.commit;
        fault.proof.last_seen_in = Some(path);
        fault.proof.loss = Some(Loss { removed_in: moment.commit, renamed_to: successor.map(|new| new.name) });
        Ruling::faulty(reason, fault)
    }
}
