use serde_json::json;

use super::{probe, status};
use crate::common::{Project, each, open, states};

const PROBE: &str = "gap-analysis";

#[test]
fn items_are_judged_in_order_up_to_the_work_tree() {
    let project = Project::new();
    let start = project
        .write("README.md", "r")
        .write("src/old.rs", "fn legacy() {}")
        .write(".gitignore", "out/\n")
        .commit("Start");
    project.write("src/export.rs", "fn export_csv() {}").write("sub/README.md", "s").commit("Work");
    project.write("new/import.rs", "fn import() {}").write("src/old.rs", "fn legacy() { }");
    let plan = "## Task 1: Export\n- Create: `export.rs`\n\nAcceptance: `fn export_csv` exists\n\n\
                ## Task 2: Import\n- Create: new/import.rs, `out/log.txt`\n- [ ] `cargo test import` passes\n\n\
                ## Task 3: Clean\n- Modify: `src/old.rs:1-3`\n- [ ] `legacy` is removed\n\n\
                ## Task 4: Docs\n- Modify: `README.md`\n\n## Task 5: Stream\n- [x] `fn stream_rows` exists\n\n## Task 6: Feel faster\n";
    let run = probe(project.write("plan.md", plan), &[PROBE, "--plan", "plan.md", "--since", &start]);
    let seen: Vec<_> = states(&run).into_iter().map(|(_, state)| state).collect();
    assert_eq!(seen, ["completed", "completed", "partial", "missing", "missing", "unverifiable"]);
    let partial = open(&run).into_iter().find(|finding| finding["rule"] == "plan-item-partial").unwrap();
    assert_eq!((&partial["path"], &partial["line"]), (&json!("plan.md"), &json!(10)));
    assert_eq!(partial["evidence"]["criteria"], json!([{"criterion": "`legacy` is removed", "result": "fail"}]));
}

#[test]
fn an_active_session_answers_only_for_the_waves_behind_it() {
    let project = Project::new();
    let start = project.write("README.md", "r").commit("Start");
    let subjects = |status: &str| {
        let state = format!(
            "---\nsession-start-ref: {}{}\nstatus: {status}\ncurrent-wave: 2\nmission-status:\n  \
             - {{id: m-1, task: \"Add `a.rs`\", wave: 1}}\n  - {{id: m-2, task: \"Add `b.rs`\", wave: 2}}\n\
             docs-tasks:\n  - {{id: docs-1, target-pattern: \"docs/**/*.md\", wave: 5}}\n---\n",
            &start[..7],
            "0".repeat(33)
        );
        each(open(&probe(project.write(".claude/STATE.md", state), &[PROBE])), "subject").join("; ")
    };
    assert_eq!(subjects("active"), "m-1: Add `a.rs`");
    assert_eq!(subjects("completed"), "docs-1: docs/**/*.md; m-1: Add `a.rs`; m-2: Add `b.rs`");
    project.write("docs/guide/a.md", "a").write("b.rs", "b");
    assert_eq!(subjects("completed"), "m-1: Add `a.rs`");
}

#[test]
fn a_wave_plan_counts_from_the_merge_base_and_not_in_a_replay() {
    let project = Project::new();
    project
        .write(
            "CLAUDE.md",
            "## Wave Plan\n### Wave 2: Core\n- Agent 1: Export → `src/a.rs`, `docs/a.md` → `fn a` exists\n",
        )
        .commit("Start");
    assert!(status(&probe(&project, &[PROBE])).1.contains("nothing differs"));
    project.git(&["checkout", "-q", "-b", "work"]);
    project.write("src/a.rs", "fn a() {}").commit("Work");
    assert_eq!(states(&probe(&project, &[PROBE])), [("Agent 1: Export", "partial")]);
    assert_eq!(status(&probe(&project, &[PROBE, "--at", "HEAD"])).0, "skipped");
}

#[test]
fn a_start_that_the_commit_could_not_know_is_a_skip() {
    let project = Project::new();
    let plan = |start: &str| format!("---\nsession-start-ref: {start}\nmission-status:\n  - task: Add `a.rs`\n---\n");
    project.write(".claude/STATE.md", plan("v1")).commit("Start");
    assert_eq!(status(&probe(&project, &[PROBE])).0, "skipped");
    project.git(&["tag", "v1"]);
    assert_eq!([&[PROBE][..], &[PROBE, "--at", "HEAD"]].map(|args| open(&probe(&project, args)).len()), [1, 0]);
}

#[test]
fn with_no_stated_start_an_item_counts_from_when_it_was_written() {
    let project = Project::new();
    let plan = "## Wave Plan\n- [ ] Export → `src/a.rs`\n- [ ] Import → `src/b.rs`\n";
    project.write("src/a.rs", "a").write("src/b.rs", "b").write("src/c.rs", "c").commit("Start");
    project.write("CLAUDE.md", plan).commit("Plan");
    project.write("src/a.rs", "done").commit("Work");
    let ticked = plan.replace("[ ] Export", "[x] Export (done)");
    project.remove("CLAUDE.md").write("AGENTS.md", &ticked).commit("Tick it off");
    let judged = [("Export (done)", "completed"), ("Import", "missing")];
    assert_eq!(states(&probe(&project, &[PROBE])), judged);

    project.git(&["checkout", "-q", "-b", "topic"]);
    project.write("notes.txt", "n").commit("Other work");
    assert_eq!(states(&probe(&project, &[PROBE])), judged);
    let gate = ["audit", "--offline", "--strict", "--new-since", "main"];
    project.run(&gate).exits(0);

    let shallow = project.cloned(&["--depth", "1", "--no-single-branch"]);
    shallow.git(&["fetch", "-q", "--deepen", "1"]);
    shallow.git(&["remote", "set-head", "origin", "main"]);
    shallow.run(&["probe", PROBE, "--strict"]).exits(0);
    shallow.run(&["probe", PROBE, "--require", PROBE]).exits(2).says("git fetch --unshallow");

    project.write("AGENTS.md", ticked + "- [ ] Stream → `src/c.rs`\n").commit("Plan more");
    project.run(&gate).exits(1).says("Stream");
}
