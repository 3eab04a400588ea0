//! From the faults of a document's mentions to its findings: one for each rule and subject.

use rustc_hash::FxHashMap;

use super::document::{Document, Purpose, original};
use super::extract::{Mention, Page};
use super::ruling::{DOUBTFUL, Fault, Ruling};
use crate::model::{Finding, Probe, Quote, Verdict};
use crate::snapshot::Snapshot;

type Faulty<'a> = (&'a Mention, &'a Ruling, &'a Fault);

pub fn of(document: &Document, page: &Page, rulings: &[Ruling], snapshot: &Snapshot) -> Vec<Finding> {
    let mut groups = FxHashMap::<_, Vec<Faulty>>::default();
    for (mention, ruling) in page.mentions.iter().zip(rulings) {
        if let Some(fault) = ruling.fault.as_deref() {
            groups.entry((fault.rule, fault.subject.as_str())).or_default().push((mention, ruling, fault));
        }
    }
    let mut findings: Vec<_> = groups.into_values().map(|group| finding(document, page, &group, snapshot)).collect();
    findings.sort_by(|a, b| (a.line, &a.subject, a.rule.name).cmp(&(b.line, &b.subject, b.rule.name)));
    findings
}

/// The first broken mention speaks for all, and the finding has the line of each. Doubtful ones count only alone.
fn finding(document: &Document, page: &Page, group: &[Faulty], snapshot: &Snapshot) -> Finding {
    let broken = group.iter().filter(|(_, ruling, _)| ruling.verdict() == Verdict::Broken);
    let &(mention, ruling, fault) = broken.clone().next().unwrap_or(&group[0]);
    let mut lines: Vec<_> = std::iter::once(mention.line).chain(broken.map(|(mention, ..)| mention.line)).collect();
    lines.dedup();
    let mut finding = Finding::new(fault.rule, Some(&document.path), &fault.subject, &fault.message)
        .line(mention.line)
        .confidence(if ruling.verdict() == Verdict::Broken { fault.confidence } else { DOUBTFUL })
        .fix(fault.advice.clone())
        .caused_by(fault.caused_by)
        .basis(fault.basis.unwrap_or_else(|| snapshot.basis(&document.path)));
    finding.evidence = fault.proof.evidence();
    // A line of JSON may hold a token too.
    let quote = match page.quote(mention) {
        quote if document.is(Purpose::Settings) => {
            Quote { before: String::new(), mention: mention.text.to_string(), after: String::new(), ..quote }
        }
        quote => quote,
    };
    finding = finding.with("lines", lines).with("quote", quote);
    if ruling.verdict() == Verdict::Doubtful {
        finding = finding.with("doubt", ruling.reason.explanation());
    }
    if fault.rule.probe == Some(Probe::DocAudit) { finding.with("page", original(&document.path)) } else { finding }
}
