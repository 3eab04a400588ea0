use serde_json::json;

use super::{probe, status};
use crate::common::{Project, each, open};

const STATE: &str = "state-md-staleness";
const LOCK: &str = "bootstrap-lock-freshness";

#[test]
fn state_ages_in_whole_days() {
    let project = Project::new();
    let cases: [(&str, &[&str]); 5] = [
        ("2026-06-28T12:00:01Z", &[]),
        ("2026-06-28T14:00:00+0200 # noon", &["low"]),
        ("'2026-06-23T12:00:01Z'", &["low"]),
        ("2026-06-23", &["medium"]),
        ("2027-01-01", &[]),
    ];
    for (updated, want) in cases {
        project.write(".codex/STATE.md", format!("\u{feff}---\r\nUpdated: {updated}\r\n---\r\n"));
        assert_eq!(each(open(&probe(&project, &[STATE])), "severity"), want, "{updated}");
    }
}

#[test]
fn a_foreign_layout_ages_from_its_last_commit() {
    let project = Project::new();
    project.write(".claude/STATE.md", "# State\n\n---\n[ not: yaml\n").commit_on("2026-06-01", "Start");
    let run = probe(&project, &[STATE]);
    let evidence = &open(&run)[0]["evidence"];
    assert_eq!((&evidence["source"], &evidence["age_days"]), (&json!("last-commit"), &json!(29)));

    project.write("AGENTS.md", "## Session Config\npersistence: false\n");
    assert_eq!(status(&probe(&project, &[STATE])), ("skipped", "Session Config has `persistence: false`"));
}

#[test]
fn deleting_an_abandoned_state_resolves_its_finding() {
    let project = Project::new();
    project.write("CLAUDE.md", "# P\n").write(".claude/STATE.md", "---\nupdated: 2026-01-01\n---\n").commit("Start");
    probe(&project, &[]);
    project.remove(".claude/STATE.md").commit("Tidy");
    probe(&project, &[]);
    assert_eq!(project.sql("select rule, resolved_run is not null from episodes"), json!([[STATE, 1]]));
}

#[test]
fn the_worst_fault_of_a_lock_wins() {
    let project = Project::new();
    let cases: [(&[u8], &str); 9] = [
        (b"timestamp: 2026-06-01T12:00:00Z\nplugin-version: v3.0.0", ""),
        (
            b"timestamp: 2020-01-01\nrefreshed-at: 2026-06-20\nplugin-version: 1.0.0\nrefreshed-plugin-version: 3.1.0",
            "",
        ),
        (b"timestamp: 2026-06-29\nbootstrapped-at: \"2026-05-31T12:00:00Z\"", "medium stale-age"),
        (b"timestamp: 2026-05-01\nplugin-version: 2.9.0", "high version-mismatch-major"),
        (b"timestamp: 2026-04-01\nplugin-version: 2.9.0", "high stale-age"),
        (b"timestamp: 2026-06-29\nplugin-version: latest", "medium version-mismatch-unparseable"),
        (b"timestamp: soon", "high unparseable-timestamp"),
        (b"version: 1", "high unparseable-timestamp"),
        (b"\0", "high read-error"),
    ];
    for (lock, want) in cases {
        project.write(".orchestrator/bootstrap.lock", lock);
        let run = probe(&project, &[LOCK, "--plugin-version", "3.21.0"]);
        let describe = |finding: &&serde_json::Value| {
            format!("{} {}", finding["severity"], finding["evidence"]["reason"]).replace('"', "")
        };
        assert_eq!(open(&run).iter().map(describe).collect::<String>(), want, "{}", lock.escape_ascii());
    }
}

#[test]
fn a_missing_lock_is_a_skip_with_its_remedy() {
    let project = Project::new();
    project.write(".orchestrator/policy.json", "{}");
    let run = probe(&project, &[LOCK]);
    assert!(matches!(status(&run), ("skipped", reason) if reason.contains("/bootstrap --retroactive")), "{run}");
}
