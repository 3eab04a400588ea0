//! What is said of a path that the project had and has lost, whether a path, a link or an address names it.

use std::ffi::OsStr;
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::formats::{layout, paths};
use crate::mentions::extract::path_shape;
use crate::mentions::facts::{Case, Moment, Said};
use crate::mentions::ruling::{Fault, Loss};
use crate::model::{MentionKind, Rule};

/// How much of a file must outlast a change of its name for a fix to be certain, as a percentage of its lines.
const LINES_KEPT: usize = 80;
/// Names that any project may have, so that a mention is as likely to be about projects in general.
#[rustfmt::skip]
pub const COMMON_NAMES: &[&str] = &[
    "readme.md", "contributing.md", "changelog.md", "claude.md", "agents.md", "gemini.md", "skill.md", "todo.md",
    "plan.md", "package.json", "package-lock.json", "yarn.lock", "pnpm-lock.yaml", "tsconfig.json", "cargo.toml",
    "go.mod", "pyproject.toml", "setup.py", "requirements.txt", "makefile", "dockerfile", "docker-compose.yml", ".env",
    ".gitignore", ".mcp.json", "index.ts", "index.js", "index.html", "main.py", "main.go", "main.rs", "lib.rs",
    "mod.rs", "__init__.py", "conftest.py", "config.json", "config.yaml", "settings.json", "src", "lib", "app", "bin",
    "test", "tests", "docs", "doc", "scripts", "examples", "config", "utils", "components", "public", "assets",
    "packages", "apps", "internal", "pkg", "cmd", "api", "types", "templates", "tools",
];

pub fn is_common(name: &str) -> bool {
    COMMON_NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

pub struct Removal<'a> {
    pub target: &'a str,
    pub moment: Moment,
    pub said: Said,
}

impl<'a> Removal<'a> {
    /// `gone` is the target itself, or the files that it matched.
    pub fn of(case: Case, target: &'a str, gone: &[&str]) -> Self {
        let moment = case.files.lost_at(gone);
        Self { target, moment, said: case.said(moment) }
    }

    /// `spell` gives a path as the mention would write it, if writing that in its place is all that is needed.
    pub fn fault(&self, case: Case, rule: Rule, spell: impl Fn(&str) -> Option<String>) -> Fault {
        let (text, is_glob) = (&*case.mention.text, path_shape::is_glob(self.target));
        let mut names = if is_glob { Vec::new() } else { case.files.later_names(self.target) };
        let renamed = names.pop_if(|last| case.files.has(last)).or_else(|| in_other_case(case, self.target));
        let stem =
            layout::extension(self.target).map(|extension| &self.target[..self.target.len() - extension.len() - 1]);
        let folder = stem.filter(|stem| case.files.has(stem) && !case.files.has_file(stem) && !is_glob);
        let replacement = renamed.as_deref().and_then(&spell);
        let (actual, advice) = match (&renamed, folder, names.first()) {
            (Some(new), ..) => {
                let became = folder.filter(|folder| paths::below(folder, new).is_some());
                let actual = became.map_or(format!("was renamed to `{new}`"), |folder| {
                    format!("became the folder `{folder}/`, and is now `{new}`")
                });
                (actual, format!("Change it to `{}`.", replacement.as_ref().unwrap_or(new)))
            }
            (_, Some(folder), _) => {
                (format!("became the folder `{folder}/`"), "Name the folder, or the file in it that is meant.".into())
            }
            _ if is_glob => (
                "no longer matches any file".into(),
                "Point the pattern at where those files are now, or remove it.".into(),
            ),
            _ if self.moment.commit.is_none() => {
                ("is deleted in the work tree".into(), "Restore it, or update the text in the same commit.".into())
            }
            (.., between) => {
                // Without the file's content, git cannot tell a rename from a removal.
                let gone = if case.trail.has_lack() { "no longer exists" } else { "was removed" };
                let actual = between.map_or(gone.into(), |name| format!("was renamed to `{name}`, which is gone too"));
                let advice = match only_namesake(case, self.target) {
                    Some(path) => format!("If `{path}` took its place, name that; otherwise remove the reference."),
                    None => "Remove the reference, or name what took its place.".into(),
                };
                (actual, advice)
            }
        };
        let late = if matches!(self.said, Said::After(_)) { ", before this line was written" } else { "" };
        let message = format!("`{text}` {actual}{late}");
        let mut fault = Fault { advice, caused_by: self.said.cause(self.moment), ..case.fault(rule, message, actual) };
        // A lone name that would gain a folder may have been meant as a name, and not as that file.
        let is_lone = |path: &str| !path.trim_start_matches("./").trim_end_matches('/').contains('/');
        let is_certain = |new: &str| case.mention.kind != MentionKind::Path || !is_lone(text) || is_lone(new);
        let is_the_same = || renamed.as_ref().is_some_and(|new| self.is_still(case, new));
        fault.fix = replacement.as_ref().and_then(|new| case.fix(text, new, is_certain(new) && is_the_same()));
        fault.proof.target = Some(self.target.to_owned());
        fault.proof.loss = Some(Loss { removed_in: self.moment.commit, renamed_to: renamed });
        fault.proof.replacement = replacement;
        fault.proof.written_before_removal = (self.said != Said::Unknown).then_some(self.said == Said::Before);
        fault
    }

    /// git calls a file renamed if half of it stayed. One that also took another name is as often split or merged.
    fn is_still(&self, case: Case, new: &str) -> bool {
        let has_stayed = |old: &str, new: &str| {
            let [old, new] = [old, new].map(|text| text.lines().map(str::trim).collect::<FxHashSet<_>>());
            old.intersection(&new).count() * 100 >= old.len().max(new.len()) * LINES_KEPT
        };
        let name = |path| Path::new(path).file_stem().map(OsStr::to_ascii_lowercase);
        name(self.target) == name(new)
            || case.files.was_folder(self.target)
            || case.past.ask_of_change(self.target, self.moment, "has stayed", has_stayed) != Some(false)
    }
}

/// The file or folder whose path differs from this one only in letter case.
pub fn in_other_case(case: Case, path: &str) -> Option<String> {
    case.files
        .with_stem(path)
        .find(|known| known.eq_ignore_ascii_case(path) && case.files.has(known))
        .map(str::to_owned)
}

/// The one file of the project that has a path's name.
pub fn only_namesake(case: Case, path: &str) -> Option<String> {
    let name = Some(paths::file_name(path)).filter(|name| !is_common(name))?;
    match &case.files.namesakes(name).living[..] {
        [only] => Some(only.to_string()),
        _ => None,
    }
}
