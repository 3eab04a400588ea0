//! The staleness check's report. Scripts match its wording, which is that of the plugin that writes the index.

use std::io::Write;

use super::{View, findings};
use crate::cli::terminal::{BAD, BOLD, DIM, GOOD, Out, WARN, style_of};
use crate::engine::Checked;
use crate::formats::text::printable;
use crate::model::{CoverageStatus, Finding, Result, Rule, Standing};

const REBUILD: &str = "/sdlc-knowledge-base:kb-rebuild-indexes";

pub fn report(out: &mut Out, view: View, checked: &Checked) -> Result<()> {
    let run = &checked.run;
    if !run.applies {
        return Ok(writeln!(out, "{}", run.reason.as_deref().unwrap_or_default())?);
    }
    let setting = |name: &str| run.settings.get(name).and_then(|value| value.as_str());
    let title = format!("Knowledge base staleness check: {}", setting("library").unwrap_or_default());
    writeln!(out, "{}\n", out.paint.with(BOLD, title))?;
    let rows = [
        ("Files in library:", "files", ""),
        ("Index entries:", "entries", ""),
        ("Fresh:", "fresh", "  ✓"),
        ("Modified:", "modified", "  (drifted)"),
        ("Added:", "added", "  (not in index)"),
        ("Removed:", "removed", "  (deleted from library)"),
        ("Unreadable:", "unreadable", "  (not checked)"),
    ];
    let width = run.count("files").max(run.count("entries")).to_string().len();
    for (label, name, note) in rows.into_iter().filter(|(_, name, _)| *name != "unreadable" || run.count(name) > 0) {
        writeln!(out, "  {label:20} {:width$}{note}", run.count(name))?;
    }
    writeln!(out, "\n  {:20} {}", "Shelf-index path:", printable(setting("index").unwrap_or_default()))?;
    writeln!(
        out,
        "  {:20} {}\n",
        "Last regenerated:",
        setting("last_rebuilt").and_then(|time| time.get(..10)).unwrap_or("unknown")
    )?;

    let (listed, cut) = findings::listed(view, checked);
    let width = listed.iter().map(|finding| printable(&finding.subject).chars().count()).max().unwrap_or(0).min(48);
    listed.iter().try_for_each(|finding| line(out, view, checked, finding, width))?;
    findings::more(out, cut)?;
    write!(out, "{}", if listed.is_empty() { "" } else { "\n" })?;
    verdict(out, view, checked)
}

fn line(out: &mut Out, view: View, checked: &Checked, finding: &Finding, width: usize) -> Result<()> {
    let (now, since) = (checked.run.as_of, view.audit.since(checked, finding));
    let moved = |key, word| finding.text(key).map(|path| format!("renamed {word} {path}"));
    let notes = [
        finding.text("reason").filter(|reason| *reason != "content").map(str::to_owned),
        moved("renamed_to", "to").or_else(|| moved("renamed_from", "from")),
        match view.audit.cause(finding) {
            Some(commit) => Some(format!("since {}, {}", commit.sha.short(), findings::ago(since, now))),
            None => (now.days_since(since) > 0).then(|| format!("first seen {}", findings::ago(since, now))),
        },
        (finding.rule == Rule::UNUSED_WAIVER).then(|| finding.fix.to_string()),
    ];
    let notes = notes.into_iter().flatten().collect::<Vec<_>>().join("; ");
    let rule = out.paint.with(style_of(finding.severity), format!("{:10}", finding.rule));
    let new =
        if findings::is_new(checked, finding) { format!("  {}", out.paint.with(BAD, "new")) } else { String::new() };
    let details = out.paint.with(DIM, format!("{}  {notes}", finding.id).trim_end());
    Ok(writeln!(out, "  {rule} {:width$}  {details}{new}", printable(&finding.subject))?)
}

fn verdict(out: &mut Out, view: View, checked: &Checked) -> Result<()> {
    let (run, paint) = (&checked.run, out.paint);
    let (drifted, unreadable) =
        (run.count("modified") + run.count("added") + run.count("removed"), run.count("unreadable"));
    let partial = run
        .coverage
        .iter()
        .find(|coverage| coverage.status == CoverageStatus::Partial)
        .and_then(|coverage| coverage.reason.as_deref());
    match (drifted, partial) {
        (0, None) => return Ok(writeln!(out, "{}", paint.with(GOOD, "Shelf-index is fresh."))?),
        (0, _) => {}
        _ => writeln!(out, "{}", paint.with(BOLD, format!("Drift detected: {drifted} entries")))?,
    }
    if let Some(reason) = partial {
        let cure = if unreadable > 0 { Rule::UNREADABLE.fix } else { "" };
        writeln!(out, "{}", paint.with(WARN, format!("Not everything was checked: {reason}. {cure}").trim_end()))?;
    }
    if run.findings.iter().any(|finding| checked.counts(finding) && view.gate.stops(finding)) {
        writeln!(out, "{}", paint.with(BAD, "Drift detected. Strict mode is enabled — failing."))?;
        writeln!(out, "Run {REBUILD} to refresh, then re-run validation.")?;
    } else if drifted > 0 && run.findings.iter().any(Finding::is_drift) {
        writeln!(out, "Drift detected (warning only). Run {REBUILD} to refresh.")?;
    }
    match run.findings.iter().filter(|finding| finding.standing == Standing::Waived).count() {
        0 => Ok(()),
        waived => Ok(writeln!(out, "{waived} waived in driftbook.toml.")?),
    }
}
