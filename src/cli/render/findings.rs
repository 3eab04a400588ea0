//! Findings as text: where, what, since when and why, and what to do.

use std::io::Write;

use super::View;
use crate::cli::terminal::{BAD, BOLD, DIM, Out, style_of};
use crate::engine::Checked;
use crate::formats::text::printable;
use crate::model::{Commit, Finding, Result, Time, span_of_days};

/// How many findings a check lists without `--all`.
pub const LISTED: usize = 50;

/// "7 months ago", or "today".
pub fn ago(time: Time, now: Time) -> String {
    match now.days_since(time) {
        ..1 => "today".into(),
        days => format!("{} ago", span_of_days(days)),
    }
}

/// A commit in a line: its id, date and subject.
pub fn commit_line(commit: &Commit, now: Time) -> String {
    let cut = commit
        .subject
        .char_indices()
        .nth(72)
        .map_or(commit.subject.clone(), |(at, _)| format!("{}…", &commit.subject[..at]));
    format!("{} on {} ({}): {cut}", commit.sha.short(), commit.committed_at.day(), ago(commit.committed_at, now))
}

/// Whether to flag a finding as new: since the base under `--new-since`, else since the last run.
pub fn is_new(checked: &Checked, finding: &Finding) -> bool {
    match (&checked.new, &checked.change) {
        (Some(new), _) => new.contains(&finding.id),
        (None, Some(change)) => !finding.rule.event && !change.known.contains_key(&finding.id),
        (None, None) => false,
    }
}

/// The open findings to list, and how many are left out. New and severe ones are the last to be cut.
pub fn listed<'c>(view: View, checked: &'c Checked) -> (Vec<&'c Finding>, usize) {
    let mut open: Vec<_> = checked.run.open_findings().collect();
    let total = open.len();
    if !view.all && total > LISTED {
        open.sort_by_key(|finding| std::cmp::Reverse((is_new(checked, finding), finding.severity)));
        open.truncate(LISTED);
    }
    let cut = total - open.len();
    (open, cut)
}

pub fn more(out: &mut Out, cut: usize) -> Result<()> {
    if cut > 0 {
        writeln!(out, "  and {cut} more; --all lists them.")?;
    }
    Ok(())
}

/// A run's open findings, grouped by file.
pub fn by_file(out: &mut Out, view: View, checked: &Checked) -> Result<()> {
    let (mut findings, cut) = listed(view, checked);
    let group =
        |finding: &Finding| finding.path.clone().map_or_else(|| (1, finding.probe.to_string()), |path| (0, path));
    findings.sort_by_cached_key(|finding| (group(finding), finding.line));
    for file in findings.chunk_by(|a, b| group(a) == group(b)) {
        writeln!(out, "{}", out.paint.with(BOLD.underline(), group(file[0]).1))?;
        file.iter().try_for_each(|finding| one(out, view, checked, finding))?;
        writeln!(out)?;
    }
    more(out, cut)
}

fn one(out: &mut Out, view: View, checked: &Checked, finding: &Finding) -> Result<()> {
    let (paint, now) = (out.paint, checked.run.as_of);
    let place = finding.place().map(|place| format!("{}  ", printable(&place))).unwrap_or_default();
    let new = if is_new(checked, finding) { format!("  {}", paint.with(BAD, "new")) } else { String::new() };
    writeln!(
        out,
        "  {place}{}  {}{new}",
        paint.with(style_of(finding.severity), finding.severity),
        paint.with(DIM, format!("{} {}", finding.rule, finding.id))
    )?;
    let age = finding
        .age_days(now)
        .filter(|days| *days > 0)
        .map(|days| format!(" ({} ago)", span_of_days(days)))
        .unwrap_or_default();
    writeln!(out, "    {}{age}.", printable(finding.message.trim_end_matches('.')))?;
    match (view.audit.cause(finding), view.audit.since(checked, finding)) {
        (Some(commit), _) => {
            writeln!(out, "    {} {}", paint.with(DIM, "Cause:"), printable(&commit_line(commit, now)))?
        }
        (None, since) if now.days_since(since) > 0 => {
            writeln!(out, "    {} {} ({})", paint.with(DIM, "First seen:"), since.day(), ago(since, now))?
        }
        (None, _) => {}
    }
    Ok(writeln!(out, "    {} {}", paint.with(DIM, "Fix:"), printable(&finding.fix))?)
}
