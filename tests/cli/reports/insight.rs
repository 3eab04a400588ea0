//! Links, owners and coding agents in the reports.

use serde_json::json;

use super::story::Story;
use crate::common::Project;

#[test]
fn every_report_links_to_the_forge_without_the_credential() {
    let story = Story::new();
    story.git(&["remote", "add", "origin", "https://me:s3cret@gitlab.com/acme/app.git"]);
    story.run(&["backfill"]).exits(0);
    let line = format!("https://gitlab.com/acme/app/-/blob/{}/CLAUDE.md?plain=1#L3", story.commits[5]);
    let cause = format!("https://gitlab.com/acme/app/-/commit/{}", story.commits[3]);
    let tag = "https://gitlab.com/acme/app/-/tags/v1.0.0";
    for args in [&["drift"][..], &["handover"], &["handover", "--format", "html"]] {
        let text = story.run(&[&["report"], args].concat()).exits(0).says(&line).says(&cause).says(tag).stdout;
        assert!(!text.contains("s3cret"));
    }
    story.run(&["report", "trend", "--format", "md"]).says(&format!("[src/c.rs in CLAUDE.md]({line})"));
    story.run(&["why", "src/c.rs"]).says(&line).says(&cause);
}

#[test]
fn a_host_that_does_not_name_its_forge_gets_links_once_it_is_told() {
    let story = Story::new();
    story.git(&["remote", "add", "origin", "http://code.example.test:3000/acme/app"]);
    story.run(&["backfill"]).exits(0);
    story.run(&["report", "drift"]).says("have no links");
    story.run(&["audit", "--offline", "--forge", "gitea"]).exits(0);
    story.run(&["audit", "--offline"]).exits(0);
    story.run(&["report", "drift"]).says("href=\"http://code.example.test:3000/acme/app/src/commit/");

    let forged = "UPDATE project_site SET url = 'javascript:alert(1)'";
    rusqlite::Connection::open(story.db()).unwrap().execute(forged, []).unwrap();
    assert!(!story.run(&["report", "drift"]).exits(0).stdout.contains("javascript:"));
}

#[test]
fn owners_are_those_of_the_latest_commit_on_the_default_branch() {
    let project = Project::new();
    project.write("app/CLAUDE.md", "[x](none.md)\n").write(".github/CODEOWNERS", "* @old\n").commit("Start");
    project.write(".github/CODEOWNERS", "* @all\r/app/ @app @docs\r").commit("Hand over");
    let run = |args: &[&str]| project.run(&[args, &["--root", "app"]].concat()).exits(0);
    run(&["audit", "--offline"]);
    run(&["backfill", "HEAD~"]);
    project.git(&["switch", "-qc", "topic"]);
    project.write(".github/CODEOWNERS", "* @me\n").commit("Take over");
    run(&["audit", "--offline"]);
    let by_owner = run(&["query", "findings-by-owner", "--format", "json"]).json();
    assert_eq!(crate::common::each(by_owner.as_array().unwrap(), "owner"), ["@app", "@docs"]);
}

#[test]
fn an_agents_merged_branch_counts_as_its_work_and_the_page_names_the_merge() {
    let project = Project::new();
    project
        .write("CLAUDE.md", "See `src/a.rs`.\n")
        .write("src/a.rs", "a")
        .write("src/b.rs", "b")
        .commit_on("2026-01-05", "Start");
    project.git(&["switch", "-qc", "side"]);
    project.remove("src/a.rs").commit_on("2026-02-05", "Drop a\n\nCo-authored-by: Claude <noreply@anthropic.com>");
    project.git(&["switch", "-q", "main"]);
    project.git_on("2026-02-06", &["merge", "-q", "--no-ff", "side", "-m", "Merge"]);
    let merge = project.git(&["rev-parse", "HEAD"]);
    project.run(&["backfill"]).exits(0);
    let marked = "SELECT subject, co_authors, agent FROM commits WHERE agent IS NOT NULL";
    assert_eq!(project.sql(marked), json!([["Drop a", "[\"Claude\"]", "claude"]]));
    let expected = json!([["agent", 1, 1, 0, 100.0, 0.0, "claude"], ["unmarked", 1, 0, 0, 0.0, 0.0, null]]);
    assert_eq!(project.sql("drift-by-agent"), expected);
    project.run(&["report", "drift"]).says(&format!("<p>Brought in by the merge <code>{}</code>", &merge[..10]));
}

#[test]
fn a_page_that_was_never_hashed_is_not_called_modified() {
    let project = Project::new();
    project.write("library/_shelf-index.md", "# Index\n\n## 1. a.md\n").write("library/a.md", "1").commit("Start");
    project
        .write(".context/kb/index.md", "## Scope\n\nHooks.\n")
        .write(".context/ingest/grounding-sources.md", "NONE\n");
    project.run(&["audit", "--offline"]).exits(0);
    let page = project.run(&["report", "drift"]).says("1 never hashed").says("outside sources is switched off").stdout;
    assert!(!page.split("<main>").nth(1).unwrap().contains("modified") && !page.contains("NONE"));
}
