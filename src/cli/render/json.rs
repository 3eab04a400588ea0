//! The JSON of `audit`, `stale`, `ground`, `probe` and `show`. Keys may be added; none is ever taken away.

use std::io::Write;

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use serde_json::Value;

use crate::cli::terminal::{Out, write_json};
use crate::engine::{Audit, Checked};
use crate::model::{Finding, Result, Time};

pub fn audit(out: &mut Out, audit: &Audit) -> Result<()> {
    #[derive(Serialize)]
    struct Document<'a> {
        runs: Vec<RunJson<'a>>,
    }
    write_json(out, &Document { runs: audit.runs.iter().map(|checked| RunJson { audit, checked }).collect() })?;
    Ok(writeln!(out)?)
}

/// A finding with what is computed on output: `since`, and `evidence.age_days` where it has an age.
pub fn finding(finding: &Finding, since: Time, now: Time) -> Value {
    let mut value = serde_json::to_value(finding).unwrap_or_default();
    value["since"] = since.to_string().into();
    if let Some(days) = finding.age_days(now) {
        value["evidence"]["age_days"] = days.into();
    }
    value
}

struct RunJson<'a> {
    audit: &'a Audit,
    checked: &'a Checked,
}

/// Serialises as it iterates, so that a large run is never in memory twice.
struct Streamed<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.0.clone())
    }
}

impl Serialize for RunJson<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let run = &self.checked.run;
        let findings = run.findings.iter().map(|found| {
            let mut value = finding(found, self.audit.since(self.checked, found), run.as_of);
            if let Some(new) = &self.checked.new {
                value["new"] = new.contains(&found.id).into();
            }
            value
        });
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("id", &run.id)?;
        map.serialize_entry("kind", &run.kind)?;
        map.serialize_entry("status", &run.status)?;
        map.serialize_entry("reason", &run.reason)?;
        map.serialize_entry("as_of", &run.as_of)?;
        map.serialize_entry("closeout", &run.closeout)?;
        map.serialize_entry("counts", &run.counts)?;
        map.serialize_entry("settings", &run.settings)?;
        map.serialize_entry("probes", &run.probes)?;
        map.serialize_entry("coverage", &run.coverage)?;
        map.serialize_entry("observations", &run.observations)?;
        map.serialize_entry("findings", &Streamed(findings))?;
        map.end()
    }
}
