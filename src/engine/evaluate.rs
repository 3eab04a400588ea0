//! One check of one snapshot, as a run that is not yet recorded.

use std::time::Instant;

use super::ground;
use crate::checks::{self, Context};
use crate::model::{Kind, Outcome, Probe, ProbeStatus, Result, Run, Status};
use crate::policy;

/// Runs a check that needs nothing from the store. Grounding then has no baselines, which suits an offline run.
pub fn evaluate(kind: Kind, cx: Context) -> Run {
    let began = Instant::now();
    match kind {
        Kind::Staleness => {
            let run = into_run(kind, vec![(Probe::Staleness, checks::staleness::check(cx))], cx, began);
            Run { applies: run.status != Status::Skipped, ..run }
        }
        Kind::Grounding => ground::evaluate(cx, || Ok(Vec::new())).run,
        Kind::Probe => {
            let run = into_run(kind, checks::probes::run(cx), cx, began);
            let looked = run.probes.iter().any(|probe| probe.status != ProbeStatus::Skipped);
            Run { applies: looked || cx.snapshot.commit().is_some() || !cx.settings.options.probes.is_empty(), ..run }
        }
    }
}

pub fn into_run(kind: Kind, outcomes: Vec<(Probe, Result<Outcome>)>, cx: Context, began: Instant) -> Run {
    let run = policy::assemble(kind, outcomes, cx.settings, cx.now, cx.snapshot.is_work_tree());
    Run { duration_ms: began.elapsed().as_millis() as u64, ..run }
}
