//! Each limit refuses by name, under a cap on memory and CPU time that reading the input would break.

use std::io::Write;

use serde_json::json;

use super::{LEDGER, cite, drifting, in_shell};
use crate::common::{Output, Project, Reply, Server};

const MIB: u64 = 1 << 20;

/// 256 MiB of data and 20 s of CPU. Thread stacks count as data, so their number is fixed.
fn capped(project: &Project, args: &[&str]) -> Output {
    let threads = "RAYON_NUM_THREADS=2 TOKIO_WORKER_THREADS=2";
    in_shell(project, &format!("ulimit -d 262144; ulimit -t 20; {threads} exec \"$@\""), args)
}

/// A sparse file, which costs no disk.
fn grow(project: &Project, name: &str, size: u64) {
    std::fs::File::create(project.write(name, "").path(name)).unwrap().set_len(size).unwrap();
}

#[test]
fn a_library_file_larger_than_memory_is_streamed() {
    let project = Project::without_git();
    grow(project.library(&[("a.md", "1")]), "library/a.md", 300 * MIB);
    assert_eq!(capped(&project, &["stale", "--format", "json"]).exits(0).json()["runs"][0]["counts"]["modified"], 1);
}

#[test]
fn a_file_over_its_limit_is_refused_by_name() {
    let project = drifting();
    for (name, limit, said) in [
        ("library/_shelf-index.md", 1024, "1024 MiB"),
        ("CLAUDE.md", 32, "32 MiB"),
        ("driftbook.toml", 32, "32 MiB"),
        (".context/ingest/grounding-sources.md", 32, "32 MiB"),
        (".context/kb/source-map.md", 32, "32 MiB"),
        (LEDGER, 32, "32 MiB"),
        (".claude/agents/reviewer.md", 32, "32 MiB"),
    ] {
        let before = std::fs::read(project.path(name));
        for size in [limit * MIB + 1, 8192 * MIB] {
            grow(&project, name, size);
            let output = capped(&project, &["audit", "--offline", "--format", "json"]).says(name).says(said);
            assert!([0, 2].contains(&output.code), "{name}: {output:?}");
        }
        before.map_or_else(|_| project.remove(name), |bytes| project.write(name, bytes));
    }
}

#[test]
fn frontmatter_that_is_deep_or_multiplies_is_refused_by_name() {
    let project = Project::new();
    let agent = |front: String| {
        project
            .write(".claude/agents/a.md", format!("---\nname: a\ndescription: Reads a change\n{front}\n---\nText\n"));
        capped(&project, &["probe", "--offline", "--format", "json"]).exits(0)
    };
    let nested = |depth: usize| format!("x: {}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(!agent(nested(60)).stdout.contains("frontmatter cannot be read"));
    agent(nested(65)).says("nested");
    for front in [nested(1_000_000), format!("x:\n{}y", "- ".repeat(1_000_000))] {
        agent(front).says(".claude/agents/a.md").says("frontmatter cannot be read");
    }
    let aliases = (1..40).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1));
    agent(format!("k0: &k0 [x]\n{}", aliases.collect::<String>()));
}

#[test]
fn a_reply_that_is_huge_endless_or_late_fails_its_source_alone() {
    let mut bomb = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    bomb.write_all(&vec![b'a'; 33 << 20]).unwrap();
    let bomb = bomb.finish().unwrap();
    let server = Server::start(move |request| match request.target.as_str() {
        "/huge" => Reply::new(200, vec![b'a'; 33 << 20]),
        "/bomb" => Reply::new(200, bomb.clone()).header("content-encoding", "gzip"),
        "/late" => {
            std::thread::sleep(std::time::Duration::from_secs(30));
            Reply::new(200, "Late")
        }
        hops => match hops[1..].parse::<u32>().unwrap() {
            0 => Reply::new(200, "Arrived"),
            left => Reply::new(302, "").header("location", format!("/{}", left - 1)),
        },
    });
    let project = Project::new();
    let pass = |paths: &[&str], timeout: &str| {
        cite(&project, &paths.iter().map(|path| format!("{}/{path}", server.url)).collect::<Vec<_>>());
        let args = ["ground", "--allow-host", "127.0.0.1", "--format", "json", "--timeout", timeout];
        capped(&project, &args).exits(0).json()["runs"][0]["observations"].take()
    };
    let (seen, late) = (pass(&["huge", "bomb", "11", "10"], "120"), pass(&["late"], "0.2"));
    for (seen, cause) in [(&seen[0], "32 MiB"), (&seen[1], "32 MiB"), (&seen[2], "redirects"), (&late[0], "0.2")] {
        assert!(seen["state"] == "error" && seen["reason"].as_str().unwrap().contains(cause), "{seen}");
    }
    assert_eq!(seen[3]["state"], "freshness-opaque");
}

#[test]
fn an_mcp_reply_that_is_huge_or_endless_fails_its_source_alone() {
    let server = Server::start(|request| {
        let (kind, start) =
            if request.target == "/events" { ("text/event-stream", "data: ") } else { ("application/json", "") };
        Reply::new(200, format!("{start}\"{}", "a".repeat(33 << 20))).header("content-type", kind)
    });
    let project = Project::new();
    cite(&project, &["mcp:wiki:kb://guide"]);
    let over_http = |path| json!({"type": "http", "url": format!("{}/{path}", server.url)});
    for (entry, timeout, cause) in [
        (over_http("json"), "120", "32 MiB"),
        (over_http("events"), "120", "closed the connection"),
        (json!({"command": "cat", "args": ["/dev/zero"]}), "3", "MCP server `wiki`"),
    ] {
        project.write(".mcp.json", json!({"mcpServers": {"wiki": entry}}).to_string());
        let args =
            ["ground", "--allow-host", "127.0.0.1", "--allow-mcp", "wiki", "--format", "json", "--timeout", timeout];
        let seen = capped(&project, &args).exits(0).json()["runs"][0]["observations"][0].take();
        assert!(seen["state"] == "error" && seen["reason"].as_str().unwrap().contains(cause), "{entry}: {seen}");
    }
}

#[test]
fn an_endless_query_is_interrupted() {
    let project = drifting();
    project.run(&["stale"]).exits(0);
    let endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";
    capped(&project, &["query", endless, "--timeout", "0.2"]).exits(2).says("--timeout");
}
