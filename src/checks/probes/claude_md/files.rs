//! Which files instruct agents, and from which folders each one sees the project.

use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::checks::Context;
use crate::formats::instructions::{self, Document, Form, listed, path_shape};
use crate::formats::paths;
use crate::model::{Error, Kind};
use crate::snapshot::{Listing, Lookup};

pub const MEMORY_FILES: [&str; 3] = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"];
const FOREIGN: &str = "fixtures fixture __fixtures__ test-fixtures test_fixtures testdata test-data test_data __snapshots__ \
                       vendor vendored third_party third-party node_modules .venv site-packages";
const TEMPLATES: &str = "templates template _templates scaffold scaffolds boilerplate skeleton starters stubs";
const EXAMPLES: &str = "examples example samples sample demo demos assets";
const ARCHIVES: &str = "archive archived archives _archive .archive deprecated backup backups changelog.md history.md";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Loaded into every session in its folder: `CLAUDE.md` and its kin, and what they import.
    Memory,
    Rule,
    /// A skill, a command or an agent. These are often copied between projects.
    Routine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Living,
    Example,
    Archived,
}

pub struct File {
    /// With symlinks resolved.
    pub path: Arc<str>,
    pub role: Role,
    pub life: Life,
    /// The folder whose code it is about.
    pub home: Arc<str>,
    pub document: Arc<Document>,
}

impl File {
    /// The folder of the skill that it is part of.
    pub fn skill(&self) -> Option<&str> {
        let folders = paths::ancestors(&self.path).filter(|_| self.role == Role::Routine);
        folders.filter(|folder| paths::file_name(paths::parent(folder)) == "skills").last()
    }
}

#[derive(Clone)]
struct Candidate {
    path: Arc<str>,
    role: Role,
    life: Life,
    home: Arc<str>,
}

#[derive(PartialEq, Eq, Hash)]
struct Search(Vec<String>, Vec<String>);

