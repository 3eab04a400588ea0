//! GitHub and GitLab on loopback, in their documented shapes.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::common::{Project, Reply, Request, Server};

pub const TOKEN: &str = "t0ken-that-stays-secret";
pub const OLD: &str = "2026-01-01T00:00:00.123Z";
pub const RECENT: &str = "2026-06-29T00:00:00Z";
const PAGE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Github,
    Gitlab,
}

pub const BOTH: [Kind; 2] = [Kind::Github, Kind::Gitlab];

#[derive(Clone, Default)]
pub struct Issue {
    pub number: u64,
    pub title: &'static str,
    pub body: Option<&'static str>,
    pub is_old: bool,
    pub is_closed: bool,
    pub is_assigned: bool,
    pub labels: &'static [&'static str],
    /// The forge's own links: the issues that this one blocks.
    pub blocks: &'static [u64],
}

pub fn issue(number: u64, body: &'static str) -> Issue {
    Issue { number, body: Some(body), ..Issue::default() }
}

#[derive(Clone, Default)]
pub struct Content {
    pub issues: Vec<Issue>,
    pub branches: &'static [&'static str],
    pub requests: &'static [&'static str],
}

/// Answers in the forge's place when it returns a reply.
type Fault = Box<dyn Fn(&Request) -> Option<Reply> + Send>;

/// A project with one commit, whose remote is on a forge of its own.
pub struct Hosted {
    pub project: Project,
    pub server: Server,
    kind: Kind,
    fault: Arc<Mutex<Fault>>,
}

impl Hosted {
    pub fn new(kind: Kind, content: Content) -> Self {
        let project = Project::new();
        project.git(&["remote", "add", "origin", &format!("git@127.0.0.1:{}.git", kind.project())]);
        project.write("CLAUDE.md", "# Project\n").commit("Start");
        project.set_env(if kind == Kind::Github { "GH_ENTERPRISE_TOKEN" } else { "GITLAB_TOKEN" }, TOKEN);
        let fault: Arc<Mutex<Fault>> = Arc::new(Mutex::new(Box::new(|_| None)));
        let current = fault.clone();
        let server = Server::start(move |request| {
            current.lock().unwrap()(request).unwrap_or_else(|| kind.answer(&content, request))
        });
        Self { project, server, kind, fault }
    }

    pub fn fail(&self, fault: impl Fn(&Request) -> Option<Reply> + Send + 'static) {
        *self.fault.lock().unwrap() = Box::new(fault);
    }

    pub fn probe(&self, args: &[&str]) -> Value {
        let (name, base) = if self.kind == Kind::Github { ("github", "api/v3") } else { ("gitlab", "api/v4") };
        self.project
            .check(&[&["probe", "--forge", name, "--forge-url", &format!("{}/{base}", self.server.url)], args].concat())
    }

    pub fn targets(&self) -> Vec<String> {
        self.server.requests().into_iter().map(|request| request.target).collect()
    }
}

