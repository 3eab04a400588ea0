//! `why`, `diff` and `--format patch`.

use serde_json::{Value, json};

use super::story;
use crate::common::{Project, each, open};

fn groups(diff: &Value) -> [Vec<&str>; 4] {
    ["opened", "resolved", "carried", "not_checked"].map(|group| each(diff[group].as_array().unwrap(), "subject"))
}

#[test]
fn why_tells_the_cause_the_episodes_and_the_fix() {
    let (project, [_, broke, fixed, _]) = story();
    project.run(&["backfill"]).exits(0);
    let cause = format!("{broke:.10} by Author on 2026-01-20 (5 months ago)");
    project
        .run(&["why", "src/b.rs"])
        .exits(0)
        .says(&cause)
        .says("> See `src/b.rs`")
        .says("still there after 5 months")
        .says("driftbook waive");
    project
        .run(&["why", "src/a.rs"])
        .exits(0)
        .says(&format!("2026-03-02 resolved at {fixed:.10}"))
        .says("after 41 days: Mend");
    let by_file = project.json(&["why", "CLAUDE.md"]);
    assert_eq!(each(by_file["findings"].as_array().unwrap(), "subject"), ["src/a.rs", "src/b.rs", "src/c.rs"]);
    let first = &by_file["findings"][0];
    assert_eq!(project.json(&["why", &first["id"].as_str().unwrap()[..6]])["findings"], json!([first]));
    project.run(&["why", "nothing%"]).exits(2).says("no recorded finding matches");
}

#[test]
fn the_cause_is_the_commit_inside_a_merge() {
    let (project, _) = story();
    project.git(&["checkout", "-q", "-b", "topic"]);
    let cause = project.remove("src/d.rs").commit("Work");
    project.git(&["checkout", "-q", "main"]);
    project.git(&["merge", "-q", "--no-ff", "topic"]);
    project.run(&["backfill"]).exits(0);
    let story = project.json(&["why", "src/d.rs"])["findings"][0].take();
    assert_eq!(
        [&story["cause"]["sha"], &story["episodes"][0]["opened_commit"]],
        [&cause, &project.git(&["rev-parse", "HEAD"])]
    );
}

#[test]
fn diff_replays_refs_follows_renames_and_compares_runs() {
    let (project, _) = story();
    project.git(&["mv", "CLAUDE.md", "AGENTS.md"]);
    project.commit("Rename");
    assert_eq!(
        groups(&project.json(&["diff", "v1", "main"])),
        [vec!["page.md", "src/c.rs"], vec!["src/a.rs"], vec!["src/b.rs"], vec![]]
    );
    project.run(&["diff", "v1", "v2", "--strict"]).exits(1).says("2 opened, 1 resolved, 1 carried, 0 not checked");
    let ids = [&["probe", "--offline"][..], &["probe", "hallucination-check"], &["stale"]]
        .map(|args| project.check(args)["id"].to_string());
    assert_eq!(
        groups(&project.json(&["diff", &ids[0], &ids[1]])),
        [vec![], vec![], vec![], vec!["src/b.rs", "src/c.rs"]]
    );
    project.run(&["diff", &ids[0], &ids[2]]).exits(2).says("different checks");
    project.run(&["diff", "v1", "nope"]).exits(2).says("`nope` names no commit");
}

#[test]
fn the_patch_applies_and_mends_only_certain_renames() {
    let project = Project::new();
    let guide = "my app/CLAUDE.md";
    project.write("my app/src/old.rs", "fn kept() {}\n").write("my app/src/gone.rs", "fn gone() {}\n");
    project
        .write(guide, "\u{feff}Start at `src/old.rs`.\r\n\r\nThen `src/gone.rs`, and `src/old.rs` again.")
        .commit("Start");
    project.git(&["mv", "my app/src/old.rs", "my app/src/new.rs"]);
    project.remove("my app/src/gone.rs").commit("Move");
    let patch = project
        .run(&["audit", "--offline", "--root", "my app", "--format", "patch"])
        .exits(0)
        .says("mends 1 finding; 1 has");
    std::fs::write(project.scratch.join("fix.patch"), patch.stdout).unwrap();
    project.git(&["apply", "../fix.patch"]);
    assert_eq!(
        project.read(guide),
        "\u{feff}Start at `src/new.rs`.\r\n\r\nThen `src/gone.rs`, and `src/new.rs` again."
    );
    assert_eq!(
        each(open(&project.check(&["probe", "claude-md-audit", "--root", "my app"])), "subject"),
        ["src/gone.rs"]
    );
}
