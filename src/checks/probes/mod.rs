//! The nine probes.

mod agents;
mod bootstrap_lock;
mod chains;
mod claude_md;
mod criteria;
mod duplicates;
mod gap;
mod hallucination;
mod hosting;
mod stale_issues;
mod state_md;

use self::hosting::Hosting;
use super::Context;
use crate::model::{Outcome, Probe, Result};

type Results = [(Probe, Result<Outcome>)];

/// What the probes of one run have in common.
struct Shared<'a> {
    cx: Context<'a>,
    hosting: &'a Hosting<'a>,
    earlier: &'a Results,
}

type Check = fn(Shared) -> Result<Outcome>;

/// In the order that they run.
const PROBES: &[(Probe, Check)] = &[
    (Probe::ClaudeMdAudit, |run| claude_md::check(run.cx)),
    (Probe::AgentFrontmatterInvalid, |run| agents::check(run.cx)),
    (Probe::StateMdStaleness, |run| state_md::check(run.cx)),
    (Probe::BootstrapLockFreshness, |run| bootstrap_lock::check(run.cx)),
    (Probe::HallucinationCheck, |run| hallucination::check(run.cx, run.hosting)),
    (Probe::GapAnalysis, |run| gap::check(run.cx)),
    (Probe::StaleIssues, |run| Ok(run.hosting.probe(stale_issues::check))),
    (Probe::IssueDependencyChains, |run| Ok(run.hosting.probe(chains::check))),
    (Probe::CrossRepoDuplicateImplementation, |run| Ok(duplicates::check(run.cx, run.hosting, run.earlier))),
];

/// Runs the probes that were asked for. One that fails leaves the others alone.
pub fn run(cx: Context) -> Vec<(Probe, Result<Outcome>)> {
    let asked = &cx.settings.options.probes;
    let hosting = Hosting::new(cx);
    let mut results = Vec::new();
    for (probe, check) in PROBES.iter().filter(|(probe, _)| asked.is_empty() || asked.contains(probe)) {
        let outcome = check(Shared { cx, hosting: &hosting, earlier: &results });
        results.push((*probe, outcome));
    }
    results
}
