//! One document with a verdict on each of its mentions.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::document::Purpose;
use super::extract::{Form, Mention, Notice, Page};
use super::facts::{Case, Entry, Fact, Past, Scene, Trail};
use super::reason::Reason;
use super::ruling::{Fix, Gap, Loss, Ruling};
use super::{findings, kinds};
use crate::model::{DocumentRow, Error, Finding, FindingId, MentionKind, MentionRow, Role, Tally, Verdict};
use crate::snapshot::Snapshot;

#[derive(Serialize, Deserialize)]
pub struct Judged {
    pub(super) entry: Entry,
    /// It gives the document's role, which the text may have changed from what the path says.
    pub reason: Reason,
    #[serde(skip)]
    pub row: Arc<DocumentRow>,
    /// Of both probes, in the order of their lines.
    #[serde(skip)]
    pub findings: Arc<[Finding]>,
    #[serde(skip)]
    pub gaps: Vec<Arc<Gap>>,
    pub warnings: Vec<String>,
    /// git lacked an object that a verdict needed.
    pub lacks_objects: bool,
    /// One for each mention, or none if the document is not checked.
    rulings: Vec<Ruling>,
    /// Each fact with a mention that rests on it, in the order of the facts.
    rests_on: Vec<(Fact, u32)>,
}

/// A mention with its verdict.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    path: &'a Arc<str>,
    page: &'a Page,
    mention: &'a Mention,
    ruling: &'a Ruling,
}

impl Judged {
    pub(super) fn new(entry: &Entry, scene: &Scene) -> Self {
        let (document, mut warnings) = (&entry.document, Vec::new());
        let page = entry.page.as_ref().and_then(|page| page.as_deref().ok());
        let is_fetched = document.is(Purpose::Routine)
            && kinds::is_fetched(scene.snapshot, document, |warning| warnings.push(warning));
        let reason = match page.and_then(|page| page.opening.notice) {
            Some(Notice::Comment) => Reason::RecordComment,
            Some(Notice::Title) if document.reason == Reason::DescribesProject => Reason::RecordTitle,
            Some(Notice::Historical) if document.reason == Reason::DescribesProject => Reason::HistoricalNotice,
            Some(Notice::Dated) if document.reason == Reason::DescribesProject => Reason::DatedOpening,
            Some(Notice::Generated) if document.reason == Reason::DescribesProject && !document.folder().is_empty() => {
                Reason::GeneratedClient
            }
            _ if is_fetched => Reason::FetchedSkill,
            _ => document.reason,
        };
        // The findings of a fetched skill are deferred, so that they can be looked at.
        let is_checked = match reason.role() {
            Role::Record => false,
            _ if is_fetched => document.is_core,
            role => role != Role::Foreign,
        };
        let all = 0..page.filter(|_| is_checked).map_or(0, |page| page.mentions.len() as u32);
        let lacks_objects = entry.page.as_ref().is_some_and(|page| page.as_ref().is_err_and(Error::is_missing_object));
        let (row, findings, gaps, rests_on) = Default::default();
        let rulings = vec![Reason::NeverHad.into(); all.len()];
        let mut judged =
            Self { entry: entry.clone(), reason, row, findings, gaps, warnings, lacks_objects, rulings, rests_on };
        judged.rule_on(all, scene);
        judged.sum_up(scene.snapshot);
        judged
    }

    /// The mentions that rest on any of some facts, in order.
    pub(super) fn resting_on(&self, facts: &FxHashSet<Fact>) -> Vec<u32> {
        let mut stale = Vec::new();
        if facts.len() * 8 < self.rests_on.len() {
            for fact in facts {
                let from = self.rests_on.partition_point(|(known, _)| known < fact);
                stale.extend(
                    self.rests_on[from..].iter().take_while(|(known, _)| known == fact).map(|(_, mention)| *mention),
                );
            }
        } else {
            stale.extend(self.rests_on.iter().filter(|(fact, _)| facts.contains(fact)).map(|(_, mention)| *mention));
        }
        stale.sort_unstable();
        stale.dedup();
        stale
    }

