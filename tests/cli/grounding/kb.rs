//! A project with a knowledge base that read its sources on 1 May 2026.

use serde_json::Value;

use crate::common::Project;

pub const LIST: &str = ".context/ingest/grounding-sources.md";
pub const INDEX: &str = ".context/kb/index.md";
pub const MAP: &str = ".context/kb/source-map.md";
pub const LEDGER: &str = ".context/kb/source-coverage.md";
pub const EVIDENCE: &str = ".context/kb/evidence-index.md";
pub const LOCAL: &[&str] = &["--allow-host", "127.0.0.1"];

pub struct Kb(pub Project);

impl std::ops::Deref for Kb {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

impl Kb {
    pub fn new() -> Self {
        Self(Project::new())
    }

    pub fn citing(sources: &[String]) -> Self {
        let kb = Self::new();
        kb.cite(sources, "");
        kb
    }

    /// Lists the sources. The nth is `Sn` in the map, has the topic `tn`, and backs `EV-n`.
    pub fn cite(&self, sources: &[impl AsRef<str>], pin: &str) {
        let lines = |line: &dyn Fn(usize, &str) -> String| {
            (1..).zip(sources).map(|(n, source)| line(n, source.as_ref()) + "\n").collect::<String>()
        };
        let table = |path, header: &str, rows: String| {
            self.write(path, format!("| {header} |\n{}|\n{rows}", "|---".repeat(header.split('|').count())))
        };
        self.write(LIST, lines(&|_, source| source.into())).write(INDEX, "## Scope\n\nHooks.\n");
        table(MAP, "short-name | locator | dated", lines(&|n, source| format!("| S{n} | `{source}` | 2026-05-01 |")));
        table(
            LEDGER,
            "Source | Topic | State | Residue | Next action | Updated",
            lines(&|n, _| format!("| S{n} | t{n} | comprehensive | Unread. | none | 2026-05-01 |")),
        );
        let claim = |n, _: &str| format!("| EV-{n} | A claim | S{n} | {pin} | x | 2026-05-01 | 2026-05-01 |");
        table(EVIDENCE, "id | claim | source | sha | tags | occurred | extracted", lines(&claim));
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "no {old:?} in {path}");
        self.write(path, self.read(path).replace(old, new));
    }

    pub fn user_config(&self, text: &str) {
        self.write("../.config/driftbook/config.toml", text);
    }

    #[track_caller]
    pub fn ground(&self, args: &[&str]) -> Value {
        self.check(&[&["ground"], args].concat())
    }

    #[track_caller]
    pub fn ground_on(&self, day: &str, args: &[&str]) -> Value {
        self.ground(&[args, &["--as-of", &format!("{day}T12:00:00Z")]].concat())
    }

    /// The Residue and Next action of the nth source.
    pub fn cells(&self, n: usize) -> Vec<String> {
        self.read(LEDGER)
            .lines()
            .nth(n + 1)
            .unwrap()
            .split('|')
            .skip(4)
            .take(2)
            .map(|cell| cell.trim().to_owned())
            .collect()
    }

    pub fn store_holds(&self, text: &str) -> bool {
        let files = std::fs::read_dir(self.db().parent().unwrap()).unwrap().flatten();
        files
            .filter_map(|file| std::fs::read(file.path()).ok())
            .any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    }
}

fn each<'v>(list: &'v Value, field: &str) -> Vec<&'v str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

pub fn states(run: &Value) -> Vec<&str> {
    each(&run["observations"], "state")
}

pub fn reasons(run: &Value) -> Vec<&str> {
    each(&run["observations"], "reason")
}

pub fn rules(run: &Value) -> Vec<&str> {
    each(&run["findings"], "rule")
}

/// The first finding of a rule.
#[track_caller]
pub fn finding<'v>(run: &'v Value, rule: &str) -> &'v Value {
    run["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["rule"] == rule)
        .unwrap_or_else(|| panic!("no {rule} in {run}"))
}
