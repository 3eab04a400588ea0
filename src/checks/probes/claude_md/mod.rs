//! claude-md-audit: do the instruction files still describe this project?

mod commands;
mod confidence;
mod config_paths;
mod dead_paths;
mod earlier_text;
mod files;
mod house;
mod manifests;
mod patterns;
mod provenance;
mod resolve;
mod size;
mod stale_rules;
mod state_dirs;
mod technologies;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::files::File;
use crate::checks::Context;
use crate::formats::instructions::Place;
use crate::git::History;
use crate::model::{Coverage, Finding, Observation, Outcome, Probe, Result, Rule, State, Undecided};
use crate::snapshot::Listing;

const PROBE: Probe = Probe::ClaudeMdAudit;

/// The rules that read every instruction file, and ask history about what they find.
const REFERENCE_RULES: [Rule; 4] =
    [Rule::INVALID_PATH_REFERENCE, Rule::INVALID_COMMAND_REFERENCE, Rule::STALE_RULE, Rule::PHANTOM_TECHNOLOGY];

pub fn check(cx: Context) -> Result<Outcome> {
    let listing = cx.snapshot.files()?;
    let (files, unreadable) = files::read(cx, listing);
    match (&files[..], &unreadable[..]) {
        ([], []) => return Ok(Outcome::absent(PROBE, "no instruction file")),
        ([], [(_, error), ..]) => return Err(error.clone()),
        _ => {}
    }
    let audit = Audit { cx, listing, files: &files, history: cx.snapshot.history()?, manifests: Default::default() };
    let mut report = Report::default();
    for (path, error) in unreadable {
        for rule in REFERENCE_RULES {
            report.leave(rule, error.message.clone(), Undecided::Path(path.clone()));
        }
        report.outcome.warnings.push(error.reason());
        report.outcome.observations.push(Observation::new(PROBE, path, State::Unreadable).reason(error.message));
    }
    for (rule, run) in RULES {
        if cx.settings.is_on(rule) {
            run(&audit, &mut report)?;
        }
    }
    provenance::defer_borrowed(&audit, &mut report.outcome);
    audit.history.into_iter().for_each(History::save_renames);
    Ok(report.finish(&files))
}

type Run = fn(&Audit, &mut Report) -> Result<()>;

const RULES: [(Rule, Run); 15] = [
    (Rule::INVALID_PATH_REFERENCE, config_paths::check),
    (Rule::INVALID_PATH_REFERENCE, dead_paths::check),
    (Rule::INVALID_COMMAND_REFERENCE, commands::check),
    (Rule::STALE_RULE, stale_rules::check_identifiers),
    (Rule::STALE_RULE, stale_rules::check_scopes),
    (Rule::PHANTOM_TECHNOLOGY, technologies::check_phantoms),
    (Rule::OVERSIZED_CLAUDE_MD, size::check_root_files),
    (Rule::LONG_SECTION, size::check_sections),
    (Rule::BLOATED_STATE_DIR, state_dirs::check_size),
    (Rule::STALE_STATE_ARTIFACTS, state_dirs::check_artifacts),
    (Rule::MISSING_SESSION_CONFIG, house::check_session_config),
    (Rule::STALE_CLAUDE_MD, house::check_freshness),
    (Rule::UNDOCUMENTED_DEPENDENCY, technologies::check_undocumented),
    (Rule::MISSING_CLAUDEIGNORE, house::check_claudeignore),
    (Rule::DUPLICATE_PATTERNS, config_paths::check_duplicates),
];

/// What every rule reads.
struct Audit<'a> {
    cx: Context<'a>,
    listing: &'a Listing,
    files: &'a [File],
    history: Option<&'a History>,
    manifests: std::cell::OnceCell<manifests::Manifests>,
}

impl Audit<'_> {
    /// Why "the project never had it" cannot be told from "it once did", if it cannot.
    fn blind_spot(&self) -> Option<&'static str> {
        match self.cx.snapshot.repo() {
            None => Some("there is no git history to say what the project once had"),
            Some(repo) if repo.is_shallow() => {
                Some("the clone is shallow; run `git fetch --unshallow`, or check out with `fetch-depth: 0`")
            }
            Some(_) if self.history.is_some_and(|history| !history.is_complete()) => {
                Some("some git objects are missing; run `git fetch --refetch --no-filter`")
            }
            Some(_) => None,
        }
    }

    /// A finding about something that a file names.
    fn reference(&self, rule: Rule, file: &File, place: &Place, subject: &str, message: String) -> Finding {
        Finding::new(rule, Some(&file.path), subject, message)
            .line(place.line)
            .basis(self.cx.snapshot.basis(&file.path))
            .with("referenced", subject)
            .with("lines", [place.line])
    }
}

#[derive(Default)]
struct Report {
    outcome: Outcome,
    undecided: FxHashMap<Rule, (BTreeSet<String>, Vec<Undecided>)>,
    /// Rules that could decide nothing for certain.
    blind: FxHashSet<Rule>,
}

impl Report {
    fn add(&mut self, finding: Finding) {
        self.outcome.findings.push(finding);
    }

    /// Records that a rule could not decide one thing.
    fn leave(&mut self, rule: Rule, reason: impl Into<String>, what: Undecided) {
        let (reasons, undecided) = self.undecided.entry(rule).or_default();
        reasons.insert(reason.into());
        undecided.push(what);
    }

    /// Records that a rule may have missed anything.
    fn leave_all(&mut self, rule: Rule, reason: &str) {
        self.undecided.entry(rule).or_default().0.insert(reason.into());
        self.blind.insert(rule);
    }

    fn finish(mut self, files: &[File]) -> Outcome {
        for rule in Rule::of(PROBE) {
            let Some((reasons, mut undecided)) = self.undecided.remove(&rule) else { continue };
            let mut seen = FxHashSet::default();
            undecided.retain(|(Undecided::Path(name) | Undecided::Subject(name))| {
                !self.blind.contains(&rule) && seen.insert(name.clone())
            });
            let reason = reasons.into_iter().take(3).collect::<Vec<_>>().join("; ");
            self.outcome.coverage.push(Coverage::partial(rule, reason, undecided));
        }
        let findings = merged(self.outcome.findings);
        let flagged: FxHashSet<_> = findings
            .iter()
            .filter(|finding| finding.confidence > confidence::DOUBTFUL)
            .filter_map(|finding| finding.path.as_deref())
            .collect();
        let state = |path: &Arc<str>| if flagged.contains(&**path) { State::Flagged } else { State::Clean };
        self.outcome
            .observations
            .extend(files.iter().map(|file| Observation::new(PROBE, &*file.path, state(&file.path))));
        Outcome { findings, ..self.outcome }
    }
}

/// One finding for each file and subject: the surest mention, with the lines of all that are as good as sure.
fn merged(mut findings: Vec<Finding>) -> Vec<Finding> {
    let is_doubtful = |finding: &Finding| finding.confidence <= confidence::DOUBTFUL;
    findings.sort_by_key(|finding| (finding.id, is_doubtful(finding), finding.line));
    findings.dedup_by(|later, first| {
        let is_same = later.id == first.id;
        let lines = first.evidence.get_mut("lines").and_then(|lines| lines.as_array_mut());
        if let Some((lines, line)) = lines.zip(later.line).filter(|_| is_same && !is_doubtful(later)) {
            lines.extend((lines.last() != Some(&line.into())).then(|| line.into()));
        }
        is_same
    });
    findings.sort_by(|a, b| (&a.path, a.line, &a.subject).cmp(&(&b.path, b.line, &b.subject)));
    findings
}
