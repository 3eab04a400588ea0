//! Unusual kinds of checkout give the findings of an ordinary one.

use crate::common::{Project, each, open};

/// `src/old.rs` is dead, and everything else that the guide names is there.
fn origin() -> Project {
    let project = Project::new();
    project.write(
        "CLAUDE.md",
        "See `src/old.rs`, `src/main.rs`, [the guide](docs/guide.md) and [theirs](vendor/lib/README.md).\n",
    );
    project
        .write("src/old.rs", "fn old() {}\n")
        .write("src/main.rs", "fn main() {}\n")
        .write("docs/guide.md", "# Guide\n");
    let first = project.library(&[("page.md", "1")]).commit("Start");
    project.remove("src/old.rs").write("src/other.rs", "fn other() {}\n").git(&["add", "-A"]);
    project.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{first},vendor/lib")]);
    project.git(&["commit", "-q", "-m", "Rework"]);
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    project
}

#[test]
fn sparse_partial_and_split_checkouts_raise_no_false_alarm() {
    let origin = origin();
    let kinds: [(&[&str], &[&str]); 5] = [
        (&[], &["status"]),
        (&["--filter=blob:none"], &["status"]),
        (&[], &["update-index", "--split-index"]),
        (&[], &["sparse-checkout", "set", "--no-cone", "/CLAUDE.md", "/library/_shelf-index.md"]),
        (&[], &["sparse-checkout", "set", "--sparse-index", "library"]),
    ];
    for (clone_options, then) in kinds {
        let clone = origin.cloned(clone_options);
        clone.git(then);
        let audit = clone.json(&["audit", "--offline"]);
        let findings = audit["runs"].as_array().unwrap().iter().flat_map(open);
        assert_eq!(each(findings, "subject"), ["src/old.rs"], "{clone_options:?} {then:?}: {audit}");
    }
}
