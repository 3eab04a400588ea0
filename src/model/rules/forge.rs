//! The rules of the probes that read a forge.

use crate::model::{Probe, Replay, Severity};

rules! {
    STALE_ISSUE {
        name: "stale-issue",
        probe: Some(Probe::StaleIssues),
        severity: Severity::Low,
        replay: Replay::No,
        summary: "An open issue has been idle for too long",
        detail: "Nothing has happened in it for over `stale-issue-days` (30). It is `medium` with a high or critical \
                 priority label, such as `priority::high`. Pull requests are not issues.",
        fix: "Close it, or say in it what happens next.",
    }
    ASSIGNED_WITHOUT_BRANCH {
        name: "assigned-without-branch",
        probe: Some(Probe::StaleIssues),
        severity: Severity::Low,
        replay: Replay::No,
        summary: "An assigned issue has no branch",
        detail: "No branch on the forge has the issue's number in its name as a whole number, so issue 1 matches \
                 neither `123-fix` nor `release/1.2`.",
        fix: "Push a branch with the issue's number in its name, or unassign the issue.",
    }
    CIRCULAR {
        name: "circular",
        probe: Some(Probe::IssueDependencyChains),
        replay: Replay::No,
        summary: "Open issues wait for each other",
        detail: "Links come from `blocks`, `blocked by` and `depends on` in descriptions, and from the forge's own \
                 dependencies; `relates to` is none. There is one finding for each group of issues that can all \
                 reach each other, under its lowest number.",
        fix: "Remove one of the links, or merge the issues.",
    }
    DEEP_CHAIN {
        name: "deep-chain",
        probe: Some(Probe::IssueDependencyChains),
        replay: Replay::No,
        summary: "Four or more open issues each wait for the one before",
        detail: "There is one finding for the longest chain in each connected group, under the issue that blocks the \
                 rest. Links inside a cycle do not count towards a chain.",
        fix: "Start with the first issue, or drop the links that are not real prerequisites.",
    }
    PRE_EXISTING_WORK {
        name: "pre-existing-work",
        probe: Some(Probe::CrossRepoDuplicateImplementation),
        severity: Severity::High,
        replay: Replay::No,
        summary: "A missing skill, script or hook is already being built in the plugin repository",
        detail: "Candidates are the skills, scripts and hooks that other findings call missing, and each \
                 `--candidate`. It is `high` when an open pull request or a branch has the name, and `medium` when \
                 only the titles of closed issues do.",
        fix: "Look at the existing work before opening an issue. If it is the same, refer to it; if not, scope the \
              new issue against it.",
    }
}
