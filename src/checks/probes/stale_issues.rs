//! stale-issues: which open issues has nobody touched, and which are assigned but not begun?

use rustc_hash::FxHashSet;

use crate::checks::Context;
use crate::model::{Coverage, Finding, Observation, Outcome, Probe, Result, Rule, Severity, State, Target, Time};
use crate::remote::forge::{Forge, Issue};

const PROBE: Probe = Probe::StaleIssues;

pub fn check(cx: Context, forge: &Forge, target: Target) -> Result<Outcome> {
    let issues = forge.open_issues()?;
    let cutoff = Time::from_unix(cx.now.unix() - i64::from(cx.settings.stale_issue_days()) * 86_400);
    let needs_branches = issues.iter().any(|issue| issue.updated_at < cutoff || !issue.assignees.is_empty());
    let branches = if needs_branches { forge.branches()? } else { Vec::new() };
    let with_branch: FxHashSet<_> = branches.iter().flat_map(|branch| whole_numbers(&branch.name)).collect();

    let coverage = Rule::of(PROBE).map(|rule| Coverage::checked(rule).target(target.clone())).collect();
    let mut outcome = Outcome { coverage, ..Outcome::default() };
    for issue in issues {
        let (is_stale, has_branch) = (issue.updated_at < cutoff, with_branch.contains(&issue.number));
        outcome.observations.push(Observation::new(
            PROBE,
            format!("#{}", issue.number),
            if is_stale { State::Stale } else { State::Fresh },
        ));
        if is_stale {
            let what = format!("has been idle since {}", issue.updated_at.day());
            let severity = if priority(issue).is_some_and(is_urgent) { Severity::Medium } else { Severity::Low };
            outcome.findings.push(
                finding(Rule::STALE_ISSUE, issue, has_branch, &what).severity(severity).aged_from(issue.updated_at),
            );
        }
        if !issue.assignees.is_empty() && !has_branch {
            let what = format!("is assigned to {}, and no branch has its number", issue.assignees.join(", "));
            let fix = format!("Push a branch such as `{}-…`, or unassign the issue.", issue.number);
            outcome.findings.push(finding(Rule::ASSIGNED_WITHOUT_BRANCH, issue, has_branch, &what).fix(fix));
        }
    }
    Ok(outcome)
}

fn finding(rule: Rule, issue: &Issue, has_branch: bool, what: &str) -> Finding {
    Finding::new(
        rule,
        None,
        format!("#{}", issue.number),
        format!("Issue #{} \"{}\" {what}.", issue.number, issue.title),
    )
    .with("issue", issue.number)
    .with("title", &issue.title)
    .with("last_updated", issue.updated_at)
    .with("assigned_to", &issue.assignees)
    .with("has_branch", has_branch)
    .with("priority", priority(issue))
    .with("url", &issue.url)
}

/// The issue's most urgent priority label, as written.
fn priority(issue: &Issue) -> Option<&str> {
    let labels = issue.labels.iter().map(String::as_str).filter(|label| has_word(label, &["priority", "prio"]));
    labels.max_by_key(|label| is_urgent(label))
}

fn is_urgent(label: &str) -> bool {
    has_word(label, &["high", "highest", "critical", "urgent"])
}

fn has_word(label: &str, words: &[&str]) -> bool {
    label.split(|c: char| !c.is_alphanumeric()).any(|word| words.iter().any(|wanted| word.eq_ignore_ascii_case(wanted)))
}

/// The numbers in a branch's name. The parts of a version such as `1.2` are none.
fn whole_numbers(name: &str) -> impl Iterator<Item = u64> {
    name.split(|c: char| !c.is_ascii_digit() && c != '.').filter_map(|digits| digits.trim_matches('.').parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_names_whole_numbers_only() {
        assert_eq!(whole_numbers("fix/123-and-007/gh45.retry/bump-1.2.3").collect::<Vec<_>>(), [123, 7, 45]);
    }
}
