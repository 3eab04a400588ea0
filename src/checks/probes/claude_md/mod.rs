//! claude-md-audit: do the instruction files still describe this project?

use crate::checks::Context;
use crate::config::ROOT_INSTRUCTION_FILES;
use crate::model::{Outcome, Probe, Result};
use crate::snapshot::Lookup;

pub fn check(cx: Context) -> Result<Outcome> {
    if ROOT_INSTRUCTION_FILES.iter().all(|file| cx.snapshot.lookup(file) == Lookup::Missing) {
        return Ok(Outcome::absent(Probe::ClaudeMdAudit, "no instruction file"));
    }
    Ok(Outcome::skipped("it has no rules"))
}
