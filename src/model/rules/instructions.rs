//! The rules of claude-md-audit.

use crate::model::{Activation, Probe, Replay, Severity};

rules! {
    INVALID_PATH_REFERENCE {
        name: "invalid-path-reference",
        probe: Some(Probe::ClaudeMdAudit),
        severity: Severity::High,
        summary: "An instruction file names a path that is gone",
        detail: "A path or glob leads nowhere from the root, the file's folder or any folder between, and git \
                 history once had it. A relative link, an `@import`, and a `pencil` or `ssot-files` entry need no \
                 history. Prose, code spans, shell fences and folder diagrams are read. It does not fire for paths \
                 that git ignores, placeholders, or paths that the sentence says are gone, generated, optional, \
                 forbidden or yet to be made. A `cross-repos` entry that is not on this machine is `info`.",
        fix: "Name the path as it is now, or remove the reference.",
    }
    INVALID_COMMAND_REFERENCE {
        name: "invalid-command-reference",
        probe: Some(Probe::ClaudeMdAudit),
        severity: Severity::High,
        summary: "An instruction file names a task that is no longer defined",
        detail: "A make target, a just recipe, or an npm, pnpm, yarn or bun script is named in a code span, a fence \
                 or plain prose. No manifest in the project defines it, nested ones included, and one once did. A \
                 package manager's own commands, programs of dependencies, and names that a make pattern rule fits \
                 count as defined.",
        fix: "Name the command that does this now, or restore the task.",
    }
    STALE_RULE {
        name: "stale-rule",
        probe: Some(Probe::ClaudeMdAudit),
        severity: Severity::High,
        summary: "A rule is about code that is gone",
        detail: "A file under `rules/` of a state directory, or under `.github/instructions/`, names a compound \
                 identifier such as `loadTenant` in code style that the source once had and now lacks. Or its \
                 `paths:`, `globs:` or `applyTo:` patterns once matched and now match nothing; one idle pattern \
                 beside others that match is deferred. Names that the rule forbids are left alone.",
        fix: "Bring the rule up to date, or delete it.",
    }
    PHANTOM_TECHNOLOGY {
        name: "phantom-technology",
        probe: Some(Probe::ClaudeMdAudit),
        summary: "An instruction file says the project uses a package that it dropped",
        detail: "A package is named as in use, an npm, Cargo, Python or Go manifest once listed it, and none does \
                 now. Comparisons do not count, nor do services and languages that share a package's name, tools \
                 that a hook or `npx` fetches, and packages whose family is still listed.",
        fix: "Name what replaced the package, or remove the mention.",
    }
    OVERSIZED_CLAUDE_MD {
        name: "oversized-claude-md",
        probe: Some(Probe::ClaudeMdAudit),
        severity: Severity::Low,
        summary: "The root instruction file is too long",
        detail: "It has over 200 lines (`instruction-lines` under `[thresholds]`). Under house rules it is \
                 `medium`, and fires when `wc -l` + 1 passes 80 without the Session Config block, when a line \
                 passes 400 characters, or when the block appears twice.",
        fix: "Every session loads this file: move what few tasks need into rules, skills or linked pages.",
    }
    LONG_SECTION {
        name: "long-section",
        probe: Some(Probe::ClaudeMdAudit),
        severity: Severity::Info,
        activation: Activation::House,
        summary: "A section or code block of the root instruction file is long",
        detail: "A heading has over 30 lines before the next heading, or a code block has over 10. The Session \
                 Config block is exempt.",
        fix: "Move it to a rule or a page of its own, and link to that.",
    }
    BLOATED_STATE_DIR {
        name: "bloated-state-dir",
        probe: Some(Probe::ClaudeMdAudit),
        replay: Replay::No,
        summary: "A state directory is large",
        detail: "It holds over 10 MB, ignored files included; over 50 MB is `high`. Work trees checked out inside \
                 it do not count.",
        fix: "Clear out what is no longer needed.",
    }
    STALE_STATE_ARTIFACTS {
        name: "stale-state-artifacts",
        probe: Some(Probe::ClaudeMdAudit),
        severity: Severity::Low,
        replay: Replay::No,
        summary: "A state directory holds leftovers",
        detail: "It has untracked `backups/`, `screenshots/` or `temp-*`, or untracked files that have not changed \
                 for over 90 days. Private settings, rules, skills, commands, agents and hooks are not leftovers.",
        fix: "Delete what is no longer needed, and commit what is.",
    }
    MISSING_SESSION_CONFIG {
        name: "missing-session-config",
        probe: Some(Probe::ClaudeMdAudit),
        activation: Activation::House,
        summary: "The project uses session-orchestrator and has no Session Config",
        detail: "`.orchestrator/` exists, and neither `CLAUDE.md` nor `AGENTS.md` has a `## Session Config` block.",
        fix: "Add a `## Session Config` block to the root instruction file.",
    }
    STALE_CLAUDE_MD {
        name: "stale-claude-md",
        probe: Some(Probe::ClaudeMdAudit),
        activation: Activation::House,
        summary: "The root instruction file or a source of truth has not changed lately",
        detail: "It, or an `ssot-files` entry, is more than `ssot-freshness-days` (5) whole days old. The age is \
                 that of its last commit, or its modification time if it is modified or untracked.",
        fix: "Check it against the project and commit what has changed, or raise `ssot-freshness-days`.",
    }
    UNDOCUMENTED_DEPENDENCY {
        name: "undocumented-dependency",
        probe: Some(Probe::ClaudeMdAudit),
        activation: Activation::House,
        summary: "No instruction file names a framework that the project depends on",
        detail: "A well-known framework, such as React, Django, Tokio or Gin, is a direct dependency in a manifest \
                 outside examples and fixtures.",
        fix: "Say in the root instruction file what it is used for.",
    }
    MISSING_CLAUDEIGNORE {
        name: "missing-claudeignore",
        probe: Some(Probe::ClaudeMdAudit),
        severity: Severity::Low,
        activation: Activation::House,
        summary: "A large project has no .claudeignore",
        detail: "The project has over 500 files. The advice lists data folders over 10 MB and fixture folders over \
                 50 files. Claude Code does not document `.claudeignore`, so the advice also names \
                 `permissions.deny`.",
        fix: "List data and fixture folders in .claudeignore, or under `permissions.deny` in \
              .claude/settings.json.",
    }
    DUPLICATE_PATTERNS {
        name: "duplicate-patterns",
        probe: Some(Probe::ClaudeMdAudit),
        severity: Severity::Low,
        activation: Activation::House,
        replay: Replay::No,
        summary: "Another project has the same Session Config",
        detail: "A `cross-repos` project on this machine has the same block, apart from blank lines.",
        fix: "Keep what the projects share in one rule, and only what differs in each block.",
    }
}