/// The instruction files, and those that cannot be read with the cause.
pub fn read(cx: Context, listing: &Listing) -> (Vec<File>, Vec<(String, Error)>) {
    let (snapshot, settings) = (cx.snapshot, cx.settings);
    let search = Search(settings.state_dirs.clone(), settings.project.include.patterns().to_vec());
    let found = listing
        .memo()
        .get(search, || Arc::new(listing.all().iter().filter_map(|path| classify(cx, path)).collect::<Vec<_>>()));
    if snapshot.is_work_tree() {
        // Nothing of a work tree has been parsed yet, and the loop below finds each parse waiting.
        found.par_iter().for_each(|candidate| drop(snapshot.parsed(&candidate.path, instructions::parse)));
    }
    // People keep a private root file out of git, and it instructs all the same.
    let roots = MEMORY_FILES.iter().filter_map(|name| classify(cx, name));
    let mut queue: VecDeque<_> = roots.chain(found.iter().cloned()).chain(behind_linked_folders(cx, listing)).collect();
    let (mut files, mut unreadable, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    while let Some(candidate) = queue.pop_front() {
        let path: Arc<str> = match snapshot.real_path(&candidate.path) {
            Some(real) => real.into(),
            None if snapshot.lookup(&candidate.path) == Lookup::Unreadable => candidate.path,
            None => continue,
        };
        let is_excluded = settings.exclusions(Kind::Probe).matches(&path);
        if !seen.insert(path.clone()) || is_excluded || snapshot.lookup(&path) == Lookup::Folder {
            continue;
        }
        match snapshot.parsed(&path, instructions::parse) {
            Ok(Some(document)) => {
                let file = File { path, role: candidate.role, life: candidate.life, home: candidate.home, document };
                queue.extend(imports(&file));
                files.push(file);
            }
            Ok(None) => {}
            Err(error) => unreadable.push((path.to_string(), error)),
        }
    }
    (files, unreadable)
}

fn imports(file: &File) -> impl Iterator<Item = Candidate> {
    let mentions = file.document.paths.iter().take_while(|_| file.role == Role::Memory);
    let documents = mentions.filter(|mention| mention.form == Form::Import && path_shape::is_document(&mention.text));
    documents.filter_map(|mention| {
        let path = paths::join(paths::parent(&file.path), &mention.text).filter(|path| !is_foreign(path))?;
        let life = if file.life == Life::Living { life_of(&path) } else { file.life };
        Some(Candidate { path: path.into(), role: Role::Memory, life, home: file.home.clone() })
    })
}

/// A listing has a symlink to a folder as one entry, so `.claude/skills -> ../skills` is opened here.
fn behind_linked_folders(cx: Context, listing: &Listing) -> Vec<Candidate> {
    let mut found = Vec::new();
    for dir in &cx.settings.state_dirs {
        let entries =
            listing.under(dir).iter().map(|path| &**path).filter(|path| path_shape::extension(path).is_none());
        for link in entries.chain([dir.as_str()]) {
            let Some(real) = cx.snapshot.real_path(link).filter(|real| real != link && !real.is_empty()) else {
                continue;
            };
            let inside = listing.under(&real).iter().filter_map(|path| paths::below(&real, path));
            found.extend(inside.filter_map(|rest| classify(cx, &paths::child(link, rest))));
        }
    }
    found
}

fn classify(cx: Context, path: &str) -> Option<Candidate> {
    let candidate = |role, home: &str| Candidate { path: path.into(), role, life: life_of(path), home: home.into() };
    let usual = role_of(path, &cx.settings.state_dirs);
    if cx.settings.project.include.matches(path) && (usual.is_some() || path_shape::is_document(path)) {
        let (role, home) = usual.unwrap_or((Role::Memory, paths::parent(path)));
        return Some(Candidate { life: Life::Living, ..candidate(role, home) });
    }
    usual.filter(|_| !is_foreign(path)).map(|(role, home)| candidate(role, home))
}

fn role_of<'p>(path: &'p str, state_dirs: &[String]) -> Option<(Role, &'p str)> {
    if path == ".cursorrules" || path == ".github/copilot-instructions.md" {
        return Some((Role::Memory, ""));
    }
    if !path.ends_with(".md") && !path.ends_with(".mdc") {
        return None;
    }
    if path.starts_with(".github/instructions/") {
        return Some((Role::Rule, ""));
    }
    let is_memory = MEMORY_FILES.contains(&paths::file_name(path));
    let in_state_dir = |folder: &'p str| {
        let home = state_dirs
            .iter()
            .find_map(|dir| folder.strip_suffix(dir).filter(|home| home.is_empty() || home.ends_with('/')))?;
        Some((home.trim_end_matches('/'), paths::below(folder, path)?))
    };
    match paths::ancestors(path).find_map(in_state_dir) {
        None => is_memory.then(|| (Role::Memory, paths::parent(path))),
        Some((home, inside)) => match inside.split_once('/') {
            None if is_memory => Some((Role::Memory, home)),
            Some(("rules", _)) => Some((Role::Rule, home)),
            // A skill's own test material instructs no one.
            Some(("skills", inside))
                if paths::parent(inside).split('/').skip(1).any(|folder| listed("evals eval tests test", folder)) =>
            {
                None
            }
            Some(("skills" | "commands" | "agents" | "prompts", _)) => Some((Role::Routine, home)),
            _ => None,
        },
    }
}

/// Whether a file belongs to another project: one that is tested against, vendored, or stamped out from it.
pub fn is_foreign(path: &str) -> bool {
    is_vendored(path) || paths::parent(path).split('/').any(|folder| listed(TEMPLATES, folder) || folder.contains("{{"))
}

pub fn is_vendored(path: &str) -> bool {
    paths::parent(path).split('/').any(|folder| listed(FOREIGN, folder))
}

pub fn life_of(path: &str) -> Life {
    let path = path.to_lowercase();
    let is_in = |names| path.split('/').any(|part| listed(names, part));
    // A page of examples holds sample sessions, which were only ever true of their day.
    let is_transcript = ["example.md", "examples.md"].iter().any(|name| path.ends_with(name));
    match (is_in(ARCHIVES) || is_transcript, is_in(EXAMPLES)) {
        (true, _) => Life::Archived,
        (_, true) => Life::Example,
        _ => Life::Living,
    }
}
