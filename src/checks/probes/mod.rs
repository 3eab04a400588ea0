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
type Check = fn(Context, &Hosting) -> Result<Outcome>;

/// In the order that they are reported.
const PROBES: &[(Probe, Check)] = &[
    (Probe::ClaudeMdAudit, |cx, _| claude_md::check(cx)),
    (Probe::AgentFrontmatterInvalid, |cx, _| agents::check(cx)),
    (Probe::StateMdStaleness, |cx, _| state_md::check(cx)),
    (Probe::BootstrapLockFreshness, |cx, _| bootstrap_lock::check(cx)),
    (Probe::HallucinationCheck, hallucination::check),
    (Probe::GapAnalysis, |cx, _| gap::check(cx)),
    (Probe::StaleIssues, |_, hosting| Ok(hosting.probe(stale_issues::check))),
    (Probe::IssueDependencyChains, |_, hosting| Ok(hosting.probe(chains::check))),
];
/// It searches for what the others call missing.
const LAST: Probe = Probe::CrossRepoDuplicateImplementation;

/// Runs the probes that were asked for. One that fails leaves the others alone.
pub fn run(cx: Context) -> Vec<(Probe, Result<Outcome>)> {
    let asked = &cx.settings.options.probes;
    let is_asked = |probe: &Probe| asked.is_empty() || asked.contains(probe);
    // The first probe is the longest, so the others run beside it. A replayed commit is too little work for a thread.
    let apart = Some(Probe::ClaudeMdAudit).filter(|probe| is_asked(probe) && cx.snapshot.is_work_tree());
    let hosting = Hosting::new(cx);
    std::thread::scope(|scope| {
        let first = apart.map(|probe| scope.spawn(move || (probe, claude_md::check(cx))));
        let mut results = Vec::new();
        for (probe, check) in PROBES.iter().filter(|(probe, _)| is_asked(probe) && Some(*probe) != apart) {
            results.push((*probe, check(cx, &hosting)));
        }
        results.splice(..0, first.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))));
        if is_asked(&LAST) {
            results.push((LAST, Ok(duplicates::check(cx, &hosting, &results))));
        }
        results
    })
}