    /// The same document with some mentions judged again. `None` if nothing about them is different.
    pub(super) fn revised(&self, stale: &[u32], scene: &Scene) -> Option<Self> {
        let (mut rulings, mut rests_on) = (Vec::new(), Vec::new());
        self.each_ruling(stale.iter().copied(), scene, &mut rests_on, |_, ruling| rulings.push(ruling));
        let is_same = stale.iter().zip(&rulings).all(|(at, ruling)| self.rulings[*at as usize] == *ruling);
        if is_same && rests_on.iter().all(|pair| self.rests_on.binary_search(pair).is_ok()) {
            return None;
        }
        rests_on.extend(self.rests_on.iter().filter(|(_, mention)| stale.binary_search(mention).is_err()));
        rests_on.sort_unstable();
        rests_on.dedup();
        let (entry, row, findings, gaps, warnings) =
            (self.entry.clone(), self.row.clone(), self.findings.clone(), self.gaps.clone(), self.warnings.clone());
        let mut revised =
            Self { entry, row, findings, gaps, warnings, rulings: self.rulings.clone(), rests_on, ..*self };
        stale.iter().zip(rulings).for_each(|(at, ruling)| revised.rulings[*at as usize] = ruling);
        if !is_same {
            revised.sum_up(scene.snapshot);
        }
        Some(revised)
    }

    fn rule_on(&mut self, mentions: impl Iterator<Item = u32>, scene: &Scene) {
        let (mut rulings, mut rests_on) = (std::mem::take(&mut self.rulings), Vec::new());
        self.each_ruling(mentions, scene, &mut rests_on, |at, ruling| rulings[at as usize] = ruling);
        rests_on.sort_unstable();
        rests_on.dedup();
        (self.rulings, self.rests_on) = (rulings, rests_on);
    }

    fn each_ruling(
        &self,
        mentions: impl Iterator<Item = u32>,
        scene: &Scene,
        rests_on: &mut Vec<(Fact, u32)>,
        mut take: impl FnMut(u32, Ruling),
    ) {
        let (Some(page), trail) = (self.page(), Trail::default()) else { return };
        let past = Past::new(scene, &trail, &self.entry.document);
        let mut faults = FxHashMap::default();
        for at in mentions {
            let mention = &page.mentions[at as usize];
            let mut ruling = kinds::judge(Case::new(&past, page, mention));
            // A page that repeats a mention holds its fault once.
            if let Some(fault) = &mut ruling.fault {
                let first = faults.entry(&mention.text).or_insert_with(|| Arc::clone(fault));
                if first == fault {
                    *fault = Arc::clone(first);
                }
            }
            let lacks_objects = trail.take(|fact| rests_on.push((fact, at)));
            take(at, Ruling { lacks_objects, ..ruling });
        }
    }

    /// Works out all that follows from the rulings.
    pub(super) fn sum_up(&mut self, snapshot: &Snapshot) {
        let count = |verdict| self.rulings.iter().filter(|ruling| ruling.verdict() == verdict).count() as u32;
        let [holds, broken, doubtful, undecided] =
            [Verdict::Holds, Verdict::Broken, Verdict::Doubtful, Verdict::Undecided].map(count);
        let row = DocumentRow {
            path: self.path().clone(),
            role: self.reason.role(),
            reason: <&str>::from(self.reason).into(),
            tally: Tally { holds, broken, doubtful, undecided },
        };
        if row != *self.row {
            self.row = Arc::new(row);
        }
        let Some(page) = self.page() else { return };
        self.findings = findings::of(&self.entry.document, page, &self.rulings, snapshot).into();
        self.gaps = self.rulings.iter().filter_map(|ruling| ruling.gap.clone()).collect();
        self.lacks_objects = self.rulings.iter().any(|ruling| ruling.lacks_objects);
    }

