//! `--new-since`, `--require` and waivers.

use serde_json::json;

use super::story;
use crate::common::{Project, each, open};

const GATE: &[&str] = &["audit", "--offline", "--fail-on", "low", "--new-since", "main", "--format", "json"];

fn new_findings(project: &Project, code: i32) -> String {
    let audit = project.run(GATE).exits(code).json();
    each(audit["runs"].as_array().unwrap().iter().flat_map(open).filter(|finding| finding["new"] == true), "subject")
        .join(" ")
}

#[test]
fn only_drift_that_the_branch_brings_fails() {
    let (project, _) = story();
    project.write(".claude/STATE.md", "---\nupdated: 2026-03-05\n---\n").commit_on("2026-03-05", "Save state");
    project.git(&["checkout", "-q", "-b", "topic"]);
    project.git(&["mv", "CLAUDE.md", "AGENTS.md"]);
    assert_eq!(new_findings(&project, 0), "", "an uncommitted move and mere ageing are not new");
    std::os::unix::fs::symlink("AGENTS.md", project.path("CLAUDE.md")).unwrap();
    project.commit("Move the guide");
    assert_eq!(new_findings(&project, 0), "");
    project.remove("src/d.rs").commit("Work");
    assert_eq!(new_findings(&project, 1), "src/d.rs");
    assert_eq!(project.sql("select count(*) from runs where origin = 'backfill'"), json!([[0]]));
}

#[test]
fn a_split_file_brings_nothing_new_but_another_broken_agent_does() {
    let (project, _) = story();
    let agent = |name: &str| format!("---\nname: {name}\n---\nYou help with whatever is asked.\n");
    project.write(".claude/agents/old.md", agent("old")).commit("Hire");
    project.git(&["checkout", "-q", "-b", "topic"]);
    project.write("CLAUDE.md", "Be brief.\n").write(".claude/rules/b.md", "See `src/b.rs`.\n");
    project.write(".claude/rules/c.md", "See `src/c.rs`.\n").commit("Split the guide");
    project.git(&["mv", ".claude/agents/old.md", ".claude/agents/new.md"]);
    assert_eq!(new_findings(&project, 0), "");
    project.write(".claude/agents/old.md", agent("old\ndescription: Helps"));
    project.write(".claude/agents/new.md", agent("new")).commit("Hire again");
    assert_eq!(new_findings(&project, 1), "description");
}

#[test]
fn a_shallow_checkout_works_once_it_holds_the_base() {
    let (project, _) = story();
    project.git(&["checkout", "-q", "-b", "topic"]);
    project.remove("src/d.rs").commit("Work");
    let runner = project.cloned(&["--depth", "1", "--no-single-branch"]);
    runner.run(GATE).exits(2).says("no merge base").says("git fetch --unshallow");
    assert!(!runner.db().exists());
    runner.git(&["fetch", "-q", "--deepen", "1"]);
    assert_eq!(new_findings(&runner, 1), "src/d.rs");
    runner.run(&["audit", "--offline", "--require", "claude-md-audit"]).exits(2).says("undecided");
}

#[test]
fn what_git_cannot_decide_is_compared_with_the_last_run() {
    let (project, _) = story();
    project.write("library/first.md", "f");
    assert_eq!(new_findings(&project, 0), "");
    project.write("library/second.md", "s");
    assert_eq!(new_findings(&project, 1), "second.md");
}

#[test]
fn a_blind_job_cannot_pass() {
    let (project, _) = story();
    project
        .run(&[
            "audit",
            "--offline",
            "--require",
            "staleness,claude-md-audit",
            "--require",
            "hallucination-check",
            "--require",
            "probe",
        ])
        .exits(0);
    project.run(&["audit", "--offline", "--at", "HEAD", "--require", "claude-md-audit"]).exits(0);
    for name in ["grounding", "stale-issues"] {
        project
            .run(&["audit", "--offline", "--strict", "--require", name])
            .exits(2)
            .says(&format!("{name} is required, but it did not run"));
    }
    project.run(&["stale", "--require", "gap-analysis"]).exits(2).says("this command does not run it");
}

#[test]
fn a_mistyped_option_cannot_pass_either() {
    let (project, _) = story();
    for option in ["--since", "--plan", "--new-since", "--at"] {
        project.run(&["probe", "--offline", option, "nope"]).exits(2).says("nope");
    }
    assert!(!project.db().exists());
}

#[test]
fn a_waiver_holds_through_its_day_and_is_reported_once_unused() {
    let (project, _) = story();
    let id = project.write("driftbook.toml", "# Ours.\n").check(&["stale"])["findings"][0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    project.run(&["waive", &id[..6], "--reason", "Rewrite \"due\"", "--until", "2026-07-15"]).exits(0);
    let entry = "rule = \"modified\"\npath = \"library/page.md\"\nsubject = \"page.md\"\nreason = \"Rewrite \\\"due\\\"\"\ndate = 2026-06-30\nuntil = 2026-07-15\n";
    assert_eq!(project.read("driftbook.toml"), format!("# Ours.\n\n[[waiver]]\n{entry}"));
    project.run(&["stale", "--strict", "--as-of", "2026-07-15T23:59:59Z"]).exits(0);
    project.run(&["stale", "--strict", "--as-of", "2026-07-16T00:00:00Z"]).exits(1);
    assert_eq!(project.sql("select standing from phases order by began_run"), json!([["open"], ["waived"], ["open"]]));
    assert_eq!(project.sql("select count(*), count(resolved_run) from episodes"), json!([[1, 0]]));

    project.write("library/page.md", "1");
    assert_eq!(project.check(&["stale", "--disable", "modified"])["findings"], json!([]));
    let run = project.check(&["stale", "--strict"]);
    assert_eq!((&run["status"], each(open(&run), "rule")), (&json!("clean"), vec!["unused-waiver"]));
}

#[test]
fn a_waiver_is_for_exactly_one_known_finding() {
    let (project, _) = story();
    project.run(&["audit", "--offline"]).exits(0);
    project.run(&["waive", "CLAUDE.md", "--reason", "r"]).exits(2).says("means 2 findings");
    project.run(&["waive", "000000", "--reason", "r"]).exits(2).says("no recorded finding");
    project.run(&["waive", "page.md", "--reason", "r", "--until", "2020-01-01"]).exits(2).says("in the past");
    assert!(!project.path("driftbook.toml").exists());
}
