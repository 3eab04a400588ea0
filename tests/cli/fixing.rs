//! `fix`, and the same fixes as a patch and in SARIF.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use serde_json::json;

use crate::common::Project;

fn body(name: &str) -> String {
    (0..9).map(|line| format!("Line {line} of {name}.\n\n")).collect()
}

fn rename(project: &Project, old: &str, new: &str) {
    std::fs::create_dir_all(project.path(new).parent().unwrap()).unwrap();
    project.git(&["mv", old, new]);
}

#[test]
fn each_mention_gets_its_own_new_name() {
    let fences = "```sh\ncd api\nnode src/run.js\n```\n\n```sh\ncd web\nnode src/run.js\n```\n";
    let project = Project::new();
    project
        .write("api/src/run.js", body("api"))
        .write("web/src/run.js", body("web"))
        .write("CLAUDE.md", fences)
        .commit("Begin");
    rename(&project, "api/src/run.js", "api/src/serve.js");
    rename(&project, "web/src/run.js", "web/src/dev.js");
    project.run(&["fix"]).exits(0).says("Fixed 2 mentions in 1 file. No finding is left.");
    assert_eq!(project.read("CLAUDE.md"), fences.replacen("run", "serve", 1).replacen("run", "dev", 1));
}

#[test]
fn a_moved_page_and_its_renamed_heading_are_mended_in_one_run() {
    let project = Project::new();
    project
        .write("docs/a.md", format!("# A\n\n## Old name\n\n{}", body("a")))
        .write("README.md", "[a](docs/a.md#old-name)\n")
        .commit("Begin");
    project.write("docs/a.md", project.read("docs/a.md").replace("Old name", "New name")).commit("Rename a heading");
    rename(&project, "docs/a.md", "docs/b.md");
    project.commit("Rename the page");
    project.run(&["fix"]).exits(0);
    let once = project.read("README.md");
    assert!(once.starts_with("[a](docs/b.md#"), "{once}");
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("README.md"), once);
}

#[test]
fn a_new_name_that_may_be_another_thing_is_left_for_a_person() {
    let links = "[a](tests/cluster.md) [b](guide.md#profile) [c](docs/wire.md#http-2)\n";
    let project = Project::new();
    project.write("tests/cluster.md", body("cluster").replace("\n\n", "\n")).write("docs/wire.md", "## HTTP/2\n");
    project.write("guide.md", "## Profile\n\nTimes each step.\n").write("README.md", links).commit("Begin");
    let most: String = project.read("tests/cluster.md").split_inclusive('\n').take(6).collect();
    project.remove("tests/cluster.md").write("tests/cluster_2.md", most);
    project
        .write("guide.md", "## Analyze\n\nTimes each step.\n\n## Profile (deprecated)\n\nUse the above.\n")
        .commit("Split");
    project.run(&["probe", "doc-audit", "--offline"]).says("tests/cluster_2.md").says("Analyze").says("#http2");
    project.run(&["fix"]).exits(0).says("3 findings are left for a person");
    assert_eq!(project.read("README.md"), links);
}

#[test]
fn an_import_is_mended_only_where_its_line_is_all_that_must_change() {
    let sample = "```python\nfrom harbour.berths import book\nimport harbour.tides\nfrom harbour.fees import price\n```\n\n\
                  ```php\nuse Acme\\Port\\Quay;\n```\n";
    let (project, module) = (Project::new(), |name| format!("def {name}(): pass\n{}", body(name)));
    project
        .write("harbour/__init__.py", "")
        .write("Quay.php", "<?php\nnamespace Acme\\Port;\n")
        .write("README.md", sample);
    for (file, name) in [("berths", "book"), ("tides", "height"), ("fees", "price")] {
        project.write(&format!("harbour/{file}.py"), module(name));
    }
    project.commit("Begin");
    for file in ["berths", "tides", "fees"] {
        rename(&project, &format!("harbour/{file}.py"), &format!("harbour/quay/{file}.py"));
    }
    project.write("harbour/quay/fees.py", project.read("harbour/quay/fees.py").replace("price", "prices"));
    project.write("Quay.php", "<?php\nnamespace Acme\\Sea;\n").commit("Move");
    project.run(&["fix"]).exits(0).says("2 findings are left for a person");
    assert_eq!(
        project.read("README.md"),
        sample.replace("harbour.berths", "harbour.quay.berths").replace("Port", "Sea")
    );
}

