//! The reports at scale: 5,000 documents in one project, and the same spread over 100 projects.

use std::path::Path;

use crate::measure::{Result, at_most, best, command, driftbook, once, show};
use crate::stream::Stream;

const DOCUMENTS: usize = 5000;
const PROJECTS: usize = 100;
const COMMITS: usize = 200;
const NOW: &str = "2026-01-01T00:00:00Z";

pub fn run(scratch: &Path) -> Result {
    let one = scratch.join("one");
    generate(&one, DOCUMENTS)?;
    once(&driftbook(&one, &["backfill"]))?;
    println!("  one project with {DOCUMENTS} documents and {COMMITS} commits");
    let handover = ["report", "handover", "--format", "html"];
    measure(&one, &[&["report", "drift"], &handover])?;

    let many = scratch.join("many");
    generate(&many, DOCUMENTS / PROJECTS)?;
    for number in 0..PROJECTS {
        once(&driftbook(&many, &["backfill", "--project", &format!("acme/project-{number}")]))?;
    }
    println!("  {PROJECTS} projects, each with {} documents and {COMMITS} commits", DOCUMENTS / PROJECTS);
    measure(&many, &[&["report", "drift"]])
}

fn measure(repo: &Path, pages: &[&[&str]]) -> Result {
    let cost = |args: &[&str]| best(5, || once(driftbook(repo, args).args(["--as-of", NOW])));
    let baseline = cost(&["query", "SELECT count(*) FROM findings"])?;
    show("count(*) over findings", baseline);
    for args in pages.iter().copied().chain([&["report", "trend"][..], &["report", "badge"]]) {
        let cost = cost(args)?;
        show(&args.join(" "), cost);
        at_most("CPU time, times that of count(*)", cost.cpu_seconds / baseline.cpu_seconds, 1.0);
    }
    for args in pages {
        let file = repo.with_file_name(format!("{}.html", args[1]));
        once(driftbook(repo, args).args(["--as-of", NOW, "-o"]).arg(&file))?;
        let page = std::fs::read_to_string(&file)?;
        at_most(&format!("the {} page, MB", args[1]), page.len() as f64 / 1e6, 2.0);
        println!("  {:66} {:9}", "lists that say what they leave out", page.matches("lists them all").count());
        match seconds_to_open(&file) {
            Ok(seconds) => at_most("seconds for Chromium to draw it, beyond an empty page", seconds, 1.0),
            Err(_) => println!("  not opened: that needs chromium on PATH"),
        }
    }
    Ok(())
}

fn seconds_to_open(page: &Path) -> Result<f64> {
    let (folder, empty) = (page.parent().ok_or("no folder")?, page.with_file_name("empty.html"));
    std::fs::write(&empty, "<!doctype html>")?;
    let is_root = command(folder, "id", &["-u"]).output()?.stdout == b"0\n";
    let draw = |file: &Path| {
        let quiet = ["--disable-background-networking", "--disable-component-update", "--no-first-run"];
        let mut chromium = command(folder, "chromium", &["--headless", "--user-data-dir=profile", "--screenshot"]);
        chromium.args(quiet).args(is_root.then_some("--no-sandbox")).arg(file);
        best(5, || once(&chromium))
    };
    Ok(draw(page)?.seconds - draw(&empty)?.seconds)
}

/// Each document names five source files. Every commit removes some of those, and every other one mends a document.
fn generate(folder: &Path, documents: usize) -> Result {
    let source = |number: usize| format!("src/part{}/file{number}.ts", number % 10);
    let document = |number: usize, named: usize| {
        let line = |part| {
            format!("Step {part} of the work is done in `{}`, so read that first.\n\n", source(number * 5 + part))
        };
        (format!("docs/area{}/page{number}.md", number % 20), (0..named).map(line).collect::<String>())
    };
    let mut stream = Stream::default();
    for commit in 0..COMMITS {
        stream.commit(1_735_000_000 + commit * 150_000);
        let mut files = Vec::new();
        if commit == 0 {
            files.extend((0..documents * 5).map(|number| (source(number), format!("// {number}"))));
            files.extend((0..documents).map(|number| document(number, 5)));
            files.push(("CODEOWNERS".into(), (0..20).map(|area| format!("/docs/area{area}/ @team{area}\n")).collect()));
        } else if commit % 2 == 0 {
            files.push(document(commit * 7 % documents, 2));
        }
        for (path, text) in files {
            stream.put(&path, &text);
        }
        let each = if commit == 0 { 0 } else { documents.div_ceil(250) };
        for at in 0..each {
            stream.delete(&source((commit * each + at) * 7 % (documents * 5)));
        }
        if commit % 50 == 25 {
            stream.release(commit / 50);
        }
    }
    stream.check_out(folder)
}
