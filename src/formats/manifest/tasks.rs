//! The tasks that a manifest defines.

use toml_edit::Item;

use super::dependencies::is_name_part;
use crate::formats::paths;
use crate::formats::yaml::{Node, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Runner {
    Make,
    Just,
    /// npm, pnpm, yarn or bun.
    Package,
    Task,
    Mise,
    Tox,
    Nox,
    Poe,
    Composer,
    Rake,
    Cargo,
    /// A program that a Python package installs, which is run by its own name.
    Script,
}

impl Runner {
    /// What the runner's own manual calls a task.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Make => "target",
            Self::Just => "recipe",
            Self::Package | Self::Composer | Self::Script => "script",
            Self::Task | Self::Mise | Self::Poe | Self::Rake => "task",
            Self::Tox => "environment",
            Self::Nox => "session",
            Self::Cargo => "alias",
        }
    }
}

pub fn make_targets(line: &str) -> Vec<String> {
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

/// The words of each variable that stands for the targets of a rule, as in `$(actions):`.
pub fn make_targets_in_variables(text: &str) -> Vec<String> {
    let is_rule = |name: &str| text.contains(&format!("\n$({name}):"));
    let assignments = text.lines().filter_map(|line| line.split_once('=')).take(500);
    let lists = assignments.filter(|(name, _)| is_rule(name.trim_end_matches([' ', ':', '?', '+'])));
    let words = lists.flat_map(|(_, list)| list.split_whitespace());
    words.filter(|word| word.chars().all(is_name_part)).map(str::to_owned).collect()
}

/// The rule `%: common-%` gives each target that starts with `common-` a second name without it.
pub fn make_short_names(text: &str) -> Vec<String> {
    let mut rules =
        text.lines().filter_map(|line| line.strip_prefix("%:")?.split([' ', ';']).find(|word| !word.is_empty()));
    let Some(prefix) = rules.find_map(|rule| rule.strip_suffix('%')) else { return Vec::new() };
    text.lines().flat_map(make_targets).filter_map(|name| name.strip_prefix(prefix).map(str::to_owned)).collect()
}

/// An optional file of the project's own that is missing defines nothing, so only the others are named. One deep in a
/// folder often comes from a submodule.
pub fn make_includes(line: &str) -> impl Iterator<Item = &str> {
    let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
    let is_in_a_folder =
        || line.matches('/').count() > 1 && line.trim_end().ends_with(".mk") && !line.contains("local");
    let includes = match words.next() {
        Some("include") => !line.contains("$(wildcard"),
        Some("-include" | "sinclude") => line.contains('$') || is_in_a_folder(),
        _ => false,
    };
    let names = words.take_while(move |_| includes).map(paths::file_name);
    names.filter(|name| !name.to_lowercase().contains("env") && !name.trim_end_matches(')').ends_with(".d"))
}

pub fn just_recipe(line: &str) -> Option<String> {
    let line = line.strip_prefix('@').unwrap_or(line);
    let declared = ["alias ", "mod ", "mod? "].iter().find_map(|keyword| line.strip_prefix(keyword));
    let name = declared.unwrap_or(line).split(|c| !is_name_part(c)).next().filter(|name| !name.is_empty())?;
    (declared.is_some() || (line.contains(':') && !line.contains(":="))).then(|| name.to_owned())
}

pub fn in_taskfile(root: &Node) -> Vec<String> {
    let Some(Value::Map(tasks)) = root.get("tasks").map(|tasks| &tasks.value) else { return Vec::new() };
    let names = tasks.iter().flat_map(|(name, task)| {
        let aliases = task.get("aliases").into_iter().flat_map(Node::items).filter_map(Node::text);
        std::iter::once(name.as_str()).chain(aliases)
    });
    names.map(|name| name.replace('*', "%")).collect()
}

pub fn in_mise(root: &Item) -> Vec<String> {
    let tasks = root.get("tasks").and_then(Item::as_table_like).into_iter().flat_map(|tasks| tasks.iter());
    let names = tasks.flat_map(|(name, task)| {
        let alias = task.get("alias");
        let several = alias.and_then(Item::as_array).into_iter().flatten().filter_map(|alias| alias.as_str());
        std::iter::once(name).chain(alias.and_then(Item::as_str)).chain(several)
    });
    names.map(str::to_owned).collect()
}

/// The environments that have a section of their own, in `tox.ini` or `tox.toml`.
pub fn tox_environments(text: &str) -> Vec<String> {
    let sections = text.lines().filter_map(|line| {
        let section = line.trim().strip_suffix(']')?;
        section.strip_prefix("[testenv:").or_else(|| section.strip_prefix("[env."))
    });
    let names = sections.flat_map(|names| names.split(|c| !is_name_part(c)));
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

pub fn nox_sessions(text: &str) -> Vec<String> {
    let decorated = ["@nox.session", "@session"].into_iter().flat_map(|mark| text.split(mark).skip(1));
    let name = |rest: &str| {
        let (decorators, function) = rest.split_once("\ndef ")?;
        let given = decorators.split_once("name=").map(|(_, name)| name.trim_start_matches(['"', '\'']));
        given.unwrap_or(function).split(|c| !is_name_part(c)).next().map(str::to_owned)
    };
    decorated.filter_map(name).collect()
}

/// A task's name without its namespace.
pub fn rake_task(line: &str) -> Option<String> {
    let line = line.trim_start();
    let rest = line.strip_prefix("task ").or_else(|| line.strip_prefix("task("));
    let rest = rest.or_else(|| Some(line.split_once("Task.new(")?.1))?.trim_start_matches([':', '"', '\'']);
    let name = rest.split(|c| !is_name_part(c) && c != ':').next()?.trim_end_matches(':').rsplit(':').next()?;
    (!name.is_empty()).then(|| name.to_owned())
}
