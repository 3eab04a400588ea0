//! Versions: a toolchain's minimum, as in "Go 1.21 or later", or the project's own version in an install line.
//! Either may be in a badge.
//!
//! One is broken if a manifest stated the same version while the document did, and now states a later one.

mod badge;
mod manifests;
mod statement;

use std::cmp::Ordering;

use self::statement::{REACH, Subject, find};
use super::{Kind, context, work_note};
use crate::formats::manifest::Version;
use crate::formats::{layout, paths};
use crate::mentions::document::Purpose;
use crate::mentions::extract::{Form, Sentence};
use crate::mentions::facts::{Case, Present, Said, Term, terms};
use crate::mentions::reason::{Reason, filters, first};
use crate::mentions::ruling::{Loss, Ruling};
use crate::model::{MentionKind, Rule, Verdict};

const RULE: Rule = Rule::STALE_VERSION;
pub const KIND: Kind = Kind { name: MentionKind::Version, find, rule: |_, _| RULE, judge };

#[rustfmt::skip]
const NEEDS: &[&str] = &[
    "require", "requires", "required", "requirement", "requirements", "prerequisite", "prerequisites", "need", "needs",
    "at least", "msrv", "stack",
];
/// Text about these usually states a requirement too.
const SETTING_UP: &[&str] = &["minimum", "install", "installed", "installation", "setup", "supports", "supported"];
const PINNING: &[&str] = &["specific version", "particular version", "pin", "pinning", "pinned"];
#[rustfmt::skip]
const OPEN_ENDS: &[&str] = &[
    "or later", "or higher", "or newer", "or above", "or greater", "and above", "and later", "and up",
];
#[rustfmt::skip]
const FEATURES: &[&str] = &[
    "since", "introduced", "added", "available", "new in", "starting", "before", "below", "older", "earlier",
    "unsupported", "dropped", "tested", "if", "when", "on _", "features", "modern", "including", "may work",
    "or whatever", "this example uses", "required by",
];
const BUNDLED: &[&str] = &["included with", "included in", "bundled with", "ships with", "comes with"];
const INSTALLS: &[&str] = &["nstall", " add ", "npx ", "uvx ", "npm i ", "require ", "docker ", " get "];
const WITHDRAWALS: &[&str] = &["deprecate", "unpublish", "yank", "dist-tag", "uninstall"];

struct Suspect<'a> {
    case: Case<'a>,
    is_toolchain: bool,
    /// The manifest's version.
    own: &'a Version,
    manifest: &'a str,
    said: Said,
}

const FILTERS: filters!(Suspect) = &[
    (Reason::NeverTrue, |suspect| matches!(suspect.said, Said::With | Said::After(_))),
    (Reason::TellsOfChange, |suspect| context::tells_of_change(suspect.case)),
    (Reason::NoRequirement, |suspect| match suspect.case.mention.form {
        Form::Url => false,
        _ if suspect.is_toolchain => !suspect.is_requirement(),
        _ => !suspect.is_installed(),
    }),
    (Reason::AmongVersions, |suspect| suspect.is_toolchain && suspect.is_among_versions()),
    (Reason::OtherManifest, |suspect| {
        suspect.is_toolchain && (suspect.is_beside_the_package() || suspect.is_for_a_published_program())
    }),
    (Reason::AndroidTarget, |suspect| suspect.is_for_android()),
    (Reason::InExample, |suspect| !suspect.is_toolchain && suspect.is_a_worked_example()),
];

