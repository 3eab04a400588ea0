//! Skills that were written about other projects.

use super::{about, add, checked, delete, subjects};
use crate::common::Project;

const SKILL: &str = ".agents/skills/ui/SKILL.md";

#[test]
fn an_installed_skill_is_deferred_unless_it_is_included() {
    let project = Project::new();
    let page = "Edit `tailwind.config.js`. See [more](more.md).\n";
    add(&project, &[(SKILL, "# UI\n"), (".agents/skills/ui/docs/theme.md", page), ("tailwind.config.js", "x")]);
    delete(&project, &["tailwind.config.js"]);
    assert_eq!(subjects(&project), ["more.md", "tailwind.config.js"]);

    project.write("skills-lock.json", "{");
    project.run(&["probe", "--offline"]).exits(0).says("skills-lock.json cannot be parsed");

    add(&project, &[("skills-lock.json", r#"{"skills": {"ui": {"sourceType": "github"}}}"#)]);
    assert!(subjects(&project).is_empty());
    assert_eq!(about(&checked(&project), "more.md")["evidence"]["doubt"], "the skill was installed from elsewhere");

    add(&project, &[("driftbook.toml", "include = ['.agents/skills/ui/**']\n")]);
    assert_eq!(subjects(&project).len(), 2);
}

#[test]
fn a_licensed_skill_counts_only_if_it_knows_the_project() {
    let project = Project::new();
    let skill = |body: &str| format!("---\nname: ui\nlicense: MIT\n---\n{body}\n");
    let files = ["src/old.ts", "src/a.ts", "src/b.ts"];
    project.write(SKILL, skill("Edit `src/old.ts`."));
    add(&project, &files.map(|path| (path, path)));
    delete(&project, &["src/old.ts"]);
    assert!(subjects(&project).is_empty());
    add(&project, &[(SKILL, &skill("Edit `src/old.ts`, `src/a.ts` and `src/b.ts`."))]);
    assert_eq!(subjects(&project), ["src/old.ts"]);
}

#[test]
fn a_general_skill_counts_only_for_what_it_saw() {
    let project = Project::new();
    let general = "Apps are in `apps/api/`, `apps/docs/`, `apps/admin/` and `packages/ui/`. Run `tools/seen.sh`.";
    add(&project, &[("apps/web/a.ts", "a"), ("tools/seen.sh", "b")]);
    delete(&project, &["apps/web/a.ts"]);
    add(&project, &[(SKILL, &format!("{general} Build `apps/web/`.\n"))]);
    delete(&project, &["tools/seen.sh"]);
    assert_eq!(subjects(&project), ["tools/seen.sh"]);
    add(&project, &[(SKILL, "Build `apps/web/`. See [the handshake](../basic/lifecycle).\n")]);
    assert_eq!(subjects(&project), ["apps/web/"]);
}

#[test]
fn a_skills_side_pages_and_samples_are_not_held_to_the_project() {
    let project = Project::new();
    let old = ["examples/demo/stacks/vpc.yaml", "lib/catalog/rates.yaml", "src/lib.rs"];
    project.write(SKILL, "Edit `stacks/vpc.yaml`, `catalog/rates.yaml` and `src/lib.rs`. See [prune](../prune/).\n");
    project.write(".agents/skills/ui/evals/run/page.md", "[gone](gone.md)\n");
    project.write(".agents/skills/ui/docs/copied.md", "[site](../../../spec.md) [ours](missing.md)\n");
    project.write("crates/a/src/lib.rs", "a").write("crates/b/src/lib.rs", "b");
    add(&project, &old.map(|path| (path, path)));
    delete(&project, &old);
    assert_eq!(subjects(&project), ["missing.md"]);
}
