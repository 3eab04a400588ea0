//! `fleet` against `xargs` over single commands, and over ten times the repositories; `db export` against `SELECT *`.
//!
//! `DRIFTBOOK_BENCH_FLEET` names a folder of real clones. Each is cloned again, and never written to.

use std::fs;
use std::path::{Path, PathBuf};

use crate::measure::{Cost, Result, at_most, best, binary, command, driftbook, git, once, show};
use crate::stream::Stream;

const JOBS: &str = "2";
const GENERATED: usize = 1_000;
const GENERATED_COMMITS: usize = 10;
/// The most that SQLite keeps of a store, in MB. A larger store fills more of it, and nothing else should grow.
const PAGE_CACHE: f64 = 32.0;
const RUNS: usize = 10_000;
/// The views that repeat their rows for each run, which an export does not.
const FOR_EACH_RUN: [&str; 6] = ["probe_runs", "coverage", "observations", "findings", "documents", "mentions"];

/// What a team would write without `fleet`. `$0` is driftbook.
const LOOP: &str = r#"set -e
ls clones | xargs -P "$1" -I NAME sh -ec '
    "$0" backfill --root "clones/$1" --db "stores/$1.db"
    "$0" audit --offline --root "clones/$1" --db "stores/$1.db"' "$0" NAME
