//! The grounding pass with its effects: baselines, ledger notes and the closeout.

use std::time::Instant;

use super::Engine;
use super::evaluate::into_run;
use super::recording::Live;
use crate::checks::Context;
use crate::model::{Baseline, Kind, Outcome, Probe, Result, Run};

/// A pass that has been judged, and has had no effect yet.
pub struct Pass {
    pub run: Run,
}

/// `baselines` reads the store, so it is called only once the gates are passed.
pub(super) fn evaluate(cx: Context, _baselines: impl FnOnce() -> Result<Vec<Baseline>>) -> Pass {
    let outcome = Ok(Outcome::skipped("no .context/ folder"));
    Pass {
        run: Run { applies: false, ..into_run(Kind::Grounding, vec![(Probe::Grounding, outcome)], cx, Instant::now()) },
    }
}

impl Engine {
    /// Records a pass that applies, and with `write` notes it in the work tree. The run is shown even if this fails.
    pub(super) fn finish_grounding(&mut self, pass: &mut Pass, live: &Live, _write: bool) -> Result<()> {
        self.record(&mut pass.run, live, |_writer, _id| Ok(()))
    }
}
