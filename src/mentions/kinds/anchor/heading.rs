//! A fragment that names no heading of its page.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffOp};

use crate::formats::headings::{Anchors, Heading, letters};
use crate::formats::{layout, paths};
use crate::mentions::document::Document;
use crate::mentions::extract::{Form, Stance, path_shape};
use crate::mentions::facts::{Case, Fact, Moment};
use crate::mentions::kinds::link::{decoded, escaped, may_be_published};
use crate::mentions::kinds::work_note;
use crate::mentions::reason::{Reason, filters, first};
use crate::mentions::ruling::{Loss, Ruling, Support};
use crate::model::{Rule, Verdict};

/// How many times a heading is followed from one name to the next.
const MAX_RENAMES: usize = 5;
/// How many pages of a folder are searched for a heading.
const MAX_CHAPTERS: usize = 50;
/// A page's anchors are looked for among this many of its mentions.
const SAMPLED_MENTIONS: usize = 300;
const MANY_MISSING: usize = 8;
/// From 0 to 1, how alike two slugs must be for one to be a slip for the other.
const NEAR_MISS: f64 = 0.8;

struct Suspect<'a> {
    case: Case<'a>,
    fragment: &'a str,
    anchors: &'a Anchors,
    is_on_site: bool,
    /// The page had the heading while the link stood.
    was_true: bool,
}

/// The key under which the count of a page's missing headings is remembered.
#[derive(PartialEq, Eq, Hash)]
struct Missing(Arc<str>);

const FILTERS: filters!(Suspect) = &[
    (Reason::Placeholder, |suspect| {
        path_shape::has_placeholder_syntax(suspect.fragment) || suspect.fragment.contains(['/', '=', '!', '~'])
    }),
    (Reason::BackToTop, |suspect| !suspect.was_true && suspect.leads_to_the_top()),
    (
        Reason::GeneratedHeadings,
        |suspect| if suspect.was_true { suspect.anchors.has_includes } else { suspect.is_on_site },
    ),
    (Reason::InExample, |suspect| !suspect.was_true && suspect.case.mention.place.implied == Stance::Illustrative),
    (Reason::JoinedPage, |suspect| {
        suspect.is_unproven_on_own_page() && (suspect.is_in_a_page_beside() || suspect.is_one_of_many_missing())
    }),
    (Reason::StrayPage, |suspect| {
        suspect.is_unproven_on_own_page()
            && work_note::is_stray(suspect.case)
            && nearest(suspect.anchors, suspect.fragment).is_none()
    }),
];

impl Suspect<'_> {
    fn is_unproven_on_own_page(&self) -> bool {
        !self.was_true && self.case.mention.text.starts_with('#')
    }

    /// A chapter links to the other chapters of the book that it is joined into. A README is read by itself.
    fn is_in_a_page_beside(&self) -> bool {
        let Case { document, scene, files, trail, .. } = self.case;
        if document.folder().is_empty() || document.purpose.is_some() || work_note::is_front_page(document) {
            return false;
        }
        trail.note(Fact::ANY_DOCUMENT);
        let beside = scene.entries_at(document.folder()).take(MAX_CHAPTERS).map(|entry| &entry.document);
        let anchors = |other: &Document| files.parsed(&other.path, Anchors::parse).ok().flatten();
        let mut chapters =
            beside.filter(|other| other.folder() == document.folder()).filter_map(|other| anchors(other));
        chapters.any(|anchors| anchors.has(self.fragment))
    }

    /// A part of a generated reference links to the types of all the other parts.
    fn is_one_of_many_missing(&self) -> bool {
        let Case { document, page, scene, .. } = self.case;
        let fragments = page.mentions.iter().take(SAMPLED_MENTIONS).filter_map(|other| other.text.strip_prefix('#'));
        let count =
            || fragments.filter(|fragment| !self.anchors.has(&decoded(fragment))).collect::<FxHashSet<_>>().len();
        !work_note::is_front_page(document)
            && scene.memo.get(Missing(document.path.clone()), count) >= MANY_MISSING
            && nearest(self.anchors, self.fragment).is_none()
    }

    /// A browser goes to the top of a page for `#top`, and a forge has places and marks of its own there.
    fn leads_to_the_top(&self) -> bool {
        let (before, after) = self.case.page.around(self.case.mention, 60);
        let (before, after) = (before.to_lowercase(), after.to_lowercase());
        matches!(self.fragment, "top" | "readme" | "start-of-content" | "repo-content-pjax-container")
            || matches!(self.fragment, "gh-dark-mode-only" | "gh-light-mode-only" | "badge")
            || [" top](", "[top]("].iter().any(|label| before.ends_with(label))
            || after.split_once("</a>").is_some_and(|(label, _)| label.ends_with(" top"))
    }
}

