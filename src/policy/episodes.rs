//! The episode fold: from the runs of one kind on one branch, in order, to the unbroken stretches of each finding.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Decided;
use crate::model::{Finding, FindingId, RunId, Severity, Standing, Target, Time};

/// A stored finding.
#[derive(Debug)]
pub struct Sighting {
    /// Equal rows are equal findings.
    pub row: i64,
    pub finding: Finding,
    /// The time of the commit that caused it.
    pub caused_at: Option<Time>,
}

/// A run's place in time.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub run: RunId,
    pub as_of: Time,
    /// Never decreases along a branch, whatever the dates claim.
    pub charted_at: Time,
}

/// A part of an episode with one severity and standing.
#[derive(Debug)]
pub struct Phase {
    pub severity: Severity,
    pub standing: Standing,
    pub began: (RunId, Time),
    pub ended: Option<(RunId, Time)>,
}

#[derive(Debug)]
pub struct Episode {
    /// `None` until it is stored.
    pub key: Option<i64>,
    pub latest: Rc<Sighting>,
    pub target: Option<Target>,
    pub since: Time,
    pub opened: (RunId, Time),
    pub resolved: Option<(RunId, Time)>,
    /// The fold needs only the last, so a stored episode is loaded with that alone.
    pub phases: Vec<Phase>,
    pub changed: bool,
}

#[derive(Default)]
pub struct Fold {
    /// Each with the last run that saw it.
    open: FxHashMap<FindingId, (Episode, Option<RunId>)>,
    resolved: Vec<Episode>,
}

impl Fold {
    pub fn resume(open: Vec<Episode>) -> Self {
        Self {
            open: open.into_iter().map(|episode| (episode.latest.finding.id, (episode, None))).collect(),
            resolved: Vec::new(),
        }
    }

    pub fn step<'s>(&mut self, mark: Mark, sightings: impl Iterator<Item = &'s Rc<Sighting>>, decided: &Decided) {
        for sighting in sightings.filter(|sighting| !sighting.finding.rule.event) {
            let target = decided.target(sighting.finding.rule);
            match self.open.get_mut(&sighting.finding.id) {
                Some((episode, seen)) => {
                    episode.see(mark, sighting, target);
                    *seen = Some(mark.run);
                }
                None if sighting.finding.is_open() => {
                    self.open.insert(sighting.finding.id, (Episode::open(mark, sighting, target), Some(mark.run)));
                }
                None => {}
            }
        }
        let is_fixed = |_: &FindingId, (episode, seen): &mut (Episode, Option<RunId>)| {
            *seen != Some(mark.run) && decided.covers_finding(&episode.latest.finding, episode.target.as_ref())
        };
        for (_, (mut episode, _)) in self.open.extract_if(is_fixed) {
            episode.end_phase(mark);
            episode.resolved = Some((mark.run, mark.as_of.max(episode.opened.1)));
            self.resolved.push(episode);
        }
    }

    /// The episodes that the steps opened or changed, in a fixed order.
    pub fn into_changed(self) -> Vec<Episode> {
        let open = self.open.into_values().map(|(episode, _)| episode);
        let mut changed: Vec<_> = self.resolved.into_iter().chain(open).filter(|episode| episode.changed).collect();
        changed.sort_by_key(|episode| (episode.opened.1, episode.latest.finding.id));
        changed
    }
}

impl Episode {
    fn open(mark: Mark, sighting: &Rc<Sighting>, target: Option<&Target>) -> Self {
        let mut episode = Self {
            key: None,
            latest: sighting.clone(),
            target: target.cloned(),
            since: sighting.caused_at.unwrap_or(mark.as_of),
            opened: (mark.run, mark.as_of),
            resolved: None,
            phases: Vec::new(),
            changed: true,
        };
        episode.begin_phase(mark);
        episode
    }

    fn see(&mut self, mark: Mark, sighting: &Rc<Sighting>, target: Option<&Target>) {
        // Once the project's own target has shown it, a run pointed elsewhere by an option does not take it over.
        let is_chosen = |target: Option<&Target>| target.is_some_and(|target| target.chosen);
        if self.target.as_ref() != target && (is_chosen(self.target.as_ref()) || !is_chosen(target)) {
            (self.target, self.changed) = (target.cloned(), true);
        }
        if self.latest.row == sighting.row {
            return;
        }
        let state = |sighting: &Sighting| (sighting.finding.severity, sighting.finding.standing);
        let is_new_phase = state(&self.latest) != state(sighting);
        self.since = sighting.caused_at.map_or(self.since, |caused_at| caused_at.min(self.since));
        (self.latest, self.changed) = (sighting.clone(), true);
        if is_new_phase {
            self.end_phase(mark);
            self.begin_phase(mark);
        }
    }

    fn begin_phase(&mut self, mark: Mark) {
        let Finding { severity, standing, .. } = self.latest.finding;
        self.phases.push(Phase { severity, standing, began: (mark.run, mark.charted_at), ended: None });
    }

    fn end_phase(&mut self, mark: Mark) {
        if let Some(phase) = self.phases.last_mut() {
            phase.ended = Some((mark.run, mark.charted_at));
        }
        self.changed = true;
    }
}
