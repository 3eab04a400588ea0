//! Whether a mention means the path that history had, or only looks like it.

use super::{COMMON_NAMES, Past, Suspect};
use crate::checks::probes::claude_md::confidence::Support;
use crate::checks::probes::claude_md::files::Role;
use crate::formats::instructions::{Form, Stance, listed, path_shape, symbols};
use crate::formats::paths;

/// Names that describe a layout or a tool's output rather than one folder.
const CONVENTIONS: &str = "rules agents skills commands hooks references prompts dist build out target tmp temp node_modules coverage \
                           .claude .cursor .codex .agents __tests__";
const TOOLS: &str = ".claude .cursor .codex .agents .gemini .opencode .windsurf .vscode";
const TOOL_FILES: &str = "hooks.json settings.json mcp.json config.toml";

/// A suspect beside the path that history had.
struct Match<'s, 'a> {
    suspect: &'s Suspect<'a>,
    past: &'s Past<'s>,
    bare: &'a str,
    /// The folders from which it leads to something today.
    living: Vec<&'a str>,
    is_lone_name: bool,
    /// It says where it starts.
    is_anchored: bool,
    is_common: bool,
    is_folder: bool,
}

impl Suspect<'_> {
    /// How surely the mention means the one path that history had. `None` if it more likely means something else.
    pub(super) fn specificity(&self, past: &Past) -> Option<Support> {
        let bare = self.bare();
        // A diagram's root may be left out of its reading.
        let read_as = past.base.and_then(|base| paths::below(base, past.target)).unwrap_or(bare);
        let found = Match {
            suspect: self,
            past,
            bare,
            living: self.living_bases(),
            is_lone_name: !bare.contains('/'),
            is_anchored: self.mention.text.starts_with("./") || self.mention.form == Form::Diagram,
            is_common: listed(COMMON_NAMES, &read_as.to_lowercase()),
            is_folder: self.audit.history?.changes(past.target).next().is_none() && !path_shape::is_glob(bare),
        };
        let is_other =
            found.means_a_living_one() || found.is_general() || found.is_no_path() || found.is_out_of_sight();
        (!is_other).then(|| if found.is_plain() { Support::Full } else { Support::Some })
    }
}

impl Match<'_, '_> {
    fn means_a_living_one(&self) -> bool {
        let (document, place) = (&self.suspect.file.document, &self.suspect.mention.place);
        // A monorepo's root file says once where the app is, and counts from there.
        let is_in_the_app = !self.is_lone_name && matches!(self.living[..], [base] if document.names_folder(base));
        let is_next_door = self.is_lone_name && self.is_common && self.living.iter().any(|base| !base.contains('/'));
        // Every package has a `src/lib.rs`.
        let is_every_packages = self.living.len() > 1 && listed(COMMON_NAMES, paths::file_name(self.bare));
        is_in_the_app
            || (!self.is_anchored && (is_next_door || is_every_packages))
            || self.living.iter().any(|base| document.speaks_of(place, base))
    }

    /// It is said of projects in general.
    fn is_general(&self) -> bool {
        let Suspect { file, mention, .. } = self.suspect;
        let is_convention = self.is_lone_name
            && !self.is_anchored
            && (listed(CONVENTIONS, self.bare) || (self.is_common && file.document.lists_folders(&mention.place)));
        // With no folder to go by, `values.yaml` is any tool's file, and a name in an example is only a name.
        let is_stock_name = !self.is_folder && !symbols::is_source(self.bare) && !self.bare.contains(['-', '_']);
        let is_sample_name = self.is_lone_name && (is_stock_name || self.suspect.stance() == Stance::Illustrative);
        // A skill that works with any agent lists where each of them keeps its settings.
        let is_a_tools = self
            .bare
            .split_once('/')
            .is_some_and(|(tool, rest)| listed(TOOLS, tool) && (listed(CONVENTIONS, rest) || listed(TOOL_FILES, rest)));
        is_convention
            || (self.past.base.is_none() && (is_sample_name || self.is_common))
            || (file.role == Role::Routine && (self.is_common || is_a_tools))
    }

    /// `/docs` is a route or a slash command, and a word such as `client/server` or `.next` need not be a path at all.
    fn is_no_path(&self) -> bool {
        let text = &self.suspect.mention.text;
        let is_route = text.starts_with('/') && (text.rfind('/') == Some(0) || self.past.base != Some(""));
        self.is_folder && !text.ends_with('/') && (is_route || (self.past.base.is_none() && !self.is_anchored))
    }

    fn is_out_of_sight(&self) -> bool {
        let Suspect { audit, file, mention, .. } = self.suspect;
        let is_hidden =
            |folder: &str| path_shape::is_placeholder(folder) || audit.is_out_of_sight(folder.trim_end_matches('/'));
        // "Each run in `.cache/runs/` has a `plan_log.json`" is not about a file of that name at the root.
        (self.is_lone_name && !self.is_folder && file.document.folder_before(&mention.place).is_some_and(is_hidden))
            || (self.past.base.is_none() && audit.is_out_of_sight(self.past.target))
    }

    /// It can be read in one way only.
    fn is_plain(&self) -> bool {
        let Suspect { audit, file, mention, .. } = self.suspect;
        let is_weak_name = self.is_lone_name
            && (mention.form == Form::Prose
                || self.bare.chars().all(char::is_alphabetic)
                || self.past.base != Some(&file.home));
        self.living.is_empty()
            && self.past.base.is_some()
            && self.suspect.stance() == Stance::Asserted
            && !(self.is_common || is_weak_name || mention.text.starts_with('/'))
            && !(path_shape::is_glob(self.bare) && audit.matches_a_file(&format!("**/{}", self.bare)))
    }
}
