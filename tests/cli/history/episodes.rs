//! Only a run that really checked a finding resolves it.

use serde_json::json;

use super::story;
use crate::common::{Project, each};

const RESOLVED: &str = "select subject from episodes where resolved_run is not null order by 1";

#[test]
fn a_skip_a_disabled_rule_an_exclusion_or_another_library_resolves_nothing() {
    let (project, _) = story();
    project.run(&["audit", "--offline"]).exits(0);
    project.run(&["probe", "hallucination-check"]).exits(0);
    project.run(&["audit", "--offline", "--disable", "invalid-path-reference", "--disable", "modified"]).exits(0);
    project.write("other/_shelf-index.md", "").run(&["stale", "--library", "other"]).exits(0);
    project.write("driftbook.toml", "exclude = ['CLAUDE.md', 'library/page.md']").run(&["audit", "--offline"]).exits(0);
    assert_eq!(project.sql("select count(*), count(resolved_run) from episodes"), json!([[3, 0]]));
}

#[test]
fn a_replay_does_not_resolve_what_rests_on_an_untracked_file() {
    let (project, _) = story();
    project.write("library/draft.md", "d").run(&["stale"]).exits(0);
    project.git(&["commit", "-q", "--allow-empty", "-m", "Later"]);
    project.run(&["backfill"]).exits(0);
    assert_eq!(project.sql("select resolved_run from episodes where subject = 'draft.md'"), json!([[null]]));
    project.remove("library/draft.md").run(&["stale"]).exits(0).says("resolved draft.md (added)");
}

#[test]
fn a_finding_that_returns_opens_a_new_episode_and_the_output_leads_with_the_change() {
    let (project, _) = story();
    for (text, change) in
        [("2", None), ("1", Some("0 new, 1 resolved, 0 still open")), ("3", Some("1 new, 0 resolved, 0 still open"))]
    {
        let output = project.write("library/page.md", text).run(&["stale"]).exits(0).stdout;
        assert_eq!(
            output.lines().next().unwrap().strip_prefix("Since the last run: ").map(|line| line.trim_end_matches('.')),
            change
        );
    }
    assert_eq!(project.sql("select opened_run, resolved_run from episodes order by 1"), json!([[1, 2], [3, null]]));
}

#[test]
fn a_topic_branch_has_its_own_episodes_and_stays_out_of_the_default_answers() {
    let (project, _) = story();
    project.run(&["audit", "--offline"]).exits(0);
    project.git(&["checkout", "-q", "-b", "topic"]);
    project.remove("src/d.rs").write("library/page.md", "1").commit("Work");
    project.run(&["audit", "--offline"]).exits(0).says("1 new, 1 resolved, 2 still open");
    assert_eq!(project.sql(RESOLVED), json!([]));
    let open = |args: &[&str]| open_subjects(&project, args);
    assert_eq!([open(&[]), open(&["--branch", "topic"])], ["page.md src/b.rs src/c.rs", "src/b.rs src/c.rs src/d.rs"]);
}

#[test]
fn checking_an_old_commit_today_is_charted_back_then() {
    let (project, _) = story();
    project.run(&["backfill", "v1..v2"]).exits(0);
    project.run(&["probe", "--offline", "--at", "v1"]).exits(0);
    assert_eq!(
        project.sql("select origin, charted_at from runs where seq = 1"),
        json!([["live", "2026-03-02T10:00:00Z"]])
    );
    assert_eq!(project.sql(RESOLVED), json!([["src/a.rs"]]));
}

fn open_subjects(project: &Project, args: &[&str]) -> String {
    each(project.json(&[&["query", "open-findings"], args].concat()).as_array().unwrap(), "subject").join(" ")
}

#[test]
fn a_commit_that_left_the_branch_decides_nothing_until_it_is_back() {
    let (project, _) = story();
    let dropped = project.remove("src/d.rs").write("library/page.md", "1").commit("Work");
    project.run(&["backfill", "--db", "../runner.db"]).exits(0);
    project.run(&["audit", "--offline"]).exits(0);
    project.git(&["reset", "-q", "--hard", "HEAD~"]);
    project.run(&["audit", "--offline"]).exits(0);
    assert_eq!(open_subjects(&project, &[]), "page.md src/b.rs src/c.rs");

    project.run(&["db", "merge", project.db().to_str().unwrap(), "--db", "../all.db"]).exits(0);
    project.run(&["db", "merge", "../runner.db", "--db", "../all.db"]).exits(0);
    assert_eq!(open_subjects(&project, &["--db", "../all.db"]), "page.md src/b.rs src/c.rs");

    project.git(&["reset", "-q", "--hard", &dropped]);
    project.run(&["audit", "--offline"]).exits(0);
    assert_eq!(open_subjects(&project, &[]), "src/b.rs src/c.rs src/d.rs");
}

#[test]
fn an_old_commit_or_a_clone_that_is_behind_supersedes_nothing() {
    let (project, _) = story();
    let clone = project.cloned(&[]);
    clone.set_env("DRIFTBOOK_DB", project.db().to_str().unwrap());
    project.remove("src/d.rs").commit("Work");
    let audit = |checkout: &Project, args: &[&str]| {
        checkout.run(&[&["audit", "--offline", "--project", "one"], args].concat()).exits(0);
    };
    audit(&project, &[]);
    audit(&clone, &[]);
    clone.git(&["pull", "-q"]);
    clone.git(&["reset", "-q", "--hard", "HEAD~"]);
    audit(&clone, &[]);
    audit(&project, &["--at", "v1"]);
    project.git(&["checkout", "-q", "v1"]);
    audit(&project, &[]);
    assert_eq!(project.sql("select sum(superseded) from runs"), json!([[0]]));
}

#[test]
fn what_is_no_longer_checked_is_marked_and_cannot_be_waived() {
    let (project, _) = story();
    project.run(&["audit", "--offline"]).exits(0);
    assert_eq!(project.json(&["query", "projects"])[0]["no_longer_checked"], 0);
    project.remove("library/page.md").remove("library/_shelf-index.md").commit("Close the library");
    project.run(&["audit", "--offline"]).exits(0);
    project.run(&["report", "trend"]).exits(0).says("1 of them is no longer checked");
    project.run(&["waive", "page.md", "--reason", "r"]).exits(2).says("the staleness check no longer applies");
    project.run(&["audit", "--offline", "--disable", "invalid-path-reference"]).exits(0);
    let open = project.json(&["query", "open-findings"]);
    assert_eq!(open.as_array().unwrap().iter().filter(|row| row["no_longer_checked"] == 1).count(), 3);
    project.run(&["waive", "src/b.rs", "--reason", "r"]).exits(2).says("(disabled)");
    assert!(!project.path("driftbook.toml").exists());
}

#[test]
fn moving_a_file_fixes_nothing_and_its_waiver_is_told_to_follow() {
    let (project, _) = story();
    project.run(&["audit", "--offline"]).exits(0);
    project.run(&["waive", "src/b.rs", "--reason", "r"]).exits(0);
    project.git(&["mv", "CLAUDE.md", "AGENTS.md"]);
    project.commit("Move the guide");
    project.run(&["audit", "--offline"]).exits(0);
    assert_eq!(project.json(&["query", "time-to-fix"]), json!([]));
    assert_eq!(
        project.sql("select fix from episodes where rule = 'unused-waiver'"),
        json!([["The same finding is open in `AGENTS.md`. If it moved there, change the waiver's `path`."]])
    );
}
