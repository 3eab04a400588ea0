//! The forge targets: requests, growth and memory with 10,000 open issues and 30,000 dependencies.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::{Response, Uri};
use serde_json::{Value, json};

use crate::measure::{self, Cost, Result};

const PAGE: usize = 100;
/// One issue in this many has a dependency that the forge holds itself.
const LINKED_EVERY: usize = 500;

pub fn run(scratch: &Path) -> Result {
    measure::git(scratch, &["init", "-q", "-b", "main"])?;
    measure::git(scratch, &["remote", "add", "origin", "git@127.0.0.1:acme/app.git"])?;
    measure::git(scratch, &["commit", "-q", "--allow-empty", "-m", "Start"])?;
    let (small, _) = probe(scratch, 2_500)?;
    let (large, requests) = probe(scratch, 10_000)?;
    let needed = 10_000 / PAGE + 10_000 / LINKED_EVERY + 1;
    measure::at_most(
        "requests / (pages + issues with links + 1 page of branches)",
        requests as f64 / needed as f64,
        1.0,
    );
    measure::at_most("time for 4 times the issues / 4 times the time", large.seconds / small.seconds / 4.0, 1.25);
    measure::at_most("memory at 10,000 issues, MB", large.megabytes, 150.0);
    Ok(())
}

/// The cost of both issue probes with a new store, and the requests that one run makes.
fn probe(project: &Path, issues: usize) -> Result<(Cost, usize)> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
    let url = format!("http://{}", listener.local_addr()?);
    let pages: Arc<[String]> = (0..issues / PAGE)
        .map(|page| Value::from_iter((1..=PAGE).map(|at| issue(page * PAGE + at))).to_string())
        .collect();
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = requests.clone();
    let handle = move |uri: Uri| async move {
        counter.fetch_add(1, Ordering::Relaxed);
        answer(&pages, &uri).unwrap_or_default()
    };
    runtime.spawn(axum::serve(listener, axum::Router::new().fallback(handle)).into_future());

    let command = |store: &Path| {
        let mut command =
            measure::driftbook(project, &["probe", "stale-issues", "issue-dependency-chains", "--format", "json"]);
        command
            .args(["--forge", "github", "--forge-url", &url, "--db"])
            .arg(store.join("history.db"))
            .env("GH_ENTERPRISE_TOKEN", "for-the-benchmark");
        command
    };
    let report: Value = serde_json::from_slice(&command(tempfile::tempdir()?.path()).output()?.stdout)?;
    let made = requests.load(Ordering::Relaxed);
    let chain =
        report["runs"][0]["findings"].as_array().into_iter().flatten().find(|finding| finding["rule"] == "deep-chain");
    if chain.is_none_or(|chain| chain["evidence"]["depth"] != issues) {
        return Err(
            format!("the chain through all {issues} issues was not found: {}", report["runs"][0]["probes"]).into()
        );
    }
    let cost = measure::best(3, || measure::once(&command(tempfile::tempdir()?.path())))?;
    measure::show(&format!("{issues} stale issues in one chain, {made} requests"), cost);
    Ok((cost, made))
}

fn answer(pages: &[String], uri: &Uri) -> axum::http::Result<Response<String>> {
    let parts: Vec<_> = uri.path().split('/').skip(4).collect();
    match parts[..] {
        ["issues"] => {
            let page: usize = uri.query().and_then(|query| query.strip_prefix("after=")?.parse().ok()).unwrap_or(0);
            let next = if page + 1 < pages.len() {
                format!("<{}?after={}>; rel=\"next\"", uri.path(), page + 1)
            } else {
                String::new()
            };
            Response::builder().header("link", next).body(pages[page].clone())
        }
        ["issues", number, ..] => Response::builder().body(json!([issue(number.parse().unwrap_or(1) - 1)]).to_string()),
        _ => Response::builder().body("[]".into()),
    }
}

/// Each waits for the three before it, and has a description of about 2 KB.
fn issue(number: usize) -> Value {
    let earlier: Vec<_> = (number.saturating_sub(3).max(1)..number).map(|other| format!("#{other}")).collect();
    let body = format!(
        "{}\n\nDepends on {}.",
        "A paragraph that says what is wrong, and how to see it.\n".repeat(36),
        earlier.join(", ")
    );
    json!({
        "number": number, "title": format!("Issue {number}"), "body": body, "updated_at": "2020-01-01T00:00:00Z",
        "labels": [{"name": "bug"}], "assignees": [], "html_url": format!("https://example.test/acme/app/issues/{number}"),
        "issue_dependencies_summary": {"blocked_by": usize::from(number.is_multiple_of(LINKED_EVERY))},
    })
}
