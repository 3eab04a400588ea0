//! Files and checkouts that cannot be read in full.

use serde_json::json;

use super::{about, add, audit, delete, subjects};
use crate::common::{Project, each, open, states};

#[test]
fn an_unreadable_file_is_named_and_the_others_are_checked() {
    let project = Project::new();
    project
        .write("CLAUDE.md", b"\0\x01")
        .write("a/AGENTS.md", "[a](lost.md)\n")
        .write(".claude/rules/a.md", "---\npaths: [\n");
    std::os::unix::fs::symlink("GEMINI.md", project.path("GEMINI.md")).unwrap();
    std::fs::File::create(project.path("AGENTS.md")).unwrap().set_len(33 << 20).unwrap();
    let run = audit(&project, &[]);
    assert_eq!(each(open(&run), "subject"), ["lost.md"]);
    assert_eq!(states(&run).iter().filter(|(_, state)| *state == "unreadable").count(), 3);
    project.run(&["probe", "claude-md-audit"]).says("NUL byte").says("over the limit").says("GEMINI.md");
}

#[test]
fn the_probe_fails_when_no_file_can_be_read() {
    let project = Project::new();
    project.write("CLAUDE.md", b"\0");
    assert_eq!(audit(&project, &[])["probes"][0]["status"], "failed");
}

#[test]
fn a_shallow_clone_defers_what_history_would_decide() {
    let origin = Project::new();
    add(&origin, &[("CLAUDE.md", "`src/a.rs` `make lint` [b](b.md)\n"), ("src/a.rs", "a"), ("Makefile", "lint:\n")]);
    delete(&origin, &["src/a.rs", "Makefile"]);
    let clone = Project::without_git();
    clone.git(&["clone", "-q", "--depth", "1", &format!("file://{}", origin.root.display()), "."]);
    assert_eq!(subjects(&clone), ["b.md"]);
    let run = audit(&clone, &[]);
    assert_eq!([&about(&run, "src/a.rs")["standing"], &about(&run, "make lint")["standing"]], ["deferred"; 2]);
    let partial = clone
        .sql("SELECT DISTINCT rule FROM coverage WHERE status = 'partial' AND reason LIKE '%--unshallow%' ORDER BY 1");
    assert_eq!(partial, json!([["invalid-command-reference"], ["invalid-path-reference"]]));
    clone.git(&["fetch", "-q", "--unshallow"]);
    assert_eq!(subjects(&clone), ["b.md", "make lint", "src/a.rs"]);
}

#[test]
fn a_folder_that_became_a_submodule_is_not_gone() {
    let project = Project::new();
    let commit =
        add(&project, &[("CLAUDE.md", "`sdk-core/` `sdk-core/a.rs` [b](sdk-core/b.md)\n"), ("sdk-core/a.rs", "a")]);
    delete(&project, &["sdk-core/a.rs"]);
    std::fs::create_dir(project.path("sdk-core")).unwrap();
    project.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{commit},sdk-core")]);
    project.git(&["commit", "-qm", "Add a submodule"]);
    assert!(subjects(&project).is_empty());
}

#[test]
fn a_linked_work_tree_and_a_folder_inside_a_repository_have_its_history() {
    let project = Project::new();
    add(&project, &[("app/CLAUDE.md", "See `src/a.rs`.\n"), ("app/src/a.rs", "a")]);
    delete(&project, &["app/src/a.rs"]);
    project.git(&["worktree", "add", "-q", "../linked"]);
    for root in ["../linked", "app"] {
        assert_eq!(each(open(&audit(&project, &["--root", root])), "subject"), ["src/a.rs"], "{root}");
    }
}

#[test]
fn links_are_checked_without_git_and_in_any_encoding() {
    let project = Project::without_git();
    let utf16 = "\u{feff}# P\r\n\r\n[a](lost.md) `src/a.rs`  ".encode_utf16().flat_map(u16::to_le_bytes);
    project.write("CLAUDE.md", utf16.collect::<Vec<_>>());
    let run = audit(&project, &[]);
    assert_eq!((each(open(&run), "subject"), &about(&run, "lost.md")["line"]), (vec!["lost.md"], &json!(3)));
}
