//! Checking every document: beside lychee and `git log -p` on real repositories, and at ten times the usual size.
//!
//! `DRIFTBOOK_BENCH_DOCUMENTS` lists the repositories, as `PATH` lists folders.

use std::path::Path;

use crate::measure::{Cost, Result, at_least, at_most, best, command, driftbook, first_run, once, show};
use crate::probes::{AUDIT, find, for_each_clone};
use crate::stream::{Stream, settle};

/// The time of the first generated commit. The others follow hourly.
const START: usize = 1_700_000_000;

pub fn run(scratch: &Path) -> Result {
    for_each_clone(scratch, "DRIFTBOOK_BENCH_DOCUMENTS", "real repositories", compare)?;
    let (small, large) = (pages(scratch, 1_000)?, pages(scratch, 10_000)?);
    for ((what, small), large) in ["first audit", "repeat audit", "backfill"].into_iter().zip(small).zip(large) {
        show(&format!("{what}, 10,000 documents and 300 commits"), large);
        at_most("time, against 1,000 documents", large.seconds / small.seconds, 12.0);
    }
    let (small, large) = (packages(scratch, 100)?, packages(scratch, 1_000)?);
    show("1,000 packages that each lose src/util.ts", large);
    at_most("time, against 100 packages", large.seconds / small.seconds, 12.0);
    let (bytes, cost) = one_page(scratch)?;
    show("one document of 4 MB with 48,000 dead links", cost);
    at_most("bytes of memory for each byte of text", cost.megabytes * 1e6 / bytes as f64, 30.0);
    Ok(())
}

fn compare(folder: &Path) -> Result {
    let log = best(2, || once(&command(folder, "git", &["log", "--first-parent", "-p"])))?;
    let (backfill, first) = (best(2, || first_run(folder, &["backfill"]))?, best(2, || first_run(folder, &AUDIT))?);
    let repeat = best(5, || once(&driftbook(folder, &AUDIT)))?;
    show("git log --first-parent -p", log);
    show("first audit", first);
    show("backfill", backfill);
    show("repeat audit", repeat);
    at_most("first audit / git log", first.seconds / log.seconds, 1.0);
    at_most("backfill / git log", backfill.seconds / log.seconds, 1.5);
    at_most("megabytes of the backfill", backfill.megabytes, 500.0);
    let checked = "select path from documents where run_id = (select max(id) from runs) \
                   and role in ('instruction', 'living') and path not like '%.json'";
    let rows = driftbook(folder, &["query", checked, "--format", "json"]).output()?.stdout;
    let rows: Vec<serde_json::Value> = serde_json::from_slice(&rows)?;
    let paths = rows.iter().filter_map(|row| row["path"].as_str());
    let lychee: Vec<_> = ["--offline", "--include-fragments", "--no-progress", "--"].into_iter().chain(paths).collect();
    for (name, args, target) in [("lychee", &lychee[..], 1.0), ("agnix", &["."], 2.0)] {
        let Some(program) = find(name) else {
            println!("  not measured: {name} is not installed");
            continue;
        };
        // lychee exits with 2 when it finds a broken link.
        let program = program.to_string_lossy();
        let script = [&["-c", "\"$@\" || test $? -le 2", "sh", &program], args].concat();
        let theirs = best(3, || once(&command(folder, "sh", &script)))?;
        show(&format!("{name}, where driftbook checks {} documents", rows.len()), theirs);
        at_least(&format!("{name} / repeat audit"), theirs.seconds / repeat.seconds, target);
    }
    show("repeat audit after an edit of the README", best(5, || audit_after_an_edit(folder))?);
    Ok(())
}

/// An audit after a line is added to the README, which is then put back.
fn audit_after_an_edit(folder: &Path) -> Result<Cost> {
    let readme = folder.join("README.md");
    let text = std::fs::read_to_string(&readme)?;
    std::fs::write(&readme, format!("{text}\nOne more line.\n"))?;
    let cost = once(&driftbook(folder, &AUDIT));
    std::fs::write(&readme, text)?;
    cost
}

/// Each page has a link, an anchor, a path and a name. Each later commit edits a page and renames a function.
fn pages(scratch: &Path, count: usize) -> Result<[Cost; 3]> {
    let (folder, mut stream) = (scratch.join(format!("pages-{count}")), Stream::default());
    let page = |at: usize| {
        let (prose, next) = ("The harbour books a berth for each boat.\n".repeat(40), (at + 100) % count);
        format!(
            "# Usage\n\n{prose}\nCall `bookBerth{at}()` in `src/{}/{at}.ts`. See [more]({next}.md#usage).\n",
            at % 100
        )
    };
    stream.commit(START);
    for at in 0..count {
        stream.put(&format!("docs/{}/{at}.md", at % 100), &page(at));
        stream.put(&format!("src/{}/{at}.ts", at % 100), &format!("export function bookBerth{at}() {{}}\n"));
    }
    for at in 1..300 {
        stream.commit(START + at * 3600);
        stream.put(&format!("docs/{}/{at}.md", at % 100), &(page(at) + "\nEdited.\n"));
        stream.put(&format!("src/{}/{at}.ts", at % 100), &format!("export function holdBerth{at}() {{}}\n"));
    }
    stream.check_out(&folder)?;
    settle(&folder)?;
    let (backfill, first) = (first_run(&folder, &["backfill"])?, best(2, || first_run(&folder, &AUDIT))?);
    Ok([first, best(3, || once(&driftbook(&folder, &AUDIT)))?, backfill])
}

fn packages(scratch: &Path, count: usize) -> Result<Cost> {
    let (folder, mut stream) = (scratch.join(format!("packages-{count}")), Stream::default());
    stream.commit(START);
    for at in 0..count {
        stream.put(&format!("packages/p{at}/CLAUDE.md"), "Helpers are in `src/util.ts`.\n");
        stream.put(&format!("packages/p{at}/src/util.ts"), &format!("export const number = {at}\n"));
    }
    stream.commit(START + 3600);
    (0..count).for_each(|at| stream.delete(&format!("packages/p{at}/src/util.ts")));
    stream.check_out(&folder)?;
    best(3, || first_run(&folder, &AUDIT))
}

fn one_page(scratch: &Path) -> Result<(usize, Cost)> {
    let (folder, mut stream) = (scratch.join("one-page"), Stream::default());
    let line =
        |at| format!("Before you book a berth, read [this page](docs/{}.md) from its start to its end.\n\n", at % 1000);
    let text: String = (0..48_000).map(line).collect();
    stream.commit(START);
    stream.put("README.md", &text);
    stream.check_out(&folder)?;
    Ok((text.len(), first_run(&folder, &AUDIT)?))
}
