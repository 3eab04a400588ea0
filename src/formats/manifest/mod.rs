//! Manifests: the tasks that a project defines, the packages that it lists, and the versions that it states.

mod dependencies;
pub mod packages;
mod tasks;
mod version;

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

pub use self::tasks::Runner;
pub use self::version::{Toolchain, Version};
use super::{paths, yaml};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Makefile,
    Justfile,
    PackageJson,
    Cargo,
    CargoConfig,
    Python,
    Requirements,
    GoMod,
    Taskfile,
    Mise,
    Tox,
    Nox,
    Composer,
    Rakefile,
    /// That of an agent tool's plugin, which has only a name and a version.
    Plugin,
    /// A file that installs tools or builds, in a syntax that is only searched for words and a toolchain's version.
    Tooling,
}

#[derive(Debug, Default)]
pub struct Manifest {
    /// A task's name may hold `%`, which stands for anything.
    pub tasks: Vec<(Runner, String)>,
    /// The names of the files that it includes for their tasks.
    pub includes: Vec<String>,
    /// What it lists itself.
    pub dependencies: Vec<String>,
    /// Other names that are at hand: indirect dependencies, and tools that are fetched as they run.
    pub at_hand: Vec<String>,
    /// The name of the package that it describes.
    pub name: Option<String>,
    /// The programs that the package installs.
    pub programs: Vec<String>,
    pub version: Option<Version>,
    /// The oldest toolchain that it allows.
    pub minimum: Option<(Toolchain, Version)>,
}

#[rustfmt::skip]
const TOOLING: &[&str] = &[
    ".pre-commit-config.yaml", ".tool-versions", "setup.py", "setup.cfg", "environment.yml", "deno.json", "Gemfile",
    "flake.nix", "Brewfile", "pom.xml", "build.gradle", "build.gradle.kts", "Directory.Build.props",
];

impl Kind {
    pub fn of(path: &str) -> Option<Self> {
        let name = paths::file_name(path);
        let ends = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
        Some(match name {
            "Makefile" | "makefile" | "GNUmakefile" => Self::Makefile,
            "justfile" | "Justfile" | ".justfile" | "JUSTFILE" => Self::Justfile,
            "package.json" => Self::PackageJson,
            "Cargo.toml" => Self::Cargo,
            "config" | "config.toml" if paths::ends_in(paths::parent(path), ".cargo") => Self::CargoConfig,
            "pyproject.toml" | "Pipfile" | "poe_tasks.toml" => Self::Python,
            "go.mod" => Self::GoMod,
            "mise.toml" | ".mise.toml" => Self::Mise,
            "config.toml" if paths::parent(path).ends_with("mise") => Self::Mise,
            "tox.ini" | "tox.toml" => Self::Tox,
            "noxfile.py" => Self::Nox,
            "plugin.json" if paths::ends_in(paths::parent(path), ".claude-plugin") => Self::Plugin,
            "composer.json" => Self::Composer,
            _ if name == "Rakefile" || name.ends_with(".rake") => Self::Rakefile,
            _ if TOOLING.contains(&name) || ends(&[".gemspec", ".csproj"]) => Self::Tooling,
            _ if ends(&[".mk", ".mak", ".make", ".Makefile", ".makefile"]) || name.starts_with("Makefile.") => {
                Self::Makefile
            }
            _ if name.ends_with(".just") => Self::Justfile,
            _ if ends(&[".yml", ".yaml"]) && (path.contains("askfile") || name.contains("Tasks.")) => Self::Taskfile,
            _ if ends(&[".txt", ".in"]) && path.contains("requirements") => Self::Requirements,
            _ => return None,
        })
    }

    /// Whether a manifest of this kind can define a runner's tasks.
    pub fn serves(self, runner: Runner) -> bool {
        match runner {
            Runner::Make => self == Self::Makefile,
            Runner::Just => self == Self::Justfile,
            Runner::Package => self == Self::PackageJson,
            Runner::Task => self == Self::Taskfile,
            Runner::Mise => self == Self::Mise,
            Runner::Tox => matches!(self, Self::Tox | Self::Python),
            Runner::Nox => self == Self::Nox,
            Runner::Poe | Runner::Script => self == Self::Python,
            Runner::Composer => self == Self::Composer,
            Runner::Rake => self == Self::Rakefile,
            Runner::Cargo => self == Self::CargoConfig,
        }
    }

