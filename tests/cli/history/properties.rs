//! Seeded properties over generated histories with renames, merges, reverts and skewed dates.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::common::{Project, seeded};

const FILES: usize = 4;

#[derive(Clone, Debug)]
enum Step {
    Toggle(usize),
    Rename(usize),
    /// Which files the guide names, as bits.
    Mention(u8),
    EditPage(u8),
    Reindex,
    MoveGuide,
    Revert,
    /// Deletes or restores a file on a side branch, and merges that.
    Merge(usize),
}

/// Steps with their days, which go backwards as often as forwards.
fn histories() -> impl Strategy<Value = Vec<(Step, u8)>> {
    let step = prop_oneof![
        3 => (0..FILES).prop_map(Step::Toggle),
        2 => (0..FILES).prop_map(Step::Rename),
        2 => (0..16u8).prop_map(Step::Mention),
        2 => (0..3u8).prop_map(Step::EditPage),
        1 => Just(Step::Reindex),
        1 => Just(Step::MoveGuide),
        2 => Just(Step::Revert),
        2 => (0..FILES).prop_map(Step::Merge),
    ];
    prop::collection::vec((step, 1..29u8), 8..14)
}

fn source(file: usize) -> String {
    format!("src/part{file}.rs")
}

fn toggle(project: &Project, file: usize) {
    if project.path(&source(file)).exists() {
        project.remove(&source(file));
    } else {
        project.write(&source(file), format!("fn load_part_{file}() {{}}\n"));
    }
    // A heading and a task come and go with each file.
    let living = || (0..FILES).filter(|file| project.path(&source(*file)).exists());
    project.write("docs/parts.md", living().map(|file| format!("## Part {file}\n\n")).collect::<String>());
    project.write("Makefile", living().map(|file| format!("part-{file}:\n\ttrue\n")).collect::<String>());
}

fn mention(project: &Project, bits: u8) {
    let named: String =
        (0..FILES).filter(|file| bits >> file & 1 == 1).map(|file| format!("- See `{}`.\n", source(file))).collect();
    project.write(
        if project.path("AGENTS.md").exists() { "AGENTS.md" } else { "CLAUDE.md" },
        format!("# Guide\n\n{named}"),
    );
    let part = |file| {
        let path = source(file);
        format!(
            "[Part](docs/parts.md#part-{file}): run `make part-{file}` for `load_part_{file}()` in [it]({path}).\n\n"
        )
    };
    project.write("README.md", (0..FILES).filter(|file| bits >> file & 1 == 1).map(part).collect::<String>());
}

/// Returns the project and its first-parent commits, oldest first.
fn build(history: &[(Step, u8)]) -> (Project, Vec<String>) {
    let project = Project::new();
    (0..FILES).for_each(|file| toggle(&project, file));
    mention(&project, 15);
    project
        .write("src/main.rs", "fn main() {}\n")
        .write(".claude/rules/parts.md", "Always call `load_part_0()` first.\n");
    project
        .write(".claude/STATE.md", "---\nupdated: 2026-05-10\n---\n")
        .library(&[("page.md", "0")])
        .commit_on("2026-05-10", "Start");
    project.write("notes.txt", "n").commit_on("2026-05-11", "Add changes.md");
    for (number, (step, day)) in history.iter().enumerate() {
        let day = format!("2026-05-{day:02}");
        let rename = |from: &str, to: &str| std::fs::rename(project.path(from), project.path(to)).is_ok();
        match *step {
            Step::Toggle(file) => toggle(&project, file),
            Step::Rename(file) => _ = rename(&source(file), &format!("src/moved{number}.rs")),
            Step::Mention(bits) => mention(&project, bits),
            Step::EditPage(text) => _ = project.write("library/page.md", text.to_string()),
            Step::Reindex => _ = project.library(&[("page.md", &project.read("library/page.md"))]),
            Step::MoveGuide => _ = rename("CLAUDE.md", "AGENTS.md") || rename("AGENTS.md", "CLAUDE.md"),
            Step::Revert => _ = project.git(&["read-tree", "-u", "--reset", "HEAD^"]),
            Step::Merge(file) => {
                project.git(&["checkout", "-q", "-B", "side"]);
                toggle(&project, file);
                project.commit_on(&day, "Side work");
                project.git(&["checkout", "-q", "main"]);
                project.write("notes.txt", number.to_string()).commit_on(&day, "Meanwhile");
                project.git(&["merge", "-q", "--no-ff", "--no-commit", "side"]);
            }
        }
        project.commit_on(&day, "Work");
    }
    let commits = project.git(&["rev-list", "--first-parent", "--reverse", "main"]).lines().map(String::from).collect();
    (project, commits)
}

fn use_store(project: &Project, name: &str) {
    project.set_env("DRIFTBOOK_DB", project.scratch.join(name).to_str().unwrap());
}

