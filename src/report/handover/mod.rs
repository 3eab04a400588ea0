//! The handover: what the next maintainer needs to know at a release.

mod actions;
mod items;
mod verdict;

use askama::Template;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::items::{Item, Lists};
use super::escape::{Prose, code};
use super::gaps::{self, Gap};
use super::rows::{Claim, Source};
use super::tally::Tone;
use super::{Scope, render, words};
use crate::model::{
    CommitId, Day, Finding, FindingId, Result, Rule, Run, Severity, Standing, Status, Time, count, span_of_days,
};
use crate::policy::{Comparison, Gate};

/// The most rows of one list in a document. JSON has them all.
const MOST: usize = 100;

/// One end of a range.
#[derive(Serialize)]
pub struct Mark {
    pub name: String,
    pub commit: CommitId,
}

/// A range whose commits have all been recorded.
pub struct Release {
    /// `None` if no release came before.
    pub from: Option<Mark>,
    pub to: Mark,
    pub commits: FxHashSet<CommitId>,
    /// The runs of `to`.
    pub runs: Vec<Run>,
    pub comparison: Comparison,
    pub is_shallow: bool,
}

/// A row of `handover/waivers`.
#[derive(Serialize, Deserialize)]
struct Waiver {
    rule: Rule,
    path: Option<String>,
    subject: String,
    reason: String,
    until: Option<Day>,
    days_left: Option<i64>,
}

pub struct Handover {
    project: String,
    now: Time,
    release: Release,
    lists: Lists,
    sources: Vec<Source>,
    claims: Vec<Claim>,
    waivers: Vec<Waiver>,
    gaps: Vec<Gap>,
}

#[derive(Template)]
#[template(path = "handover.md", escape = "markdown")]
struct AsMarkdown<'a> {
    it: &'a Handover,
}

#[derive(Template)]
#[template(path = "handover.html", escape = "page")]
struct AsHtml<'a> {
    it: &'a Handover,
}

impl Handover {
    pub fn read(scope: Scope, mut release: Release) -> Result<Self> {
        let runs: Vec<_> = release.runs.iter().filter_map(|run| run.id).collect();
        let mut handover = Self {
            project: scope.project.unwrap_or_default().to_owned(),
            now: scope.now,
            lists: Lists::read(scope, std::mem::take(&mut release.comparison), &release)?,
            sources: scope.rows("source-health")?,
            claims: Vec::new(),
            waivers: scope.rows_with("handover/waivers", json!({ "runs": runs }))?,
            gaps: gaps::read(scope, Some(&runs))?,
            release,
        };
        let counts = |claim: &Claim| {
            let is_waived = claim.waived != 0 || handover.is_waived(Rule::CLAIM_CONTRADICTED, &claim.subject);
            handover.release.commits.contains(&claim.sha) && !is_waived
        };
        handover.claims = scope.rows("contradicted-claims")?.into_iter().filter(counts).collect();
        Ok(handover)
    }

    pub fn markdown(&self) -> Result<String> {
        render(&AsMarkdown { it: self })
    }

    pub fn html(&self) -> Result<String> {
        render(&AsHtml { it: self })
    }

    /// `finding` gives a finding the JSON that it has everywhere else, from the time since which it has stood.
    pub fn json(&self, finding: impl Fn(&Finding, Time) -> Value) -> Value {
        let list = |items: &[Item], key: &str| -> Value {
            let with_commit = |item: &Item| {
                let mut value = finding(&item.finding, item.since);
                value[key] = json!(item.commit);
                value
            };
            items.iter().map(with_commit).collect()
        };
        json!({
            "project": self.project,
            "as_of": self.now,
            "from": self.release.from,
            "to": self.release.to,
            "commits": self.release.commits.len(),
            "verdict": self.verdict(),
            "tone": self.tone(),
            "opened": list(&self.lists.opened, "cause"),
            "resolved": list(&self.lists.resolved, "fixed_by"),
            "carried": list(&self.lists.carried, "cause"),
            "not_checked": list(&self.lists.not_checked, "cause"),
            "sources": self.sources,
            "contradicted_claims": self.claims,
            "waivers": self.waivers,
            "gaps": self.gaps,
            "notes": self.notes(),
            "next_actions": self.actions(),
        })
    }

