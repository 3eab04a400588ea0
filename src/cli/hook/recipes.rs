//! What to add by hand where something else owns the pre-push hook.

use serde_json::json;

use crate::edit::hook_managers::Manager;

/// As in the installed hook, only new drift stops a push: a missing driftbook or a failure is a warning.
const ONLY_ON_DRIFT: &str = "|| [ $? -ne 1 ]";

/// `arguments` go to `driftbook hook run`, and are quoted for the shell already.
pub fn recipe(manager: &Manager, arguments: &str) -> String {
    let run = |remote: &str| format!("driftbook hook run{arguments} {remote} {ONLY_ON_DRIFT}");
    let plain = run(r#""$@""#);
    let managed = |tool: &str, step: &str, lines: String| {
        format!("{tool} manages this repository's hooks, so nothing was installed.\n{step}:\n\n{lines}")
    };
    // The script's own commands may read the pushed refs too, so these lines put them back.
    let script =
        format!("refs=$(cat)\necho \"$refs\" | {plain} || exit 1\n[ -z \"$refs\" ] || exec <<REFS\n$refs\nREFS");
    match manager {
        Manager::Husky => managed("husky", "Add these lines to .husky/pre-push, before its commands", script),
        Manager::Folder(folder) => managed(
            "A folder of your own (`core.hooksPath`, or a symlink)",
            &format!(
                "Add these lines to the executable script {}, before its commands",
                folder.join("pre-push").display()
            ),
            script,
        ),
        Manager::Hook(hook) => format!(
            "{} might stop working under another name, so nothing was installed.\n\
             Add these shell lines before its commands, or to a script that it runs:\n\n{script}",
            hook.display()
        ),
        Manager::OldHusky => managed(
            "husky",
            "Add this to `husky.hooks` in package.json, or to `hooks` in .huskyrc",
            format!(r#""pre-push": {}"#, json!(format!(r#"echo "$HUSKY_GIT_STDIN" | {}"#, run("$HUSKY_GIT_PARAMS")))),
        ),
        Manager::SimpleGitHooks => managed(
            "simple-git-hooks",
            "Add this to its configuration, and run `npx simple-git-hooks`",
            format!(r#""pre-push": {}"#, json!(plain)),
        ),
        Manager::Lefthook => managed(
            "lefthook",
            "Add these lines to lefthook.yml",
            format!("pre-push:\n  commands:\n    driftbook:\n      run: {}\n      use_stdin: true", json!(run("{1}"))),
        ),
        Manager::Overcommit => managed(
            "overcommit",
            "Add these lines to .overcommit.yml, and run `overcommit --sign`",
            format!("PrePush:\n  Driftbook:\n    enabled: true\n    command: {}", json!(["sh", "-c", plain, "sh"])),
        ),
        Manager::PreCommit => managed(
            "pre-commit",
            "Add these lines under `repos` in .pre-commit-config.yaml",
            format!(
                "- repo: local\n  hooks:\n    - id: driftbook\n      name: driftbook\n      entry: {}\n      \
                 language: system\n      stages: [pre-push]\n      always_run: true\n      pass_filenames: false",
                json!(format!(
                    "sh -c '{}'",
                    format!("driftbook hook run{arguments} {ONLY_ON_DRIFT}").replace('\'', r"'\''")
                ))
            ),
        ),
    }
}