    /// `None` if the text is not valid JSON, TOML or YAML.
    pub fn parse(self, text: &str) -> Option<Manifest> {
        let mut manifest = Manifest { at_hand: dependencies::fetched_tools(text), ..Manifest::default() };
        let toml = || text.parse::<DocumentMut>().ok();
        match self {
            Self::Makefile => {
                let joined = text.replace("\\\n", " ");
                manifest.define(Runner::Make, joined.lines().flat_map(tasks::make_targets));
                manifest.define(Runner::Make, tasks::make_targets_in_variables(&joined));
                manifest.define(Runner::Make, tasks::make_short_names(&joined));
                manifest.includes = joined.lines().flat_map(tasks::make_includes).map(str::to_owned).collect();
            }
            Self::Justfile => manifest.define(Runner::Just, text.lines().filter_map(tasks::just_recipe)),
            Self::PackageJson => manifest.read_package(&serde_json::from_str(text).ok()?),
            Self::Plugin => manifest.read_name(&serde_json::from_str(text).ok()?),
            Self::Composer => manifest.read_composer(&serde_json::from_str(text).ok()?),
            Self::Cargo => manifest.read_cargo(toml()?.as_item()),
            Self::CargoConfig => manifest.define(Runner::Cargo, keys(toml()?.as_item(), &["alias"])),
            Self::Python => manifest.read_python(toml()?.as_item()),
            Self::Requirements => manifest.dependencies = text.lines().filter_map(dependencies::requirement).collect(),
            Self::GoMod => text.lines().for_each(|line| manifest.read_go(line)),
            Self::Taskfile => manifest.define(Runner::Task, tasks::in_taskfile(&yaml::parse(text, 1).ok()?)),
            Self::Mise => manifest.read_mise(toml()?.as_item()),
            Self::Tox => manifest.define(Runner::Tox, tasks::tox_environments(text)),
            Self::Nox => manifest.define(Runner::Nox, tasks::nox_sessions(text)),
            Self::Rakefile => manifest.define(Runner::Rake, text.lines().filter_map(tasks::rake_task)),
            Self::Tooling => manifest.minimum = version::in_build_file(text),
        }
        if matches!(self, Self::Tooling | Self::Mise | Self::Tox) {
            manifest.at_hand = dependencies::words(text).map(str::to_owned).collect();
        }
        Some(manifest)
    }
}

impl Manifest {
    fn define(&mut self, runner: Runner, names: impl IntoIterator<Item = String>) {
        self.tasks.extend(names.into_iter().map(|name| (runner, name)));
    }

    fn require(&mut self, toolchain: Toolchain, range: Option<&str>) {
        self.minimum = range.and_then(Version::least_in).map(|version| (toolchain, version));
    }

    fn read_package(&mut self, json: &Value) {
        let keys = |table: &str| json[table].as_object().into_iter().flat_map(|table| table.keys().cloned());
        let lists = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
        self.define(Runner::Package, keys("scripts"));
        self.dependencies = lists.into_iter().flat_map(keys).collect();
        self.programs = keys("bin").collect();
        self.read_name(json);
        self.require(Toolchain::Node, json["engines"]["node"].as_str());
    }

    fn read_name(&mut self, json: &Value) {
        self.name = json["name"].as_str().map(str::to_owned);
        self.version = json["version"].as_str().and_then(Version::parse);
    }

    fn read_composer(&mut self, json: &Value) {
        self.define(Runner::Composer, json["scripts"].as_object().into_iter().flat_map(|table| table.keys().cloned()));
        self.name = json["name"].as_str().map(str::to_owned);
        self.require(Toolchain::Php, json["require"]["php"].as_str());
    }

    fn read_mise(&mut self, root: &Item) {
        self.define(Runner::Mise, tasks::in_mise(root));
        let includes = root.get("task_config").and_then(|config| config.get("includes")?.as_array());
        self.includes = includes.into_iter().flatten().filter_map(|file| file.as_str()).map(str::to_owned).collect();
    }

    fn read_cargo(&mut self, root: &Item) {
        let field = |name| text(root, &["package", name]).or_else(|| text(root, &["workspace", "package", name]));
        self.read_toml(root, field("name"), field("version"));
        self.require(Toolchain::Rust, field("rust-version"));
    }

    fn read_python(&mut self, root: &Item) {
        let field = |name| text(root, &["project", name]).or_else(|| text(root, &["tool", "poetry", name]));
        self.read_toml(root, field("name"), field("version"));
        let poetry = || text(root, &["tool", "poetry", "dependencies", "python"]);
        self.require(Toolchain::Python, field("requires-python").or_else(poetry));
        self.programs = [keys(root, &["project", "scripts"]), keys(root, &["tool", "poetry", "scripts"])].concat();
        self.define(Runner::Script, self.programs.clone());
        self.define(Runner::Poe, [keys(root, &["tool", "poe", "tasks"]), keys(root, &["tasks"])].concat());
        self.define(Runner::Tox, keys(root, &["tool", "tox", "env"]));
        self.define(
            Runner::Tox,
            text(root, &["tool", "tox", "legacy_tox_ini"]).into_iter().flat_map(tasks::tox_environments),
        );
    }

    fn read_toml(&mut self, root: &Item, name: Option<&str>, version: Option<&str>) {
        dependencies::in_toml("", root, &mut self.dependencies, &mut self.at_hand);
        (self.name, self.version) = (name.map(str::to_owned), version.and_then(Version::parse));
    }