    /// Whether anything that the verdict counts fails the gate.
    pub fn is_stopped_by(&self, gate: Gate) -> bool {
        let Some(least) = gate.fail_on else { return false };
        self.open_today().any(|finding| finding.severity >= least)
            || self.ailing_sources().any(|(_, rule)| rule.severity >= least)
            || !self.claims.is_empty()
    }

    /// The first check that could not run at the end of the range.
    pub fn broken_run(&self) -> Option<&Run> {
        self.release.runs.iter().find(|run| run.status == Status::Error)
    }

    pub fn is_empty_range(&self) -> bool {
        self.release.commits.is_empty()
    }

    /// What the range brought, but for findings about commits, which have a section of their own.
    fn brought(&self) -> Vec<&Item> {
        self.lists.opened.iter().filter(|item| !item.finding.rule.event).collect()
    }

    fn open(&self) -> impl Iterator<Item = &Item> {
        self.brought().into_iter().chain(&self.lists.carried)
    }

    /// What was open at the start, and is neither known to be fixed nor waived.
    fn undecided(&self) -> Vec<&Item> {
        self.lists.not_checked.iter().filter(|item| item.finding.standing != Standing::Waived).collect()
    }

    /// Findings whose waivers have expired.
    fn lapsed(&self) -> impl Iterator<Item = &Finding> {
        let expired: FxHashSet<_> = self.waivers.iter().filter(|waiver| waiver.has_expired()).map(Waiver::id).collect();
        self.release.runs.iter().flat_map(|run| &run.findings).filter(move |finding| expired.contains(&finding.id))
    }

    /// What is open at the end of the range, and what was waived then but is so no longer.
    fn open_today(&self) -> impl Iterator<Item = &Finding> {
        let reopened = self.lapsed().filter(|finding| finding.standing == Standing::Waived && !finding.rule.event);
        self.open().map(|item| &item.finding).chain(reopened)
    }

    fn is_waived(&self, rule: Rule, subject: &str) -> bool {
        self.waivers.iter().any(|waiver| waiver.rule == rule && waiver.subject == subject && !waiver.has_expired())
    }

    fn serious(&self) -> usize {
        self.open_today().filter(|finding| finding.severity >= Severity::High).count()
    }

    /// What the reader should know about the range itself.
    fn notes(&self) -> Vec<Prose> {
        let judged_on = self.release.runs.iter().map(|run| run.as_of).max().unwrap_or(self.now).day();
        let back_then = format!("Whether a file was too old is judged as of {judged_on}, the day of the last commit.");
        let notes = [
            (judged_on != self.now.day(), back_then.as_str()),
            (
                self.is_empty_range(),
                "The range is empty, since both ends are one commit. Give `--from` an earlier one.",
            ),
            (
                self.release.from.is_none(),
                "No release tag comes before this commit, so the range is the whole history.",
            ),
            (self.release.is_shallow, "This clone is shallow, so older releases and dead references may be missed."),
        ];
        notes.into_iter().filter(|note| note.0).map(|note| Prose(note.1.into())).collect()
    }
}

impl Waiver {
    fn id(&self) -> FindingId {
        FindingId::of(self.rule, self.path.as_deref(), &self.subject)
    }

    fn has_expired(&self) -> bool {
        self.days_left.is_some_and(|days| days < 0)
    }

    fn expiry(&self) -> String {
        match self.until.zip(self.days_left) {
            None => "never".into(),
            Some((day, ..0)) => format!("expired after {day}"),
            Some((day, 0)) => format!("{day}, today"),
            Some((day, days)) => format!("{day}, in {}", span_of_days(days)),
        }
    }

    fn about(&self) -> String {
        words::about(&self.subject, self.path.as_deref())
    }
}
