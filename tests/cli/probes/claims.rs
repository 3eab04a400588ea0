use serde_json::{Value, json};

use super::{probe, status};
use crate::common::{Project, open, states};

const PROBE: &str = "hallucination-check";

fn seeded() -> Project {
    let project = Project::new();
    project
        .write("src/sync.py", "def legacy_sync(): pass\ndef load_tenant(): pass\n")
        .write("docs/old.md", "Old.\n")
        .commit("Start");
    project
}

fn states_of<'r>(run: &'r Value, commit: &str) -> Vec<&'r str> {
    states(run).into_iter().filter(|(subject, _)| subject.starts_with(commit)).map(|(_, state)| state).collect()
}

/// A message, the file that its commit writes, the file's text, and the claim's state.
const CASES: &[(&str, &str, &str, &str)] = &[
    ("Add export.py", "src/export.py", "x = 1", "confirmed"),
    ("feat(cli): add `Client.retry()`", "src/client.py", "Client.retry = 1", "confirmed"),
    ("Bump serde from 1.0.1 to 1.0.2", "deps.txt", "serde 1.0.2", "confirmed"),
    ("Fix a typo in old.md", "docs/old.md", "Older.", "confirmed"),
    ("Add release-notes.md", "describe.md", "d", "contradicted"),
    ("Add tests/test_report.py", "src/report.py", "r", "contradicted"),
    ("Add guide.md", "README.md", "See guide.md", "unverified"),
    ("Add `export_csv` to the client", "a.py", "a", "contradicted"),
    ("Remove `legacy_sync`", "b.py", "b", "contradicted"),
    ("Delete docs/old.md", "c.py", "c", "contradicted"),
    ("Tidy\n\n- Add `import_csv`", "d.py", "d", "contradicted"),
    ("Add `load_tenant` to the exports", "e.py", "from sync import *", "unverified"),
    ("Add `--dry-run`", "f.py", "dry_run = False", "unverified"),
    ("Add `recieve_message`", "g.py", "def receive_message(): pass", "unverified"),
    ("Add user-guide.md", "user_guide.rst", "Guide", "unverified"),
    ("Add package.json validation", "h.py", "h", "unverified"),
    ("Add Next.js", "i.py", "i", "unverified"),
    ("Remove sync.py from the docs", "j.py", "j", "unverified"),
    ("Export (#7)\n\n* Add scratch.py\n\n* Remove scratch.py", "k.py", "k", "unverified"),
];

#[test]
fn each_claim_is_held_against_its_own_commit() {
    let project = seeded();
    let commits: Vec<_> =
        CASES.iter().map(|(message, path, text, _)| project.write(path, text).commit(message)).collect();
    let removal = project.remove("src/export.py").write("src/sync.py", "").commit("Remove export.py and `legacy_sync`");
    let run = probe(&project, &[PROBE, "--commits", "99"]);
    for ((message, .., want), commit) in CASES.iter().zip(&commits) {
        assert_eq!(states_of(&run, commit), [*want], "{message}");
    }
    assert_eq!(states_of(&run, &removal), ["confirmed", "confirmed"]);
    assert_eq!(open(&run).len(), CASES.iter().filter(|case| case.3 == "contradicted").count());
}

#[test]
fn an_empty_diff_contradicts_only_a_claim_of_change() {
    let project = seeded();
    for message in ["v1.2.0", "ci: trigger build", "Initial plan", "fix: redeploy\n\nRelease-As: 2.0.0"] {
        project.commit(message);
    }
    let false_claim = project.commit("docs: fix typos in the guide");
    project.git(&["update-index", "--chmod=+x", "src/sync.py"]);
    project.git(&["commit", "-q", "-m", "Fix the script's mode"]);
    let run = probe(&project, &[PROBE]);
    let found: Vec<_> =
        open(&run).iter().map(|finding| json!([finding["evidence"]["commit"], finding["severity"]])).collect();
    assert_eq!(found, [json!([false_claim, "critical"])]);
}

#[test]
fn the_window_is_the_latest_commits_and_all_that_a_merge_brought() {
    let project = seeded();
    project.git(&["checkout", "-q", "-b", "side"]);
    (0..24).for_each(|number| drop(project.write("n", number.to_string()).commit("Work")));
    project.git(&["checkout", "-q", "main"]);
    project.git(&["merge", "-q", "--no-ff", "side"]);
    let judged = |args: &[&str]| states(&probe(&project, &[&[PROBE], args].concat())).len();
    assert_eq!([judged(&[]), judged(&["--commits", "3"]), judged(&["--since", "side~22"])], [24, 3, 22]);
    project.commit("v1.0.0");
    assert_eq!(judged(&[]), 20);
}

#[test]
fn a_shallow_boundary_is_not_judged() {
    let project = seeded();
    project.write("a.py", "a").commit("Delete docs/old.md");
    project.git(&["clone", "-q", "--depth", "1", &format!("file://{}", project.root.display()), "../shallow"]);
    let run = probe(&project, &[PROBE, "--root", "../shallow"]);
    assert!(matches!(status(&run), ("skipped", reason) if reason.contains("git fetch --deepen")), "{run}");
    assert_eq!(status(&probe(&Project::new(), &[PROBE])), ("skipped", "no commits yet"));
}

#[test]
fn a_project_in_a_subfolder_does_not_answer_for_its_neighbours() {
    let project = seeded();
    project.write("docs/other.md", "o").commit("Add release-notes.md");
    project.commit("docs: fix typos in the guide");
    assert_eq!([".", "src"].map(|root| open(&probe(&project, &[PROBE, "--root", root])).len()), [2, 0]);
}

#[test]
fn a_claim_about_a_submodule_is_not_held_against_this_repository() {
    let project = seeded();
    let head = project.git(&["rev-parse", "HEAD"]);
    std::fs::create_dir(project.path("Engine")).unwrap();
    project.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{head},Engine")]);
    project.commit("Add audio.rs");
    project.write("a.py", "a").commit("Move video to the engine\n\n- Add video.rs");
    let false_claim = project.write("b.py", "b").commit("Add text.rs");
    assert_eq!(crate::common::each(open(&probe(&project, &[PROBE])), "caused_by"), [false_claim]);
}
