//! Every fault is a skip that names its cause, resolves nothing, and shows no token.

use serde_json::json;

use super::issues::one_old_issue;
use super::mock::{Kind, TOKEN};
use crate::common::{Reply, Request, Server, each, open};

type Answer = fn(&Request) -> Reply;

fn next(target: &str) -> Reply {
    Reply::new(200, "[]").header("link", format!(r#"<{target}>; rel="next""#))
}

const FAULTS: &[(Answer, &str)] = &[
    (
        |_| Reply::new(401, format!(r#"{{"message": "Bad token {TOKEN}"}}"#)),
        "refused the token (HTTP 401: Bad token [token]). Check that the token from GH_ENTERPRISE_TOKEN",
    ),
    (|_| Reply::new(404, "{}"), "has no such project, hides it"),
    (
        |_| Reply::new(403, "{}").header("x-ratelimit-remaining", "0").header("x-ratelimit-reset", "1782824400"),
        "Try again after 2026-06-30T13:00:00Z",
    ),
    (|_| Reply::new(403, r#"{"message": "You have exceeded a secondary rate limit"}"#), "over its rate limit"),
    (|_| Reply::new(429, "Retry later").header("retry-after", "3600"), "Try again in 3600 s"),
    (|_| Reply::new(403, r#"{"message": "Resource not accessible by integration"}"#), "refused access"),
    (|_| Reply::new(502, "<html>Bad gateway</html>"), "server error (HTTP 502)"),
    (|_| Reply::new(200, "<!doctype html><title>Sign in</title>"), "an HTML page"),
    (|_| Reply::new(200, r#"[{"number": 1,"#), "malformed JSON"),
    (|_| Reply::new(200, r#"{"issues": []}"#), "another shape"),
    (|request| next(&request.target), "loop or never end"),
    (|request| next(&format!("{}0", request.target)), "loop or never end"),
    (|request| Reply::new(302, "").header("location", &request.target), "redirects in a loop"),
];

#[test]
fn a_fault_on_a_later_page_is_a_skip_that_resolves_nothing() {
    let hosted = one_old_issue(Kind::Github);
    assert_eq!(open(&hosted.probe(&[])).len(), 1);
    for (answer, want) in FAULTS {
        hosted.fail(|request| request.target.contains("after=").then(|| answer(request)));
        let run = hosted.probe(&[]);
        for probe in &run["probes"].as_array().unwrap()[6..8] {
            assert!(
                probe["status"] == "skipped" && probe["reason"].as_str().unwrap().contains(want),
                "{probe} lacks {want}"
            );
        }
        assert!(open(&run).is_empty() && !run.to_string().contains(TOKEN));
    }
    assert_eq!(hosted.project.sql("select subject, resolved_run from episodes"), json!([["#1", null]]));
    for file in std::fs::read_dir(hosted.project.db().parent().unwrap()).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap_or_default();
        assert_eq!(memchr::memmem::find(&bytes, TOKEN.as_bytes()), None);
    }
}

#[test]
fn neither_a_link_nor_a_redirect_leaves_the_origin() {
    let (hosted, other) = (one_old_issue(Kind::Gitlab), Server::start(|_| Reply::new(200, "[]")));
    for is_redirect in [false, true] {
        let url = other.url.clone();
        hosted.fail(move |_| Some(if is_redirect { Reply::new(301, "").header("location", &url) } else { next(&url) }));
        assert!(hosted.probe(&["stale-issues"])["probes"][0]["reason"].as_str().unwrap().contains("to another host"));
    }
    assert!(other.requests().is_empty());
}

#[test]
fn a_moved_project_is_followed_and_a_brief_limit_waited_out() {
    let hosted = one_old_issue(Kind::Github);
    hosted.project.git(&["remote", "set-url", "origin", "ssh://git@127.0.0.1:2222/acme/old-name"]);
    let is_first = std::cell::Cell::new(true);
    hosted.fail(move |request| match is_first.replace(false) {
        true => Some(Reply::new(429, "").header("retry-after", "0")),
        false => request
            .target
            .contains("old-name")
            .then(|| Reply::new(301, "").header("location", request.target.replace("old-name", "app"))),
    });
    assert_eq!(each(open(&hosted.probe(&["stale-issues"])), "subject"), ["#1"]);
}

#[test]
fn a_silent_forge_is_asked_once() {
    let hosted = one_old_issue(Kind::Github);
    hosted.project.commit("Closes #1");
    hosted.fail(|_| {
        std::thread::sleep(std::time::Duration::from_secs(3));
        None
    });
    let run = hosted.probe(&["--timeout", "1"]);
    assert!(run["probes"][6]["reason"].as_str().unwrap().contains("timed out"), "{run}");
    assert_eq!(hosted.targets().len(), 1);
}

#[test]
fn a_forge_that_is_down_is_a_skip() {
    let hosted = one_old_issue(Kind::Github);
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let args = ["probe", "stale-issues", "--forge-url", &format!("http://{closed}/api/v3")];
    hosted.project.run(&args).exits(0).says("cannot reach 127.0.0.1").says("--offline");
    hosted.project.run(&[&args[..], &["--require", "stale-issues"]].concat()).exits(2);
}
