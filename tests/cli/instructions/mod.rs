//! claude-md-audit.

mod bad_input;
mod borrowed;
mod names;
mod paths;
mod upkeep;

use serde_json::Value;

use crate::common::{Project, each, open};

fn audit(project: &Project, args: &[&str]) -> Value {
    project.check(&[&["probe", "claude-md-audit", "--offline"], args].concat())
}

/// Writes files, commits, and returns the commit's id.
fn add(project: &Project, files: &[(&str, &str)]) -> String {
    for (name, text) in files {
        project.write(name, text);
    }
    project.commit("Add")
}

fn delete(project: &Project, files: &[&str]) -> String {
    for name in files {
        project.remove(name);
    }
    project.commit("Delete")
}

/// The run over a clean checkout, which must find what a run over its commit finds.
#[track_caller]
fn checked(project: &Project) -> Value {
    let (live, replayed) = (audit(project, &[]), audit(project, &["--at", "HEAD"]));
    assert_eq!(live["findings"], replayed["findings"]);
    live
}

#[track_caller]
fn subjects(project: &Project) -> Vec<String> {
    each(open(&checked(project)), "subject").into_iter().map(str::to_owned).collect()
}

#[track_caller]
fn about<'r>(run: &'r Value, subject: &str) -> &'r Value {
    let mut findings = run["findings"].as_array().unwrap().iter();
    findings
        .find(|finding| finding["subject"] == subject)
        .unwrap_or_else(|| panic!("nothing about {subject} in {run:#}"))
}

fn of_rule<'r>(run: &'r Value, rule: &str) -> Vec<&'r Value> {
    open(run).into_iter().filter(|finding| finding["rule"] == rule).collect()
}
