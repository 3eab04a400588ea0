//! Projects whose history is known.

use crate::common::Project;

pub const URL: &str = "https://example.test/guide";
/// Markup for every format that a report has, with a terminal escape and a change of writing direction.
pub const HOSTILE: &str = "=<script>alert(1)<\\script><img src=x onerror=alert(2)>|[a](b)\"'\u{1b}[31m\u{202e}";

/// UTF-16 that ends in the middle of a character.
pub const BROKEN_INDEX: &[u8] = b"\xFF\xFE#\0\0\0\0\xD8\0";

pub struct Story {
    pub project: Project,
    pub commits: Vec<String>,
}

impl std::ops::Deref for Story {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

impl Story {
    /// | Day of 2026 | What happens |
    /// |---|---|
    /// | 5 January | All is well. |
    /// | 20 January, `v1.0.0` | `src/a.rs` and `src/b.rs` are deleted. |
    /// | 2 March | The mention of `a` goes. |
    /// | 9 March, `nightly` | `src/c.rs` is deleted, and `page.md` changes. |
    /// | 6 April | Another author mentions `a` again, in a commit that claims to add a file. |
    /// | 4 May, `v2.0.0` | The mention goes again, and `b` is waived until 15 July. |
    pub fn new() -> Self {
        let project = Project::new();
        let mention = |names: &[&str]| {
            project.write("CLAUDE.md", names.iter().map(|name| format!("See `src/{name}.rs`.\n\n")).collect::<String>())
        };
        for name in ["a", "b", "c", "d"] {
            project.write(&format!("src/{name}.rs"), name);
        }
        let map = format!("|short-name|locator|dated|\n|-|-|-|\n|S1|docs/spec.md|2026-01-05|\n|S2|{URL}|2026-01-05|\n");
        project
            .library(&[("page.md", "1"), ("other.md", "2")])
            .write("docs/spec.md", "Spec")
            .write(".context/kb/index.md", "## Scope\n\nHooks.\n")
            .write(".context/kb/source-map.md", map)
            .write(".context/ingest/grounding-sources.md", format!("docs/spec.md\n{URL}\n"));
        let mut commits = vec![mention(&["b", "c", "d", "a"]).commit_on("2026-01-05", "Add src/a.rs")];
        commits.push(project.remove("src/a.rs").remove("src/b.rs").commit_on("2026-01-20", "Tidy up"));
        commits.push(mention(&["b", "c", "d"]).commit_on("2026-03-02", "Mend the guide"));
        commits.push(project.remove("src/c.rs").write("library/page.md", "3").commit_on("2026-03-09", "Rework"));
        project.set_env("GIT_AUTHOR_NAME", "Other");
        commits.push(mention(&["b", "c", "d", "a"]).commit_on("2026-04-06", "Add src/ghost.rs"));
        project.set_env("GIT_AUTHOR_NAME", "Author");
        let waiver = "[[waiver]]\nrule = 'invalid-path-reference'\npath = 'CLAUDE.md'\nsubject = 'src/b.rs'\n\
                      reason = 'Back in July'\nuntil = 2026-07-15\n";
        commits.push(mention(&["b", "c", "d"]).write("driftbook.toml", waiver).commit_on("2026-05-04", "Prepare"));
        for (tag, at) in [("v1.0.0", 1), ("nightly", 3), ("v2.0.0", 5)] {
            project.git(&["tag", tag, &commits[at]]);
        }
        Self { project, commits }
    }

    pub fn replayed() -> Self {
        let story = Self::new();
        story.run(&["backfill"]).exits(0);
        story
    }

    pub fn short(&self, at: usize) -> &str {
        &self.commits[at][..10]
    }
}

/// [`HOSTILE`] is in the project's name, a file name, a commit subject, an author and a waiver's reason.
pub fn hostile() -> Project {
    let project = Project::new();
    project.set_env("GIT_AUTHOR_NAME", "=A|[a](b)&\"B");
    project.library(&[("page.md", "1")]).commit_on("2026-01-05", "Start");
    project.git(&["tag", "<i>|x@1.0.0"]);
    let quoted = serde_json::to_string(HOSTILE).unwrap();
    let config = format!("project = {quoted}\n[[waiver]]\nrule = 'added'\nsubject = {quoted}\nreason = {quoted}\n");
    project.write(&format!("library/{HOSTILE}.md"), "2").write("driftbook.toml", config);
    project.commit_on("2026-02-05", HOSTILE);
    project.run(&["backfill"]).exits(0);
    project
}

/// A library with this many pages that its index lacks, added over three months.
pub fn many_findings(pages: usize, name: impl Fn(usize) -> String) -> Project {
    let project = Project::new();
    project.library(&[("page.md", "1")]).commit_on("2026-01-05", "Start");
    for (third, day) in ["2026-02-05", "2026-03-05", "2026-04-05"].into_iter().enumerate() {
        for at in (third..pages).step_by(3) {
            project.write(&format!("library/{}.md", name(at)), at.to_string());
        }
        project.commit_on(day, "More pages");
    }
    project.run(&["backfill"]).exits(0);
    project
}
