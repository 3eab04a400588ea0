//! A repeat run starts from the verdicts that the last one saved, and must end as a first run would.

use std::path::PathBuf;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::common::{Project, each, open, seeded};

const PAGES: usize = 9;

#[derive(Clone, Debug)]
enum Step {
    ToggleSource(usize),
    RenameFunction(usize),
    RenameHeading(usize),
    TogglePage(usize),
    ToggleScript,
    ToggleIgnoreRule,
    /// Only this checkout ignores it, so neither git's status nor a `.gitignore` tells of it.
    ToggleBuiltFile,
    EditPrivateFile(usize),
    Commit,
    Discard,
    Reset,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        2 => (0..PAGES).prop_map(Step::ToggleSource),
        2 => (0..PAGES).prop_map(Step::RenameFunction),
        2 => (0..PAGES).prop_map(Step::RenameHeading),
        1 => (0..PAGES).prop_map(Step::TogglePage),
        1 => Just(Step::ToggleScript),
        1 => Just(Step::ToggleIgnoreRule),
        1 => Just(Step::ToggleBuiltFile),
        1 => (0..PAGES).prop_map(Step::EditPrivateFile),
        4 => Just(Step::Commit),
        1 => Just(Step::Discard),
        1 => Just(Step::Reset),
    ];
    prop::collection::vec(step, 12..18)
}

fn page(at: usize, heading: &str) -> String {
    let next = (at + 1) % PAGES;
    format!(
        "## {heading}\n\nCall `bookBerth{at}()` in `src/berths/{at}.ts`, and run `harbour-sync`.\n\n\
         See [the next page]({next}.md#usage) and [the chart](../chart.svg).\n"
    )
}

fn source(at: usize, verb: &str) -> String {
    format!("export function {verb}Berth{at}(boat) {{\n  return boat\n}}\n")
}

fn harbour() -> Project {
    let project = Project::new();
    for at in 0..PAGES {
        project.write(&format!("docs/{at}.md"), page(at, "Usage"));
        project.write(&format!("src/berths/{at}.ts"), source(at, "book"));
    }
    project.write(".gitignore", "CLAUDE.local.md\n").write(".git/info/exclude", "chart.svg\n").commit("Start");
    project.write("notes.txt", "n").commit("Add notes");
    project
}

fn take(project: &Project, step: &Step) {
    let toggle = |path: &str, text: &str| {
        if project.path(path).exists() {
            project.remove(path)
        } else {
            project.write(path, text)
        };
    };
    match *step {
        Step::ToggleSource(at) => toggle(&format!("src/berths/{at}.ts"), &source(at, "book")),
        Step::RenameFunction(at) => _ = project.write(&format!("src/berths/{at}.ts"), source(at, "hold")),
        Step::RenameHeading(at) => _ = project.write(&format!("docs/{at}.md"), page(at, "Use")),
        Step::TogglePage(at) => toggle(&format!("docs/{at}.md"), &page(at, "Usage")),
        Step::ToggleScript => toggle("pyproject.toml", "[project.scripts]\nharbour-sync = \"harbour:sync\"\n"),
        Step::ToggleIgnoreRule => toggle("src/.gitignore", "berths/\n"),
        Step::ToggleBuiltFile => toggle("chart.svg", "<svg/>"),
        Step::EditPrivateFile(at) => _ = project.write("CLAUDE.local.md", format!("Read `src/berths/{at}.ts`.\n")),
        Step::Commit => _ = project.commit("Work"),
        Step::Discard => _ = project.git(&["reset", "-q", "--hard"]),
        Step::Reset if project.git(&["rev-list", "--count", "HEAD"]) == "1" => {}
        Step::Reset => _ = project.git(&["reset", "-q", "HEAD^"]),
    }
}

fn saved(project: &Project) -> PathBuf {
    let files = std::fs::read_dir(project.path(".git/driftbook/cache")).unwrap().map(|entry| entry.unwrap().path());
    files.into_iter().find(|file| file.to_string_lossy().contains("verdicts")).expect("no verdicts were saved")
}

fn verdicts(project: &Project) -> [Value; 2] {
    let run = project.check(&["probe", "doc-audit", "claude-md-audit", "--offline", "--no-record"]);
    [run["findings"].clone(), project.json(&["explain"])]
}

/// Leaves the saved verdicts as they were.
fn verdicts_from_nothing(project: &Project) -> [Value; 2] {
    let (file, aside) = (saved(project), project.scratch.join("aside"));
    std::fs::rename(&file, &aside).unwrap();
    let found = verdicts(project);
    std::fs::rename(aside, file).unwrap();
    found
}

proptest! {
    #![proptest_config(seeded(2026, 4))]

    #[test]
    fn a_repeat_run_equals_a_first_run_after_every_edit(steps in steps()) {
        let project = harbour();
        verdicts(&project);
        for step in &steps {
            take(&project, step);
            prop_assert_eq!(verdicts(&project), verdicts_from_nothing(&project), "after {:?}", step);
        }
    }
}

#[test]
fn what_git_status_does_not_show_is_still_noticed() {
    let project = harbour();
    let mut before = verdicts(&project);
    let changes: [&dyn Fn(); 5] = [
        &|| take(&project, &Step::ToggleBuiltFile),
        &|| {
            project.git(&["update-index", "--assume-unchanged", "docs/1.md"]);
            take(&project, &Step::RenameHeading(1));
        },
        &|| take(&project, &Step::EditPrivateFile(1)),
        &|| _ = project.git(&["sparse-checkout", "set", "docs"]),
        &|| _ = project.git(&["sparse-checkout", "set", "src"]),
    ];
    for (at, change) in changes.into_iter().enumerate() {
        change();
        let after = verdicts(&project);
        assert_eq!(after, verdicts_from_nothing(&project), "change {at}");
        assert!(after != before || at == 3, "change {at}");
        before = after;
    }
}

