//! issue-dependency-chains: do open issues wait for each other, or stand in a long queue?

mod graph;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use self::graph::Graph;
use crate::checks::Context;
use crate::model::{Coverage, Finding, Observation, Outcome, Probe, Result, Rule, State, Target};
use crate::remote::forge::{Forge, Issue};

const PROBE: Probe = Probe::IssueDependencyChains;
const DEEP_FROM: usize = 4;
/// `evidence.issues` has every number, and the text and titles stop here.
const SHOWN: usize = 12;

type ByNumber<'a> = FxHashMap<u64, &'a Issue>;

pub fn check(_: Context, forge: &Forge, target: Target) -> Result<Outcome> {
    let issues = forge.open_issues()?;
    let links = forge.links(issues)?;
    let open: ByNumber = issues.iter().map(|issue| (issue.number, issue)).collect();
    let stated = issues.iter().flat_map(|issue| issue.stated.iter().copied());
    let mut edges: Vec<_> = stated
        .chain(links.dependencies)
        .filter(|edge| open.contains_key(&edge.blocker) && open.contains_key(&edge.blocked))
        .collect();
    edges.sort_unstable();
    edges.dedup();
    let graph = Graph::new(edges.iter().copied());

    let mut outcome = Outcome::default();
    let mut flagged = FxHashSet::default();
    for cycle in graph.cycles() {
        let message = format!("Issues block each other, so none can be finished first: {}.", arrows(&cycle.round));
        let fix = format!(
            "Remove one link, such as that #{} blocks #{}, or merge the issues.",
            cycle.round[0], cycle.round[1]
        );
        outcome.findings.push(finding(Rule::CIRCULAR, &cycle.issues, &cycle.round, message, &open).fix(fix));
        flagged.extend(cycle.issues);
    }
    for chain in graph.longest_chains().into_iter().filter(|chain| chain.len() >= DEEP_FROM) {
        let message = format!("{} issues each block the next: {}.", chain.len(), arrows(&chain));
        let fix = format!("Start with #{}, or drop the links that are not real prerequisites.", chain[0]);
        outcome.findings.push(finding(Rule::DEEP_CHAIN, &chain, &chain, message, &open).fix(fix));
        flagged.extend(chain);
    }
    let linked: FxHashSet<_> = edges.iter().flat_map(|edge| [edge.blocker, edge.blocked]).collect();
    for number in issues.iter().map(|issue| issue.number).filter(|number| linked.contains(number)) {
        let state = if flagged.contains(&number) { State::Flagged } else { State::Clean };
        outcome.observations.push(Observation::new(PROBE, format!("#{number}"), state));
    }
    let coverage = |rule| {
        links
            .unread
            .clone()
            .map_or_else(|| Coverage::checked(rule), |reason| Coverage::partial(rule, reason, Vec::new()))
    };
    outcome.coverage = Rule::of(PROBE).map(|rule| coverage(rule).target(target.clone())).collect();
    Ok(outcome)
}

/// The subject is the first issue alone, so that a chain that grows stays the same finding.
fn finding(rule: Rule, issues: &[u64], path: &[u64], message: String, open: &ByNumber) -> Finding {
    let involved = issues.iter().take(SHOWN).filter_map(|number| open.get(number));
    let involved: Vec<_> =
        involved.map(|issue| json!({"number": issue.number, "title": issue.title, "url": issue.url})).collect();
    Finding::new(rule, None, format!("#{}", issues[0]), message)
        .with("chain", arrows(path))
        .with("type", rule)
        .with("depth", issues.len())
        .with("issues", issues)
        .with("issues_involved", involved)
}

fn arrows(path: &[u64]) -> String {
    let join = |numbers: &[u64]| numbers.iter().map(|number| format!("#{number}")).collect::<Vec<_>>().join(" -> ");
    if path.len() <= SHOWN {
        join(path)
    } else {
        format!("{} -> … -> {}", join(&path[..SHOWN - 2]), join(&path[path.len() - 1..]))
    }
}
