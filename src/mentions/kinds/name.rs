//! What symbols and settings share: a name that the source defined while the document named it, and now lacks.

use super::{context, moved_out};
use crate::formats::code::{self, Level, Renamed, Tier, Word};
use crate::formats::{layout, paths};
use crate::git::ChangeKind;
use crate::mentions::extract::{Form, Stance};
use crate::mentions::facts::{Case, Fall, Moment, Said, has_words};
use crate::mentions::reason::{Reason, filters, first};
use crate::mentions::ruling::{Fault, Loss, Ruling};
use crate::model::{MentionKind, Rule, Verdict};

/// How much of a line is compared on each side of a name, in bytes, and how many lines it is compared with.
const LINE: usize = 400;

pub struct Suspect<'a> {
    pub case: Case<'a>,
    /// As the document spells it.
    pub name: &'a str,
    /// How the source lost its definition.
    pub fall: Fall<'a>,
    pub said: Said,
}

/// In order. Those of a kind come between these and [`DOUBTS`].
const VETOES: filters!(Suspect) = &[
    (Reason::NeverTrue, |suspect| matches!(suspect.said, Said::With | Said::After(_))),
    (Reason::TellsOfChange, |suspect| context::tells_of_change(suspect.case)),
    (Reason::SaidGone, |suspect| suspect.points_to_its_successor()),
    (Reason::Placeholder, |suspect| {
        code::parts(suspect.name).first().is_some_and(|part| part == "my" || part == "your")
    }),
    (Reason::DefinedInDocument, |suspect| suspect.is_defined_in_document()),
    (Reason::ReadersProject, |suspect| suspect.is_a_samples()),
    // Generated code that is no longer committed still has its names.
    (Reason::GitIgnored, |suspect| suspect.case.files.is_ignored(suspect.fall.path, false)),
    (Reason::MeansAnother, |suspect| suspect.may_be_a_module()),
];

const DOUBTS: filters!(Suspect) = &[
    (Reason::OtherSpelling, |suspect| {
        // On the wire, a field keeps its old name in lower case whatever the code calls it.
        let is_settled = || {
            suspect.name.contains(char::is_uppercase)
                && !code::is_upper_case(suspect.name)
                && suspect.renamed().is_some()
        };
        let is_scripts_flag = suspect.name.starts_with('-') && super::setting::is_spelled_out(&suspect.fall);
        suspect.case.source.level_in_any_spelling(Word::of(suspect.name)) >= Level::Used
            && !is_scripts_flag
            && !is_settled()
    }),
    (Reason::OnlyInTests, |suspect| {
        suspect.case.source.level(Word::of(suspect.name)) > Level::Absent && suspect.renamed().is_none()
    }),
    (Reason::MovedOut, |suspect| {
        moved_out::went_with_its_package(suspect.case, suspect.fall.path, suspect.fall.moment)
    }),
    (Reason::TakenFromLibrary, |suspect| moved_out::became_an_alias(suspect.case, suspect.name, suspect.fall)),
    (Reason::HandedOver, |suspect| {
        let is_flag = suspect.name.starts_with('-');
        !is_flag && moved_out::was_handed_over(suspect.case, suspect.fall.moment) && suspect.renamed().is_none()
    }),
    (Reason::CompanionPackage, |suspect| {
        let may_have_moved = !suspect.name.starts_with('-') && !suspect.case.files.has_file(suspect.fall.path);
        may_have_moved && moved_out::is_about_a_companion(suspect.case)
    }),
    (Reason::InExample, |suspect| {
        suspect.case.stance() == Stance::Illustrative && suspect.case.mention.form != Form::Sample
    }),
    (Reason::ToldWithRemoval, |suspect| suspect.is_told_with_removal()),
    (Reason::LeftByEditor, |suspect| {
        suspect.case.past.was_edited_in(suspect.fall.moment) && !suspect.is_corroborated()
    }),
];

pub fn is_definition(level: Level) -> bool {
    level >= Level::Quoted
}

