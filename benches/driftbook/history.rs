//! `backfill` on a real repository, against `git log` and against a checkout and audit of each commit.

use std::path::Path;
use std::time::Instant;

use crate::measure::{Result, at_least, at_most, best, command, driftbook, first_run, git, once, show};

const SAMPLE: usize = 30;

pub fn run(scratch: &Path) -> Result {
    let Ok(source) = std::env::var("DRIFTBOOK_BENCH_HISTORY") else {
        println!("  Not measured: set DRIFTBOOK_BENCH_HISTORY to a clone with 2,000 first-parent commits or more.");
        return Ok(());
    };
    let source = Path::new(&source).canonicalize()?;
    git(scratch, &["clone", "-q", &source.to_string_lossy(), "repo"])?;
    let repo = &scratch.join("repo");
    let listed = git(repo, &["rev-list", "--first-parent", "--reverse", "HEAD"])?;
    let commits: Vec<_> = listed.lines().collect();
    println!("  {} first-parent commits, up to {:.10}", commits.len(), commits.last().unwrap_or(&""));

    let from_nothing = |range: &str| best(3, || first_run(repo, &["backfill", range]));
    let tenth = from_nothing(&format!("{}..HEAD", commits[commits.len() - 1 - commits.len() / 10]))?;
    let oldest = from_nothing(commits[commits.len() / 10])?;
    let whole = from_nothing("HEAD")?;
    let second = best(3, || once(&driftbook(repo, &["backfill"])))?;
    let log = best(3, || once(&command(repo, "git", &["log", "--first-parent", "--raw"])))?;
    let looped = checkout_loop(repo, &commits)?;
    show("driftbook backfill, with no store or cache", whole);
    show("the same for the newest tenth of the commits", tenth);
    show("the same for the oldest tenth, when the project was smaller", oldest);
    show("a second backfill", second);
    show("git log --first-parent --raw", log);
    println!("  {:66} {looped:9.3} s", format!("checkout and audit of each commit, from {SAMPLE} samples"));
    at_most("times git log", whole.seconds / log.seconds, 30.0);
    at_least("times as fast as checkout and audit", looped / whole.seconds, 20.0);
    at_most("peak memory, MB", whole.megabytes, 500.0);
    at_most("time for ten times the commits, against the newest tenth", whole.seconds / tenth.seconds, 12.0);
    at_most("second backfill, % of the first", 100.0 * second.seconds / whole.seconds, 5.0);
    Ok(())
}

/// Each sample steps from the commit before, with warm caches, as the real loop would.
fn checkout_loop(repo: &Path, commits: &[&str]) -> Result<f64> {
    let steps: Vec<_> = commits.windows(2).step_by((commits.len() / SAMPLE).max(1)).take(SAMPLE).collect();
    let mut seconds = 0.0;
    for step in &steps {
        git(repo, &["checkout", "-q", "-f", step[0]])?;
        let began = Instant::now();
        git(repo, &["checkout", "-q", "-f", step[1]])?;
        driftbook(repo, &["audit", "--offline", "--db", "../loop.db"]).output()?;
        seconds += began.elapsed().as_secs_f64();
    }
    Ok(seconds / steps.len() as f64 * commits.len() as f64)
}
