//! A sealed project for each test: its own HOME, git configuration and clock.

mod server;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use sha2::{Digest, Sha256};

pub use server::{Reply, Request, Server};

pub const NOW: &str = "2026-06-30T12:00:00Z";
pub const BINARY: &str = env!("CARGO_BIN_EXE_driftbook");

pub struct Project {
    /// Holds the project and HOME, and has room for files outside the project.
    pub scratch: PathBuf,
    pub root: PathBuf,
    pub env: RefCell<BTreeMap<String, String>>,
    _guard: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds the text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Project {
    /// An empty git repository on the branch `main`.
    pub fn new() -> Self {
        let project = Self::without_git();
        project.git(&["init", "-q", "-b", "main"]);
        project
    }

    pub fn without_git() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let scratch = guard.path().canonicalize().unwrap();
        let root = scratch.join("project");
        std::fs::create_dir(&root).unwrap();
        let (path, home) = (std::env::var("PATH").unwrap(), scratch.to_str().unwrap());
        let env = [
            ("PATH", path.as_str()),
            ("HOME", home),
            ("GIT_CEILING_DIRECTORIES", home),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_AUTHOR_NAME", "Author"),
            ("GIT_AUTHOR_EMAIL", "author@example.test"),
            ("GIT_COMMITTER_NAME", "Author"),
            ("GIT_COMMITTER_EMAIL", "author@example.test"),
        ];
        let env = RefCell::new(env.map(|(name, value)| (name.into(), value.into())).into());
        Self { scratch, root, env, _guard: guard }
    }

    /// A clone made with these options.
    pub fn cloned(&self, options: &[&str]) -> Self {
        let clone = Self::without_git();
        clone.git(&[&["clone", "-q"], options, &[&format!("file://{}", self.root.display()), "."]].concat());
        clone
    }

    pub fn set_env(&self, name: &str, value: &str) {
        self.env.borrow_mut().insert(name.into(), value.into());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// The default store.
    pub fn db(&self) -> PathBuf {
        self.path(".git/driftbook/history.db")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    /// Removes a file, and the folders that this empties.
    pub fn remove(&self, name: &str) -> &Self {
        std::fs::remove_file(self.path(name)).unwrap();
        let _ = self
            .path(name)
            .ancestors()
            .skip(1)
            .take_while(|folder| *folder != self.root)
            .try_for_each(std::fs::remove_dir);
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Every file outside `.git`, with its bytes.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let entries = walkdir::WalkDir::new(&self.root).into_iter().filter_entry(|entry| entry.file_name() != ".git");
        let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
        files
            .map(|file| {
                (
                    file.path().strip_prefix(&self.root).unwrap().to_string_lossy().into(),
                    std::fs::read(file.path()).unwrap(),
                )
            })
            .collect()
    }

    /// Writes pages under `library/`, and an index that is fresh for them.
    pub fn library(&self, pages: &[(&str, &str)]) -> &Self {
        let mut index =
            String::from("<!-- format_version: 1 -->\n<!-- last_rebuilt: 2026-04-01T08:00:00Z -->\n# Index\n");
        for (number, (name, text)) in (1..).zip(pages) {
            self.write(&format!("library/{name}"), text);
            index += &format!("\n## {number}. {name}\n\n**Hash:** {}\n", sha256(text));
        }
        self.write("library/_shelf-index.md", index)
    }

    /// Any program, in the project and its environment.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.root).env_clear().envs(&*self.env.borrow()).stdin(Stdio::null());
        command
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.git_on("2026-06-29", args)
    }

    /// Runs git with its clock at ten on a day.
    #[track_caller]
    pub fn git_on(&self, day: &str, args: &[&str]) -> String {
        let time = format!("{day}T10:00:00Z");
        let output =
            self.program("git").args(args).env("GIT_AUTHOR_DATE", &time).env("GIT_COMMITTER_DATE", &time).output();
        Output::from(output.unwrap()).exits(0).stdout.trim().to_owned()
    }

    /// Commits everything, and returns the commit's id.
    pub fn commit(&self, message: &str) -> String {
        self.commit_on("2026-06-29", message)
    }

    pub fn commit_on(&self, day: &str, message: &str) -> String {
        self.git(&["add", "-A"]);
        self.git_on(day, &["commit", "-q", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// driftbook with these arguments, at [`NOW`] unless they hold `--as-of`.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        if !args.contains(&"--as-of") {
            command.args(["--as-of", NOW]);
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap().into()
    }

    /// The JSON of a command that succeeds.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.run(&[args, &["--format", "json"]].concat()).exits(0).json()
    }

    /// The one run of `stale`, `ground` or `probe`.
    #[track_caller]
    pub fn check(&self, args: &[&str]) -> Value {
        self.json(args)["runs"][0].take()
    }

    /// A query's rows as a JSON array of arrays, to compare with `json!([[…], …])`.
    #[track_caller]
    pub fn sql(&self, query: &str) -> Value {
        let rows = self.json(&["query", query]);
        rows.as_array()
            .unwrap()
            .iter()
            .map(|row| row.as_object().unwrap().values().cloned().collect::<Value>())
            .collect()
    }
}

pub fn sha256(content: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(content))
}

/// A run's open findings.
pub fn open(run: &Value) -> Vec<&Value> {
    run["findings"].as_array().unwrap().iter().filter(|finding| finding["standing"] == "open").collect()
}

/// One text field of each item, sorted.
pub fn each<'v>(items: impl IntoIterator<Item = &'v Value>, field: &str) -> Vec<&'v str> {
    let mut values: Vec<_> = items.into_iter().map(|item| item[field].as_str().unwrap()).collect();
    values.sort_unstable();
    values
}

/// A run's observations as subject and state, in their order.
pub fn states(run: &Value) -> Vec<(&str, &str)> {
    run["observations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|seen| (seen["subject"].as_str().unwrap(), seen["state"].as_str().unwrap()))
        .collect()
}

/// Where `.ci/install/` puts the programs that the ignored tests need.
pub fn tools() -> PathBuf {
    std::env::var_os("DRIFTBOOK_TOOLS")
        .map_or_else(|| std::env::home_dir().unwrap().join(".cache/driftbook-tools"), PathBuf::from)
}

/// For a property test that drives the executable. `PROPTEST_CASES` asks for more cases than the usual few.
pub fn seeded(seed: u64, usual_cases: u32) -> Config {
    Config {
        cases: std::env::var("PROPTEST_CASES").map_or(usual_cases, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Config::default()
    }
}
