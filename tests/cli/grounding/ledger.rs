//! The gates, and all that a pass may and may not write.

use serde_json::json;

use super::kb::{EVIDENCE, INDEX, Kb, LEDGER, LIST, MAP, states};
use crate::common::Project;

fn with_a_gone_source() -> Kb {
    Kb::citing(&["gone.md".into()])
}

#[test]
fn a_refusal_leaves_nothing_behind() {
    let project = Project::without_git();
    for (file, message) in [
        ("a.md", "ctx init"),
        (".context/TASKS.md", "git-ignored"),
        (LIST, "scope is undeclared"),
        (INDEX, "scope is undeclared"),
    ] {
        let before = project.write(file, "## Scope\n<!-- TODO -->\n").files();
        project.run(&["ground"]).exits(2).says(message);
        assert_eq!(project.run(&["ground", "--format", "json"]).exits(2).json()["runs"][0]["status"], "error");
        assert_eq!(project.files(), before);
    }
    assert_eq!(project.json(&["audit", "--offline"])["runs"][1]["status"], "skipped");
}

#[test]
fn none_skips_only_when_it_stands_alone() {
    let kb = with_a_gone_source();
    for (list, message) in [("# Sources\n", "has no sources."), ("NONE\n", "is NONE for this pass; skipping.")] {
        let before = kb.write(LIST, list).files();
        kb.run(&["ground"]).exits(0).says(message);
        assert_eq!(kb.files(), before);
    }
    kb.write(LIST, "NONE\ngone.md\n").run(&["ground"]).exits(0).says(":1: NONE is ignored").says("gone.md: gone");
}

#[test]
fn only_ground_on_the_work_tree_writes() {
    let kb = with_a_gone_source();
    kb.commit("Start");
    let before = kb.files();
    for args in [&["audit", "--offline"][..], &["ground", "--no-write"], &["ground", "--at", "HEAD"]] {
        kb.run(&[args, &["--strict"]].concat()).exits(1).says("gone.md is gone");
        assert_eq!(kb.files(), before);
    }
}

#[test]
fn a_table_that_cannot_be_read_is_named_and_nothing_is_written() {
    for table in [MAP, LEDGER, EVIDENCE] {
        let kb = with_a_gone_source();
        kb.replace(table, "| S1 |", "| S1 | stray |");
        let before = kb.files();
        kb.run(&["ground"]).exits(2).says(&format!("{table}:3: this row has"));
        assert_eq!(kb.files(), before);
    }
}

#[test]
fn any_table_may_be_missing() {
    for (table, state) in [(MAP, "error"), (LEDGER, "gone"), (EVIDENCE, "gone")] {
        let kb = with_a_gone_source();
        kb.remove(table);
        assert_eq!(states(&kb.ground(&[])), [state]);
        assert!(!kb.path(table).exists());
    }
}

#[test]
fn a_ledger_keeps_its_encoding_and_gets_its_bytes_back() {
    let kb = with_a_gone_source();
    let utf16 = |text: &str| {
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let plain = kb.read(LEDGER);
    kb.write(LEDGER, utf16(&plain));
    kb.ground(&[]);
    let noted = plain
        .replace("Unread. | none", "Unread. [ground: gone (2026-06-30)] | none [ground: choose superseded or skipped]");
    assert_eq!(kb.files()[LEDGER], utf16(&noted));
    kb.write("gone.md", "Back").commit_on("2026-04-01", "Restore");
    kb.ground(&[]);
    assert_eq!(kb.files()[LEDGER], utf16(&plain));
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_symlink_that_leaves_the_project() {
    let kb = with_a_gone_source();
    let ledger = kb.read(LEDGER);
    kb.remove(LEDGER).write("../outside/ledger.md", &ledger);
    std::os::unix::fs::symlink(kb.scratch.join("outside/ledger.md"), kb.path(LEDGER)).unwrap();
    std::os::unix::fs::symlink(kb.scratch.join("outside"), kb.path(".context/ingest/closeouts")).unwrap();
    kb.run(&["ground"])
        .exits(0)
        .says("source-coverage.md was not written")
        .says("closeout.md was not written")
        .says("Ledger updates: 0");
    assert_eq!((kb.read(LEDGER), kb.scratch.join("outside").read_dir().unwrap().count()), (ledger, 1));
}

#[test]
fn passes_at_the_same_moment_note_once_and_each_keep_their_closeout() {
    let kb = with_a_gone_source();
    let passes: Vec<_> =
        (0..4).map(|_| kb.command(&["ground"]).stdout(std::process::Stdio::null()).spawn().unwrap()).collect();
    passes.into_iter().for_each(|mut pass| assert!(pass.wait().unwrap().success()));
    assert_eq!(kb.cells(1)[0], "Unread. [ground: gone (2026-06-30)]");
    assert_eq!(kb.sql("select count(distinct path), sum(body like '%- before:%') from closeouts"), json!([[4, 1]]));
}
