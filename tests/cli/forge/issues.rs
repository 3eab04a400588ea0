//! Stale issues, chains, and which forge is asked.

use serde_json::{Value, json};

use super::mock::{BOTH, Content, Hosted, Issue, Kind, TOKEN, issue};
use crate::common::{each, open};

pub fn summary(run: &Value, field: &str) -> Vec<String> {
    let describe = |finding: &Value| {
        format!("{} {} {}", finding["rule"], finding["subject"], finding.pointer(field).unwrap()).replace('"', "")
    };
    let mut found: Vec<_> = open(run).into_iter().map(describe).collect();
    found.sort();
    found
}

pub fn one_old_issue(kind: Kind) -> Hosted {
    Hosted::new(
        kind,
        Content {
            issues: vec![Issue { is_old: true, ..issue(1, "") }, issue(2, ""), issue(3, "")],
            ..Content::default()
        },
    )
}

#[test]
fn idle_and_unbegun_issues_are_found_on_every_page() {
    for kind in BOTH {
        let issues = vec![
            Issue { number: 1, is_assigned: true, ..Issue::default() },
            Issue { is_old: true, labels: &["bug", "Priority: High"], ..issue(2, "") },
            Issue { is_old: true, labels: &["high-dpi", "priority::low"], ..issue(3, "") },
            Issue { is_old: true, is_closed: true, ..issue(4, "") },
            Issue { is_assigned: true, ..issue(123, "") },
        ];
        let hosted = Hosted::new(
            kind,
            Content { issues, branches: &["main", "release/1.2", "fix/123-crash"], ..Content::default() },
        );
        let run = hosted.probe(&["stale-issues"]);
        assert_eq!(
            summary(&run, "/severity"),
            ["assigned-without-branch #1 low", "stale-issue #2 medium", "stale-issue #3 low"],
            "{kind:?}"
        );
        let evidence = &open(&run).into_iter().find(|finding| finding["subject"] == "#2").unwrap()["evidence"];
        assert_eq!(
            json!([evidence["age_days"], evidence["priority"], evidence["has_branch"]]),
            json!([180, "Priority: High", false])
        );

        hosted.project.write("CLAUDE.md", "## Session Config\nstale-issue-days: 200\n");
        assert_eq!(each(open(&hosted.probe(&["stale-issues"])), "subject"), ["#1"]);
    }
}

#[test]
fn chains_join_descriptions_with_the_forges_own_links() {
    for kind in BOTH {
        let issues = vec![
            issue(1, "Blocks #2"),
            Issue { blocks: &[3], ..issue(2, "Blocked by #1") },
            Issue { blocks: &[4], ..issue(3, "Relates to #1") },
            issue(4, "Blocks #5"),
            Issue { is_closed: true, ..issue(5, "") },
            Issue { blocks: &[7], ..issue(6, "Depends on #77, #7") },
            issue(7, ""),
        ];
        let hosted = Hosted::new(kind, Content { issues, ..Content::default() });
        let run = hosted.probe(&["issue-dependency-chains", "stale-issues"]);
        assert_eq!(summary(&run, "/evidence/issues"), ["circular #6 [6,7]", "deep-chain #1 [1,2,3,4]"], "{kind:?}");
        let first_pages: Vec<_> = hosted.targets().into_iter().filter(|target| !target.contains("after=")).collect();
        assert_eq!(first_pages.len(), 1 + 3, "one list, and one request for each issue with links: {first_pages:?}");
    }
}

#[test]
fn the_variables_of_gh_and_glab_name_a_host() {
    for (kind, variable) in [(Kind::Github, "GH_HOST"), (Kind::Gitlab, "GITLAB_HOST")] {
        let hosted = one_old_issue(kind);
        hosted.project.set_env(variable, &hosted.server.url);
        assert_eq!(each(open(&hosted.project.check(&["probe", "stale-issues"])), "subject"), ["#1"]);
        assert_eq!(hosted.server.requests()[0].headers["authorization"], format!("Bearer {TOKEN}"));
    }
}

#[test]
fn a_host_that_only_the_repository_names_gets_no_request() {
    let hosted = one_old_issue(Kind::Gitlab);
    hosted.project.write("CLAUDE.md", format!("## Session Config\nvcs: gitlab\ngitlab-host: {}\n", hosted.server.url));
    hosted.project.git(&["remote", "set-url", "origin", &format!("{}/acme/team/app.git", hosted.server.url)]);
    hosted
        .project
        .run(&["probe", "stale-issues", "--format", "json"])
        .exits(0)
        .says("127.0.0.1 is not a forge that you have named");
    assert_eq!(hosted.probe(&["stale-issues", "--offline"])["probes"][0]["reason"], "offline");
    assert_eq!(hosted.targets(), [""; 0]);
}

#[test]
#[cfg(unix)]
fn the_login_of_gh_is_used_when_no_variable_is_set() {
    use std::os::unix::fs::PermissionsExt;

    let hosted = one_old_issue(Kind::Github);
    let project = &hosted.project;
    for (path, token) in [("../bin/gh", "stored-for-$4"), ("gh", "from-the-repository")] {
        project.write(path, format!("#!/bin/sh\n[ \"$1 $2 $3\" = 'auth token --hostname' ] && echo {token}\n"));
        std::fs::set_permissions(project.path(path), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    project.set_env("PATH", &format!(".:{}/bin", project.scratch.display()));
    project.set_env("GH_ENTERPRISE_TOKEN", "");
    project.set_env("GH_TOKEN", "only-for-the-public-forge");
    hosted.probe(&["stale-issues"]);
    assert_eq!(
        hosted.server.requests()[0].headers["authorization"],
        hosted.server.url.replace("http://", "Bearer stored-for-")
    );
}