    fn read_go(&mut self, line: &str) {
        match line.trim().trim_start_matches("require ").split_whitespace().collect::<Vec<_>>()[..] {
            ["module", name, ..] => self.name = Some(name.to_owned()),
            ["go", version, ..] => self.require(Toolchain::Go, Some(version)),
            [name, _, "//", "indirect", ..] => self.at_hand.push(name.to_owned()),
            [name, version, ..] if name.contains('.') && version.starts_with('v') => {
                self.dependencies.push(name.to_owned())
            }
            _ => {}
        }
    }
}

fn item<'t>(root: &'t Item, path: &[&str]) -> Option<&'t Item> {
    path.iter().try_fold(root, |item, key| item.get(key))
}

fn text<'t>(root: &'t Item, path: &[&str]) -> Option<&'t str> {
    item(root, path)?.as_str()
}

fn keys(root: &Item, path: &[&str]) -> Vec<String> {
    let table = item(root, path).and_then(Item::as_table_like);
    table.into_iter().flat_map(|table| table.iter()).map(|(key, _)| key.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(path: &str, text: &str) -> Manifest {
        Kind::of(path).unwrap().parse(text).unwrap()
    }

    #[test]
    fn the_tasks_of_each_runner() {
        for (path, text, expected) in [
            ("Makefile", "V := a:b\n.PHONY: gone\na b: c\n\techo d: e\ntest-%:\nrun-$(X):\n", "a b test-% run-%"),
            ("Makefile", "jobs = \\\n\ta \\\n\tb\nother = c\n$(jobs):\n", "a b"),
            ("justfile", "v := 'a'\nalias t := test\n@test x='1': dep\n  echo a: b\nmod docs\n", "t test docs"),
            ("Taskfile.yml", "tasks:\n  a:\n    aliases: [b]\n  run-*: echo\n", "a b run-%"),
            ("mise.toml", "[tasks.a]\nalias = 'b'\n[tasks]\nc = 'echo'", "a b c"),
            ("tox.ini", "[tox]\nenvlist = a\n[testenv:{b,c}]\n[testenv:py-d]\n", "b c py-d"),
            ("noxfile.py", "@nox.session\ndef a(s):\n@nox.session(name=\"b\")\ndef c(s):\ndef d():\n", "a b"),
            ("pyproject.toml", "[project.scripts]\na = 'm:f'\n[tool.poe.tasks]\nb = 'x'", "a b"),
            ("composer.json", r#"{"scripts": {"a": "x"}}"#, "a"),
            ("lib/a.rake", "task :a do\n  task b: :environment do\ntask \"c\" => :a\n", "a b c"),
            (".cargo/config.toml", "[alias]\nxtask = 'run'", "xtask"),
        ] {
            let names: Vec<_> = read(path, text).tasks.into_iter().map(|(_, name)| name).collect();
            assert_eq!(names.join(" "), expected, "{path}");
        }
        assert!(Kind::PackageJson.parse("{").is_none());
    }

    #[test]
    fn the_packages_of_each_kind() {
        let python = "[project]\ndependencies = ['a[x]>=1']\n[dependency-groups]\ndev = ['b']\n\
                      [tool.poetry.group.t.dependencies]\nc = '1'";
        for (path, text, expected) in [
            ("Cargo.toml", "[target.x.dev-dependencies]\na = '1'\nb = { package = 'c' }", "a b c"),
            ("pyproject.toml", python, "a b c"),
            ("requirements/dev.txt", "# no\n-r base.txt\na==1\n", "a"),
            ("go.mod", "module m\nrequire (\n\tx.io/a/v2 v2.0.0\n\tx.io/b v1.0.0 // indirect\n)", "x.io/a/v2"),
        ] {
            assert_eq!(read(path, text).dependencies.join(" "), expected, "{path}");
        }
    }

    #[test]
    fn the_minimum_of_each_toolchain() {
        for (path, text, toolchain, version) in [
            ("go.mod", "go 1.24.2\n", Toolchain::Go, "1.24.2"),
            ("package.json", r#"{"engines": {"node": "^22.1 || ^20.19.0"}}"#, Toolchain::Node, "20.19.0"),
            ("pyproject.toml", "[project]\nrequires-python = '<3.14, >=3.10'", Toolchain::Python, "3.10"),
            ("setup.py", "    python_requires=\">=3.8\",", Toolchain::Python, "3.8"),
            ("Cargo.toml", "[workspace.package]\nrust-version = '1.85'", Toolchain::Rust, "1.85"),
            ("pom.xml", "<maven.compiler.source>1.8</maven.compiler.source>", Toolchain::Java, "8"),
            ("build.gradle.kts", "languageVersion = JavaLanguageVersion.of(17)", Toolchain::Java, "17"),
            ("composer.json", r#"{"require": {"php": "^8.2"}}"#, Toolchain::Php, "8.2"),
            ("a.gemspec", "s.required_ruby_version = '>= 3.1.0'", Toolchain::Ruby, "3.1.0"),
            ("a.csproj", "<TargetFrameworks>net9.0;net8.0</TargetFrameworks>", Toolchain::Dotnet, "8.0"),
        ] {
            assert_eq!(read(path, text).minimum, Some((toolchain, Version::parse(version).unwrap())), "{path}");
        }
    }
}
