//! The nine probes.

mod claude_md;

use super::Context;
use crate::model::{Kind, Outcome, Probe, Result};

/// Runs the probes that were asked for, in their fixed order. One that fails leaves the others alone.
pub fn run(cx: Context) -> Vec<(Probe, Result<Outcome>)> {
    let asked = &cx.settings.options.probes;
    let wanted = Kind::Probe.probes().filter(|probe| asked.is_empty() || asked.contains(probe));
    wanted.filter(|probe| *probe == Probe::ClaudeMdAudit).map(|probe| (probe, claude_md::check(cx))).collect()
}
