//! What a page says about itself: in its frontmatter, in its first lines, and in comments meant for driftbook.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::cues::{has, starts, words};
use super::wording;
use crate::formats::{markdown, yaml};

/// How much of a page counts as its opening, in lines that are not blank.
const OPENING_LINES: usize = 8;
/// A project's own skill seldom names a licence, an author or where it came from.
const PUBLISHER_KEYS: &[&str] = &["license", "author", "source", "origin", "homepage"];
#[rustfmt::skip]
const ROUTE_KEYS: &[&str] = &[
    "slug", "id", "url", "permalink", "aliases", "alias", "redirect_from", "redirects", "path",
];
#[rustfmt::skip]
const THIS_PAGE: &[&str] = &[
    "this document", "this doc", "this page", "this file", "this guide", "this plan", "this spec", "this design",
    "this note", "this proposal", "this documentation", "this readme", "these docs", "these notes", "this section",
    "this historical", "this functionality", "this content", "content below",
    "this feature", "this package", "this project", "kept for", "preserved for", "retained for",
];
#[rustfmt::skip]
const HISTORICAL: &[&str] = &[
    "historical", "archived", "superseded", "obsolete", "outdated", "out of date", "deprecated", "no longer maintained",
    "no longer accurate", "been removed", "was removed", "were removed", "retired", "legacy", "been moved",
];
/// The first word of a title, where a number or a colon follows it.
const RECORD_TITLES: &[&str] = &["adr", "rfc", "rfd", "kep", "prd", "proposal", "plan", "postmortem", "decision"];
/// How a generator's warning starts, and how it ends. That of MkDocs ends with its indentation, and a quotation with its marks.
const WARNINGS: [(&str, &str); 5] = [
    (":::", ":::"),
    ("{% hint", "{% endhint"),
    ("<Warning", "</Warning"),
    ("<Note", "</Note"),
    ("<Callout", "</Callout"),
];
#[rustfmt::skip]
const CAVEATS: &[&str] = &[
    "deprecated", "no longer", "outdated", "out of date", "older versions", "superseded", "legacy", "generated :",
    "not ready", "not implemented", "not yet implemented", "draft", "snapshot", "earlier version", "older version",
];
const UPKEEP: &[&str] = &["last", "update", "verified", "reviewed", "version", "更新"];
/// Further down, a warning is as often about one thing that its section no longer uses.
const SECTION_CAVEATS: &[&str] = &["outdated", "out of date", "since been removed", "historical"];

/// A page's own word that it is a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notice {
    /// `<!-- driftbook: record -->`.
    Comment,
    Title,
    Historical,
    Dated,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Opening {
    pub notice: Option<Notice>,
    /// Its first lines warn that some of it is old or is yet to come, or name the day of which it was true.
    pub has_caveat: bool,
    /// Its frontmatter is that of a skill that was written for others to install.
    pub is_published: bool,
    /// Its frontmatter has a title, as the page of a site has.
    pub has_title: bool,
    /// The `name` in its frontmatter.
    pub name: Option<String>,
    /// Other addresses that its frontmatter gives it on a site.
    pub routes: Vec<String>,
    /// The lines that `ignore-next-line` covers, in order.
    pub(super) ignored: Vec<RangeInclusive<u32>>,
}

impl Opening {
    pub(super) fn of(text: &str) -> Self {
        let front = yaml::frontmatter(text).ok().flatten();
        let mut opening = Self::default();
        let (mut is_route, mut is_finished) = (false, false);
        for line in front.iter().flat_map(|front| front.text.lines()) {
            let pair = yaml::top_level_pair(line.trim_start());
            if let Some((key, value)) = pair {
                opening.is_published |= PUBLISHER_KEYS.iter().any(|known| known.eq_ignore_ascii_case(key));
                opening.has_title |= key == "title";
                opening.name = opening.name.or_else(|| (key == "name").then(|| markdown::bare_value(value).to_owned()));
                is_finished |= key == "completed"
                    || key.ends_with("generated_at")
                    || (key == "status"
                        && ["completed", "complete", "done", "implemented"].contains(&markdown::bare_value(value)));
                is_route = ROUTE_KEYS.contains(&key);
            }
            let values = pair.map_or(line, |(_, value)| value).split([',', '[', ']', '"', '\'', ' ']);
            opening.routes.extend(values.filter(|value| is_route && value.len() > 1).map(str::to_owned));
        }
        let lines = text[front.map_or(0, |front| front.body_offset)..].lines().filter(|line| !line.trim().is_empty());
        let lines: Vec<_> = lines.take(OPENING_LINES).take_while(|line| !line.starts_with("```")).collect();
        opening.notice = lines.iter().find_map(|line| notice(line));
        opening.has_caveat = warns_of(lines.iter().copied(), CAVEATS) || lines.iter().any(|line| is_stamp(line));
        opening.notice = opening.notice.or(is_finished.then_some(Notice::Dated));
        if text.contains("driftbook:") {
            opening.read_comments(text);
        }
        opening
    }