pub fn judge(case: Case, file: &str, written_fragment: &str) -> Ruling {
    let fragment = &*decoded(written_fragment);
    let anchors = match case.files.parsed(file, Anchors::parse) {
        Ok(Some(anchors)) => anchors,
        Ok(None) => return Reason::OutOfSight.into(),
        Err(error) => return case.left(Rule::DEAD_ANCHOR, Reason::UnreadableFile, error.message),
    };
    // A forge shows a folder's README, so a folder with an index is a site's, even if its config is elsewhere.
    let has_index =
        |folder: &str| paths::ends_in(folder, "docs") && case.files.has_file(&paths::child(folder, "index.md"));
    let is_page = case.document.site.is_some()
        || paths::ancestors(&case.document.path).any(has_index)
        || file.ends_with(".mdx")
        || case.page.opening.has_title
        || may_be_published(case);
    let is_on_site = is_page && case.mention.form != Form::Url;
    let has = |anchors: &Anchors| anchors.has(fragment) || (is_on_site && anchors.has_loosely(fragment));
    if has(&anchors) {
        return Ruling::at(Reason::HeadingExists, file);
    }
    let written = case.written();
    let had_it = |blob| case.past.ask(blob, ("has anchor", fragment, is_on_site), |text| has(&Anchors::parse(text)));
    let loss = written.and_then(|written| case.past.stopped(file, written, had_it)).map(|(_, moment)| moment);
    if is_on_site && written.is_none() {
        return case.undecided(Rule::DEAD_ANCHOR, case.blind_spot().unwrap_or(Reason::MissingObjects));
    }
    let reason =
        match first(FILTERS, &Suspect { case, fragment, anchors: &anchors, is_on_site, was_true: loss.is_some() }) {
            Some(reason) if reason.verdict() == Verdict::Doubtful => reason,
            Some(reason) => return reason.into(),
            None if loss.is_some() => Reason::HeadingGone,
            None => Reason::NoSuchHeading,
        };
    let renamed = loss.and_then(|loss| present_name(case, file, fragment, loss, &anchors));
    let meant = renamed.or_else(|| nearest(&anchors, fragment));
    let actual = match (loss, renamed) {
        (_, Some((heading, _))) => format!("the heading is now \"{}\"", heading.title),
        (Some(_), None) => format!("{file} no longer has that heading"),
        (None, _) => format!("{file} has no such heading"),
    };
    let mut fault =
        case.fault(Rule::DEAD_ANCHOR, format!("`{}` leads to no heading: {actual}", case.mention.text), actual);
    fault.advice = match meant {
        Some((heading, true)) => format!("Change it to `#{}`.", heading.slug),
        Some((heading, false)) => {
            format!("If it means \"{}\", change it to `#{}`; otherwise remove the link.", heading.title, heading.slug)
        }
        None => "Link to the heading that has that content now, or remove the link.".into(),
    };
    // Generators make other slugs than a forge does of anything but plain words.
    let may_be_built = is_on_site || (layout::is_in(file, &["docs"]) && !layout::is_readme(file) && loss.is_none());
    let is_portable =
        |heading: &Heading| !may_be_built || heading.title.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ');
    fault.fix = meant.and_then(|(heading, is_certain)| {
        case.fix(
            &format!("#{written_fragment}"),
            &format!("#{}", escaped(&heading.slug)),
            is_certain && is_portable(heading),
        )
    });
    fault.confidence = case.confidence(Support::Full, if loss.is_some() { Support::Full } else { Support::None });
    fault.caused_by = loss.or(written).and_then(|moment| moment.commit);
    fault.proof.target = Some(file.to_owned());
    fault.proof.loss =
        loss.map(|loss| Loss { removed_in: loss.commit, renamed_to: renamed.map(|(heading, _)| heading.slug.clone()) });
    Ruling::faulty(reason, fault)
}

