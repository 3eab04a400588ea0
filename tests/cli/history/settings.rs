//! Today's settings and rules over the past.

use serde_json::json;

use crate::common::Project;

const WIDE: &str = "include = ['notes/2026-01-05-call.md']\n";

fn with_an_old_fault() -> (Project, String) {
    let project = Project::new();
    project.write("CLAUDE.md", "# App\n").commit_on("2026-01-01", "Begin");
    let broke = project.write("notes/2026-01-05-call.md", "[x](none.md)\n").commit_on("2026-01-05", "Take notes");
    project.commit_on("2026-02-01", "Go on");
    (project, broke)
}

#[test]
fn the_commit_that_widens_the_scope_passes_its_own_gate() {
    let (project, _) = with_an_old_fault();
    project.write("driftbook.toml", WIDE).commit("Check the notes");
    project.run(&["audit", "--offline", "--strict"]).exits(1);
    project.run(&["audit", "--offline", "--strict", "--new-since", "HEAD~1"]).exits(0);
    project.write("notes/2026-01-05-call.md", "[x](none.md) [y](other.md)\n");
    project.run(&["audit", "--offline", "--strict", "--new-since", "HEAD~1"]).exits(1).says("Failed: 1 finding");
}

#[test]
fn replays_with_a_given_file_supersede_those_without() {
    let (project, broke) = with_an_old_fault();
    let file = project.scratch.join("wide.toml");
    std::fs::write(&file, WIDE).unwrap();
    let wide = ["backfill", "--config", file.to_str().unwrap()];
    project.run(&["backfill"]).exits(0);
    assert_eq!((project.json(&wide)["replayed"].take(), project.json(&wide)["replayed"].take()), (json!(3), json!(0)));
    assert_eq!(project.sql("select opened_commit, resolved_commit from episodes"), json!([[broke, null]]));
    assert_eq!(project.sql("select count(*) from runs where superseded"), json!([[3]]));
}

#[test]
fn a_given_file_takes_the_waiver_and_a_missing_one_is_refused() {
    let (project, _) = with_an_old_fault();
    project.write("ci/driftbook.toml", WIDE);
    let run = |args: &[&str]| project.run(&[args, &["--config", "ci/driftbook.toml"]].concat());
    run(&["audit", "--offline", "--strict"]).exits(1);
    run(&["waive", "none.md", "--reason", "Old"]).exits(0);
    run(&["audit", "--offline", "--strict"]).exits(0);
    assert!(!project.path("driftbook.toml").exists());
    project.run(&["audit", "--config", "none.toml"]).exits(2).says("cannot read none.toml");
}

#[test]
fn what_only_newer_rules_see_is_not_new() {
    let (project, _) = with_an_old_fault();
    project.run(&["audit", "--offline", "--as-of", "2026-03-01T00:00:00Z"]).exits(0);
    rusqlite::Connection::open(project.db()).unwrap().execute("UPDATE run SET rules_version = 1", []).unwrap();
    project.write("driftbook.toml", WIDE);
    let text = project.run(&["audit", "--offline"]).says("does not count 1 finding as new").stdout;
    assert!(!text.contains("1 new"), "{text}");
    project.run(&["audit", "--offline"]).says("0 new, 0 resolved, 1 still open");
}

#[test]
#[cfg(unix)]
fn a_given_pipe_is_refused_as_one() {
    let (project, _) = with_an_old_fault();
    let piped = project.command(&["audit", "--config", "/dev/stdin"]).stdin(std::process::Stdio::piped()).output();
    let said = String::from_utf8(piped.unwrap().stderr).unwrap();
    assert!(said.contains("/dev/stdin is not a regular file"), "{said}");
}