impl Suspect<'_> {
    fn is_requirement(&self) -> bool {
        let Case { page, mention, .. } = self.case;
        let (sentence, after) = (page.sentence(mention), page.around(mention, 8).1);
        let is_minimum = after.trim_start_matches(['*', '`', 'x', '.', ' ']).starts_with('+')
            || mention.text.contains(['>', '≥', '+'])
            || mention.text.starts_with("MSRV")
            || sentence.says(OPEN_ENDS);
        // "`pip install other` (requires Python 3.9+)" is that package's requirement.
        let installed = page.around(mention, REACH).0.split('`').filter_map(|code| code.split_once("install ")).next();
        let is_anothers =
            installed.filter(|(tool, _)| ["pip ", "npm ", "gem "].iter().any(|known| tool.ends_with(known)));
        ((is_minimum && self.is_prominent()) || sentence.is_about(NEEDS) || sentence.is_about(SETTING_UP))
            && !sentence.says(FEATURES)
            && !sentence.follows(BUNDLED)
            && !(sentence.opens_with(&["support for"]) && sentence.follows(&["("]))
            && is_anothers.is_none_or(|(_, package)| context::is_own_name(self.case, package, false))
    }

    /// Deep in a manual's prose, a version is more often that of a feature, or of the reader's project.
    fn is_prominent(&self) -> bool {
        let Case { document, page, mention, .. } = self.case;
        let (before, after) = page.around(mention, REACH);
        let is_whole_item = before.trim_start().starts_with(['-', '*'])
            && !before.contains(char::is_alphabetic)
            && !after.split('(').next().is_some_and(|rest| rest.contains(char::is_alphabetic));
        is_whole_item || (work_note::is_front_page(document) && !document.is(Purpose::Rule))
    }

    /// A README speaks for its own folder, and for the packages in it.
    fn is_beside_the_package(&self) -> bool {
        let document = self.case.document;
        layout::is_readme(&document.path)
            && !layout::is_in(&document.path, &["docs", "doc", ".github"])
            && paths::below(paths::parent(self.manifest), &document.path).is_none()
            && paths::below(document.folder(), self.manifest).is_none()
    }

    /// A workspace's root says what its contributors need, and its site what the users of one package's program do.
    fn is_for_a_published_program(&self) -> bool {
        let Case { document, manifests, .. } = self.case;
        let has_program = |present: &&Present| present.manifest().is_some_and(|own| !own.programs.is_empty());
        let mut programs = manifests.all().filter(|present| present.path.ends_with("package.json")).filter(has_program);
        self.manifest == "package.json"
            && document.site.is_some()
            && !document.is_for_contributors()
            && programs.clone().next().is_some()
            && programs.all(|present| &*present.path != self.manifest)
    }

    fn is_for_android(&self) -> bool {
        let Case { mention, files, .. } = self.case;
        mention.text.starts_with("Java") && files.with_stem("AndroidManifest").any(|path| files.has(path))
    }

    /// A table of targets, or the story of a feature, names old versions beside the present one.
    fn is_among_versions(&self) -> bool {
        let Case { page, mention, .. } = self.case;
        let toolchain_of = |text| match statement::parse(text)? {
            (Subject::Toolchain(toolchain), version) => Some((toolchain, version)),
            _ => None,
        };
        let Some((own, _)) = toolchain_of(&mention.text) else { return false };
        let others = page.mentions.iter().filter(|other| other.kind == MentionKind::Version).take(200);
        let mut later = others.filter_map(|other| toolchain_of(&other.text));
        later.any(|(toolchain, version)| toolchain == own && version.compare(self.own) != Ordering::Less)
            && !page.sentence(mention).is_about(NEEDS)
    }

    /// Deep in a manual, an install line as often shows how to pin, or what a test was run with.
    fn is_a_worked_example(&self) -> bool {
        let Case { document, page, mention, .. } = self.case;
        let is_meant = document.purpose.is_some() || work_note::is_front_page(document);
        let shows_pinning =
            || page.sentence(mention).is_about(PINNING) || Sentence::is_titled(page.around(mention, REACH).1, PINNING);
        mention.form != Form::Url && (!is_meant || shows_pinning())
    }

    fn is_installed(&self) -> bool {
        let Case { page, mention, .. } = self.case;
        let has = |cues: &[&str]| cues.iter().any(|cue| page.around(mention, REACH).0.contains(cue));
        // A manifest or a list of arguments has it in quotes. npm's users copy a command, and not a `package.json`.
        let is_listed = mention.form == Form::Sample
            && (mention.text.contains('=') || (has(&["\""]) && !has(&["tag", "ref"]) && !mention.text.contains('"')));
        let sentence = page.sentence(mention);
        // `==0.50.*` shows how to pin, and "1.31.0 or later" is still true.
        let is_a_bound = page.around(mention, 2).1 == ".*"
            || sentence.says(OPEN_ENDS)
            || Sentence::is_titled(page.around(mention, REACH).1, &["latest"]);
        (is_listed || has(INSTALLS)) && !has(WITHDRAWALS) && !is_a_bound && !sentence.is_about(&["compatibility"])
    }
}