#[test]
fn it_leaves_what_is_waived_unselected_or_would_break_a_link() {
    let project = Project::new();
    let heading = "# App\n\n## About `src/old.ts`\n\nSee `src/old.ts`, and [above](#about-srcoldts).\n";
    project.write("src/old.ts", body("old")).write("CLAUDE.md", heading);
    project.write("a.md", "[it](src/old.ts)\n").write("b.md", "[it](src/old.ts)\n").commit("Begin");
    rename(&project, "src/old.ts", "src/new.ts");
    project.run(&["waive", "--path", "a.md", "--reason", "On purpose"]).exits(0);
    project.run(&["fix", "CLAUDE.md", "a.md"]).exits(0).says("1 finding is left for a person");
    assert_eq!(project.read("CLAUDE.md"), heading.replace("See `src/old", "See `src/new"));
    assert_eq!([project.read("a.md"), project.read("b.md")], ["[it](src/old.ts)\n"; 2]);
}

#[test]
fn sarif_carries_the_fix_and_a_commit_can_be_patched() {
    let project = Project::new();
    project.write("src/old.ts", body("old")).write("README.md", "# App\n\n🙂 [it](src/old.ts)\n").commit("Begin");
    rename(&project, "src/old.ts", "src/new.ts");
    project.commit("Rename");
    let sarif = project.run(&["audit", "--offline", "--format", "sarif"]).exits(0).json();
    let region = json!({"startLine": 3, "startColumn": 8, "endLine": 3, "endColumn": 18});
    assert_eq!(
        sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"],
        json!([{"deletedRegion": region, "insertedContent": {"text": "src/new.ts"}}])
    );
    let diff = project.run(&["fix", "--dry-run"]).exits(0).stdout;
    project.write("README.md", "Rewritten.\n");
    assert_eq!(
        project.run(&["audit", "--offline", "--at", "HEAD", "--format", "patch"]).says("+🙂 [it](src/new.ts)").stdout,
        diff
    );
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Saved {
    Plain,
    CrLfWithBom,
    Latin1,
    Utf16,
}

impl Saved {
    fn bytes(self, text: &str) -> Vec<u8> {
        match self {
            Self::Plain => text.into(),
            Self::CrLfWithBom => format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
            Self::Latin1 => text.chars().map(|character| character as u8).collect(),
            Self::Utf16 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }
    }
}

/// Whatever is renamed, the fixed document is the one that its author would have written with the new names.
#[test]
fn a_fixed_document_is_as_if_written_after_the_renames() {
    let styles = [
        "`{}`",
        "[café](../{})",
        "[it](/{} \"A title\")",
        "![it](../{})",
        "<a href=\"../{}\">it</a>",
        "[it](../{}#L2)",
    ];
    // The last path ends as the first does, and never moves.
    let before = ["lib/core/a.ts", "lib/core/ab.ts", "lib/extra/c.ts", "web/lib/core/a.ts"];
    let after = ["lib/core/first.ts", "pkg/deep/er/ab.ts", "lib/core/c.ts", before[3]];
    let mentions =
        prop::collection::vec((select(styles.to_vec()), 0..4_usize, select(vec![" and ", ".\n\nSée ", ",\n"])), 1..10);
    let saved = select(vec![Saved::Plain, Saved::CrLfWithBom, Saved::Latin1, Saved::Utf16]);
    let outcome = TestRunner::new(crate::common::seeded(15, 16)).run(
        &(mentions, any::<[bool; 4]>(), saved),
        |(mentions, [a, b, c, is_committed], saved)| {
            let now: [&str; 4] = std::array::from_fn(|at| if [a, b, c, false][at] { after[at] } else { before[at] });
            let written = |names: [&str; 4]| {
                let sentences = mentions.iter().map(|(style, file, gap)| style.replace("{}", names[*file]) + gap);
                saved.bytes(&format!("# Guide\n\nRead {}", sentences.collect::<String>()))
            };
            let project = Project::new();
            for path in before {
                project.write(path, body(&path.repeat(5)));
            }
            project.write("docs/guide.md", written(before)).commit("Begin");
            before.iter().zip(now).filter(|(old, new)| *old != new).for_each(|(old, new)| rename(&project, old, new));
            if is_committed {
                project.commit("Rename");
            }
            let mut expected = project.files();
            let diff = project.command(&["fix", "--dry-run"]).output().unwrap().stdout;
            prop_assert_eq!(&project.files(), &expected);
            expected.insert("docs/guide.md".into(), written(now));
            for _ in 0..2 {
                project.run(&["fix"]).exits(0);
                let fixed = project.files();
                prop_assert!(fixed == expected, "{}", String::from_utf8_lossy(&fixed["docs/guide.md"]));
            }
            if saved != Saved::Utf16 {
                std::fs::write(project.scratch.join("fix.patch"), diff).unwrap();
                project.git(&["apply", "--reverse", "--allow-empty", "../fix.patch"]);
                prop_assert_eq!(&project.files()["docs/guide.md"], &written(before));
            }
            Ok(())
        },
    );
    outcome.unwrap_or_else(|error| panic!("{error}"));
}