/// The ruling on a name that the source has, if it has it.
pub fn living(case: Case, word: Word) -> Option<Ruling> {
    let shift = case.source.latest(word).filter(|shift| shift.level >= Level::Used)?;
    Some(if is_definition(shift.level) { Reason::Defined } else { Reason::OnlyUsed }.into())
}

/// "Generated" and "optional" are said of a name's value, or of a file beside it, and do not count.
pub fn disowned(case: Case) -> Option<Reason> {
    case.disowned().filter(|reason| ![Reason::SaidMade, Reason::SaidOptional].contains(reason))
}

/// The ruling on a name that the source never defined, as far as history tells.
pub fn unknown(case: Case, rule: Rule) -> Ruling {
    match case.source.blind_spot() {
        Some(blind_spot) => disowned(case).map_or_else(|| case.undecided(rule, blind_spot), Ruling::from),
        None => Reason::NeverHad.into(),
    }
}

/// The ruling on a name whose definition is gone.
pub fn judge(case: Case, rule: Rule, name: &str, fall: Fall, own: filters!(Suspect)) -> Ruling {
    if let Some(reason) = disowned(case) {
        return reason.into();
    }
    if is_in_unread_file(case, name, &fall) {
        return Reason::Defined.into();
    }
    let suspect = Suspect { case, name, fall, said: case.past.said(name, case.mention.kind, fall.moment) };
    let reason = first(VETOES, &suspect).or_else(|| first(own, &suspect)).or_else(|| first(DOUBTS, &suspect));
    match reason.unwrap_or(Reason::Removed) {
        reason if reason.verdict() == Verdict::Skipped => reason.into(),
        _ if suspect.said == Said::Unknown || case.source.is_unproven(&fall) => {
            case.undecided(rule, Reason::MissingObjects)
        }
        reason => Ruling::faulty(reason, suspect.fault(rule)),
    }
}

/// A file that grew past the limit for source loses all its words at once, and still has them.
pub fn is_in_unread_file(case: Case, name: &str, fall: &Fall) -> bool {
    let is_huge = |text: &str| (text.len() > code::MAX_BYTES).then(|| text.to_owned());
    case.files.has_file(fall.path)
        && case.files.parsed(fall.path, is_huge).is_ok_and(|text| {
            text.is_some_and(|text| {
                text.as_ref().as_ref().is_some_and(|text| has_words(text, name, MentionKind::Symbol))
            })
        })
}

