//! The grounding targets: 500 slow URLs beside lychee, memory, and time for ten times as many.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use axum::http::Uri;
use axum::response::Html;

use crate::measure::{Cost, Result, at_most, best, command, driftbook, git, once, show};

const DELAY: Duration = Duration::from_millis(50);
const LIST: &str = ".context/ingest/grounding-sources.md";

pub fn run(scratch: &Path) -> Result {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
    let site = format!("http://{}", listener.local_addr()?);
    runtime.spawn(axum::serve(listener, axum::Router::new().fallback(page)).into_future());

    let slow = kb(&scratch.join("slow"), &format!("{site}/slow"), 500)?;
    let arguments = [
        "--no-progress",
        "--max-concurrency",
        "10",
        "--host-concurrency",
        "10",
        "--host-request-interval",
        "0ms",
        LIST,
    ];
    // In turns, so that a change in the machine's load falls on both.
    let rounds: Vec<_> =
        (0..4).map(|_| [pass(&slow, true), pass(&slow, false), once(&command(&slow, "lychee", &arguments))]).collect();
    let [first, later, theirs] = [0, 1, 2].map(|turn| {
        let mut costs =
            rounds.iter().map(|round| round[turn].as_ref().copied().map_err(|error| error.to_string().into()));
        best(rounds.len(), || costs.next().ok_or("no round is left")?)
    });
    let (first, later) = (first?, later?);
    show("ground, 500 URLs of 25 KB with 50 ms of delay, empty store", first);
    show("the same, against baselines", later);
    match theirs {
        Ok(theirs) => {
            show("lychee, 10 at a time, no request interval", theirs);
            at_most("time, empty store / lychee", first.seconds / theirs.seconds, 1.0);
            at_most("time, against baselines / lychee", later.seconds / theirs.seconds, 1.0);
        }
        Err(error) => println!("  not compared, since that needs lychee 0.23 or later on PATH: {error}"),
    }
    at_most("memory, MB", first.megabytes.max(later.megabytes), 150.0);

    // With no delay, so that waiting does not hide what grows faster than the list.
    let mut costs = Vec::new();
    for sources in [500, 5000] {
        let folder = kb(&scratch.join(sources.to_string()), &format!("{site}/fast"), sources)?;
        let cost = best(2, || pass(&folder, true))?;
        show(&format!("ground, {sources} URLs with no delay, empty store"), cost);
        costs.push(cost.seconds / sources as f64);
    }
    at_most("time for each source, at 5,000 / at 500 (1 is linear)", costs[1] / costs[0], 1.25);
    Ok(())
}

/// A page of documentation: a menu, then sixty paragraphs that no other page shares.
async fn page(uri: Uri) -> Html<String> {
    let due = tokio::time::sleep(DELAY);
    let menu: String =
        (0..100).map(|n| format!("<li><a class=\"menu-link\" href=\"/docs/{n}\">Section {n}</a></li>")).collect();
    let sentence = "A hook runs before the tool does, and can refuse the call or change its input. ";
    let text: String =
        (0..60).map(|n| format!("<p>Part {n} of <code>{uri}</code>. {}</p>", sentence.repeat(3))).collect();
    if uri.path().starts_with("/slow") {
        due.await;
    }
    Html(format!(
        "<!doctype html><title>Docs</title><nav><ul>{menu}</ul></nav><main>{text}</main><footer>Example</footer>"
    ))
}

/// A kb in which every source has a map row, a ledger row and a claim.
fn kb(folder: &Path, prefix: &str, sources: usize) -> Result<PathBuf> {
    fs::create_dir_all(folder.join(".context/ingest"))?;
    fs::create_dir_all(folder.join(".context/kb"))?;
    let write = |path: &str, head: &str, row: &dyn Fn(usize) -> String| {
        fs::write(folder.join(path), format!("{head}\n{}\n", (0..sources).map(row).collect::<Vec<_>>().join("\n")))
    };
    fs::write(folder.join(".context/kb/index.md"), "## Scope\n\nHooks.\n")?;
    write(LIST, "# Sources\n", &|n| format!("- <{prefix}/{n}>"))?;
    write(".context/kb/source-map.md", "|short-name|locator|dated|\n|-|-|-|", &|n| {
        format!("|S{n}|{prefix}/{n}|2020-05-01|")
    })?;
    write(".context/kb/source-coverage.md", "|Source|State|Residue|Next action|\n|-|-|-|-|", &|n| {
        format!("|S{n}|comprehensive| | |")
    })?;
    write(".context/kb/evidence-index.md", "|id|source|occurred|\n|-|-|-|", &|n| format!("|EV-{n}|S{n}|2020-05-01|"))?;
    git(folder, &["init", "-q", "-b", "main"])?;
    git(folder, &["add", "-A"])?;
    git(folder, &["commit", "-q", "-m", "Start"])?;
    Ok(folder.to_owned())
}

/// One whole pass, with its ledger notes and closeout. It must really have read every page.
fn pass(folder: &Path, from_scratch: bool) -> Result<Cost> {
    if from_scratch {
        let _ = fs::remove_dir_all(folder.join(".git/driftbook"));
        git(folder, &["checkout", "-q", "."])?;
    }
    let cost = once(&driftbook(folder, &["ground", "--allow-host", "127.0.0.1"]))?;
    let unread = driftbook(
        folder,
        &["query", "select 1 from observations where state <> 'freshness-opaque'", "--format", "jsonl"],
    )
    .output()?;
    if unread.status.success() && unread.stdout.is_empty() { Ok(cost) } else { Err("a page was not read".into()) }
}