    /// A comment counts on a line of its own, and not in a fence, where it is only shown.
    fn read_comments(&mut self, text: &str) {
        let (mut fence, mut is_next) = (None::<(&str, Option<u32>)>, false);
        for (number, line) in (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty()) {
            let marks = &line[..line.len() - line.trim_start_matches(['`', '~']).len()];
            let comment = line.strip_prefix("<!--").or_else(|| line.strip_prefix("{/*"));
            let order =
                comment.and_then(|comment| comment.trim_start().strip_prefix("driftbook:")).map(str::trim_start);
            match (fence, order) {
                (Some((opener, ignored_from)), _) if marks.starts_with(opener) && marks == line => {
                    self.ignored.extend(ignored_from.map(|from| from..=number));
                    fence = None;
                }
                (Some(_), _) => {}
                (None, _) if marks.len() >= 3 && !line[marks.len()..].contains('`') => {
                    fence = Some((marks, is_next.then_some(number)))
                }
                (None, Some(order)) if order.starts_with("record") => self.notice = Some(Notice::Comment),
                (None, _) => self.ignored.extend(is_next.then_some(number..=number)),
            }
            is_next = fence.is_none() && order.is_some_and(|order| order.starts_with("ignore-next-line"));
        }
    }
}

fn warns_of<'t>(lines: impl Iterator<Item = &'t str>, caveats: &[&str]) -> bool {
    let (mut closer, mut is_indented) = (None, false);
    let mut warning = lines.filter(|line| {
        let opened = WARNINGS.iter().find(|(opener, _)| line.starts_with(opener));
        is_indented = line.starts_with("!!!") || (is_indented && line.starts_with([' ', '\t']));
        let is_inside = closer.is_some() || opened.is_some() || is_indented || line.starts_with('>');
        closer = match closer {
            Some(end) => Some(end).filter(|end| !line.contains(end)),
            None => opened.filter(|(opener, end)| !line[opener.len()..].contains(end)).map(|(_, end)| *end),
        };
        is_inside
    });
    warning.any(|line| has(&words(&line[..line.floor_char_boundary(wording::REACH)]), caveats))
}

/// A label in bold with a day, as in "**Measured on** 2026-07-25", in any language. A kept page says when it was last seen to.
fn is_stamp(line: &str) -> bool {
    let line = &line[..line.floor_char_boundary(wording::REACH)];
    let is_upkeep = |lower: String| UPKEEP.iter().any(|word| lower.contains(word));
    let is_day = |word: &str| word.len() == 10 && word.starts_with("20") && word.matches('-').count() == 2;
    line.starts_with("**")
        && line.split(|c: char| !c.is_ascii_digit() && c != '-').any(is_day)
        && !is_upkeep(line.to_lowercase())
}

/// Whether the text under a heading opens with a warning that it is old.
pub(super) fn warns_of_age(section: &str) -> bool {
    let lines = section.lines().filter(|line| !line.trim().is_empty()).take(OPENING_LINES);
    warns_of(lines.take_while(|line| !line.starts_with(['#', '`'])), SECTION_CAVEATS)
}

fn notice(line: &str) -> Option<Notice> {
    let line = &line[..line.floor_char_boundary(wording::REACH)];
    if calls_page_historical(line) {
        return Some(Notice::Historical);
    }
    if line.strip_prefix("# ").is_some_and(is_a_records_title) {
        return Some(Notice::Title);
    }
    if line.starts_with('#') && line.ends_with("Executive Summary") {
        return Some(Notice::Dated);
    }
    let (key, value) = markdown::key_value(line.trim_start_matches(['>', '#']))?;
    let has_year =
        value.split(|c: char| !c.is_ascii_digit()).any(|number| number.len() == 4 && number.starts_with("20"));
    (has_year && ["date", "created", "written", "compiled", "completed", "completion date"].contains(&key.as_str()))
        .then_some(Notice::Dated)
}

/// "ADR 12: Queues" or "Proposal: Queues". "RFC 9110: Support" is about a standard, and "plan: preview" about a command.
fn is_a_records_title(title: &str) -> bool {
    let is_a_standard =
        |label: &str| label.strip_prefix("RFC ").and_then(|number| number.parse().ok()) >= Some(1000u32);
    let label = title
        .split_once(':')
        .filter(|(label, _)| label.starts_with(char::is_uppercase) && !is_a_standard(label))
        .map(|(label, _)| label.trim_end_matches(|c: char| c.is_ascii_digit() || " -".contains(c)));
    label.is_some_and(|label| RECORD_TITLES.iter().any(|known| known.eq_ignore_ascii_case(label)))
}

/// Whether one of a page's first lines says that the page describes the past.
fn calls_page_historical(line: &str) -> bool {
    let lower = line.to_lowercase();
    if !HISTORICAL.iter().any(|cue| lower.contains(cue)) {
        return false;
    }
    let line = words(line);
    let is_about_page =
        |sentence: &str| has(&format!(" {sentence} "), THIS_PAGE) && has(&format!(" {sentence} "), HISTORICAL);
    let label = line.trim_start_matches(|c: char| !c.is_alphabetic());
    let label = ["status", "note", "warning", "important"]
        .iter()
        .fold(label, |label, key| label.trim_start_matches(key).trim_start_matches([' ', ':', '-', '.']));
    line.split(" . ").any(is_about_page)
        || (starts(label, HISTORICAL) && !lower.starts_with('#'))
        || has(&line, &["( historical )", "( archived )", "( deprecated )", "( superseded )"])
}
