//! An audit for a person: what changed, each check's report, then the verdict.

use std::io::Write;

use super::findings::LISTED;
use super::{View, grounding, probes, staleness};
use crate::cli::terminal::{BAD, BOLD, DIM, GOOD, Out, WARN};
use crate::engine::Checked;
use crate::model::{Finding, Kind, Result, Severity, Standing, Status, count};

pub fn audit(out: &mut Out, view: View) -> Result<()> {
    let runs = &view.audit.runs;
    if runs.iter().all(|checked| checked.run.status == Status::Error) {
        return Ok(());
    }
    change(out, view)?;
    let is_whole_audit = runs.len() > 1;
    for checked in
        runs.iter().filter(|checked| checked.run.status != Status::Error && (checked.run.applies || !is_whole_audit))
    {
        match checked.run.kind {
            Kind::Staleness => staleness::report(out, view, checked)?,
            Kind::Grounding => grounding::report(out, view, checked)?,
            Kind::Probe => probes::report(out, view, checked)?,
        }
        if is_whole_audit {
            writeln!(out)?;
        }
    }
    if is_whole_audit {
        left_out(out, runs)?;
    }
    if is_whole_audit || runs.iter().any(|checked| checked.run.kind == Kind::Probe) {
        totals(out, view)?;
    }
    gate(out, view)
}

/// New, fixed and still open since the last comparable run.
fn change(out: &mut Out, view: View) -> Result<()> {
    let compared = || view.audit.runs.iter().filter_map(|checked| Some((&checked.run, checked.change.as_ref()?)));
    let lasting = || {
        compared().flat_map(|(run, change)| {
            run.open_findings()
                .filter(|finding| !finding.rule.event)
                .map(|finding| change.known.contains_key(&finding.id))
        })
    };
    let (new, carried) = (lasting().filter(|known| !known).count(), lasting().filter(|known| *known).count());
    let fixed: Vec<&Finding> = compared().flat_map(|(_, change)| &change.resolved).collect();
    if new + carried + fixed.len() == 0 {
        return Ok(());
    }
    let part =
        |number: usize, what, style| out.paint.with(if number > 0 { style } else { DIM }, format!("{number} {what}"));
    let parts = [part(new, "new", BAD), part(fixed.len(), "resolved", GOOD), part(carried, "still open", WARN)];
    writeln!(out, "Since the last run: {}.", parts.join(", "))?;
    let shown = if view.all { fixed.len() } else { fixed.len().min(LISTED / 5) };
    for finding in &fixed[..shown] {
        let place = finding
            .path
            .as_ref()
            .filter(|path| !path.ends_with(&finding.subject))
            .map(|path| format!(" in {path}"))
            .unwrap_or_default();
        writeln!(
            out,
            "  {} {}",
            out.paint.with(GOOD, "resolved"),
            out.paint.with(Default::default(), format!("{}{place} ({})", finding.subject, finding.rule))
        )?;
    }
    if shown < fixed.len() {
        writeln!(out, "  and {} more; --all lists them.", fixed.len() - shown)?;
    }
    Ok(writeln!(out)?)
}

/// The checks that do not apply, in a line.
fn left_out(out: &mut Out, runs: &[Checked]) -> Result<()> {
    let absent = runs.iter().map(|checked| &checked.run).filter(|run| !run.applies && run.status == Status::Skipped);
    let notes: Vec<_> = absent
        .map(|run| format!("{} ({})", run.kind, first_clause(run.reason.as_deref().unwrap_or_default())))
        .collect();
    if !notes.is_empty() {
        writeln!(out, "{}", out.paint.with(DIM, format!("Does not apply: {}.", notes.join(", "))))?;
    }
    Ok(())
}

fn first_clause(reason: &str) -> String {
    let clause =
        [". ", "; "].iter().fold(reason, |text, end| text.split(end).next().unwrap_or(text)).trim_end_matches('.');
    clause.strip_prefix("No ").map_or_else(|| clause.to_owned(), |rest| format!("no {rest}"))
}

fn totals(out: &mut Out, view: View) -> Result<()> {
    let findings = || view.audit.runs.iter().flat_map(|checked| &checked.run.findings);
    let by_severity = <Severity as strum::VariantArray>::VARIANTS.iter().rev().map(|&severity| {
        (findings().filter(|finding| finding.is_open() && finding.severity == severity).count(), severity)
    });
    let parts: Vec<_> = by_severity
        .filter(|(number, _)| *number > 0)
        .map(|(number, severity)| format!("{number} {severity}"))
        .collect();
    let status = |wanted| view.audit.runs.iter().any(|checked| checked.run.status == wanted);
    let verdict = match findings().filter(|finding| finding.is_open()).count() {
        0 if status(Status::Error) => out.paint.with(WARN, "No open findings in the checks that could run."),
        0 if status(Status::Clean) => out.paint.with(GOOD, "No open findings."),
        0 => out.paint.with(WARN, "Nothing was checked."),
        open => out.paint.with(BOLD, format!("{}: {}.", count(open, "open finding"), parts.join(", "))),
    };
    write!(out, "{verdict}")?;
    for (standing, note) in [(Standing::Waived, ""), (Standing::Deferred, " as uncertain (--format json has them)")] {
        match findings().filter(|finding| finding.standing == standing).count() {
            0 => {}
            number => write!(out, " {number} {standing}{note}.")?,
        }
    }
    if !parts.is_empty() {
        write!(out, " `driftbook why ID` tells the story of one.")?;
    }
    Ok(writeln!(out)?)
}

fn gate(out: &mut Out, view: View) -> Result<()> {
    let is_told_already =
        matches!(&view.audit.runs[..], [only] if only.run.kind == Kind::Staleness) && view.new_since.is_none();
    let new = view.new_since.map(|base| format!(" new since {base}")).unwrap_or_default();
    let line = match (view.gate.fail_on, view.stopping()) {
        _ if is_told_already => return Ok(()),
        (Some(least), 0) if view.new_since.is_some() => {
            out.paint.with(GOOD, format!("Passed: nothing of {least} severity or above is{new}."))
        }
        (Some(least), stopping @ 1..) => {
            out.paint.with(BAD, format!("Failed: {} of {least} severity or above{new}.", count(stopping, "finding")))
        }
        _ => return Ok(()),
    };
    Ok(writeln!(out, "{line}")?)
}