impl Suspect<'_> {
    /// A name that a sample on the page declares is the sample's own.
    fn is_defined_in_document(&self) -> bool {
        let page = self.case.page;
        // A signature with no body is a reference to the project's own function.
        let is_signature = |line: &str| {
            let is_typed = line.contains("): ") || ["func ", "fn ", "function "].iter().any(|word| line.contains(word));
            is_typed
                && !line.ends_with('(')
                && !line.contains(['{', '='])
                && !page.line_after(line).trim_start().starts_with('{')
        };
        page.sample_lines_with(self.name).any(|line| code::defines(line, self.name) && !is_signature(line))
    }

    /// The change that took the name away wrote its line afresh. One that only mended another word of it did not.
    pub fn is_told_with_removal(&self) -> bool {
        let (Case { page, mention, past, .. }, moment) = (self.case, self.fall.moment);
        if moment.commit.is_some() && !past.was_edited_in(moment) {
            return false;
        }
        let (before, after) = page.around(mention, LINE);
        let (line, edit) = ([before, page.written(mention), after].concat(), past.edit_at(moment));
        let mut earlier = edit.removed.iter().filter(|earlier| earlier.contains(self.name)).take(LINE);
        edit.added.iter().any(|added| added.contains(line.trim_end()))
            && !earlier.any(|earlier| earlier.contains(line.trim_end()) || strsim::sorensen_dice(earlier, &line) >= 0.6)
    }

    /// More than its spelling ties the mention to the definition: the page names that file, or a new name took its place.
    pub fn is_corroborated(&self) -> bool {
        self.case.page.names_file(paths::file_name(self.fall.path)) || self.renamed().is_some()
    }

    fn points_to_its_successor(&self) -> bool {
        let Case { page, mention, .. } = self.case;
        let has_new_name = || self.renamed().is_some_and(|new| page.line_has(mention, &new.name));
        page.points_on(mention)
            && (page.opens_its_item(mention) || has_new_name() || self.case.past.was_edited_in(self.fall.moment))
    }

    /// What only an example defined is free for any other sample, or for the reader, to use.
    fn is_a_samples(&self) -> bool {
        let is_sample = layout::is_sample(self.fall.path)
            || layout::is_trial(self.fall.path)
            || layout::is_template(self.fall.path)
            || layout::is_archived(self.fall.path);
        let folder = self.case.document.folder();
        is_sample && (folder.is_empty() || paths::below(folder, self.fall.path).is_none())
    }

    /// A bare name may be that of a file which is still there.
    fn may_be_a_module(&self) -> bool {
        let Case { page, mention, files, .. } = self.case;
        let is_bare = mention.form == Form::Code && !page.around(mention, 1).1.starts_with('(');
        is_bare && files.with_stem(self.name).any(|path| layout::stem(path) == self.name && files.has(path))
    }

    /// The commit that took the name away. The history of words knows only the merge that brought that commit in.
    fn cause(&self, gone: &Fall) -> Moment {
        let (past, Some(history)) = (self.case.past, self.case.scene.history.filter(|_| gone.moment.commit.is_some()))
        else {
            return gone.moment;
        };
        let first_parent = history.numbered(gone.moment.number).1.unwrap_or_default();
        let inside =
            history.changes(gone.path).filter(|change| (first_parent + 1..gone.moment.number).contains(&change.number));
        let has_it = |blob| past.has_words(blob, self.name.trim_start_matches('-'), MentionKind::Symbol) != Some(false);
        let without =
            inside.rev().take_while(|change| change.kind == ChangeKind::Deleted || !has_it(change.blob)).last();
        without.map_or(gone.moment, Moment::from)
    }

    /// What the name is called now, if its commit put one new name in its place.
    pub fn renamed(&self) -> Option<Renamed> {
        let Case { source, past, .. } = self.case;
        let is_defined = |name: &str| is_definition(source.level(Word::of(name)));
        let next = |name: &str| source.fall(Word::of(name), is_definition).map(|fall| (fall.path, fall.moment));
        past.present_name(self.name, (self.fall.path, self.fall.moment), is_defined, next)
    }

    /// How the last use went, if the definition had gone before it. The name was good until then.
    pub fn later_use(&self) -> Option<Fall<'_>> {
        let last = self.case.source.fall(Word::of(self.name), |level| level >= Level::Used);
        last.filter(|last| last.moment > self.fall.moment && Tier::of(last.path) == Some(Tier::Program))
    }

    pub fn fault(&self, rule: Rule) -> Fault {
        let (case, name, source) = (self.case, self.name, self.case.source);
        let last = self.later_use();
        let gone =
            if rule == Rule::STALE_RULE { source.fall(Word::of(name), |level| level > Level::Absent) } else { last }
                .unwrap_or(self.fall);
        let renamed = self.renamed();
        let actual = match &renamed {
            Some(renamed) => format!("renamed to `{}` in {}", renamed.name, self.fall.path),
            None => format!("last seen in {}", gone.path),
        };
        let mut fault =
            case.fault(rule, format!("`{}` is no longer in the source ({actual})", case.mention.text), actual);
        fault.advice = match &renamed {
            Some(renamed) => format!("Change `{name}` to `{}`.", renamed.name),
            None => format!("Name what replaced `{name}`, or remove that part of the text."),
        };
        let cause = self.cause(&gone);
        fault.fix = renamed.as_ref().and_then(|renamed| case.fix(name, &renamed.name, renamed.is_certain));
        fault.caused_by = if let Said::After(written) = self.said { written.max(cause).commit } else { cause.commit };
        fault.proof.last_seen_in = Some(gone.path.to_owned());
        fault.proof.loss = Some(Loss { removed_in: cause.commit, renamed_to: renamed.map(|renamed| renamed.name) });
        fault
    }
}
