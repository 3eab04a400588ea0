//! The grounding pass with its effects: baselines, ledger notes and the closeout.

use std::collections::HashMap;
use std::time::Instant;

use super::Engine;
use super::evaluate::into_run;
use super::recording::Live;
use crate::checks::{Context, grounding};
use crate::edit::{self, Edited};
use crate::formats::kb::{self, notes};
use crate::model::{Baseline, Error, Kind, Outcome, Probe, Result, Run, Time};
use crate::report::closeout;
use crate::snapshot::Project;

/// A pass that has been judged, and has had no effect yet.
pub struct Pass {
    pub run: Run,
    baselines: Vec<Baseline>,
    notes: notes::Proposals,
    /// Why the stored baselines could not be read. Verdicts reached without them are shown, and go no further.
    blind: Option<Error>,
}

/// `baselines` reads the store, so it is called only once the gates are passed.
pub(super) fn evaluate(cx: Context, baselines: impl FnOnce() -> Result<Vec<Baseline>>) -> Pass {
    let began = Instant::now();
    let (refusal, mut blind) = (grounding::refusal(cx.snapshot), None);
    let applies = matches!(refusal, Ok(None));
    let judged = refusal.and_then(|refusal| match refusal {
        Some(refusal) => Ok(grounding::Pass { outcome: Outcome::skipped(refusal.reason()), ..Default::default() }),
        None => grounding::check(cx, &baselines().map_err(|error| blind = Some(error)).unwrap_or_default()),
    });
    let (outcome, baselines, notes) = match judged {
        Ok(pass) => (Ok(pass.outcome), pass.baselines, pass.notes),
        Err(error) => (Err(error), Vec::new(), notes::Proposals::new()),
    };
    let run = Run { applies, ..into_run(Kind::Grounding, vec![(Probe::Grounding, outcome)], cx, began) };
    Pass { run, baselines, notes, blind }
}

impl Engine {
    /// Records a pass that applies, and with `write` notes it in the work tree. The run is shown even if this fails.
    pub(super) fn finish_grounding(&mut self, pass: &mut Pass, live: &Live, write: bool) -> Result<()> {
        if let Some(error) = pass.blind.take() {
            return Err(error);
        }
        // A store that is refused must stop the pass before the ledger changes.
        self.store()?;
        let write = write && !pass.run.observations.is_empty();
        let noted = if write { self.note_ledger(pass) } else { Ok(()) };
        let (project, now) = (self.project.clone(), self.now);
        let mut written = Ok(Filed::NotAsked);
        self.record(&mut pass.run, live, |writer, id| {
            pass.baselines.iter().try_for_each(|baseline| writer.add_baseline(id, baseline))?;
            if !write {
                return Ok(());
            }
            let body = closeout::render(writer.reader(), id)?;
            written = file_closeout(&project, now, &body);
            writer.keep_closeout(id, if let Ok(Filed::At(path)) = &written { Some(path) } else { None }, &body)
        })?;
        match written? {
            Filed::At(path) => pass.run.closeout = Some(path),
            Filed::LeftOut(warning) => pass.run.warnings.push(warning),
            Filed::NotAsked => {}
        }
        noted
    }

    /// Each change goes into its source's observation, since the closeout is made from stored rows.
    fn note_ledger(&self, pass: &mut Pass) -> Result<()> {
        if pass.notes.is_empty() {
            return Ok(());
        }
        let mut updates = Vec::new();
        let edited = edit::rewrite(&self.project, kb::LEDGER, |text| {
            let Some(text) = text else { return Ok(None) };
            let (noted, changed) =
                notes::apply(text, &pass.notes, self.now.day()).map_err(|bad| bad.in_file(kb::LEDGER))?;
            updates = changed;
            Ok(Some(noted))
        })?;
        if let Edited::LeftOut(warning) = edited {
            pass.run.warnings.push(warning);
            return Ok(());
        }
        let mut by_source = HashMap::<_, Vec<_>>::new();
        updates.iter().for_each(|update| by_source.entry(update.subject.as_str()).or_default().push(update));
        for observation in &mut pass.run.observations {
            if let Some(updates) = by_source.get(observation.subject.as_str()) {
                *observation = observation.clone().with("ledger", updates);
            }
        }
        Ok(())
    }
}

enum Filed {
    At(String),
    /// With the warning to give.
    LeftOut(String),
    NotAsked,
}

/// ctx finds a closeout by the end of its name, so a second one in the same second takes a counter in the middle.
fn file_closeout(project: &Project, now: Time, body: &str) -> Result<Filed> {
    let stamp = now.to_string().replace(['-', ':'], "");
    let mut number = 1;
    loop {
        let counter = if number > 1 { format!("-{number}") } else { String::new() };
        let path = format!("{}/{stamp}{counter}-ground-closeout.md", kb::CLOSEOUTS);
        match edit::create(project, &path, body.as_bytes())? {
            Edited::Written => return Ok(Filed::At(path)),
            Edited::LeftOut(warning) => return Ok(Filed::LeftOut(warning)),
            Edited::Unchanged => number += 1,
        }
    }
}
