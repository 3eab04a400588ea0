//! The rules of the probes of agents, state, commit claims and plans.

use crate::model::{Activation, Probe, Replay, Severity};

const AGENTS: Option<Probe> = Some(Probe::AgentFrontmatterInvalid);

rules! {
    MISSING_FIELD {
        name: "missing-field",
        probe: AGENTS,
        severity: Severity::High,
        summary: "An agent's frontmatter lacks a required field",
        detail: "An agent under `.claude/agents/` does not load without a `name` and a `description`. Under house \
                 rules it also needs a `model` and a `color`. A file with no frontmatter is documentation, and is \
                 not checked.",
        fix: "Add the field to the frontmatter.",
    }
    INVALID_NAME {
        name: "invalid-name",
        probe: AGENTS,
        severity: Severity::High,
        summary: "An agent's name cannot be used",
        detail: "The name starts with `-` or holds `:`, which is reserved for plugins. Under house rules it must be \
                 3 to 50 of `a-z`, `0-9` and `-`, starting with a letter.",
        fix: "Rename the agent with lower-case letters, digits and hyphens.",
    }
    DUPLICATE_NAME {
        name: "duplicate-name",
        probe: AGENTS,
        severity: Severity::High,
        summary: "Two agents share a name, so only one loads",
        detail: "Reported on each file after the first, in order of their paths. A symlink to another agent file is \
                 the same agent.",
        fix: "Rename one of them, or delete the copy.",
    }
    UNPARSEABLE_FRONTMATTER {
        name: "unparseable-frontmatter",
        probe: AGENTS,
        severity: Severity::High,
        summary: "An agent's frontmatter cannot be read",
        detail: "It has no closing `---`, a value runs on over unindented lines, or it is not YAML for another \
                 reason. A one-line unquoted value that holds `: ` is common, loads, and is accepted.",
        fix: "Keep each value on one line, or indent the lines that continue it, and end the frontmatter with `---`.",
    }
    NO_BLOCK_SCALAR {
        name: "no-block-scalar",
        probe: AGENTS,
        severity: Severity::High,
        activation: Activation::House,
        summary: "An agent's description is a YAML block",
        detail: "`description` is written with `>` or `|`, which the session-orchestrator plugin's validator rejects.",
        fix: "Write the description on one line.",
    }
    ENUM {
        name: "enum",
        probe: AGENTS,
        severity: Severity::High,
        activation: Activation::House,
        summary: "An agent's colour or model is not a known one",
        detail: "`color` is not blue, cyan, green, yellow, magenta, red, purple, orange or pink; or `model` is not \
                 `inherit`, a family name such as `sonnet`, or an id that starts with `claude-`.",
        fix: "Use one of the allowed values.",
    }
    NO_JSON_ARRAY {
        name: "no-json-array",
        probe: AGENTS,
        severity: Severity::High,
        activation: Activation::OptIn,
        summary: "An agent's tools are a list",
        detail: "`tools` is a YAML or JSON list rather than one comma-separated string. Lists load, so this is only \
                 for projects that want one style.",
        fix: "Write the tools as one comma-separated string.",
    }
    STATE_MD_STALENESS {
        name: "state-md-staleness",
        probe: Some(Probe::StateMdStaleness),
        summary: "A STATE.md has not been updated for days",
        detail: "The next agent session would resume from it. Its age is from `updated` in the frontmatter, else its \
                 last commit, else its modification time: 2 to 6 days is `low`, 7 or more `medium`. Not checked \
                 under `persistence: false`.",
        fix: "Run /session to refresh the state, or delete the file if the work was abandoned.",
    }
    BOOTSTRAP_LOCK_FRESHNESS {
        name: "bootstrap-lock-freshness",
        probe: Some(Probe::BootstrapLockFreshness),
        summary: "The bootstrap lock is old, or from another major version of the plugin",
        detail: "`evidence.reason` is the worst of: `stale-age` (`medium` from 30 days, `high` from 90); \
                 `unparseable-timestamp`, `read-error` and `version-mismatch-major` (`high`); \
                 `version-mismatch-unparseable` (`medium`). Versions are compared only under `--plugin-version`, and \
                 minor versions may differ.",
        fix: "Run /bootstrap --refresh-lock.",
    }
    CLAIM_CONTRADICTED {
        name: "claim-contradicted",
        probe: Some(Probe::HallucinationCheck),
        severity: Severity::Critical,
        event: true,
        summary: "A commit's message claims what its diff does not do",
        detail: "It claims a change and has an empty diff; it adds a file or a backticked identifier that neither \
                 its diff nor its tree has; or it removes one that is still there as much as before. A claim that \
                 cannot be judged is no finding. Nor are release markers, CI triggers, quotations, a file name used \
                 as an adjective, or the earlier messages that a squash repeats.",
        fix: "Commit the missing change, or reword the message if the commit is not pushed yet.",
    }
    UNMET_CRITERIA {
        name: "unmet-criteria",
        probe: Some(Probe::HallucinationCheck),
        replay: Replay::No,
        event: true,
        summary: "A commit closes an issue whose checklist it does not meet",
        detail: "The message says `Closes #N`, in any wording that the forge acts on, and a checklist entry of that \
                 issue names a path or a literal that the commit's tree lacks. Entries in prose cannot be judged. \
                 It needs a forge.",
        fix: "Finish the work, or reopen the issue.",
    }
    PLAN_ITEM_MISSING {
        name: "plan-item-missing",
        probe: Some(Probe::GapAnalysis),
        severity: Severity::High,
        replay: Replay::Partly,
        summary: "None of a planned item's files has changed",
        detail: "Changes run from `--since`, else `session-start-ref`, else the merge base with the default branch. \
                 Not reported for a wave that an active `STATE.md` has yet to finish.",
        fix: "Do the work, or take the item out of the plan.",
    }
    PLAN_ITEM_PARTIAL {
        name: "plan-item-partial",
        probe: Some(Probe::GapAnalysis),
        replay: Replay::Partly,
        summary: "A planned item is only partly done",
        detail: "Some of its files have not changed, or an acceptance criterion that names a path or a literal fails. \
                 Not reported for a wave that an active `STATE.md` has yet to finish.",
        fix: "Finish the item, or correct the plan.",
    }
}