impl Subject<'_> {
    fn term(&self, version: &Version) -> Term {
        match self {
            Self::Toolchain(toolchain) => terms::minimum(*toolchain, version),
            Self::Package { name, .. } => terms::own(name, Some(version)),
        }
    }

    /// Whether a stated version is still good while a manifest has another.
    fn allows(&self, stated: &Version, own: &Version) -> bool {
        let leading =
            |version: &Version| version.parts.iter().position(|part| *part > 0).map(|at| (at, version.parts[at]));
        match self {
            _ if stated.compare(own) != Ordering::Less => true,
            Self::Toolchain(_) => false,
            // A version that is not released yet cannot be installed, and a range takes in later versions.
            Self::Package { is_pinned, .. } => {
                (!own.suffix.is_empty() && stated.suffix.is_empty()) || (!is_pinned && leading(stated) == leading(own))
            }
        }
    }
}

/// A statement may start inside a link: `Python](https://python.org) >= 3.8`.
fn without_markup(text: &str) -> String {
    let around_link = text.split_once("](").and_then(|(name, rest)| Some([name, rest.split_once(')')?.1].concat()));
    around_link.as_deref().unwrap_or(text).replace(['*', '`'], "")
}

fn judge(case: Case) -> Ruling {
    let (text, is_badge) = (&*case.mention.text, case.mention.form == Form::Url);
    let Some((subject, written)) = (if is_badge { badge::parse(case) } else { statement::parse(text) }) else {
        return Reason::NoRequirement.into();
    };
    let stated = if let Subject::Toolchain(toolchain) = subject {
        written.clone().in_terms_of(toolchain)
    } else {
        written.clone()
    };
    let stating = manifests::stating(case, &subject);
    let Some(&(nearest, _)) = stating.first() else { return Reason::NeverHad.into() };
    if stating.iter().any(|(_, own)| subject.allows(&stated, own)) {
        return Ruling::at(Reason::VersionAllowed, &nearest.path);
    }
    let is_toolchain = matches!(subject, Subject::Toolchain(_));
    let is_above = |present: &Present| paths::below(paths::parent(&present.path), &case.document.path).is_some();
    let own_ones = stating.iter().filter(|(present, _)| !is_toolchain || !is_above(nearest) || is_above(present));
    let loss =
        case.manifests.loss(subject.term(&stated), |path| own_ones.clone().any(|(present, _)| *present.path == *path));
    let Some((path, moment)) = loss else {
        return case
            .manifests
            .blind_spot()
            .map_or(Reason::NeverHad.into(), |blind_spot| case.undecided(RULE, blind_spot));
    };
    let own = stating.iter().find(|(present, _)| *present.path == *path).map_or(&stated, |(_, own)| *own);
    let suspect = Suspect { case, is_toolchain, own, manifest: path, said: case.said(moment) };
    let reason = case.disowned().filter(|reason| *reason != Reason::SaidMade).or_else(|| first(FILTERS, &suspect));
    match reason {
        Some(reason) if reason.verdict() == Verdict::Skipped => return reason.into(),
        _ if suspect.said == Said::Unknown => return case.undecided(RULE, Reason::MissingObjects),
        _ => {}
    }
    let (new, verb) = (
        own.to_precision(stated.parts.len()).to_string(),
        if suspect.is_toolchain { "now requires" } else { "is now at" },
    );
    let actual = format!("{path} {verb} {own}");
    let claim = if is_badge { format!("badge says {written}") } else { format!("text says {}", without_markup(text)) };
    let mut fault = case.fault(RULE, format!("The {claim}, but {actual}"), actual);
    (fault.advice, fault.caused_by) = (format!("Change {written} to {new}."), moment.commit);
    // In a list or a range of versions, the others may have to change too. A guide to releasing has worked examples.
    let is_certain = match is_toolchain {
        true if is_badge => !text.contains(['|', ',']) && !text.contains("%7C"),
        true => !case.page.around(case.mention, 12).1.contains(|c: char| c.is_ascii_digit()),
        false => !case.document.path.to_lowercase().contains("releas"),
    };
    fault.fix = match is_badge {
        true => badge::fix(case, &written, &new, is_certain),
        false => case.fix(&written.to_string(), &new, is_certain),
    };
    fault.proof.manifest = Some(path.to_owned());
    fault.proof.loss = Some(Loss { removed_in: moment.commit, renamed_to: Some(new) });
    Ruling::faulty(reason.unwrap_or(Reason::VersionRisen), fault)
}