#[test]
#[cfg(unix)]
fn an_edited_file_behind_a_symlink_is_still_read() {
    let project = harbour();
    project.write("INSTRUCTIONS", "See [the tides](tides.md).\n");
    std::os::unix::fs::symlink("INSTRUCTIONS", project.path("CLAUDE.md")).unwrap();
    project.commit("Instruct");
    project.write("INSTRUCTIONS", "Read [the tides](tides.md).\n");
    let first = verdicts(&project);
    assert!(first[0].to_string().contains("tides.md"));
    assert_eq!(verdicts(&project), first);
}

/// One file that is no document comes, in a commit of its own, and ends the findings about `subject`.
fn is_mended_by(project: &Project, subject: &str, file: &str) {
    let open = || project.sql(&format!("select count(*) from open_findings where subject like '%{subject}%'"));
    project.commit("Break");
    project.run(&["backfill"]).exits(0);
    assert!(verdicts(project)[0].to_string().contains(subject));
    assert_eq!(open(), json!([[1]]));
    project.write(file, "{}");
    assert_eq!(verdicts(project), verdicts_from_nothing(project));
    project.commit("Mend");
    std::fs::remove_file(project.db()).unwrap();
    project.run(&["backfill"]).exits(0);
    assert_eq!(open(), json!([[0]]));
}

#[test]
fn a_folder_that_makes_a_site_is_noticed() {
    let project = harbour();
    project.write("docs/tides.md", "See [the moon](moon.md).\n").write("config.toml", "title = \"Harbour\"\n");
    is_mended_by(&project, "moon.md", "content/index.html");
}

#[test]
fn a_page_that_takes_another_role_is_noticed_by_those_that_name_it() {
    let project = harbour();
    project.write(".claude/commands/ship.md", "Ship.\n").write("kit/commands/sail.md", "---\nname: ship\n---\nSail.\n");
    project.write("CLAUDE.md", "Run `/ship` to release.\n").commit("Add commands");
    project.remove(".claude/commands/ship.md");
    is_mended_by(&project, "ship", "kit/.claude-plugin/plugin.json");
}

#[test]
fn a_file_with_a_longer_name_is_noticed_where_it_counts() {
    let project = harbour();
    project
        .write("CLAUDE.md", "See [one](guide/1) and `guide/.env`.\n")
        .write("guide/.env", "")
        .write("guide/a.ts", "");
    project.commit("Guide");
    project.remove("guide/.env").commit("Tidy");
    verdicts(&project);
    project.write("guide/1.intro.md", "# Intro\n").write("guide/.env.example", "");
    let explained = || project.json(&["explain", "CLAUDE.md"]);
    let repeated = explained();
    std::fs::remove_file(saved(&project)).unwrap();
    assert_eq!(repeated, explained());
}

#[test]
fn an_unchanged_project_reuses_the_file_and_a_damaged_one_is_replaced() {
    let project = harbour();
    let (first, written) = (verdicts(&project), || saved(&project).metadata().unwrap().modified().unwrap());
    let before = written();
    assert_eq!((verdicts(&project), written()), (first.clone(), before));
    let bytes = std::fs::read(saved(&project)).unwrap();
    std::fs::write(saved(&project), &bytes[..bytes.len() / 2]).unwrap();
    assert_eq!(verdicts(&project), first);
    assert!(saved(&project).metadata().unwrap().len() as usize > bytes.len() / 2);
}

#[test]
fn no_text_is_saved_that_git_does_not_hold() {
    let project = harbour();
    project.write("CLAUDE.local.md", "The gate opens to sesame.\n").write("draft.md", "So does the safe, to sesame.\n");
    verdicts(&project);
    let bytes = std::fs::read(saved(&project)).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    assert!(text.contains("the next page") && !text.contains("sesame"));
}

#[test]
fn the_saved_verdicts_of_other_settings_are_not_used() {
    let project = harbour();
    take(&project, &Step::ToggleBuiltFile);
    take(&project, &Step::ToggleSource(1));
    let other = project.scratch.join("other.toml");
    std::fs::write(&other, "[documents]\nrecords = [\"docs/1.md\"]\n").unwrap();
    let pages = |options: &[&str]| {
        let run = project.check(&[&["probe", "doc-audit", "--offline", "--no-record"], options].concat());
        each(open(&run), "path").join(" ")
    };
    for _ in 0..2 {
        assert_eq!(pages(&[]), "docs/1.md docs/1.md");
        assert_eq!(pages(&["--config", other.to_str().unwrap()]), "");
    }
}

#[test]
fn a_project_in_a_folder_and_the_one_around_it_keep_their_own_verdicts() {
    let project = harbour();
    for at in 0..PAGES {
        project.write(&format!("port/docs/{at}.md"), page(at, "Usage"));
        project.write(&format!("port/src/berths/{at}.ts"), source(at, "book"));
    }
    project.write("chart.svg", "<svg/>").write("port/chart.svg", "<svg/>").commit("Add the port");
    let pages = |root: &str| {
        let run = project.check(&["probe", "doc-audit", "--offline", "--no-record", "--root", root]);
        each(open(&run), "path").join(" ")
    };
    assert_eq!([pages("."), pages("port")], ["", ""]);
    project.write("port/docs/2.md", page(2, "Use"));
    assert_eq!([pages("."), pages("port")], ["port/docs/1.md", "docs/1.md"]);
    take(&project, &Step::RenameHeading(5));
    assert_eq!([pages("."), pages("port")], ["docs/4.md port/docs/1.md", "docs/1.md"]);
}