    fn page(&self) -> Option<&Page> {
        self.entry.page.as_ref()?.as_deref().ok()
    }

    pub fn path(&self) -> &Arc<str> {
        &self.entry.document.path
    }

    /// Whether `claude-md-audit` reads it.
    pub fn is_core(&self) -> bool {
        self.entry.document.is_core
    }

    /// Why it could not be read, if it could not.
    pub fn error(&self) -> Option<&Error> {
        self.entry.page.as_ref()?.as_ref().err()
    }

    /// Its text with `\n` line ends, which is what ranges count in. Records and other projects' documents are not read.
    pub fn text(&self) -> Option<&str> {
        self.page().map(|page| page.text.as_str())
    }

    /// In the order of the text.
    pub fn statements(&self) -> impl Iterator<Item = Statement<'_>> {
        self.page().into_iter().flat_map(move |page| {
            page.mentions.iter().zip(&self.rulings).map(move |(mention, ruling)| Statement {
                path: self.path(),
                page,
                mention,
                ruling,
            })
        })
    }
}

impl<'a> Statement<'a> {
    pub fn kind(self) -> MentionKind {
        self.ruling.kind.unwrap_or(self.mention.kind)
    }

    pub fn text(self) -> &'a str {
        &self.mention.text
    }

    pub fn line(self) -> u32 {
        self.mention.line
    }

    /// In characters, from 1.
    pub fn column(self) -> u32 {
        self.page.column(self.mention)
    }

    pub fn verdict(self) -> Verdict {
        self.ruling.verdict()
    }

    pub fn reason(self) -> Reason {
        self.ruling.reason
    }

    /// The project path that it points at: a file, a folder, a glob, or the file that defines or last had a name.
    pub fn target(self) -> Option<&'a str> {
        self.ruling.target.as_deref()
    }

    /// What is wrong with it, or what kept it from being decided.
    pub fn detail(self) -> Option<&'a str> {
        self.ruling.gap.as_ref().map(|gap| gap.cause.as_str()).or(self
            .ruling
            .fault
            .as_ref()
            .map(|fault| fault.message.as_str()))
    }

    pub fn finding(self) -> Option<FindingId> {
        self.ruling.fault.as_ref().map(|fault| FindingId::of(fault.rule, Some(self.path), &fault.subject))
    }

    /// Its bytes in [`Judged::text`].
    pub fn range(self) -> std::ops::Range<usize> {
        self.mention.span.range()
    }

    /// The next step for a faulty mention, in words.
    pub fn advice(self) -> Option<&'a str> {
        self.ruling.fault.as_ref().map(|fault| fault.advice.as_str())
    }

    /// How the project lost its target, if it ever had it.
    pub fn loss(self) -> Option<&'a Loss> {
        self.ruling.fault.as_ref()?.proof.loss.as_ref()
    }

    /// The fix of a broken mention.
    pub fn fix(self) -> Option<&'a Fix> {
        self.ruling.fix()
    }

    /// The address outside the project that it cites, without its fragment. One in a code sample is no citation.
    pub fn cited_url(self) -> Option<&'a str> {
        let is_link = self.mention.form == Form::Url && self.mention.kind != MentionKind::Anchor;
        (is_link && self.reason() == Reason::OutsideUrl).then_some(self.text())
    }

    pub fn quote(self) -> crate::model::Quote {
        self.page.quote(self.mention)
    }

    /// Its row of the `mentions` view.
    pub fn row(self) -> MentionRow {
        MentionRow {
            path: self.path.clone(),
            line: self.line(),
            kind: self.kind(),
            text: self.text().to_owned(),
            verdict: self.verdict(),
            reason: <&str>::from(self.reason()).into(),
            target: self.target().map(str::to_owned),
            finding: self.finding(),
        }
    }
}
