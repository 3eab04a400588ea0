//! Manifests: the tasks that a project defines, and the packages that it lists.

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::listed;
use crate::formats::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Runner {
    Make,
    Just,
    /// npm, pnpm, yarn or bun.
    Package,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Makefile,
    Justfile,
    PackageJson,
    Cargo,
    Python,
    Requirements,
    GoMod,
    /// A file that installs tools or lists packages in a syntax that is only searched for words.
    Tooling,
}

#[derive(Debug, Default)]
pub struct Manifest {
    /// A make target may hold `%`, which stands for anything.
    pub tasks: Vec<String>,
    /// The names of the files that a Makefile includes for their targets.
    pub includes: Vec<String>,
    /// What it lists itself.
    pub dependencies: Vec<String>,
    /// Other names that are at hand: its own, indirect dependencies, and tools that are fetched as they run.
    pub at_hand: Vec<String>,
}

impl Kind {
    pub fn of(path: &str) -> Option<Self> {
        let name = paths::file_name(path);
        Some(match name {
            "Makefile" | "makefile" | "GNUmakefile" => Self::Makefile,
            "justfile" | "Justfile" | ".justfile" | "JUSTFILE" => Self::Justfile,
            "package.json" => Self::PackageJson,
            "Cargo.toml" => Self::Cargo,
            "pyproject.toml" | "Pipfile" => Self::Python,
            "go.mod" => Self::GoMod,
            ".pre-commit-config.yaml"
            | "mise.toml"
            | ".mise.toml"
            | ".tool-versions"
            | "setup.py"
            | "setup.cfg"
            | "tox.ini"
            | "environment.yml"
            | "deno.json"
            | "Gemfile"
            | "flake.nix"
            | "Brewfile" => Self::Tooling,
            _ if [".mk", ".mak", ".make", ".Makefile", ".makefile"].iter().any(|end| name.ends_with(end))
                || name.starts_with("Makefile.") =>
            {
                Self::Makefile
            }
            _ if name.ends_with(".just") => Self::Justfile,
            _ if (name.ends_with(".txt") || name.ends_with(".in")) && path.contains("requirements") => {
                Self::Requirements
            }
            _ => return None,
        })
    }

    pub fn runner(self) -> Option<Runner> {
        match self {
            Self::Makefile => Some(Runner::Make),
            Self::Justfile => Some(Runner::Just),
            Self::PackageJson => Some(Runner::Package),
            _ => None,
        }
    }

    /// `None` if the text is not valid JSON or TOML.
    pub fn parse(self, text: &str) -> Option<Manifest> {
        let mut manifest = Manifest { at_hand: fetched_tools(text), ..Manifest::default() };
        match self {
            Self::Makefile => {
                let joined = text.replace("\\\n", " ");
                manifest.tasks = joined.lines().flat_map(make_targets).collect();
                manifest.includes = joined.lines().flat_map(make_includes).map(str::to_owned).collect();
            }
            Self::Justfile => manifest.tasks = text.lines().filter_map(just_recipe).collect(),
            Self::PackageJson => manifest.read_package(&serde_json::from_str(text).ok()?),
            Self::Cargo | Self::Python => manifest.read_toml("", text.parse::<DocumentMut>().ok()?.as_item()),
            Self::Requirements => manifest.dependencies = text.lines().filter_map(requirement).collect(),
            Self::GoMod => text.lines().for_each(|line| manifest.read_go(line)),
            Self::Tooling => {
                manifest.at_hand =
                    text.split(|c| !is_name_part(c)).filter(|word| word.len() > 1).map(str::to_owned).collect()
            }
        }
        Some(manifest)
    }
}

impl Manifest {
    fn read_package(&mut self, json: &Value) {
        let keys = |table: &str| json[table].as_object().into_iter().flat_map(|table| table.keys().cloned());
        self.tasks = keys("scripts").collect();
        self.dependencies = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"]
            .into_iter()
            .flat_map(keys)
            .collect();
        self.at_hand.extend(keys("bin").chain(json["name"].as_str().map(str::to_owned)));
    }

