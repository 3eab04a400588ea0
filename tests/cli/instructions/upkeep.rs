//! Sizes, state directories, Session Config and the house rules.

use serde_json::json;

use super::{about, add, audit, of_rule};
use crate::common::{Project, each};

const CONFIG: &str = "# P\n\n## Session Config\n\nssot-files: [STATUS.md, docs/gone.md]\ncross-repos: [twin, absent]\n";

#[test]
fn the_size_limits_of_the_root_file() {
    let project = Project::new();
    let found = |text: String, args: &[&str]| {
        project.write("CLAUDE.md", text);
        each(of_rule(&audit(&project, args), "oversized-claude-md"), "subject").join(" ")
    };
    assert_eq!([200, 201].map(|lines| found("a\n".repeat(lines), &[])), ["", "lines"]);
    assert_eq!([79, 80].map(|lines| found("a\n".repeat(lines) + "## Session Config\na: b\n", &[])), ["", "lines"]);
    assert_eq!([400, 401].map(|width| found("é".repeat(width), &["--enable", "house"])), ["", "line-length"]);
    assert_eq!(found("## Session Config\n## Session Config\n".into(), &[]), "session-config");
}

#[test]
fn long_sections_and_fences() {
    let project = Project::new();
    project.write(
        "CLAUDE.md",
        format!("# A\n{}\n# B\n{}# C\n```\n{}```\n", "a\n".repeat(30), "b\n".repeat(31), "c\n".repeat(11)),
    );
    assert_eq!(each(of_rule(&audit(&project, &["--enable", "house"]), "long-section"), "subject"), ["B", "code in C"]);
}

#[test]
fn state_directories_count_ignored_files_but_not_work_trees() {
    let project = Project::new();
    add(&project, &[("CLAUDE.md", "# P\n"), (".gitignore", "*.bin\n"), (".claude/screenshots/kept.png", "")]);
    project.git(&["worktree", "add", "-q", ".claude/worktrees/a"]);
    let grow = |name: &str, megabytes: u64| {
        std::fs::File::create(project.path(name)).unwrap().set_len(megabytes << 20).unwrap()
    };
    let severities = || each(of_rule(&audit(&project, &[]), "bloated-state-dir"), "severity").join(" ");
    grow(".claude/worktrees/a/big.bin", 60);
    assert_eq!(severities(), "");
    grow(".claude/big.bin", 11);
    assert_eq!(severities(), "medium");
    grow(".claude/big.bin", 51);
    assert_eq!(severities(), "high");

    project.write(".claude/backups/a", "").write(".claude/temp-1/a", "");
    for name in [".claude/old.log", ".claude/settings.local.json"] {
        std::fs::File::create(project.path(name)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    let run = audit(&project, &["--as-of", "2001-01-01"]);
    assert_eq!(
        each(of_rule(&run, "stale-state-artifacts"), "subject"),
        [".claude/backups", ".claude/old.log", ".claude/temp-1"]
    );
    assert!(of_rule(&audit(&project, &["--at", "HEAD"]), "bloated-state-dir").is_empty());
}

#[test]
fn what_session_config_names() {
    let project = Project::new();
    project.write("../Projects/twin/AGENTS.md", CONFIG).write("STATUS.md", "").commit_on("2026-06-24", "Add");
    project.write("CLAUDE.md", CONFIG).commit_on("2026-06-25", "Add");
    let run = audit(&project, &[]);
    assert_eq!(each(of_rule(&run, "stale-claude-md"), "subject"), ["STATUS.md"]);
    assert_eq!(each(of_rule(&run, "duplicate-patterns"), "subject"), ["twin"]);
    assert_eq!([&about(&run, "docs/gone.md")["severity"], &about(&run, "absent")["severity"]], ["high", "info"]);
}

#[test]
fn house_rules_are_on_only_in_the_plugins_projects() {
    let project = Project::new();
    for number in 0..501 {
        project.write(&format!("tests/fixtures/{number}"), "");
    }
    add(
        &project,
        &[
            ("CLAUDE.md", "A Next.js site.\n"),
            ("package.json", r#"{"dependencies": {"next": "1", "react": "1", "ms": "1"}}"#),
        ],
    );
    assert_eq!(audit(&project, &[])["findings"], json!([]));
    add(&project, &[(".orchestrator/policy.json", "{}")]);
    let run = audit(&project, &[]);
    assert_eq!(each(crate::common::open(&run), "subject"), [".claudeignore", "Session Config", "react"]);
    assert_eq!(about(&run, ".claudeignore")["evidence"]["folders"], json!(["tests/fixtures/"]));
}
