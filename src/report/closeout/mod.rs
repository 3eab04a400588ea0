//! The closeout of one run: what it looked at, what it found, and what to do next.

mod quoting;

use std::collections::HashMap;

use askama::Template;
use serde::Deserialize;
use serde_json::json;

use self::quoting::{code, prose, yaml};
use crate::formats::kb::notes::Update;
use crate::model::{Error, Kind, OrFail, Result, RunId, Severity, Standing, State, Status, Time, count};
use crate::store::Reader;

/// With fewer topics than this, a kb is still being bootstrapped.
const MATURE_TOPICS: u32 = 5;

#[derive(Deserialize)]
struct RunRow {
    kind: Kind,
    status: Status,
    reason: Option<String>,
    commit_sha: Option<String>,
    branch: String,
    dirty: u8,
    as_of: Time,
    topics: u32,
}

impl RunRow {
    fn sha(&self) -> &str {
        self.commit_sha.as_deref().and_then(|sha| sha.get(..7)).unwrap_or("unknown")
    }

    fn mode(&self) -> &str {
        if self.kind == Kind::Grounding { "ground" } else { self.kind.into() }
    }

    fn life_stage(&self) -> &str {
        if self.topics < MATURE_TOPICS { "bootstrap" } else { "maintenance" }
    }
}

#[derive(Deserialize)]
struct SourceRow {
    subject: String,
    state: State,
    reason: String,
    short_name: Option<String>,
}

#[derive(Deserialize)]
struct FindingRow {
    id: String,
    rule: String,
    severity: Severity,
    standing: Standing,
    path: Option<String>,
    line: Option<u32>,
    subject: String,
    message: String,
    fix: String,
    at_risk: Option<String>,
    has_diff: u8,
}

impl FindingRow {
    fn place(&self) -> Option<String> {
        self.path.as_ref().map(|path| self.line.map_or_else(|| path.clone(), |line| format!("{path}:{line}")))
    }
}

#[derive(Deserialize)]
struct ProbeRow {
    probe: String,
    status: String,
    reason: Option<String>,
    states: Option<String>,
}

#[derive(Deserialize)]
struct UndecidedRow {
    reason: String,
    rules: String,
}

#[derive(Template)]
#[template(path = "closeout-ground.md", escape = "none")]
struct Ground<'a> {
    run: &'a RunRow,
    /// Each with the finding of its state.
    sources: Vec<(&'a SourceRow, Option<&'a FindingRow>)>,
    tally: String,
    updates: Vec<Update>,
    flags: Vec<&'a FindingRow>,
    actions: Vec<Action<'a>>,
    unknown: usize,
}

#[derive(Template)]
#[template(path = "closeout-run.md", escape = "none")]
struct Other<'a> {
    run: &'a RunRow,
    probes: Vec<ProbeRow>,
    undecided: Vec<UndecidedRow>,
    flags: &'a [FindingRow],
    actions: Vec<Action<'a>>,
}

/// One next step, and everything that it settles.
pub struct Action<'a> {
    pub fix: &'a str,
    subjects: Vec<&'a str>,
}

impl<'a> Action<'a> {
    /// From each finding's fix and subject, keeping their order.
    pub fn gather(findings: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Self> {
        let (mut actions, mut places) = (Vec::new(), HashMap::new());
        for (fix, subject) in findings {
            let at = *places.entry(fix).or_insert_with(|| {
                actions.push(Self { fix, subjects: Vec::new() });
                actions.len() - 1
            });
            actions[at].subjects.push(subject);
        }
        actions
    }

    /// Its first few subjects, each through `show`.
    pub fn subjects(&self, show: fn(&str) -> String) -> String {
        let list = self.subjects.iter().take(5).map(|subject| show(subject)).collect::<Vec<_>>().join(", ");
        if self.subjects.len() > 5 { format!("{list} and {} more", self.subjects.len() - 5) } else { list }
    }

    fn quoted_subjects(&self) -> String {
        self.subjects(code)
    }
}

/// A state as a sentence has it: "new to kb".
pub fn in_words(state: &State) -> String {
    state.to_string().replace('-', " ")
}

/// "2 unchanged, 1 drifted".
pub fn tally<T: Ord>(items: impl Iterator<Item = T>, name: impl Fn(&T) -> String) -> String {
    let mut counts = std::collections::BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.iter().map(|(item, number)| format!("{number} {}", name(item))).collect::<Vec<_>>().join(", ")
}

/// The bytes that a run wrote, so that a later template does not rewrite the past; else a closeout made now.
pub fn recall(reader: Reader, id: Option<RunId>) -> Result<String> {
    let id = id
        .or(reader.last_run()?)
        .ok_or_else(|| Error::new("no run is recorded yet").hint("Run `driftbook audit` first."))?;
    reader.closeout(id)?.map_or_else(|| render(reader, id), Ok)
}

pub fn render(reader: Reader, id: RunId) -> Result<String> {
    let of_run = json!({"run": id});
    let run: Option<RunRow> = reader.rows("closeout/run", &of_run)?.pop();
    let run = &run.ok_or_else(|| Error::new(format!("there is no run {id}")).hint("`driftbook log` lists them."))?;
    let findings: Vec<FindingRow> = reader.rows("closeout/findings", &of_run)?;
    let pressing =
        findings.iter().filter(|finding| finding.standing == Standing::Open && finding.severity > Severity::Info);
    let actions = Action::gather(pressing.map(|finding| (finding.fix.as_str(), finding.subject.as_str())));
    let sources: Vec<SourceRow> = reader.rows("closeout/sources", &of_run)?;
    let body = if sources.is_empty() {
        let (probes, undecided) =
            (reader.rows("closeout/probes", &of_run)?, reader.rows("closeout/undecided", &of_run)?);
        Other { run, probes, undecided, flags: &findings, actions }.render()
    } else {
        let by_name: HashMap<_, _> =
            findings.iter().map(|finding| ((&*finding.subject, &*finding.rule), finding)).collect();
        Ground {
            run,
            sources: sources
                .iter()
                .map(|source| (source, by_name.get(&(&*source.subject, source.state.into())).copied()))
                .collect(),
            tally: tally(sources.iter().map(|source| source.state), in_words),
            updates: reader.rows("closeout/ledger", &of_run)?,
            flags: findings.iter().filter(|finding| finding.rule != State::Drifted.to_string()).collect(),
            actions,
            unknown: sources
                .iter()
                .filter(|source| matches!(source.state, State::FreshnessOpaque | State::Error | State::NotChecked))
                .count(),
        }
        .render()
    };
    Ok(format!("{}\n", body.or_fail(|| "cannot write the closeout")?.trim_end()))
}