    /// Cargo, PEP 621, Poetry, PDM, Hatch, uv and Pipenv all keep packages under a key that says so.
    fn read_toml(&mut self, key: &str, item: &Item) {
        let lists_packages =
            key.ends_with("dependencies") || listed("dependency-groups packages dev-packages requires", key);
        let requirements = |item: &Item| {
            item.as_array().into_iter().flatten().filter_map(|value| requirement(value.as_str()?)).collect::<Vec<_>>()
        };
        if lists_packages && key != "packages" {
            self.dependencies.extend(requirements(item));
        }
        for (name, inner) in item.as_table_like().into_iter().flat_map(|table| table.iter()) {
            match inner.as_str() {
                _ if lists_packages && inner.is_array() => self.dependencies.extend(requirements(inner)),
                _ if lists_packages => {
                    self.dependencies.push(name.to_owned());
                    self.dependencies.extend(inner.get("package").and_then(Item::as_str).map(str::to_owned));
                }
                Some(own) if name == "name" => self.at_hand.push(own.to_owned()),
                _ => self.read_toml(name, inner),
            }
        }
    }

    fn read_go(&mut self, line: &str) {
        match line.trim().trim_start_matches("require ").split_whitespace().collect::<Vec<_>>()[..] {
            ["module", name, ..] | [name, _, "//", "indirect", ..] => self.at_hand.push(name.to_owned()),
            [name, version, ..] if name.contains('.') && version.starts_with('v') => {
                self.dependencies.push(name.to_owned())
            }
            _ => {}
        }
    }
}

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.".contains(c)
}

fn requirement(line: &str) -> Option<String> {
    let name = line.trim().split(|c| !is_name_part(c)).next()?;
    (name.starts_with(char::is_alphanumeric) && !listed("git http https", name)).then(|| name.to_owned())
}

/// The tools that `npx`, `uvx` and their like run without any manifest listing them.
fn fetched_tools(text: &str) -> Vec<String> {
    let after = |runner: &'static str| text.match_indices(runner).map(move |(at, _)| &text[at + runner.len()..]);
    let rests = ["npx ", "uvx ", "bunx ", " dlx ", "pipx run ", "go install ", "go run "].into_iter().flat_map(after);
    let words = rests.filter_map(|rest| rest.split_whitespace().find(|word| !word.starts_with('-')));
    words
        .map(|word| {
            word.rfind('@')
                .filter(|&at| at > 0)
                .map_or(word, |at| &word[..at])
                .trim_matches(['"', ',', '\''])
                .to_owned()
        })
        .collect()
}

fn make_targets(line: &str) -> Vec<String> {
    let Some((names, rest)) = line.split_once(':').filter(|_| !line.starts_with(['\t', '#'])) else {
        return Vec::new();
    };
    if names.contains('=') || rest.trim_start_matches(':').starts_with('=') {
        return Vec::new();
    }
    // A name built from a variable, such as `test-$(1)`, could be any name with that start and end.
    let open = |name: &str| match (name.find('$'), name.rfind([')', '}'])) {
        (Some(start), Some(end)) if start < end => format!("{}%{}", &name[..start], &name[end + 1..]),
        _ => name.to_owned(),
    };
    // Targets that a variable lists are often spelled out only after `.PHONY`.
    let computed = names.trim() == ".PHONY" && rest.contains('$');
    let names = if computed { rest } else { names };
    names.split_whitespace().map(open).filter(|name| name != "%" && !name.starts_with('.')).collect()
}

/// An optional file of the project's own that is missing defines nothing, so only the others are named.
fn make_includes(line: &str) -> impl Iterator<Item = &str> {
    let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
    let includes = match words.next() {
        Some("include") => !line.contains("$(wildcard"),
        Some("-include" | "sinclude") => line.contains('$'),
        _ => false,
    };
    let names = words.take_while(move |_| includes).map(paths::file_name);
    names.filter(|name| !name.to_lowercase().contains("env") && !name.trim_end_matches(')').ends_with(".d"))
}

fn just_recipe(line: &str) -> Option<String> {
    let line = line.strip_prefix('@').unwrap_or(line);
    let declared = ["alias ", "mod ", "mod? "].iter().find_map(|keyword| line.strip_prefix(keyword));
    let name = declared.unwrap_or(line).split(|c| !is_name_part(c)).next().filter(|name| !name.is_empty())?;
    (declared.is_some() || (line.contains(':') && !line.contains(":="))).then(|| name.to_owned())
}