/// The heading that a lost one has become, and whether that is certain.
fn present_name<'h>(
    case: Case,
    file: &str,
    fragment: &str,
    loss: Moment,
    now: &'h Anchors,
) -> Option<(&'h Heading, bool)> {
    let (mut slug, mut loss, mut is_certain) = (fragment.to_owned(), loss, true);
    for _ in 0..MAX_RENAMES {
        let (new, is_sure) =
            case.past.ask_of_change(file, loss, ("heading now", &slug), |old, new| in_its_place(old, new, &slug))??;
        (slug, is_certain) = (new, is_certain && is_sure);
        if let Some(heading) = now.headings.iter().find(|heading| heading.slug == slug) {
            let has_rival = now.headings.iter().any(|other| other.slug != slug && other.slug.starts_with(fragment));
            return Some((heading, is_certain && !has_rival));
        }
        let had_it = |blob| case.past.ask(blob, ("anchor", &slug, false), |text| Anchors::parse(text).has(&slug));
        loss = case.past.stopped(file, loss, had_it)?.1;
    }
    None
}

/// The slug of the heading that an edit put in the place of another, and whether that is certain.
fn in_its_place(old_text: &str, new_text: &str, slug: &str) -> Option<(String, bool)> {
    let [old, new] = [old_text, new_text].map(|text| Anchors::parse(text).headings);
    let at = old.iter().position(|heading| heading.slug == slug || letters(&heading.slug) == letters(slug))?;
    let [old_slugs, new_slugs] =
        [&old, &new].map(|headings| headings.iter().map(|heading| &heading.slug).collect::<Vec<_>>());
    let replaced = similar::capture_diff_slices(Algorithm::Myers, &old_slugs, &new_slugs).into_iter();
    let (before, after) = replaced
        .filter(|op| matches!(op, DiffOp::Replace { .. }))
        .map(|op| (op.old_range(), op.new_range()))
        .find(|(before, _)| before.contains(&at))?;
    let likeness = |heading: &Heading| strsim::sorensen_dice(&heading.slug, &old[at].slug);
    let in_step = (before.len() == after.len())
        .then(|| &new[after.start + at - before.start])
        .filter(|heading| heading.level == old[at].level);
    let has_its_text = |heading: &&Heading| {
        first_line(old_text, &old[at]).is_some_and(|line| Some(line) == first_line(new_text, heading))
    };
    let mut with_its_text = new[after.clone()].iter().take(50).filter(has_its_text);
    if let (Some(heading), None) = (with_its_text.next(), with_its_text.next()) {
        return Some((heading.slug.clone(), true));
    }
    let alike =
        new[after].iter().filter(|heading| likeness(heading) >= 0.6).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let heading = alike.or(in_step.filter(|_| before.len() == 1))?;
    // An edit that changed the title and nothing else renamed the heading, however unlike the two titles are.
    let is_only_change = || old_text.replace(&old[at].title, &heading.title) == new_text;
    Some((heading.slug.clone(), in_step == Some(heading) && (likeness(heading) >= 0.6 || is_only_change())))
}

/// The first line of text under a heading.
fn first_line<'t>(text: &'t str, heading: &Heading) -> Option<&'t str> {
    let under = text.lines().skip_while(|line| !(line.starts_with('#') && line.ends_with(&heading.title))).skip(1);
    under.into_iter().find(|line| !line.trim().is_empty()).filter(|line| !line.starts_with("```"))
}

/// The present heading that a fragment most resembles, and whether only punctuation tells them apart.
fn nearest<'h>(anchors: &'h Anchors, fragment: &str) -> Option<(&'h Heading, bool)> {
    let wanted = letters(fragment);
    let mut same = anchors.headings.iter().filter(|heading| letters(&heading.slug) == wanted);
    if let Some(heading) = same.next() {
        return Some((heading, same.next().is_none()));
    }
    let scored =
        anchors.headings.iter().take(2000).map(|heading| (strsim::sorensen_dice(&heading.slug, fragment), heading));
    scored
        .filter(|(likeness, _)| *likeness >= NEAR_MISS)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, heading)| (heading, false))
}
