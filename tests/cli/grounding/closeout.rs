//! The closeout, and the summary on the terminal.

use super::kb::{Kb, LIST};

const FILE: &str = ".context/ingest/closeouts/20260630T120000Z-ground-closeout.md";

fn with_all_five_outcomes() -> Kb {
    let kb = Kb::new();
    kb.write("same.md", "Same").write("edited.md", "Before").write("gone.md", "Gone").write("new.md", "New");
    let pin = kb.commit_on("2026-04-01", "Start");
    kb.cite(&["same.md", "edited.md", "gone.md", "mcp:wiki:kb://guide"], &pin[..7]);
    kb.write(LIST, kb.read(LIST) + "new.md\n").write("edited.md", "After").remove("gone.md").commit("Edit");
    kb
}

#[test]
fn the_closeout_says_what_happened_and_what_to_do() {
    let kb = with_all_five_outcomes();
    let summary = kb.run(&["ground"]).exits(0).stdout;
    assert_eq!(summary[summary.find("Sources checked").unwrap()..], *include_str!("summary.txt"));
    assert_eq!(kb.read(FILE), include_str!("closeout.md"));
    kb.ground(&[]);
    assert!(kb.read(&FILE.replace("Z-", "Z-2-")).contains("## Ledger updates\n\nNone.\n"));
    assert_eq!(kb.run(&["report", "closeout", "1"]).exits(0).stdout, kb.read(FILE));
}

#[test]
fn frontmatter_quotes_a_branch_and_counts_only_the_innermost_topics() {
    let kb = Kb::citing(&["a.md".into()]);
    kb.git(&["checkout", "-q", "-b", "#12-fix"]);
    for (topics, stage) in [(&["group", "group/a", "group/b", "c", "d"][..], "bootstrap"), (&["e"], "maintenance")] {
        for topic in topics {
            kb.write(&format!(".context/kb/topics/{topic}/index.md"), "");
        }
        kb.ground(&["--no-write"]);
        kb.run(&["report", "closeout"]).exits(0).says(&format!(
            "sha: unknown\nbranch: \"#12-fix\"\nmode: ground\npass-mode: refresh\nlife-stage: {stage}\n"
        ));
    }
}

#[test]
fn a_run_of_another_kind_has_a_closeout_too() {
    let kb = Kb::new();
    kb.run(&["report", "closeout"]).exits(2).says("driftbook audit");
    kb.library(&[("a.md", "A"), ("b.md", "B")]).write("library/b.md", "Changed").check(&["stale"]);
    kb.run(&["report", "closeout", "-o", "out.md"]).exits(0);
    for part in
        ["mode: staleness", "- **staleness** ran: 1 fresh, 1 modified", "**modified** (medium", "1. `b.md`: Rebuild"]
    {
        assert!(kb.read("out.md").contains(part), "no {part:?} in {}", kb.read("out.md"));
    }
    kb.run(&["report", "closeout", "9"]).exits(2).says("no run 9");
}
