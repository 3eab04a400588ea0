//! `audit --offline` beside three other checkers on real repositories, and its memory over a long history.
//!
//! `DRIFTBOOK_BENCH_REPOS` lists the repositories, as `PATH` lists folders. Each is cloned, and never written to.
//! The peers are found on `PATH`, or named by `DRIFTBOOK_BENCH_AGNIX`, `_CTXLINT` and `_DOCROT`.

use std::path::{Path, PathBuf};

use crate::measure::{Result, at_least, at_most, best, command, driftbook, first_run, git, once, show};
use crate::stream::{Stream, settle};

pub const AUDIT: [&str; 2] = ["audit", "--offline"];
const LONG_HISTORY: usize = 10_000;

struct Peer {
    name: &'static str,
    args: &'static [&'static str],
    /// It is compared with a repeat audit rather than a first one.
    against_repeat: bool,
    target: f64,
    tries: usize,
}

const PEERS: [Peer; 3] = [
    Peer { name: "agnix", args: &["."], against_repeat: true, target: 2.0, tries: 5 },
    Peer { name: "ctxlint", args: &[], against_repeat: false, target: 3.0, tries: 1 },
    Peer { name: "docrot", args: &[], against_repeat: false, target: 20.0, tries: 1 },
];

pub fn run(scratch: &Path) -> Result {
    for_each_clone(scratch, "DRIFTBOOK_BENCH_REPOS", "speed beside the peers", compare)?;
    let folder = scratch.join("long-history");
    generate(&folder)?;
    let cost = first_run(&folder, &AUDIT)?;
    show(&format!("first audit, {LONG_HISTORY} generated commits"), cost);
    show("repeat audit", best(3, || once(&driftbook(&folder, &AUDIT)))?);
    at_most("megabytes of the first audit", cost.megabytes, 200.0);
    Ok(())
}

/// Measures a clone of each repository that a variable lists, or says what is left out.
pub fn for_each_clone(scratch: &Path, variable: &str, what: &str, measure: fn(&Path) -> Result) -> Result {
    let repositories = std::env::var_os(variable).unwrap_or_default();
    if repositories.is_empty() {
        println!("  not measured: {what}. Set {variable} to clones of real repositories.");
    }
    let mut origins = std::env::split_paths(&repositories).filter(|path| !path.as_os_str().is_empty());
    origins.try_for_each(|origin| measure(&clone(scratch, &origin.canonicalize()?)?))
}

fn clone(scratch: &Path, origin: &Path) -> Result<PathBuf> {
    let name = origin.file_name().unwrap_or_default().to_string_lossy();
    let folder = scratch.join(&*name);
    git(scratch, &["clone", "-q", &origin.to_string_lossy(), &name])?;
    settle(&folder)?;
    let (head, commits) =
        (git(&folder, &["rev-parse", "--short=10", "HEAD"])?, git(&folder, &["rev-list", "--count", "HEAD"])?);
    println!("  {name} at {head}, {commits} commits");
    Ok(folder)
}

fn compare(folder: &Path) -> Result {
    let first = best(3, || first_run(folder, &AUDIT))?;
    let repeat = best(5, || once(&driftbook(folder, &AUDIT)))?;
    show("first audit", first);
    show("repeat audit", repeat);
    for peer in PEERS {
        let Some(program) = find(peer.name) else {
            println!("  not measured: {} is not installed", peer.name);
            continue;
        };
        let theirs = best(peer.tries, || once(&command(folder, &program.to_string_lossy(), peer.args)))?;
        let (ours, which) = if peer.against_repeat { (repeat, "repeat") } else { (first, "first") };
        show(peer.name, theirs);
        at_least(&format!("{} / {which} audit", peer.name), theirs.seconds / ours.seconds, peer.target);
    }
    Ok(())
}

pub fn find(name: &str) -> Option<PathBuf> {
    let on_path = || {
        std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
    };
    std::env::var_os(format!("DRIFTBOOK_BENCH_{}", name.to_uppercase())).map(PathBuf::from).or_else(on_path)
}

/// Each commit rewrites three of 2,000 source files, and every tenth the manifest. A rules file makes the audit
/// search all of that, which is the most that it ever holds in memory.
fn generate(folder: &Path) -> Result {
    let mut stream = Stream::default();
    for commit in 0..LONG_HISTORY {
        stream.commit(1_700_000_000 + commit * 3600);
        for file in (0..3).map(|step| (commit * 3 + step) * 7 % 2000) {
            let line = |number| {
                format!("export function item{file}Step{number}V{}() {{}}\n", if number < 5 { commit } else { 0 })
            };
            stream.put(&format!("src/part{}/file{file}.ts", file % 40), &(0..60).map(line).collect::<String>());
        }
        if commit % 10 == 0 {
            stream.put("package.json", &format!(r#"{{"scripts": {{"task{commit}": "true"}}}}"#));
        }
        if commit == 0 {
            stream.put("CLAUDE.md", "Start at `src/part0/file0.ts`, and run `npm run task0`.\n");
            stream.put(".claude/rules/steps.md", "Call `item0Step0V0()` first.\n");
        }
    }
    stream.check_out(folder)
}
