//! The probes of agents, state, claims and plans.

mod agents;
mod claims;
mod gaps;
mod state;

use serde_json::Value;

use crate::common::Project;

fn probe(project: &Project, args: &[&str]) -> Value {
    project.check(&[&["probe", "--offline"], args].concat())
}

/// The status and the reason of the one probe that was asked for.
fn status(run: &Value) -> (&str, &str) {
    (run["probes"][0]["status"].as_str().unwrap(), run["probes"][0]["reason"].as_str().unwrap_or_default())
}

#[test]
fn a_clean_checkout_and_its_commit_have_the_same_findings() {
    let project = Project::new();
    let start = project.write("README.md", "r").commit_on("2026-01-01", "Start");
    project
        .write(".claude/agents/a.md", "---\nname: helper\n---\n")
        .write(".orchestrator/bootstrap.lock", "timestamp: 2026-01-01\n");
    let state =
        format!("---\nsession-start-ref: {start}\nmission-status:\n  - {{id: m-1, task: \"Add `a.rs`\"}}\n---\n");
    project.write(".claude/STATE.md", state).commit_on("2026-02-01", "Add release-notes.md");
    let findings = |args: &[&str]| probe(&project, args)["findings"].take();
    let live = findings(&[]);
    let mut rules = crate::common::each(live.as_array().unwrap(), "rule");
    rules.retain(|rule| *rule != "missing-session-config");
    rules.dedup();
    assert_eq!(
        rules,
        ["bootstrap-lock-freshness", "claim-contradicted", "missing-field", "plan-item-missing", "state-md-staleness"]
    );
    let without_since = |mut findings: Value| {
        findings.as_array_mut().unwrap().iter_mut().for_each(|finding| finding["since"] = Value::Null);
        findings
    };
    assert_eq!(without_since(findings(&["--at", "HEAD", "--as-of", crate::common::NOW])), without_since(live));
}
