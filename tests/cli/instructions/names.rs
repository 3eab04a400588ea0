//! Commands, identifiers, rule patterns and packages.

use serde_json::json;

use super::{about, add, audit, checked, delete, subjects};
use crate::common::{Project, each, open};

#[test]
fn a_command_is_dead_when_no_manifest_has_it_and_one_did() {
    let project = Project::new();
    let text = "`make lint` `make mocks` `make test-go` `make never` `just fmt` `pnpm e2e` `pnpm vitest`. Do not run `make old`.\n";
    let scripts = r#"{"scripts": {"e2e": "x", "vitest": "x"}}"#;
    add(
        &project,
        &[
            ("CLAUDE.md", text),
            ("Makefile", "lint mocks test-go old:\n"),
            ("justfile", "fmt:\n"),
            ("package.json", scripts),
        ],
    );
    let cause = add(&project, &[("Makefile", "lint-all:\ntest-%:\n"), ("sub/Makefile", "mocks:\n")]);
    add(&project, &[("justfile", "format:\n"), ("package.json", r#"{"devDependencies": {"vitest": "1"}}"#)]);
    assert_eq!(subjects(&project), ["just fmt", "make lint", "pnpm e2e"]);
    let run = checked(&project);
    assert_eq!(about(&run, "make lint")["caused_by"], cause);
    assert!(about(&run, "make lint")["fix"].as_str().unwrap().contains("`lint-all`"));
}

#[test]
fn a_broken_manifest_leaves_its_commands_and_packages_undecided() {
    let project = Project::new();
    add(
        &project,
        &[
            ("CLAUDE.md", "`npm run a` uses Jest.\n"),
            ("package.json", r#"{"scripts": {"a": "x"}, "dependencies": {"jest": "1"}}"#),
        ],
    );
    add(&project, &[("package.json", "{")]);
    assert!(subjects(&project).is_empty());
    for rule in ["invalid-command-reference", "phantom-technology"] {
        let coverage = project.sql(&format!("SELECT DISTINCT status, reason FROM coverage WHERE rule = '{rule}'"));
        assert_eq!(coverage, json!([["partial", "package.json cannot be parsed"]]), "{rule}");
    }
}

#[test]
fn an_identifier_is_stale_when_the_last_file_loses_it() {
    let project = Project::new();
    let rule =
        "Call `loadTenant()`, `movedAway()` and `useState`. Never call `rawQuery()`.\n\n## Naming\n\n`isReady`\n";
    add(
        &project,
        &[
            (".claude/rules/db.md", rule),
            ("a.ts", "let loadTenant; let movedAway; let rawQuery; let isReady"),
            ("b.ts", "loadTenant"),
        ],
    );
    let early = add(&project, &[("a.ts", "loadTenantById"), ("c.py", "movedAway")]);
    let cause = add(&project, &[("b.ts", "")]);
    assert_eq!(subjects(&project), ["loadTenant"]);
    assert_eq!(about(&checked(&project), "loadTenant")["caused_by"], cause);
    assert!(open(&audit(&project, &["--at", &early])).is_empty());
    project.write("new/d.ts", "loadTenant").remove("c.py");
    assert_eq!(each(open(&audit(&project, &[])), "subject"), ["movedAway"]);
}

#[test]
fn a_loss_that_a_merge_threw_away_is_no_loss() {
    let project = Project::new();
    add(&project, &[(".claude/rules/db.md", "Call `loadTenant()`.\n"), ("a.ts", "let loadTenant")]);
    project.git(&["checkout", "-qb", "side"]);
    add(&project, &[("a.ts", "")]);
    project.git(&["checkout", "-q", "main"]);
    project.git(&["merge", "-q", "--no-ff", "-s", "ours", "-m", "Merge", "side"]);
    assert!(subjects(&project).is_empty());
}

#[test]
fn what_was_cached_never_changes_an_answer() {
    let project = Project::new();
    project.write(".claude/rules/db.md", "Call `loadTenant()`.\n");
    for number in 0..30 {
        project.write(&format!("src/{number}.ts"), "function loadTenant() {}");
    }
    let first = project.commit("Add");
    project.git(&["rm", "-rq", "src"]);
    project.commit("Delete");
    assert_eq!(subjects(&project), ["loadTenant"]);
    assert!(open(&audit(&project, &["--at", &first])).is_empty());
    let caches: Vec<_> =
        std::fs::read_dir(project.path(".git/driftbook/cache")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!caches.is_empty());
    caches.iter().for_each(|cache| std::fs::write(cache, [7; 99]).unwrap());
    assert_eq!(subjects(&project), ["loadTenant"]);
}

#[test]
fn a_rule_whose_patterns_all_stopped_matching() {
    let project = Project::new();
    let rule = |patterns: &str| format!("---\npaths: {patterns}\n---\n");
    project.write(".claude/rules/a.md", rule("[\"api/**/*.py\"]")).write(".claude/rules/b.md", rule("api/**, *.md"));
    add(&project, &[(".claude/rules/c.md", &rule("never/**")), ("api/v1/a.py", "")]);
    let cause = delete(&project, &["api/v1/a.py"]);
    assert_eq!(subjects(&project), ["api/**/*.py"]);
    let run = checked(&project);
    assert_eq!(
        (&about(&run, "api/**/*.py")["caused_by"], &about(&run, "api/**")["standing"]),
        (&json!(cause), &json!("deferred"))
    );
}

#[test]
fn a_phantom_is_a_package_that_nothing_still_provides() {
    let project = Project::new();
    let text = "We use Jest, Playwright, Gin, `anyhow`, Ruff, Redis and Django.\n";
    let files = [
        ("web/package.json", r#"{"dependencies": {"jest": "1", "playwright": "1", "redis": "1"}}"#),
        ("go.mod", "require github.com/gin-gonic/gin v1.9.0\n"),
        ("Cargo.toml", "[dependencies]\nanyhow = '1'\n"),
        ("requirements.txt", "ruff\n"),
    ];
    project.write("CLAUDE.md", text).write(".pre-commit-config.yaml", "- id: ruff\n");
    add(&project, &files);
    project.write("web/package.json", r#"{"dependencies": {"@types/jest": "1", "@playwright/test": "1"}}"#);
    delete(&project, &["go.mod", "Cargo.toml", "requirements.txt"]);
    assert_eq!(subjects(&project), ["anyhow", "gin", "jest"]);
    add(&project, &[("requirements.txt", "h2\ntable\n"), ("CLAUDE.md", "Use `h2` for titles.\n")]);
    delete(&project, &["requirements.txt"]);
    add(&project, &[("CLAUDE.md", "Use `h2` for titles. Use `table` for figures.\n")]);
    assert!(subjects(&project).is_empty());
}

#[test]
fn a_name_that_the_project_only_used_is_a_librarys() {
    let project = Project::new();
    let rule = "Pair `onKeyUp` with `toSorted()`, `DatePicker` and `#C0356C`.\n";
    let source = "import { DatePicker } from './ui'\n<a onKeyUp={list.toSorted()} />\nconst C0356C = 1\n";
    add(&project, &[(".claude/rules/ui.md", rule), ("a.tsx", source), ("ui.tsx", "export class DatePicker {}")]);
    project.remove("a.tsx").remove("ui.tsx");
    assert_eq!(each(open(&audit(&project, &[])), "subject"), ["DatePicker"]);
    project.commit("Delete");
    assert_eq!(subjects(&project), ["DatePicker"]);
    assert_eq!(about(&checked(&project), "toSorted")["standing"], "deferred");
}

#[test]
fn a_peer_a_trial_and_a_passing_mention_are_no_phantoms() {
    let project = Project::new();
    let text =
        "State uses MobX.\n\nFor Next.js, wrap it.\n\n- **puppeteer**: adds a browser\n\nWe use Zod.\n\nWe use Jest.\n";
    let packages = r#"{"dependencies": {"mobx": "1", "next": "1", "puppeteer": "1", "jest": "1"}}"#;
    let trial = r#"{"dependencies": {"zod": "1"}}"#;
    add(&project, &[("CLAUDE.md", text), ("package.json", packages), ("playground/a/package.json", trial)]);
    project.write("package.json", r#"{"dependencies": {"mobx-react-lite": "1"}}"#);
    delete(&project, &["playground/a/package.json"]);
    assert_eq!(subjects(&project), ["jest"]);
}

#[test]
fn a_name_on_the_wire_lives_on_in_another_case() {
    let project = Project::new();
    let source = "send('agent_connect'); send('agent_gone')";
    add(&project, &[(".claude/rules/wire.md", "Send `agent_connect`, then `agent_gone`.\n"), ("a.ts", source)]);
    add(&project, &[("a.ts", ""), ("a.rs", "enum Message { AgentConnect }")]);
    assert_eq!(subjects(&project), ["agent_gone"]);
}

#[test]
fn a_target_may_have_moved_into_an_included_or_generated_makefile() {
    let project = Project::new();
    let files = [
        ("CLAUDE.md", "`make docs` `make lint` `make clean`\n"),
        ("Makefile", "docs lint:\n"),
        ("out/Makefile", "clean:\n"),
    ];
    add(&project, &files);
    project.remove("out/Makefile");
    add(
        &project,
        &[
            ("Makefile", "-include .env conf/docs.Makefile absent.mk\ninclude $(wildcard more/*.mk)\n"),
            ("conf/docs.Makefile", "docs:\n"),
        ],
    );
    assert_eq!(subjects(&project), ["make lint"]);
    add(&project, &[("Makefile", "include $(SHARED)/common.mk\n")]);
    assert!(subjects(&project).is_empty());
}

#[test]
fn a_package_that_a_sibling_dropped_is_no_phantom_here() {
    let project = Project::new();
    let files = [
        ("a/AGENTS.md", "We use Zod.\n"),
        ("b/AGENTS.md", "We use Zod.\n"),
        ("b/package.json", r#"{"dependencies": {"zod": "1"}}"#),
    ];
    add(&project, &files);
    delete(&project, &["b/package.json"]);
    assert_eq!(each(open(&checked(&project)), "path"), ["b/AGENTS.md"]);
}
