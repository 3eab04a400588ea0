//! Working out which fixes to make. Each is tried on a copy of its document, and kept only if the mention then holds.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Engine;
use super::evaluate::evaluate_all;
use crate::config::{Options, Settings};
use crate::formats::text::{self, Edit};
use crate::mentions::{self, Judged, Judgement, Scope};
use crate::model::{Finding, FindingId, Kind, Probe, Result, Run, Verdict};
use crate::snapshot::{PARSE_LIMIT, Snapshot};

/// One fix can bring another to light, as a moved page does its renamed heading.
const MOST_ROUNDS: usize = 5;

/// One mention's new text.
#[derive(Clone)]
pub struct Mend {
    pub finding: FindingId,
    pub line: u32,
    /// Where the replaced text starts in its line, in characters from 1.
    pub column: u32,
    pub old: String,
    pub new: String,
    /// It was found in the document as it stands, and not in one that an earlier mend had changed.
    pub is_first: bool,
    range: Range<usize>,
}

pub struct MendedFile {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    pub mends: Vec<Mend>,
}

#[derive(Default)]
pub struct Mending {
    pub files: BTreeMap<Arc<str>, MendedFile>,
    /// What the documents' probes would find afterwards.
    pub rest: Vec<Run>,
}

/// The options under which only the probes of documents run.
pub fn document_options(engine: &Engine) -> Result<Options> {
    Ok(Options { probes: vec![Probe::ClaudeMdAudit, Probe::DocAudit], ..engine.offline_options()? })
}

/// The certain fixes of the open findings that are `wanted`.
pub fn plan(engine: &Engine, snapshot: &Snapshot, wanted: impl Fn(&Finding) -> bool) -> Result<Mending> {
    let options = document_options(engine)?;
    let settings = Settings::resolve(&options, snapshot)?;
    let judge = |snapshot: &Snapshot| mentions::judge(snapshot, &settings, Scope::All, &|_, _| {});
    let mut files = BTreeMap::<Arc<str>, MendedFile>::new();
    let mut unwanted = FxHashSet::default();
    let mut round = 0;
    loop {
        let contents = || files.iter().map(|(path, file)| (path.to_string(), file.after.clone()));
        let present = snapshot.with_contents(contents())?;
        let rest = evaluate_all(&[Kind::Probe], &present, &settings, engine.now);
        let open = || rest.iter().flat_map(Run::open_findings);
        unwanted.extend(open().filter(|finding| round == 0 && !wanted(finding)).map(|finding| finding.id));
        let open: FxHashSet<_> = open().map(|finding| finding.id).filter(|id| !unwanted.contains(id)).collect();
        let judgement = judge(&present)?;
        let mut drafts = Vec::new();
        for judged in judgement.documents.iter().filter(|judged| round == 0 || files.contains_key(judged.path())) {
            drafts.extend(Draft::of(judged, &open, &present, round == 0)?);
        }
        // Each pass drops at least one mend, or ends.
        while !drafts.is_empty() {
            let drafted = drafts.iter().filter_map(|draft| Some((draft.judged.path().to_string(), draft.bytes()?)));
            let tried = judge(&snapshot.with_contents(contents().chain(drafted))?)?;
            let harmed = harmed_pages(&judgement, &tried);
            let dropped: usize = drafts.iter_mut().map(|draft| draft.keep_sound(&tried, &harmed)).sum();
            drafts.retain(|draft| !draft.mends.is_empty());
            if dropped == 0 {
                break;
            }
        }
        if drafts.is_empty() || round == MOST_ROUNDS {
            return Ok(Mending { files, rest });
        }
        for draft in drafts {
            let (after, Draft { judged, before, mends }) = (draft.bytes(), draft);
            let file = files.entry(judged.path().clone()).or_insert(MendedFile {
                before,
                after: Vec::new(),
                mends: Vec::new(),
            });
            file.after = after.unwrap_or_else(|| file.before.clone());
            file.mends.extend(mends);
        }
        round += 1;
    }
}

/// The mends of one document that are still being tried.
struct Draft<'j> {
    judged: &'j Judged,
    before: Vec<u8>,
    /// In order, and apart.
    mends: Vec<Mend>,
}