/// Everything that a backfill records, without the ids that depend on the order of recording.
fn dump(project: &Project) -> [Value; 4] {
    [
        "select uid, seq, status, commit_sha, as_of, charted_at, counts from runs order by seq",
        "select uid, f.id, standing, line, evidence, caused_by from findings f join runs r on r.id = run_id order by 1, 2",
        "select finding_id, since, opened_at, opened_commit, resolved_at, resolved_commit from episodes order by 1, 4",
        "select severity, standing, began_at, ended_at, opens, resolves from phases order by 1, 2, 3, 4, 5, 6",
    ]
    .map(|query| project.sql(query))
}

/// The definition of an episode, applied to the public views with no cleverness.
fn plain_fold(project: &Project) -> Value {
    let pairs =
        |query: &str| -> Vec<(i64, String, String, String)> { serde_json::from_value(project.sql(query)).unwrap() };
    let findings = pairs("select run_id, id, rule, standing from findings where rule != 'claim-contradicted'");
    let checked = pairs("select run_id, rule, status, scope from coverage where status = 'checked'");
    let (mut open, mut episodes) = (BTreeMap::new(), Vec::new());
    for (run,) in serde_json::from_value::<Vec<(i64,)>>(project.sql("select id from runs order by seq")).unwrap() {
        let found: Vec<_> = findings.iter().filter(|finding| finding.0 == run).collect();
        open.retain(|id: &String, (rule, opened): &mut (String, i64)| {
            let is_fixed = checked.iter().any(|coverage| coverage.0 == run && coverage.1 == *rule)
                && !found.iter().any(|finding| finding.1 == *id);
            episodes.extend(is_fixed.then(|| (id.clone(), *opened, Some(run))));
            !is_fixed
        });
        for (_, id, rule, _) in found.into_iter().filter(|finding| finding.3 == "open") {
            open.entry(id.clone()).or_insert((rule.clone(), run));
        }
    }
    episodes.extend(open.into_iter().map(|(id, (_, opened))| (id, opened, None)));
    episodes.sort();
    json!(episodes)
}

proptest! {
    #![proptest_config(seeded(2026, 4))]

    #[test]
    fn a_replay_equals_a_live_run_at_every_commit(history in histories()) {
        let (project, commits) = build(&history);
        let findings = "select commit_sha, f.id, severity, confidence, standing, line, message, evidence, caused_by \
                        from findings f join runs r on r.id = run_id order by 1, 2";
        project.run(&["backfill"]).exits(0);
        let replayed = project.sql(findings);
        use_store(&project, "live.db");
        for commit in &commits {
            project.git(&["checkout", "-q", commit]);
            project.run(&["audit", "--offline", "--as-of", &project.git(&["log", "-1", "--format=%cI"])]).exits(0);
        }
        prop_assert_ne!(&replayed, &json!([]));
        prop_assert_eq!(replayed, project.sql(findings));
    }

    #[test]
    fn partial_and_killed_backfills_in_any_order_end_as_one_whole(
        history in histories(),
        parts in prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>(), prop::option::of(0..120u64)), 3..6),
    ) {
        let (project, commits) = build(&history);
        project.run(&["backfill"]).exits(0);
        let whole = dump(&project);
        use_store(&project, "parts.db");
        for (a, b, kill_after) in parts {
            let (a, b) = (a.index(commits.len()), b.index(commits.len()));
            let range = format!("{}..{}", commits[a.min(b)], commits[a.max(b)]);
            let mut child = project.command(&["backfill", &range]).stdout(Stdio::null()).spawn().unwrap();
            if let Some(milliseconds) = kill_after {
                std::thread::sleep(Duration::from_millis(milliseconds));
                child.kill().unwrap();
            }
            child.wait().unwrap();
        }
        project.run(&["backfill"]).exits(0);
        prop_assert_eq!(whole, dump(&project));
    }

    #[test]
    fn the_episodes_are_a_plain_fold_over_the_runs(
        history in histories(),
        runs in prop::collection::vec((any::<prop::sample::Index>(), 0..5u8), 8..12),
    ) {
        let (project, commits) = build(&history);
        for (commit, how) in runs {
            let commit = commit.get(&commits).as_str();
            let args: &[&str] = match how {
                0 => &["backfill", commit, "--every", "week"],
                1 => &["backfill", &format!("{commit}..main")],
                2 => &["audit", "--offline", "--at", commit, "--disable", "invalid-path-reference"],
                3 => &["probe", "hallucination-check", "--at", commit],
                _ => &["audit", "--offline", "--at", commit],
            };
            project.run(args).exits(0);
        }
        let stored = project.sql("select finding_id, opened_run, resolved_run from episodes order by 1, 2");
        prop_assert_eq!(stored, plain_fold(&project));
    }
}
