//! What an agent waits for after one edit: the hook, `affected` and a call to the running MCP server.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use crate::measure::{Result, at_most, command, driftbook};
use crate::stream::{Stream, settle};

const COMMITS: usize = 5000;
const DOCUMENTS: usize = 700;
const SOURCES: usize = 3000;
const TRIES: usize = 15;

pub fn run(scratch: &Path) -> Result {
    let repo = &scratch.join("repo");
    generate(repo)?;
    println!(
        "  {COMMITS} commits, {DOCUMENTS} documents and {SOURCES} source files; one file is edited before each try"
    );
    let hook = |event: &str| {
        let event = json!({"hook_event_name": event, "session_id": "bench"});
        finish(driftbook(repo, &["hook", "agent"]), &event.to_string())
    };
    finish(driftbook(repo, &["audit", "--offline"]), "")?;
    hook("SessionStart")?;
    let mut server = Server::start(repo)?;
    server.call("check", json!({}))?;

    let mut edits = 0;
    let mut edit = || {
        edits += 1;
        let (path, text) = match edits % 2 {
            0 => (source_path(1), source(1, COMMITS + edits)),
            _ => (document_path(1), document(1, COMMITS + edits)),
        };
        std::fs::write(repo.join(path), text)
    };
    let mut median = |what: &str, work: &mut dyn FnMut() -> Result| -> Result<f64> {
        let mut times = Vec::new();
        for _ in 0..TRIES {
            edit()?;
            let began = Instant::now();
            work()?;
            times.push(began.elapsed().as_secs_f64());
        }
        times.sort_by(f64::total_cmp);
        println!("  {what:66} {:9.3} s", times[TRIES / 2]);
        Ok(times[TRIES / 2])
    };
    let audit = median("repeat audit", &mut || finish(driftbook(repo, &["audit", "--offline"]), ""))?;
    let stop = median("hook agent, on Stop", &mut || hook("Stop"))?;
    let affected = median("affected", &mut || finish(driftbook(repo, &["affected"]), ""))?;
    let status = median("git status", &mut || finish(command(repo, "git", &["status", "--short"]), ""))?;
    at_most("the hook / repeat audit", stop / audit, 1.0);
    at_most("affected / repeat audit", affected / audit, 1.0);
    let calls = [("check", json!({})), ("affected", json!({})), ("explain", json!({"paths": [document_path(1)]}))];
    for (tool, arguments) in &calls {
        let call = median(&format!("the server's {tool}"), &mut || server.call(tool, arguments.clone()))?;
        at_most(&format!("the server's {tool} / git status"), call / status, 3.0);
    }

    let mut sizes = Vec::new();
    for (number, (tool, arguments)) in (1..=1000).zip(calls.iter().cycle()) {
        edit()?;
        server.call(tool, arguments.clone())?;
        if [100, 1000].contains(&number) {
            sizes.push(server.megabytes()?);
        }
    }
    println!("  {:66} {:9.0} MB", "the server after 100 calls", sizes[0]);
    at_most("its memory after 1,000 calls, against that", sizes[1] / sizes[0], 1.1);
    drop(server.child.stdin.take());
    Ok(server.child.wait().map(drop)?)
}

fn finish(mut command: Command, input: &str) -> Result {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    child.stdin.take().ok_or("no standard input")?.write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    if output.status.success() && output.stderr.is_empty() {
        return Ok(());
    }
    Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into())
}

struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Server {
    fn start(repo: &Path) -> Result<Self> {
        let mut child = driftbook(repo, &["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut server = Self { replies: BufReader::new(child.stdout.take().ok_or("no standard output")?), child };
        let client = json!({"name": "bench", "version": "1"});
        server.ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}))?;
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(server)
    }

    fn send(&mut self, message: Value) -> Result {
        Ok(self.child.stdin.as_ref().ok_or("no standard input")?.write_all(format!("{message}\n").as_bytes())?)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        let reply: Value = serde_json::from_str(&line)?;
        if reply["result"].is_null() || reply["result"]["isError"] == true { Err(line.into()) } else { Ok(()) }
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result {
        self.ask("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// Its resident memory now.
    fn megabytes(&self) -> Result<f64> {
        let listed = Command::new("ps").args(["-o", "rss=", "-p", &self.child.id().to_string()]).output()?;
        Ok(String::from_utf8(listed.stdout)?.trim().parse::<f64>()? * 1024.0 / 1e6)
    }
}

fn source_path(number: usize) -> String {
    format!("src/part{}/file{number}.ts", number % 60)
}

fn source(number: usize, version: usize) -> String {
    let functions = (0..30).map(|step| format!("export function item{number}Step{step}() {{}}\n"));
    functions.chain([format!("// Version {version}\n")]).collect()
}

fn document_path(number: usize) -> String {
    if number == 0 { "CLAUDE.md".into() } else { format!("docs/area{}/page{number}.md", number % 20) }
}

/// About 4 KB, with 25 mentions. One in 25 documents has a dead link.
fn document(number: usize, version: usize) -> String {
    let mut text = format!("# Page {number}\n\nThis is edition {version}.\n");
    for part in 0..5 {
        let (file, page) = ((number * 5 + part) % SOURCES, 1 + (number * 7 + part) % (DOCUMENTS - 1));
        text += &format!(
            "\n## Part {part}\n\nThe work is done in `{}`, by `item{file}Step{part}()`. Run `npm run build` first, and \
             read [the next page](/{}#part-{part}).\n\n{}\n",
            source_path(file),
            document_path(page),
            "This sentence only fills the page, as most of a real one is prose. ".repeat(9)
        );
    }
    if number.is_multiple_of(25) { text + "\nSee [the old notes](lost.md).\n" } else { text }
}

/// The first commit has everything. Each later one edits two source files, and every fifth a document.
fn generate(folder: &Path) -> Result {
    let mut stream = Stream::default();
    for commit in 0..COMMITS {
        stream.commit(1_700_000_000 + commit * 3600);
        let (sources, documents): (Vec<_>, Vec<_>) = match commit {
            0 => ((0..SOURCES).collect(), (0..DOCUMENTS).collect()),
            _ => (
                vec![commit * 7 % SOURCES, commit * 11 % SOURCES],
                commit.is_multiple_of(5).then_some(commit / 5 % DOCUMENTS).into_iter().collect(),
            ),
        };
        sources.into_iter().for_each(|number| stream.put(&source_path(number), &source(number, commit)));
        documents.into_iter().for_each(|number| stream.put(&document_path(number), &document(number, commit)));
        if commit == 0 {
            stream.put("package.json", r#"{"scripts": {"build": "true"}}"#);
        }
    }
    stream.check_out(folder)?;
    settle(folder)
}