impl<'j> Draft<'j> {
    fn of(
        judged: &'j Judged,
        open: &FxHashSet<FindingId>,
        snapshot: &Snapshot,
        is_first: bool,
    ) -> Result<Option<Self>> {
        let Some(text) = judged.text().filter(|_| !judged.findings.is_empty()) else { return Ok(None) };
        let lines = text::LineIndex::new(text);
        let mend = |statement: mentions::Statement| {
            let (finding, fix) = (statement.finding().filter(|id| open.contains(id))?, statement.fix()?);
            let Edit { range, text: new } = fix.is_certain.then(|| fix.edit.clone())?;
            let (old, line) = (text.get(range.clone())?.to_owned(), lines.line(range.start));
            let column = text[lines.start(line)..range.start].chars().count() as u32 + 1;
            (old != new).then_some(Mend { finding, line, column, old, new, is_first, range })
        };
        let mut mends: Vec<_> = judged.statements().filter_map(mend).collect();
        mends.sort_by_key(|mend| mend.range.start);
        mends.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        if mends.is_empty() {
            return Ok(None);
        }
        // The ranges count in the text that was judged, so they fit no other.
        let before = snapshot.read(judged.path(), PARSE_LIMIT)?;
        let before = before.filter(|bytes| text::from_bytes(bytes).is_ok_and(|now| now == text));
        Ok(before.map(|before| Self { judged, before, mends }))
    }

    fn bytes(&self) -> Option<Vec<u8>> {
        let edits: Vec<_> =
            self.mends.iter().map(|mend| Edit { range: mend.range.clone(), text: mend.new.clone() }).collect();
        text::apply_edits(&self.before, &edits)
    }

    /// Drops the mends whose mention does not hold in the trial, or that broke another. Returns how many.
    fn keep_sound(&mut self, tried: &Judgement, harmed: &FxHashSet<&str>) -> usize {
        let (path, count) = (self.judged.path(), self.mends.len());
        let after = tried.document(path);
        let mut verdicts: Vec<_> =
            after.iter().flat_map(|after| after.statements()).map(|found| (found.range(), found.verdict())).collect();
        verdicts.sort_by_key(|(range, _)| range.start);
        let mut shift = 0;
        self.mends.retain(|mend| {
            let start = mend.range.start.saturating_add_signed(shift);
            shift += mend.new.len() as isize - mend.old.len() as isize;
            // Mentions nest no deeper than a link, its path and its anchor.
            let earlier =
                &verdicts[..verdicts.partition_point(|(range, _)| range.start < start + mend.new.len().max(1))];
            let mut over = earlier
                .iter()
                .rev()
                .take(4)
                .filter(|(range, _)| range.end >= start + usize::from(!mend.new.is_empty()));
            over.any(|(_, verdict)| *verdict == Verdict::Holds)
        });
        if self.mends.len() == count && harmed.contains(&**path) {
            // A new name in a heading changes its anchor. If no heading is to blame, nothing here can be trusted.
            let lines: Vec<_> = self.judged.text().unwrap_or_default().lines().collect();
            self.mends.retain(|mend| !lines[mend.line as usize - 1].trim_start().starts_with('#'));
            if self.mends.len() == count {
                self.mends.clear();
            }
        }
        count - self.mends.len()
    }
}

/// The targets of the mentions that held, and are broken in the trial.
fn harmed_pages<'j>(before: &Judgement, tried: &'j Judgement) -> FxHashSet<&'j str> {
    let mut harmed = FxHashSet::default();
    for after in tried.documents.iter().filter(|after| after.row.tally.broken > 0) {
        let Some(earlier) = before.document(after.path()) else { continue };
        let held = earlier.statements().filter(|found| found.verdict() == Verdict::Holds);
        let held: FxHashSet<_> = held.map(|found| (found.line(), found.text(), found.target())).collect();
        let broken = after.statements().filter(|found| found.verdict() == Verdict::Broken);
        let regressed = broken.filter(|found| held.contains(&(found.line(), found.text(), found.target())));
        harmed.extend(regressed.map(|found| found.target().unwrap_or(after.path())));
    }
    harmed
}
