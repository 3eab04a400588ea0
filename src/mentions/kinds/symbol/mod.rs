//! Symbols: a function, type, method, field or constant in code style, such as `chargeCard()`, or in a code sample.

mod import;

use super::name::{self, Suspect};
use super::{Kind, moved_out, work_note};
use crate::formats::code::{self, Level, Word};
use crate::formats::layout;
use crate::mentions::document::{Document, Purpose};
use crate::mentions::extract::{Form, Found, Mention, Piece, Stance};
use crate::mentions::facts::{Case, Fall, Said};
use crate::mentions::reason::{Reason, filters, first};
use crate::mentions::ruling::{Ruling, Support};
use crate::model::{MentionKind, Rule};

pub const KIND: Kind = Kind { name: MentionKind::Symbol, find, rule, judge };

fn find(piece: Piece, found: &mut Found) {
    import::find(piece, found);
    match piece {
        Piece::Code(code) => {
            if let Some(name) =
                named_by(code).filter(|name| found.reading.is_core_rule || !super::setting::claims(code, name))
            {
                found.add(MentionKind::Symbol, Form::Code, name).is_core &= code::is_compound(name);
            }
        }
        Piece::Sample(line) => {
            let words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let takes_calls = found.reading.is_quick_start;
            let is_name = |word: &&str| code::is_compound(word) && !code::is_upper_case(word);
            for name in words.filter(is_name).filter(|name| is_interface(line, name, takes_calls)) {
                found.add(MentionKind::Symbol, Form::Sample, name).is_core = false;
            }
        }
        _ => {}
    }
}

/// Whether a sample's line takes a word of its own from elsewhere: as a type, a member or an import. Its other words are
/// the sample's variables and data, though a quick start may call a function that it does not import.
fn is_interface(line: &str, word: &str, takes_calls: bool) -> bool {
    let before = &line[..word.as_ptr().addr() - line.as_ptr().addr()];
    let is_in_string = ['"', '\'', '`'].iter().any(|&quote| before.matches(quote).count() % 2 == 1);
    let is_import = ["import ", "from ", "use ", "using "].iter().any(|start| line.trim_start().starts_with(start));
    let is_member = [".", "::", "->"].iter().any(|mark| before.ends_with(mark))
        && !["this.", "self.", "this->", "..."].iter().any(|own| before.ends_with(own));
    let is_call = takes_calls && !before.ends_with(['.', '>']) && line[before.len() + word.len()..].starts_with('(');
    !is_in_string && (is_import || is_call || is_member || word.starts_with(char::is_uppercase))
}

/// The name that a code span is about: `name`, `name(…)`, `Type.name`, `module::name` or `<Name />`. A single word
/// counts only where it is called or has a capital, since every program has lost and kept a thousand of them.
fn named_by(code: &str) -> Option<&str> {
    let head = code
        .trim_start_matches(['<', '@', '.', '$', '#'])
        .split(['(', '<'])
        .next()?
        .trim_end_matches([' ', '/', '>', '!', '?']);
    let head = head.rsplit("->").next()?;
    let is_name =
        head.chars().all(|c| c.is_ascii_alphanumeric() || "_.:#\\".contains(c)) && !layout::has_file_extension(head);
    let is_colour = code.starts_with('#') && head.chars().all(|c| c.is_ascii_hexdigit());
    let mut parts = head.rsplit(['.', ':', '#', '\\']).take_while(|_| is_name && !is_colour);
    let is_single = |word: &&str| {
        let is_type = word.starts_with(char::is_uppercase) && word[1..].chars().all(char::is_lowercase);
        word.len() >= 4 && (is_type || code.contains('('))
    };
    parts.clone().find(|part| code::is_compound(part)).or_else(|| parts.next().filter(is_single))
}

fn rule(document: &Document, mention: &Mention) -> Rule {
    if document.is_core && mention.is_core && document.is(Purpose::Rule) { Rule::STALE_RULE } else { Rule::DEAD_NAME }
}

/// A class defines these for React to call, and says nothing of overriding.
#[rustfmt::skip]
const REACT_METHODS: &[&str] = &[
    "componentDidMount", "componentDidUpdate", "componentWillUnmount", "componentDidCatch", "shouldComponentUpdate",
    "getDerivedStateFromProps", "defaultProps", "propTypes",
];

