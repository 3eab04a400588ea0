//! The JSON of the three forges, which differs in little but names, and the values that it is reduced to.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::formats::session::issue_refs::{self, Dependency};
use crate::model::Time;

/// An open issue. Its description is read once and dropped, so that a long list stays small.
#[derive(Clone, Debug)]
pub struct Issue {
    pub number: u64,
    pub title: String,
    pub url: Option<String>,
    pub updated_at: Time,
    pub labels: Vec<String>,
    pub assignees: Vec<String>,
    /// What its description says.
    pub stated: Vec<Dependency>,
    /// Whether the forge holds dependencies of its own for it; `None` if the list does not say.
    pub(super) has_links: Option<bool>,
    pub(super) home: Option<Home>,
}

/// A pull request, a branch or a closed issue.
#[derive(Clone, Debug)]
pub struct Work {
    /// `None` for a branch.
    pub number: Option<u64>,
    /// A title, or a branch's name.
    pub name: String,
    /// A request's source branch.
    pub branch: Option<String>,
    /// When it was opened, last committed to or closed, where the forge says.
    pub date: Option<Time>,
    pub url: Option<String>,
    pub is_merged: bool,
}

/// The project that an issue is in, as its forge tells projects apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Home {
    Id(u64),
    Address(String),
}

/// An issue or a pull request.
#[derive(Deserialize)]
pub(super) struct Item {
    #[serde(alias = "iid")]
    pub number: u64,
    title: String,
    #[serde(alias = "description")]
    pub body: Option<String>,
    #[serde(alias = "web_url")]
    html_url: Option<String>,
    updated_at: Option<Time>,
    created_at: Option<Time>,
    closed_at: Option<Time>,
    labels: Option<Vec<Label>>,
    assignees: Option<Vec<User>>,
    /// Gitea sends `null` here for a plain issue.
    pull_request: Option<IgnoredAny>,
    head: Option<Head>,
    source_branch: Option<String>,
    issue_dependencies_summary: Option<Summary>,
    blocking_issues_count: Option<u64>,
    pub link_type: Option<String>,
    repository_url: Option<String>,
    project_id: Option<u64>,
    repository: Option<Repository>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Label {
    Bare(String),
    Object { name: Option<String> },
}

/// Gitea sends both.
#[derive(Deserialize)]
struct User {
    login: Option<String>,
    username: Option<String>,
}

#[derive(Deserialize)]
struct Head {
    #[serde(rename = "ref")]
    name: Option<String>,
}

#[derive(Deserialize)]
struct Summary {
    /// Open blockers only.
    blocked_by: Option<u64>,
    total_blocked_by: Option<u64>,
}

#[derive(Deserialize)]
struct Repository {
    id: Option<u64>,
}

#[derive(Deserialize)]
pub(super) struct Search {
    #[serde(default)]
    pub incomplete_results: bool,
    pub items: Vec<Item>,
}

#[derive(Deserialize)]
pub(super) struct Branch {
    name: String,
    merged: Option<bool>,
    web_url: Option<String>,
    commit: Option<Tip>,
}

#[derive(Deserialize)]
struct Tip {
    #[serde(alias = "timestamp")]
    committed_date: Option<Time>,
}

impl Item {
    pub fn is_issue(&self) -> bool {
        self.pull_request.is_none()
    }

    pub fn home(&self) -> Option<Home> {
        let id = || self.project_id.or(self.repository.as_ref()?.id).map(Home::Id);
        self.repository_url.as_ref().map(|address| Home::Address(address.to_lowercase())).or_else(id)
    }

    /// `None` if it has no date, which no forge leaves out.
    pub fn into_issue(self, project: &str) -> Option<Issue> {
        let blockers = self
            .issue_dependencies_summary
            .as_ref()
            .and_then(|summary| summary.blocked_by.or(summary.total_blocked_by));
        let label = |label| match label {
            Label::Bare(name) => Some(name),
            Label::Object { name } => name,
        };
        Some(Issue {
            home: self.home(),
            has_links: blockers.or(self.blocking_issues_count).map(|count| count > 0),
            stated: issue_refs::dependencies(self.number, self.body.as_deref().unwrap_or_default(), project),
            number: self.number,
            title: self.title,
            url: self.html_url,
            updated_at: self.updated_at.or(self.created_at)?,
            labels: self.labels.into_iter().flatten().filter_map(label).collect(),
            assignees: self.assignees.into_iter().flatten().filter_map(|user| user.login.or(user.username)).collect(),
        })
    }
}

impl From<Item> for Work {
    fn from(item: Item) -> Self {
        let branch = item.source_branch.or(item.head.and_then(|head| head.name));
        Self {
            number: Some(item.number),
            name: item.title,
            branch,
            date: item.closed_at.or(item.created_at),
            url: item.html_url,
            is_merged: false,
        }
    }
}

impl From<Branch> for Work {
    fn from(branch: Branch) -> Self {
        let date = branch.commit.and_then(|tip| tip.committed_date);
        Self {
            number: None,
            name: branch.name,
            branch: None,
            date,
            url: branch.web_url,
            is_merged: branch.merged == Some(true),
        }
    }
}
