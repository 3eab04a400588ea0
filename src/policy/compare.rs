//! What changed between two states of a project.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Decided;
use crate::model::{Finding, FindingId, Run};

/// The files that were renamed between the two states: old path to new.
pub type Moves = FxHashMap<String, String>;

#[derive(Debug, Default, serde::Serialize)]
pub struct Comparison {
    /// Open at the end, and absent at the start.
    pub opened: Vec<Finding>,
    /// Open at the start, really checked at the end, and absent.
    pub resolved: Vec<Finding>,
    /// Open at the end, and present at the start.
    pub carried: Vec<Finding>,
    /// Open at the start; at the end not checked, or waived or deferred.
    pub not_checked: Vec<Finding>,
}

/// Compares the runs of one state with those of a later one. Moving a file makes none of its findings new.
pub fn compare(from: &[Run], to: &[Run], moves: &Moves) -> Comparison {
    let before: FxHashSet<_> =
        from.iter().flat_map(|run| &run.findings).flat_map(|finding| ids_after(finding, moves)).collect();
    let after: FxHashMap<_, _> = to.iter().flat_map(|run| &run.findings).map(|finding| (finding.id, finding)).collect();
    let mut comparison = Comparison::default();
    for finding in to.iter().flat_map(Run::open_findings) {
        match before.contains(&finding.id) {
            // A finding about a commit is an event: it counts once.
            true if finding.rule.event => {}
            true => comparison.carried.push(finding.clone()),
            false => comparison.opened.push(finding.clone()),
        }
    }
    for run in from {
        let (earlier, later) = (Decided::by(run), to.iter().find(|later| later.kind == run.kind).map(Decided::by));
        for finding in run.open_findings().filter(|finding| !finding.rule.event) {
            let is_decided =
                later.as_ref().is_some_and(|later| later.covers_finding(finding, earlier.target(finding.rule)));
            match ids_after(finding, moves).find_map(|id| after.get(&id)) {
                Some(now) if now.is_open() => {}
                Some(&now) => comparison.not_checked.push(now.clone()),
                None if is_decided => comparison.resolved.push(finding.clone()),
                None => comparison.not_checked.push(finding.clone()),
            }
        }
    }
    comparison
}

/// The ids that a finding may have once its file has moved. A library file's subject is part of its path, and moves too.
fn ids_after(finding: &Finding, moves: &Moves) -> impl Iterator<Item = FindingId> + use<> {
    let moved = finding.path.as_ref().and_then(|path| Some((path, moves.get(path)?))).map(|(old, new)| {
        let own_name = old.strip_suffix(&finding.subject).map(|folder| new.strip_prefix(folder).unwrap_or(new));
        [Some(finding.subject.as_str()), own_name].map(|subject| Some(FindingId::of(finding.rule, Some(new), subject?)))
    });
    std::iter::once(finding.id).chain(moved.into_iter().flatten().flatten())
}
