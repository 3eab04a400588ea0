//! The ten probes.

mod agents;
mod bootstrap_lock;
mod chains;
mod claude_md;
mod criteria;
mod doc_audit;
mod documents;
mod duplicates;
mod gap;
mod hallucination;
mod hosting;
mod stale_issues;
mod state_md;
mod verdicts;

use self::hosting::Hosting;
use super::Context;
use crate::mentions;
use crate::model::{Outcome, Probe, Result};
use crate::snapshot::Snapshot;

type Results = [(Probe, Result<Outcome>)];
type Check = fn(Context, &Hosting) -> Result<Outcome>;

/// All but the two that read the documents, and the last.
const PROBES: &[(Probe, Check)] = &[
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

/// Does ahead of time the work on a commit that does not build on the commit before. It only saves time.
pub fn prepare(snapshot: &Snapshot) {
    hallucination::prepare(snapshot);
    mentions::prepare(snapshot);
}

/// Runs the probes that were asked for. One that fails leaves the others alone.
pub fn run(cx: Context) -> Vec<(Probe, Result<Outcome>)> {
    let asked = &cx.settings.options.probes;
    let is_asked = move |probe: &Probe| asked.is_empty() || asked.contains(probe);
    let read_documents = move || documents::check(cx, is_asked(&Probe::ClaudeMdAudit), is_asked(&Probe::DocAudit));
    let hosting = Hosting::new(cx);
    std::thread::scope(|scope| {
        // The documents take longest, so the others run beside them. A replayed commit is too little work for a thread.
        let apart = (!cx.is_replay).then(|| scope.spawn(read_documents));
        let others: Vec<_> = PROBES
            .iter()
            .filter(|(probe, _)| is_asked(probe))
            .map(|(probe, check)| (*probe, check(cx, &hosting)))
            .collect();
        let mut results = apart.map_or_else(read_documents, |thread| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        results.extend(others);
        if is_asked(&LAST) {
            results.push((LAST, Ok(duplicates::check(cx, &hosting, &results))));
        }
        results.sort_by_key(|(probe, _)| *probe);
        results
    })
}
