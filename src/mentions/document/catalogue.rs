//! The project's documents by their paths. It is made once, and then follows the files that come and go.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::agents::{self, MEMORY_FILES, PLUGIN_MARK, SKILL_MARK};
use super::sites::{self, Site};
use super::{Document, Purpose, records};
use crate::config::Settings;
use crate::formats::{layout, paths};
use crate::git::Mode;
use crate::mentions::reason::Reason;
use crate::model::{Kind, Role};
use crate::snapshot::{Listing, Lookup, Snapshot};

pub type Documents = BTreeMap<Arc<str>, Arc<Document>>;

const CLIENT_MARKS: [&str; 2] = [".openapi-generator-ignore", ".swagger-codegen-ignore"];

#[derive(Default)]
pub struct Catalogue {
    /// The files that are a site's config if the right folders lie beside them.
    configs: Vec<Arc<str>>,
    /// Innermost first.
    sites: Vec<Arc<Site>>,
    plugins: FxHashSet<Arc<str>>,
    skills: FxHashSet<Arc<str>>,
    /// The folders that a generator of API clients fills.
    clients: FxHashSet<Arc<str>>,
    files: Documents,
    /// The documents that may be symlinks.
    links: Documents,
}

impl Catalogue {
    pub fn new(snapshot: &Snapshot, listing: &Listing, settings: &Settings) -> Self {
        let (mut catalogue, mut documents) = (Self::default(), Vec::new());
        for path in listing.all() {
            let folder_of =
                |mark| paths::ends_in(path, mark).then(|| path[..path.len() - mark.len()].trim_end_matches('/').into());
            catalogue.plugins.extend(folder_of(PLUGIN_MARK));
            catalogue.skills.extend(folder_of(SKILL_MARK));
            catalogue.clients.extend(CLIENT_MARKS.into_iter().filter_map(folder_of));
            catalogue.configs.extend(sites::may_be_config(path).then(|| path.clone()));
            documents.extend(Some(path).filter(|path| agents::may_be_document(path) || layout::is_prose(path)));
        }
        catalogue.sites = catalogue.sites_in(listing);
        documents.into_iter().for_each(|path| catalogue.add(path, snapshot, settings));
        catalogue
    }

    fn sites_in(&self, listing: &Listing) -> Vec<Arc<Site>> {
        let sites = self.configs.iter().filter_map(|config| Site::configured_by(config, listing));
        let mut sites: Vec<_> = sites.map(Arc::new).collect();
        sites.sort_by_key(|site| std::cmp::Reverse(site.root.len()));
        sites
    }

    /// Takes note of files that came or went. Returns whether the documents or their roles may have changed.
    pub fn follow(&mut self, paths: &[String], snapshot: &Snapshot, listing: &Listing, settings: &Settings) -> bool {
        if paths.is_empty() {
            return false;
        }
        let is_mark = |path: &String| {
            let mut marks = [PLUGIN_MARK, SKILL_MARK].into_iter().chain(CLIENT_MARKS);
            marks.any(|mark| paths::ends_in(path, mark)) || sites::may_be_config(path)
        };
        let is_document = |path: &&String| agents::may_be_document(path) || layout::is_prose(path);
        if paths.iter().any(is_mark) || self.sites_in(listing) != self.sites {
            *self = Self::new(snapshot, listing, settings);
            return true;
        }
        for path in paths.iter().filter(is_document) {
            self.files.remove(path.as_str());
            self.links.remove(path.as_str());
            if listing.has_file(path) {
                self.add(path, snapshot, settings);
            }
        }
        // What a symlink leads to may have any name.
        let has_lost_or_found = |link: &Arc<str>| snapshot.real_path(link).is_none_or(|real| paths.contains(&real));
        paths.iter().any(|path| is_document(&path)) || self.links.keys().any(has_lost_or_found)
    }

    fn add(&mut self, path: &str, snapshot: &Snapshot, settings: &Settings) {
        let Some(document) = self.classify(path, settings) else { return };
        let is_plain = snapshot.committed(path).is_some_and(|entry| entry.mode == Mode::File)
            && snapshot.status().is_ok_and(|status| !status.touches(path));
        if is_plain { &mut self.files } else { &mut self.links }.insert(document.path.clone(), Arc::new(document));
    }

    /// Every document that the settings do not exclude, once and under its real name.
    pub fn documents(&self, snapshot: &Snapshot, listing: &Listing, settings: &Settings) -> Documents {
        let mut documents = self.files.clone();
        // People keep a private root file out of git, and it instructs all the same.
        let private = MEMORY_FILES
            .into_iter()
            .chain(["CLAUDE.local.md"])
            .filter(|name| !self.files.contains_key(*name))
            .map(str::to_owned);
        let unlisted = private
            .chain(behind_linked_folders(snapshot, listing, settings))
            .filter_map(|path| self.classify(&path, settings));
        for document in unlisted.chain(self.links.values().map(|link| Document::clone(link))) {
            let path: Arc<str> = match snapshot.real_path(&document.path) {
                Some(real) if snapshot.lookup(&real) != Lookup::Folder => real.into(),
                None if snapshot.lookup(&document.path) == Lookup::Unreadable => document.path.clone(),
                _ => continue,
            };
            let rank = |document: &Document| (document.is_core, document.purpose.is_some());
            if documents.get(&path).is_none_or(|known| rank(known) < rank(&document))
                && !settings.exclusions(Kind::Probe).matches(&path)
            {
                documents.insert(path.clone(), Arc::new(Document { path, ..document }));
            }
        }
        documents
    }

