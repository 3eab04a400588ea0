//! doc-audit as a user meets it. `tests/mentions/` has the verdict on each kind of mention.

use serde_json::{Value, json};

use crate::common::{Project, each, open};

const README: &str = "# Café\n\nRead [the guide](docs/guide.md#install), and call `chargeCard()` in `src/pay/card.ts`.\n\n\
                      Again: `chargeCard()`.\n";

/// Returns the project and the commit that made its README stale.
fn drifted(readme: &[u8]) -> (Project, String) {
    let project = Project::new();
    project.write("README.md", readme).write("docs/guide.md", "## Install\n\nRun it.\n");
    project.write("src/pay/card.ts", "export function chargeCard(amount) {\n  return amount\n}\n");
    project.commit_on("2026-01-05", "Start");
    project.write("docs/guide.md", "## Set up\n\nRun it.\n").remove("src/pay/card.ts");
    project.write("src/pay/customer.ts", "export function chargeCustomer(amount) {\n  return amount\n}\n");
    let cause = project.commit_on("2026-02-05", "Rework");
    (project, cause)
}

fn probe(project: &Project) -> Value {
    project.check(&["probe", "doc-audit", "--offline"])
}

#[test]
fn findings_are_low_until_the_project_opts_in_and_replays_date_them() {
    let (project, cause) = drifted(README.as_bytes());
    let run = probe(&project);
    assert_eq!(each(open(&run), "rule"), ["dead-anchor", "dead-name", "dead-path"]);
    assert_eq!(each(open(&run), "caused_by"), [&cause; 3]);
    let name = open(&run).into_iter().find(|finding| finding["rule"] == "dead-name").unwrap();
    assert_eq!(name["evidence"]["lines"], json!([3, 5]));
    assert_eq!(name["evidence"]["last_seen_in"], "src/pay/card.ts");
    project.run(&["audit", "--offline", "--strict"]).exits(0);
    project.run(&["backfill"]).exits(0);
    assert_eq!(project.sql("select distinct opened_commit from episodes"), json!([[cause]]));
    project.write("driftbook.toml", "[severity]\ndoc-audit = \"medium\"\n");
    project.run(&["audit", "--offline", "--strict"]).exits(1);
}

#[test]
fn every_way_of_saving_a_page_gives_the_same_findings() {
    let expected = probe(&drifted(README.as_bytes()).0);
    let wide = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{README}").encode_utf16().flat_map(bytes).collect();
    let saved: [Vec<u8>; 4] = [
        format!("\u{feff}{}", README.replace('\n', "\r\n")).into(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
        encoding_rs::WINDOWS_1252.encode(README).0.into(),
    ];
    for bytes in saved {
        let run = probe(&drifted(&bytes).0);
        assert_eq!(each(open(&run), "id"), each(open(&expected), "id"));
    }
}

#[test]
fn a_page_past_a_limit_is_named_and_the_others_are_checked() {
    let (project, _) = drifted(README.as_bytes());
    project.write("docs/huge.md", "words ".repeat(1_500_000)).write("docs/many.md", "[a](b.md)\n".repeat(50_001));
    let output = project.run(&["probe", "doc-audit", "--offline"]).exits(0);
    output.says("docs/huge.md").says("8 MiB").says("docs/many.md").says("50000 mentions").says("chargeCard");
}

#[cfg(unix)]
#[test]
fn a_readme_that_the_root_links_to_may_count_from_there() {
    let project = Project::new();
    project.write("packages/core/README.md", "[Examples](./examples) and [more](./more)\n").write("examples/a.ts", "");
    std::os::unix::fs::symlink("packages/core/README.md", project.path("README.md")).unwrap();
    project.commit("Start");
    assert_eq!(each(open(&probe(&project)), "subject"), ["./more"]);
}

#[test]
fn a_staged_move_is_a_rename() {
    let project = Project::new();
    project.write("CLAUDE.md", "Start at `src/a.rs`.\n").write("src/a.rs", "fn main() {}\n").commit("Start");
    project.git(&["mv", "src/a.rs", "src/b.rs"]);
    let run = project.check(&["probe", "claude-md-audit", "--offline"]);
    assert_eq!(open(&run)[0]["evidence"]["renamed_to"], "src/b.rs");
}

#[test]
fn a_folder_whose_files_were_scattered_has_no_new_name() {
    let project = Project::new();
    project.write("CLAUDE.md", "Helpers are in `src/helpers/`.\n");
    for name in ["a", "b", "c"] {
        project.write(&format!("src/helpers/{name}.rs"), format!("fn {name}() {{}}\n"));
    }
    project.commit("Start");
    for name in ["a", "b", "c"] {
        project.remove(&format!("src/helpers/{name}.rs"));
        project.write(&format!("crates/{name}/{name}.rs"), format!("fn {name}() {{}}\n"));
    }
    project.commit("Split");
    let run = project.check(&["probe", "claude-md-audit", "--offline"]);
    assert_eq!(each(open(&run), "subject"), ["src/helpers/"]);
    assert_eq!(open(&run)[0]["evidence"]["renamed_to"], Value::Null);
}

#[test]
fn a_shallow_clone_leaves_names_undecided() {
    let clone = drifted(README.as_bytes()).0.cloned(&["--depth", "1"]);
    probe(&clone);
    assert_eq!(clone.sql("select status from coverage where rule = 'dead-name'"), json!([["partial"]]));
    clone.run(&["probe", "doc-audit", "--offline", "--require", "doc-audit"]).exits(2).says("shallow");
}

#[test]
fn a_shallow_clone_leaves_only_the_projects_own_imports_undecided() {
    let project = Project::new();
    project.write("harbour/__init__.py", "").commit("Start");
    project.write("README.md", "```python\nimport os.path\nimport harbour.berths\n```\n").commit("Show");
    let clone = project.cloned(&["--depth", "1"]);
    let mentions = &clone.json(&["explain", "README.md"])["documents"][0]["mentions"];
    assert_eq!(each(mentions.as_array().unwrap(), "verdict"), ["skipped", "undecided"]);
}

#[test]
fn a_badge_is_mended_in_its_own_spelling_and_keeps_its_colour() {
    let (project, badge) = (Project::new(), |text| format!("![Version](https://img.shields.io/badge/{text})\n"));
    let manifest = |version| format!(r#"{{"name": "harbour", "version": "{version}", "engines": {{"node": ">=20"}}}}"#);
    project.write("README.md", badge("version-1.0.0--rc.1-blue") + &badge("node-%3E%3D20-202020"));
    project.write("package.json", manifest("1.0.0-rc.1")).commit("Start");
    project.write("package.json", manifest("1.1.0-rc.2").replace("20", "22")).commit("Release");
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("README.md"), badge("version-1.1.0--rc.2-blue") + &badge("node-%3E%3D22-202020"));
}

#[test]
fn a_command_that_was_pasted_with_no_break_spaces_is_read() {
    let project = Project::new();
    project.write("README.md", "Run `make\u{a0}moor`.\n\n```sh\nmake\u{a0}dredge NAME=\"north quay\"\n```\n");
    project.write("Makefile", "moor:\n\ttrue\ndredge:\n\ttrue\n").commit("Start");
    project.write("Makefile", "all:\n\ttrue\n").commit("Simplify");
    assert_eq!(each(open(&probe(&project)), "subject"), ["make dredge", "make moor"]);
}