"$0" db merge --db stores/merged stores/*.db"#;

pub fn real(scratch: &Path) -> Result {
    let Some(source) = std::env::var_os("DRIFTBOOK_BENCH_FLEET") else {
        println!("  Not measured: set DRIFTBOOK_BENCH_FLEET to a folder of 30 clones.");
        return Ok(());
    };
    let (mut clones, mut commits) = (Vec::new(), 0);
    for entry in Path::new(&source).canonicalize()?.read_dir()? {
        let (from, to) = entry.map(|entry| (entry.path(), scratch.join("clones").join(entry.file_name())))?;
        git(scratch, &["clone", "-q", "--shared", &from.to_string_lossy(), &to.to_string_lossy()])?;
        commits += git(&to, &["rev-list", "--first-parent", "--count", "HEAD"])?.parse::<usize>()?;
        clones.push(to);
    }
    println!("  {} repositories with {commits} first-parent commits, {JOBS} at a time", clones.len());
    let from_nothing = |command| {
        let _ = fs::remove_dir_all(scratch.join("stores"));
        clones.iter().for_each(|clone| drop(fs::remove_dir_all(clone.join(".git/driftbook"))));
        once(&command)
    };
    let fleet = || driftbook(scratch, &["fleet", "clones", "--offline", "--jobs", JOBS, "--db", "stores/fleet.db"]);
    let looped = from_nothing(command(scratch, "sh", &["-c", LOOP, &binary(), JOBS]))?;
    let first = from_nothing(fleet())?;
    show("xargs over backfill and audit, then db merge (its largest process)", looped);
    show("fleet, with no store or cache", first);
    show("a second fleet", once(&fleet())?);
    show("db export", once(&driftbook(scratch, &["db", "export", "lake", "--db", "stores/fleet.db"]))?);
    show_sizes(&scratch.join("stores/fleet.db"), &scratch.join("lake"))?;
    let tomorrow = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24);
    show("a fleet on the next day, which audits each again", once(fleet().args(["--as-of", &tomorrow.to_string()]))?);
    at_most("time, against xargs", first.seconds / looped.seconds, 1.0);
    at_most("CPU time, against xargs", first.cpu_seconds / looped.cpu_seconds, 1.0);
    at_most("peak memory, MB", first.megabytes, 1000.0);
    Ok(())
}

pub fn generated(scratch: &Path) -> Result {
    let place = |n: usize| PathBuf::from(format!("all/{}/{n}", n * 10 / GENERATED));
    for n in 0..GENERATED {
        generate(&scratch.join(place(n)), n, GENERATED_COMMITS, 5)?;
    }
    let cost = |folder: &str, store: &str| -> Result<[Cost; 3]> {
        let fleet = driftbook(scratch, &["fleet", folder, "--offline", "--jobs", JOBS, "--db", store]);
        (0..GENERATED).for_each(|n| drop(fs::remove_dir_all(scratch.join(place(n)).join(".git/driftbook"))));
        let export = driftbook(scratch, &["db", "export", &format!("{store}-lake"), "--db", store]);
        Ok([once(&fleet)?, once(&fleet)?, once(&export)?])
    };
    let (tenth, all) = (cost("all/0", "tenth.db")?, cost("all", "all.db")?);
    for (what, (tenth, all)) in ["fleet", "a second fleet", "db export"].into_iter().zip(tenth.into_iter().zip(all)) {
        show(&format!("{what}, {} repositories of {GENERATED_COMMITS} commits", GENERATED / 10), tenth);
        show(&format!("{what}, {GENERATED} repositories"), all);
        at_most("time for ten times the repositories", all.seconds / tenth.seconds, 12.0);
        at_most("CPU time for ten times the repositories", all.cpu_seconds / tenth.cpu_seconds, 12.0);
        at_most("more memory for ten times the repositories, MB", all.megabytes - tenth.megabytes, PAGE_CACHE);
    }
    println!(
        "  the export takes {:.1} MB, and the store {:.1} MB",
        megabytes(&scratch.join("all.db-lake"))?,
        megabytes(&scratch.join("all.db"))?
    );
    Ok(())
}

pub fn export(scratch: &Path) -> Result {
    generate(scratch, 0, RUNS, 50)?;
    once(&driftbook(scratch, &["backfill"]))?;
    let schema = driftbook(scratch, &["query", "--schema", "--format", "csv"]).output()?.stdout;
    let mut views: Vec<_> =
        str::from_utf8(&schema)?.lines().skip(1).filter_map(|line| line.split(',').next()).collect();
    views.dedup();
    let select = |for_each_run: bool| {
        let script =
            r#"for view; do "$0" query "SELECT * FROM $view" --format csv --raw --timeout 600 || exit 2; done"#;
        let mut shell = command(scratch, "sh", &["-c", script, &binary()]);
        shell.args(views.iter().filter(|view| for_each_run || !FOR_EACH_RUN.contains(view)));
        best(if for_each_run { 1 } else { 3 }, || once(&shell))
    };
    let (all, compact) = (select(true)?, select(false)?);
    let export = best(3, || once(&driftbook(scratch, &["db", "export", "lake"])))?;
    show(&format!("SELECT * of each view as CSV, {RUNS} runs"), all);
    show("the same without the six views that repeat rows for each run", compact);
    show("db export", export);
    show_sizes(&scratch.join(".git/driftbook/history.db"), &scratch.join("lake"))?;
    at_most("time, against SELECT *", export.seconds / all.seconds, 2.0);
    at_most("CPU time, against SELECT *", export.cpu_seconds / all.cpu_seconds, 2.0);
    println!(
        "  {:66} {:9.2}",
        "CPU time, against SELECT * without those six",
        export.cpu_seconds / compact.cpu_seconds
    );
    Ok(())
}

/// Of a file, or of all the files in a folder.
fn megabytes(path: &Path) -> Result<f64> {
    let mut bytes = 0;
    for entry in walkdir::WalkDir::new(path) {
        let found = entry?.metadata()?;
        bytes += if found.is_file() { found.len() } else { 0 };
    }
    Ok(bytes as f64 / 1e6)
}

fn show_sizes(store: &Path, lake: &Path) -> Result {
    let (store, lake) = (megabytes(store)?, megabytes(lake)?);
    at_most(&format!("size of the export ({lake:.1} MB), against the store ({store:.1} MB)"), lake / store, 1.0);
    Ok(())
}

/// A repository whose guide names `named` files. Each commit deletes one, and restores the one that has been gone
/// the longest once half are gone. So no two runs are alike, and every commit opens an episode.
fn generate(folder: &Path, number: usize, commits: usize, named: usize) -> Result {
    let path = |file: usize| format!("src/part{number}_{}.rs", file % named);
    let add = |stream: &mut Stream, file: usize| stream.put(&path(file), &format!("// {}\n", path(file)));
    let guide = String::from_iter((0..named).map(|file| format!("See `{}`.\n\n", path(file))));
    let mut stream = Stream::default();
    for at in 0..commits {
        stream.commit(1_670_000_000 + at * 9_600);
        if at == 0 {
            stream.put("CLAUDE.md", &guide);
            (0..named).for_each(|file| add(&mut stream, file));
        } else {
            add(&mut stream, at + named / 2);
            stream.delete(&path(at));
        }
    }
    stream.check_out(folder)
}