impl Kind {
    pub fn project(self) -> &'static str {
        if self == Self::Github { "acme/app" } else { "acme/team/app" }
    }

    fn answer(self, content: &Content, request: &Request) -> Reply {
        let url = url::Url::parse(&format!("http://{}{}", request.headers["host"].to_str().unwrap(), request.target))
            .unwrap();
        let asked = |name| {
            url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned()).unwrap_or_default()
        };
        let issues = |keep: &dyn Fn(&Issue) -> bool| {
            content.issues.iter().filter(|issue| keep(issue)).map(|issue| self.json(content, issue)).collect::<Vec<_>>()
        };
        let base = if self == Self::Github { "/api/v3/repos/acme/app/" } else { "/api/v4/projects/acme%2Fteam%2Fapp/" };
        let parts: Vec<_> = url.path().strip_prefix(base).unwrap_or(url.path()).split('/').collect();
        let number = parts.get(1).and_then(|number| number.parse().ok()).unwrap_or(0);
        let rows = match (self, &parts[..]) {
            (Self::Github, ["", "api", "v3", "search", "issues"]) => {
                return Reply::new(
                    200,
                    json!({"incomplete_results": false, "items": issues(&|issue| issue.is_closed)}).to_string(),
                );
            }
            (Self::Github, ["issues"]) => {
                let request = json!({"number": 999, "title": "A request", "updated_at": OLD, "pull_request": {"merged_at": null}});
                [issues(&|issue| !issue.is_closed), vec![request]].concat()
            }
            (Self::Gitlab, ["issues"]) => {
                issues(&|issue| asked("state") != if issue.is_closed { "opened" } else { "closed" })
            }
            (_, ["issues", _]) if content.issues.iter().any(|issue| issue.number == number) => {
                return Reply::new(200, issues(&|issue| issue.number == number)[0].to_string());
            }
            (Self::Github, ["issues", _, "dependencies", "blocked_by"]) => {
                let foreign =
                    json!({"number": 2, "title": "Elsewhere", "repository_url": "https://example.test/repos/a/b"});
                [issues(&|issue| issue.blocks.contains(&number)), vec![foreign]].concat()
            }
            (Self::Gitlab, ["issues", _, "links"]) => {
                let link = |iid, project, link_type| json!({"iid": iid, "title": "", "project_id": project, "link_type": link_type});
                let blocked =
                    content.issues.iter().filter(|issue| issue.number == number).flat_map(|issue| issue.blocks);
                blocked
                    .map(|&iid| link(iid, 1, "blocks"))
                    .chain([link(2, 1, "relates_to"), link(2, 7, "is_blocked_by")])
                    .collect()
            }
            (Self::Github, ["branches"]) | (Self::Gitlab, ["repository", "branches"]) => {
                content.branches.iter().map(|name| json!({"name": name, "commit": {"id": "0"}})).collect()
            }
            (Self::Github, ["pulls"]) | (Self::Gitlab, ["merge_requests"]) => content
                .requests
                .iter()
                .map(|title| self.json(content, &Issue { number: 50, title, ..Issue::default() }))
                .collect(),
            _ => return Reply::new(404, r#"{"message": "Not Found"}"#),
        };
        page(&url, &rows, asked("after").parse().unwrap_or(0))
    }

    fn json(self, content: &Content, issue: &Issue) -> Value {
        let updated_at = if issue.is_old { OLD } else { RECENT };
        let assignees = |key: &str| Vec::from_iter(issue.is_assigned.then(|| json!({key: "dev"})));
        match self {
            Self::Github => json!({
                "id": 900, "number": issue.number, "title": issue.title, "body": issue.body, "updated_at": updated_at,
                "labels": issue.labels.iter().map(|name| json!({"name": name})).collect::<Vec<_>>(),
                "assignees": assignees("login"), "repository_url": "https://example.test/repos/acme/app",
                "issue_dependencies_summary": {"blocked_by": content.issues.iter().filter(|other| other.blocks.contains(&issue.number)).count()},
            }),
            Self::Gitlab => json!({
                "id": 900, "iid": issue.number, "project_id": 1, "title": issue.title, "description": issue.body,
                "updated_at": updated_at, "labels": issue.labels, "assignees": assignees("username"),
                "blocking_issues_count": issue.blocks.len(),
            }),
        }
    }
}

fn page(url: &url::Url, rows: &[Value], from: usize) -> Reply {
    let end = rows.len().min(from + PAGE);
    let reply = Reply::new(200, json!(rows[from..end]).to_string());
    let mut next = url.clone();
    next.query_pairs_mut()
        .clear()
        .extend_pairs(url.query_pairs().filter(|(key, _)| key != "after"))
        .append_pair("after", &end.to_string());
    if end < rows.len() {
        reply.header("link", format!(r#"<{url}>; rel="first", <{next}>; rel="next""#))
    } else {
        reply
    }
}
