//! Work in flight in the plugin repository, and the checklists of the issues that commits close.

use serde_json::json;

use super::issues::summary;
use super::mock::{BOTH, Content, Hosted, Issue, Kind, issue};
use crate::common::{each, open};

const DUPLICATES: &str = "cross-repo-duplicate-implementation";

fn plugin(kind: Kind) -> Hosted {
    let closed = Issue { title: "Write a repo audit skill", is_closed: true, ..issue(9, "") };
    Hosted::new(
        kind,
        Content {
            issues: vec![closed],
            branches: &["main", "feat/log_rotate"],
            requests: &["Add the vault-sync skill"],
        },
    )
}

#[test]
fn open_work_is_high_and_closed_issues_are_medium() {
    for kind in BOTH {
        let candidates =
            ["vault-sync", "log-rotate", "repo-audit", "vault-syn"].map(|name| ["--candidate", name]).concat();
        let run = plugin(kind).probe(&[&[DUPLICATES, "--plugin-repo", kind.project()], &candidates[..]].concat());
        let want = [
            "pre-existing-work log-rotate high",
            "pre-existing-work repo-audit medium",
            "pre-existing-work vault-sync high",
        ];
        assert_eq!(summary(&run, "/severity"), want, "{kind:?}");
    }
}

#[test]
fn candidates_come_from_findings_and_the_repository_from_settings() {
    let hosted = plugin(Kind::Gitlab);
    let project = &hosted.project;
    project.write(
        "CLAUDE.md",
        "Use [the skill](skills/vault-sync/SKILL.md).\n\n## Session Config\ncross-repos: [plugin]\n",
    );
    assert!(hosted.probe(&[DUPLICATES])["probes"][0]["reason"].as_str().unwrap().starts_with("no plugin repository"));

    project.set_env("SO_PLUGIN_REPO", "acme/team/app");
    assert_eq!(each(open(&hosted.probe(&[DUPLICATES])), "subject"), ["vault-sync"]);

    project.set_env("SO_PLUGIN_REPO", "");
    project.git(&["init", "-q", "../Projects/plugin"]);
    project.git(&["-C", "../Projects/plugin", "remote", "add", "origin", "git@127.0.0.1:acme/team/app.git"]);
    let run = hosted.probe(&[DUPLICATES]);
    assert!(
        open(&run)[0]["evidence"]["original_finding"]["message"].as_str().unwrap().contains("skills/vault-sync"),
        "{run}"
    );
}

#[test]
fn closing_an_issue_checks_its_checklist_against_that_commit() {
    for (kind, want) in [(Kind::Github, &[1][..]), (Kind::Gitlab, &[1, 3])] {
        let issues = vec![
            issue(1, "- [ ] `fn export_csv` exists\n- [ ] `docs/export.md` exists\n- [ ] It is fast"),
            issue(2, "- [ ] `fn export_csv` exists\n- [ ] `cargo test` passes"),
            issue(3, "- [ ] `fn import_csv` exists"),
        ];
        let hosted = Hosted::new(kind, Content { issues, ..Content::default() });
        let commit = hosted
            .project
            .write("src/export.rs", "fn export_csv() {}")
            .commit("Export\n\nCloses #1, fixes #2, #3\nCloses #404");
        hosted.project.write("docs/export.md", "Too late.").commit("Document it");
        let run = hosted.probe(&["hallucination-check"]);
        let want: Vec<_> =
            want.iter().map(|number| format!("unmet-criteria {commit} closes #{number} medium")).collect();
        assert_eq!(summary(&run, "/severity"), want);

        hosted.probe(&["hallucination-check", "--offline"]);
        let coverage = hosted.project.sql("select status from coverage where rule = 'unmet-criteria' order by run_id");
        assert_eq!(coverage, json!([["checked"], ["not-checked"]]));
    }
}