    /// The document that a memory file makes of a page by importing it.
    pub fn imported(&self, path: &str, by: &Document, settings: &Settings) -> Option<Document> {
        let reason = records::record(path, true).unwrap_or(Reason::Imported);
        let is_left_out = layout::is_foreign(path)
            || settings.exclusions(Kind::Probe).matches(path)
            || settings.project.documents.records.matches(path);
        let document = Document {
            purpose: Some(Purpose::Memory),
            is_core: by.is_core,
            home: by.home.clone(),
            site: None,
            ..self.living(path, reason)
        };
        (!is_left_out && reason == Reason::Imported).then_some(document)
    }

    fn living(&self, path: &str, reason: Reason) -> Document {
        let nearest =
            |folders: &FxHashSet<Arc<str>>| paths::ancestors(path).find_map(|folder| folders.get(folder).cloned());
        // A `SKILL.md` at the root makes the project a skill, and its other pages are still the project's.
        let skill = nearest(&self.skills)
            .filter(|skill| !skill.is_empty() || path == SKILL_MARK || path.starts_with("references/"));
        let site = self.sites.iter().find(|site| site.has_page(path)).cloned();
        Document {
            path: path.into(),
            reason,
            purpose: None,
            is_core: false,
            home: paths::parent(path).into(),
            plugin: nearest(&self.plugins),
            skill,
            site,
        }
    }

    /// The generator writes a page in `docs/` for each class, and calls it after the class. At the root, the project's own
    /// manual may be there too.
    fn is_a_generated_clients(&self, path: &str) -> bool {
        let (folder, name) = (paths::parent(path), layout::stem(path));
        paths::file_name(folder) == "docs"
            && self.clients.contains(paths::parent(folder))
            && name.starts_with(char::is_uppercase)
            && name.contains(char::is_lowercase)
            && (folder != "docs" || name.matches(char::is_uppercase).count() > 1)
    }

    fn classify(&self, path: &str, settings: &Settings) -> Option<Document> {
        let project = &settings.project;
        let core = agents::core_place(path, &settings.state_dirs);
        let is_included = project.include.matches(path) && (core.is_some() || layout::is_prose(path));
        let mut document = self.living(path, Reason::DescribesProject);
        let (plugin, skill) = (document.plugin.clone(), document.skill.clone());
        let in_plugin =
            || Some((agents::plugin_place(plugin.as_deref()?, path)?, plugin.as_deref()?, Reason::PluginFile));
        let in_skill =
            || Some((Purpose::Routine, skill.as_deref().filter(|_| layout::is_markdown(path))?, Reason::SkillFile));
        let place = core.or_else(|| agents::place(path)).map(|(purpose, home)| (purpose, home, Reason::AgentFile));
        let place = place
            .or_else(|| Some((Purpose::Routine, plugin.as_deref()?, in_skill()?.2)))
            .or_else(in_plugin)
            .or_else(in_skill);
        let place = place.or_else(|| is_included.then_some((Purpose::Memory, paths::parent(path), Reason::Included)));
        if (place.is_none() && !layout::is_markdown(path)) || settings.exclusions(Kind::Probe).matches(path) {
            return None;
        }
        if let Some((purpose, home, reason)) = place {
            let mut folders = paths::ancestors(path).filter(|folder| paths::ends_in(paths::parent(folder), "skills"));
            document.skill =
                skill.clone().or_else(|| folders.next().filter(|_| purpose == Purpose::Routine).map(Arc::from));
            let reason = if purpose == Purpose::Settings { Reason::AgentSettings } else { reason };
            (document.purpose, document.home, document.reason, document.site) =
                (Some(purpose), home.into(), reason, None);
        }
        let is_instruction = place.is_some();
        document.is_core = core.is_some() || is_included;
        document.reason = match records::foreign(path, document.skill.as_deref(), is_instruction) {
            _ if is_included => Reason::Included,
            _ if project.documents.living.matches(path) => {
                if is_instruction {
                    document.reason
                } else {
                    Reason::ListedAsLiving
                }
            }
            _ if project.documents.records.matches(path) => Reason::ListedAsRecord,
            None if self.is_a_generated_clients(path) => Reason::GeneratedClient,
            foreign => foreign.or_else(|| records::record(path, is_instruction)).unwrap_or(document.reason),
        };
        if document.reason.role() != Role::Instruction {
            (document.purpose, document.is_core) = (None, false);
        }
        Some(document)
    }
}

/// A listing has a symlink to a folder as one entry, so `.claude/skills -> ../skills` is opened here.
fn behind_linked_folders(snapshot: &Snapshot, listing: &Listing, settings: &Settings) -> Vec<String> {
    let mut found = Vec::new();
    for dir in &settings.state_dirs {
        let entries = listing.under(dir).iter().map(|path| &**path).filter(|path| layout::extension(path).is_none());
        for link in entries.chain(listing.has_file(dir).then_some(dir.as_str())) {
            let Some(real) = snapshot.real_path(link).filter(|real| real != link && !real.is_empty()) else { continue };
            let inside = listing.under(&real).iter().filter_map(|path| paths::below(&real, path));
            found.extend(inside.filter(|rest| layout::is_markdown(rest)).map(|rest| paths::child(link, rest)));
        }
    }
    found
}

/// Why a file that exists is not among the documents, in plain words.
pub fn why_left_out(path: &str, snapshot: &Snapshot, settings: &Settings) -> String {
    match snapshot.real_path(path) {
        Some(real) if real != path => format!("it is a symlink, and is read as {real}"),
        _ if settings.exclusions(Kind::Probe).matches(path) => "the project's settings exclude it".into(),
        _ if !agents::may_be_document(path) => "it is not Markdown or MDX, nor a file that an agent tool loads".into(),
        _ if snapshot.is_ignored(path, false) => "git ignores it".into(),
        _ => "it is not one of the project's files: it lies in another checkout, or where no tool reads it".into(),
    }
}
