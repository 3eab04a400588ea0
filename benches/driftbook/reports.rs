//! Each report and named query on 10,000 runs of 200 findings, against `count(*)` over the `findings` view.

use std::fmt::Write;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use crate::measure::{Cost, Result, at_most, best, driftbook, git, once, show};
use crate::stream::Stream;

const RUNS: usize = 10_000;
const FINDINGS: usize = 200;
const NOW: &str = "2026-01-01T00:00:00Z";

pub fn run(scratch: &Path) -> Result {
    build_history(scratch)?;
    git(scratch, &["reset", "-q", "--hard"])?;
    once(&driftbook(scratch, &["backfill"]))?;
    let cost = |args: &[&str]| best(3, || once(driftbook(scratch, args).args(["--as-of", NOW])));
    let count = ["query", "SELECT count(*) FROM findings", "--format", "csv"];
    println!("  findings rows: {}", output(scratch, &count)?.lines().last().unwrap_or_default());
    let baseline = cost(&count)?;
    show("count(*) over findings", baseline);

    let reports: [&[&str]; 5] = [
        &["report", "drift"],
        &["report", "trend"],
        &["report", "trend", "--by", "day", "--format", "json"],
        &["report", "handover"],
        &["report", "closeout"],
    ];
    let listed = output(scratch, &["query", "--list", "--format", "csv"])?;
    let names = listed.lines().skip(1).filter_map(|line| line.split(',').next()).filter(|name| !name.contains('/'));
    let queries: Vec<_> = names.map(|name| ["query", name]).collect();
    for (what, commands) in [("report", reports.to_vec()), ("query", queries.iter().map(|args| &args[..]).collect())] {
        let mut worst = Cost::default();
        for args in commands {
            let cost = cost(args)?;
            show(&args.join(" "), cost);
            (worst.seconds, worst.megabytes) = (worst.seconds.max(cost.seconds), worst.megabytes.max(cost.megabytes));
        }
        at_most(&format!("slowest {what}, times count(*)"), worst.seconds / baseline.seconds, 1.0);
        at_most(&format!("largest {what}, MB"), worst.megabytes, 200.0);
    }
    // It exits 2 when nothing matches, which is when it reads every run.
    let began = Instant::now();
    driftbook(scratch, &["why", "nothing-like-this"]).output()?;
    println!("  {:66} {:9.2}", "why with no match, times count(*)", began.elapsed().as_secs_f64() / baseline.seconds);
    at_most("drift page, MB", output(scratch, &["report", "drift", "--as-of", NOW])?.len() as f64 / 1e6, 2.0);
    streaming(scratch)
}

/// A hundred times the rows should take no more memory. The rows read no table, so no page cache blurs that.
fn streaming(scratch: &Path) -> Result {
    for format in ["json", "jsonl", "csv", "md"] {
        let cost = |rows: usize| {
            let sql = format!(
                "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {rows}) \
                 SELECT i, 'docs/page-' || i || '.md' AS path, i / 7.0 AS share FROM n"
            );
            once(&driftbook(scratch, &["query", &sql, "--format", format]))
        };
        let (few, many) = (cost(10_000)?, cost(1_000_000)?);
        show(&format!("a million rows as {format}"), many);
        at_most("memory, times that of 10,000 rows", many.megabytes / few.megabytes, 1.1);
    }
    Ok(())
}

fn output(folder: &Path, args: &[&str]) -> Result<String> {
    Ok(String::from_utf8(driftbook(folder, args).stderr(Stdio::inherit()).output()?.stdout)?)
}

/// The shelf-index always lists 200 pages that do not exist. Every commit replaces one, so no two runs are alike and
/// there is an episode for each. Every hundredth is a release. Each commit also has a probe run, with no findings.
fn build_history(folder: &Path) -> Result {
    let mut stream = Stream::default();
    for at in 0..RUNS {
        stream.commit_by(&format!("Author {}", at % 20), 1_670_000_000 + at * 9_600);
        let mut index = String::from("# Index\n");
        for slot in 0..FINDINGS {
            writeln!(index, "## {slot}. page-{slot}-{}.md", (at + slot) / FINDINGS)?;
        }
        stream.put("library/_shelf-index.md", &index);
        if at % 100 == 99 {
            stream.release(at / 100);
        }
    }
    stream.import(folder)
}