const FILTERS: filters!(Suspect) = &[
    // A word in a string is a value or another program's key as often as a name, and a site tells of other libraries too.
    (Reason::LibraryName, |suspect @ Suspect { case, name, fall, .. }| {
        let is_loose = case.document.site.is_some() || case.mention.form == Form::Sample;
        let is_pythons = name.starts_with("__") && name.ends_with("__");
        is_pythons
            || case.page.around(case.mention, 5).0 == "std::"
            || REACT_METHODS.contains(name)
            || (fall.level == Level::Quoted && (is_loose || !name.contains('_') || !suspect.is_corroborated()))
    }),
    (Reason::InSample, |suspect @ Suspect { case, name, .. }| {
        let (before, after) = case.page.around(case.mention, 2);
        let is_field = name.starts_with(char::is_lowercase) && before.ends_with(['.', '>']) && !after.starts_with('(');
        let is_pattern = || case.document.purpose.is_some() && suspect.renamed().is_none();
        case.mention.form == Form::Sample && (is_field || case.document.is(Purpose::Routine) || is_pattern())
    }),
    (Reason::OtherPackage, |Suspect { case, name, .. }| moved_out::is_imported_from_elsewhere(*case, name)),
    (Reason::OtherLanguage, |Suspect { case, fall, .. }| {
        let language = case.page.listings.language_of(case.mention.span);
        case.mention.form == Form::Sample && language.is_some_and(|language| code::is_foreign_to(language, fall.path))
    }),
    (Reason::DefinedInOtherPackage, |suspect @ Suspect { case, fall, .. }| {
        case.mention.form == Form::Sample
            && moved_out::is_outside_the_package(*case, fall.path)
            && !suspect.is_corroborated()
    }),
    // C# lets `[Cached]` stand for `CachedAttribute`.
    (Reason::OtherSpelling, |Suspect { case, name, fall, .. }| {
        fall.path.ends_with(".cs") && case.source.level(Word::of(&format!("{name}Attribute"))) >= Level::Used
    }),
    (Reason::UsedWithoutDefinition, |suspect| suspect.later_use().is_some() && suspect.renamed().is_none()),
    (Reason::GeneralPage, |suspect| moved_out::is_about_other_code(suspect.case)),
    (Reason::WentWholesale, |Suspect { case, fall, .. }| {
        (fall.level == Level::Quoted || !work_note::is_front_page(case.document))
            && moved_out::went_wholesale(*case, *fall)
    }),
];

fn judge(case: Case) -> Ruling {
    if case.mention.form == Form::FullName {
        return import::judge(case);
    }
    let (name, rule) = (&*case.mention.text, rule(case.document, case.mention));
    let word = Word::of(name);
    if let Some(ruling) = name::living(case, word) {
        return ruling;
    }
    let is_gone = rule == Rule::STALE_RULE && case.source.level(word) == Level::Absent;
    match (
        is_gone.then(|| case.source.fall(word, |level| level > Level::Absent)).flatten(),
        case.source.fall(word, name::is_definition),
    ) {
        (Some(gone), defined) => judge_in_rule(case, gone, defined),
        (None, Some(fall)) => name::judge(case, Rule::DEAD_NAME, name, fall, FILTERS),
        (None, None) => name::unknown(case, rule),
    }
}

/// The same, as `judge` does, for a part of a longer mention.
pub fn judge_part(case: Case, name: &str) -> Ruling {
    let ruling = name::living(case, Word::of(name)).unwrap_or_else(|| {
        match case.source.fall(Word::of(name), name::is_definition) {
            Some(fall) => name::judge(case, Rule::DEAD_NAME, name, fall, FILTERS),
            None => name::unknown(case, Rule::DEAD_NAME),
        }
    });
    Ruling { kind: Some(MentionKind::Symbol), ..ruling }
}

/// A rules file is about the code by its nature, so `stale-rule` asks for less proof.
const RULE_FILTERS: filters!(Suspect) = &[
    // A sample of a naming style is as good when nothing has that name any more.
    (Reason::InExample, |suspect| suspect.case.stance() == Stance::Illustrative),
    (Reason::LibraryName, |suspect| {
        suspect
            .case
            .source
            .fall(Word::of(suspect.name), |level| level == Level::Fixture || level >= Level::Local)
            .is_none()
    }),
    (Reason::ToldWithRemoval, |suspect| suspect.said == Said::Before && suspect.is_told_with_removal()),
    // On the wire `agent_connect` may be what the code calls `AgentConnect`.
    (Reason::OtherSpelling, |suspect| {
        !suspect.name.contains(char::is_uppercase)
            && suspect.case.source.level_in_any_spelling(Word::of(suspect.name)) >= Level::Used
    }),
];

fn judge_in_rule(case: Case, gone: Fall, defined: Option<Fall>) -> Ruling {
    let name = &*case.mention.text;
    let said = case.said(gone.moment);
    match case.disowned() {
        Some(reason) => return reason.into(),
        None if name::is_in_unread_file(case, name, &gone) => return Reason::Defined.into(),
        None if case.source.is_unproven(&gone) => return case.undecided(Rule::STALE_RULE, Reason::MissingObjects),
        None => {}
    }
    let suspect = Suspect { case, name, fall: defined.unwrap_or(gone), said };
    let mut fault = suspect.fault(Rule::STALE_RULE);
    // A name that was gone before the rule was written is more often a library's.
    fault.confidence = case.confidence(if said == Said::Before { Support::Full } else { Support::Some }, Support::Full);
    Ruling::faulty(first(RULE_FILTERS, &suspect).unwrap_or(Reason::Removed), fault)
}
