//! Whether a mention means the path that history had, or only looks like it.

use rustc_hash::FxHashSet;

use super::readings::{self, Reading};
use crate::formats::{layout, paths};
use crate::mentions::document::Purpose;
use crate::mentions::extract::{Form, Stance, path_shape};
use crate::mentions::facts::{Case, Namesakes, Said, fixed_part};
use crate::mentions::kinds::removal::{Removal, is_common};
use crate::mentions::kinds::{context, moved_out, work_note};
use crate::mentions::reason::{Reason, filters, first};
use crate::mentions::ruling::Fault;
use crate::model::Rule;

/// Names that describe a layout or a tool's output rather than one folder.
#[rustfmt::skip]
const CONVENTIONS: &[&str] = &[
    "rules", "agents", "skills", "commands", "hooks", "references", "prompts", "dist", "build", "out", "target", "tmp",
    "temp", "node_modules", "coverage", ".claude", ".cursor", ".codex", ".agents", "__tests__", "testdata",
];
const BRANCH_KINDS: &[&str] = &["feature", "feat", "fix", "bugfix", "hotfix", "chore", "release"];
const TOOLS: &[&str] = &[".claude", ".cursor", ".codex", ".agents", ".gemini", ".opencode", ".windsurf", ".vscode"];
const TOOL_FILES: &[&str] = &["hooks.json", "settings.json", "mcp.json", "config.toml"];

/// A page is judged by this many of its paths.
const SAMPLED_PATHS: usize = 60;

/// These need no history: the text does not claim that something is there, or the project could not show it.
const UNCLAIMED: filters!((Case, &[Reading])) = &[
    (Reason::CommandOutput, |(case, _)| case.page.listings.writes(case.mention.bare())),
    (Reason::LeavesProject, |(case, _)| case.mention.is_abroad()),
    (Reason::PrivateFile, |(case, _)| path_shape::is_private(case.mention.bare())),
    (Reason::GitIgnored, |(case, readings)| {
        readings
            .iter()
            .any(|reading| case.files.is_ignored(&reading.target, layout::extension(&reading.target).is_none()))
    }),
    (Reason::OutOfSight, |(case, readings)| readings.iter().any(|reading| case.files.is_out_of_sight(&reading.target))),
];

const VETOES: filters!(Suspect) = &[
    (Reason::InDeadFolder, |suspect| suspect.is_in_dead_folder()),
    (Reason::GitIgnored, |suspect| suspect.case.files.is_output(suspect.removal.target)),
    (Reason::ComesAndGoes, |suspect| suspect.case.files.comes_and_goes(suspect.removal.target)),
    // git keeps no empty folder.
    (Reason::SaidOptional, |suspect| suspect.case.page.line_has(suspect.case.mention, "urrently empty")),
    (Reason::SaidOptional, |suspect| suspect.is_probed_for()),
    (Reason::SaidOptional, |Suspect { case, .. }| {
        matches!(case.mention.form, Form::Diagram(_)) && case.page.line_has(case.mention, "# Optional")
    }),
    (Reason::MeansAnother, |suspect| suspect.means_a_living_one()),
    (Reason::SaidOptional, |suspect| suspect.has_a_living_alternative()),
    (Reason::Convention, |suspect| suspect.is_general()),
    (Reason::Placeholder, |suspect| path_shape::is_in_a_made_up_project(suspect.bare)),
    (Reason::NoPath, |suspect| suspect.is_no_path()),
    (Reason::OutOfSight, |suspect| suspect.is_out_of_sight()),
    (Reason::PassedThrough, |suspect| suspect.passed_through()),
    (Reason::WrittenWithRemoval, |suspect| suspect.removal.said == Said::With),
    (Reason::NeverTrue, |suspect| suspect.is_late() && !suspect.is_plain()),
    (Reason::TellsOfChange, |suspect| suspect.is_strict && context::tells_of_change(suspect.case)),
    (Reason::ReadersProject, |suspect| {
        suspect.is_strict
            && !suspect.is_own()
            && (context::is_about_the_readers_project(suspect.case) || suspect.is_an_input_of_the_product())
    }),
    (Reason::LeavesProject, |suspect| suspect.is_strict && suspect.is_in_another_checkout()),
    (Reason::TooShort, |suspect| suspect.is_strict && suspect.is_too_short()),
];

/// These know what became of the path.
const DOUBTS: filters!((&Suspect, Option<&str>)) = &[
    (Reason::SaidGone, |(suspect, new)| suspect.tells_of_the_move(*new)),
    // A package's own path stays as it was when the package moves under `src/`.
    (Reason::MeansAnother, |(suspect, new)| {
        suspect.is_strict
            && suspect.bare.ends_with(".py")
            && new.and_then(|new| new.strip_prefix("src/")) == Some(suspect.bare)
    }),
    (Reason::OtherCase, |(Suspect { case, removal, is_lone_name, .. }, new)| {
        *is_lone_name
            && case.mention.program.is_none()
            && new.is_some_and(|new| new.eq_ignore_ascii_case(removal.target))
    }),
    (Reason::OtherRepository, |(suspect, new)| new.is_none() && suspect.may_be_a_repository()),
    (Reason::MovedUnder, |(Suspect { case, bare, is_strict, .. }, new)| {
        let matches_deeper = || path_shape::is_glob(bare) && case.files.matches_a_file(&format!("**/{bare}"));
        *is_strict
            && (matches_deeper()
                || (new.is_some_and(|new| paths::ends_in(new, bare)) && work_note::is_one_of_many(*case)))
    }),
    (Reason::ToldElsewhere, |(Suspect { case, is_strict, .. }, new)| {
        let is_disowned = |other| matches!(case.page.stance(other), Stance::Gone | Stance::Made);
        *is_strict && new.is_none() && case.page.same_as(case.mention).any(is_disowned)
    }),
    (Reason::HandedOver, |(suspect, new)| {
        suspect.is_strict && new.is_none() && moved_out::was_handed_over(suspect.case, suspect.removal.moment)
    }),
    // A code sample still teaches when the file that it was taken from is gone.
    (Reason::SampleCaption, |(suspect, new)| {
        suspect.case.mention.form == Form::Caption && (new.is_none() || suspect.is_strict)
    }),
    (Reason::PartialPath, |(suspect, new)| {
        suspect.is_routine() && suspect.base.is_none() && suspect.bare.contains('/') && new.is_none()
    }),
    (Reason::WrittenAfterRemoval, |(suspect, new)| {
        // A folder for notes is named so that the next note goes there.
        let is_for_notes = || new.is_none() && suspect.case.files.held_only(suspect.removal.target, layout::is_prose);
        let is_an_argument =
            suspect.is_lone_name && suspect.case.mention.program.is_some() && !layout::is_code(suspect.bare);
        suspect.is_late() && !suspect.is_own() && (suspect.is_strict || is_an_argument || is_for_notes())
    }),
    (Reason::SkillsPattern, |(suspect, _)| {
        let has_folder = || suspect.case.files.has(fixed_part(suspect.removal.target));
        suspect.is_routine() && path_shape::is_glob(suspect.bare) && !suspect.is_own() && has_folder()
    }),
    (Reason::InExample, |(suspect, new)| {
        let is_vague = suspect.segments() < 3
            || path_shape::is_glob(suspect.bare)
            || suspect.case.page.sentence(suspect.case.mention).follows(&["eg", "eg ,"]);
        let is_shown =
            suspect.case.mention.place.implied == Stance::Illustrative && suspect.case.mention.form == Form::Code;
        suspect.is_strict
            && ((is_shown && suspect.case.document.purpose.is_none())
                || (suspect.case.stance() == Stance::Illustrative && new.is_none() && is_vague))
    }),
    (Reason::ToolFolder, |(suspect, _)| suspect.is_strict && suspect.is_in_tool_folder()),
];

pub fn unclaimed(case: Case, readings: &[Reading]) -> Option<Reason> {
    case.disowned().filter(|_| case.mention.form != Form::Script).or_else(|| first(UNCLAIMED, &(case, readings)))
}

/// A mention beside the path that history had.
pub struct Suspect<'a> {
    case: Case<'a>,
    removal: &'a Removal<'a>,
    /// Where the writer counted from; `None` if the mention gives only the end of the path.
    base: Option<&'a str>,
    bare: &'a str,
    /// The folders from which it leads to something today.
    living: Vec<&'a str>,
    /// `doc-audit` would report it, and asks for more proof.
    is_strict: bool,
    is_lone_name: bool,
    /// It says where it starts.
    is_anchored: bool,
    is_common: bool,
    is_folder: bool,
}

impl<'a> Suspect<'a> {
    pub fn new(
        case: Case<'a>,
        rule: Rule,
        removal: &'a Removal<'a>,
        base: Option<&'a str>,
        namesakes: &'a Namesakes,
    ) -> Self {
        let (root, bare) = path_shape::split_root(case.mention.bare());
        // A diagram's root may be left out of its reading.
        let read_as = base.and_then(|base| paths::below(base, removal.target)).unwrap_or(bare);
        let living = namesakes
            .living
            .iter()
            .filter(|_| root.is_none())
            .map(|path| path[..path.len() - bare.len()].trim_end_matches('/'));
        Self {
            case,
            removal,
            base,
            bare,
            living: living.collect(),
            is_strict: rule == Rule::DEAD_PATH,
            is_lone_name: !bare.contains('/') && root.is_none(),
            is_anchored: root.is_some()
                || case.mention.text.starts_with("./")
                || matches!(case.mention.form, Form::Diagram(_)),
            is_common: root.is_none() && is_common(read_as),
            is_folder: case.files.was_folder(removal.target) && !path_shape::is_glob(bare),
        }
    }

    pub fn veto(&self) -> Option<Reason> {
        first(VETOES, self)
    }

    pub fn doubt(&self, fault: &Fault) -> Option<Reason> {
        first(DOUBTS, &(self, fault.proof.loss.as_ref().and_then(|loss| loss.renamed_to.as_deref())))
    }

    /// It can be read in one way only.
    pub fn is_plain(&self) -> bool {
        let Case { document, mention, files, .. } = self.case;
        let is_weak_name = self.is_lone_name
            && (mention.form == Form::Prose
                || self.bare.chars().all(char::is_alphabetic)
                || self.base != Some(&document.home));
        self.living.is_empty()
            && self.base.is_some()
            && self.case.stance() == Stance::Asserted
            && !(self.is_common || is_weak_name || mention.text.starts_with('/'))
            && !(path_shape::is_glob(self.bare) && files.matches_a_file(&format!("**/{}", self.bare)))
    }

    fn is_routine(&self) -> bool {
        self.case.document.is(Purpose::Routine)
    }

    fn is_late(&self) -> bool {
        matches!(self.removal.said, Said::After(_))
    }

    /// It can only be one of the project's own files: a variable says so, or an agent tool runs it.
    fn is_own(&self) -> bool {
        path_shape::split_root(&self.case.mention.text).0.is_some() || self.case.mention.form == Form::Script
    }

    /// The project's own program is given the reader's files, though the project may have tried it on one of that name.
    fn is_an_input_of_the_product(&self) -> bool {
        let program = self.case.mention.program.as_deref().filter(|_| self.segments() < 3);
        program.is_some_and(|program| context::is_own_name(self.case, program, false))
    }

    /// A `cd` has entered a folder that the project never had, and that is not called after the project either.
    fn is_in_another_checkout(&self) -> bool {
        let top = self.case.mention.after_cd.as_deref().and_then(|folder| folder.split('/').next());
        top.filter(|top| top.starts_with(char::is_alphanumeric)).is_some_and(|top| {
            self.case.files.with_stem(top).next().is_none() && !context::is_own_name(self.case, top, true)
        })
    }

    fn segments(&self) -> usize {
        self.bare.split('/').filter(|part| *part != "..").count()
    }

    /// One finding says it for a folder and all that is drawn under it.
    fn is_in_dead_folder(&self) -> bool {
        let (files, folder) = (self.case.files, paths::parent(self.removal.target));
        let is_drawn =
            || readings::diagram_of(self.case).take(2000).any(|entry| entry.bare() == paths::parent(self.bare));
        !folder.is_empty() && !files.has(folder) && is_drawn()
    }

    fn means_a_living_one(&self) -> bool {
        let Case { page, mention, .. } = self.case;
        // A monorepo's root file says once where the app is, and counts from there.
        let is_in_the_app = !self.is_lone_name
            && matches!(self.living[..], [base] if page.names_folder(base) || self.counts_from(base));
        let is_next_door = self.is_lone_name && self.is_common && self.living.iter().any(|base| !base.contains('/'));
        // Every package has a `src/lib.rs`.
        let is_every_packages = self.living.len() > 1
            && (is_common(paths::file_name(self.bare)) || page.sentence(mention).says(&["each", "every"]));
        // `harbour/scripts` may start with the folder of the checkout.
        let is_from_outside = || {
            let parts = self.bare.split_once('/');
            self.is_strict
                && parts.is_some_and(|(top, rest)| {
                    self.case.files.has(rest) && !is_common(rest) && context::is_own_name(self.case, top, false)
                })
        };
        is_in_the_app
            || is_from_outside()
            || (!self.is_anchored && (is_next_door || is_every_packages))
            || self.living.iter().any(|base| page.speaks_of(mention, base))
    }

    /// Other paths on the page only ever led to something from that folder, so the writer counts from there.
    fn counts_from(&self, base: &str) -> bool {
        let Case { page, files, .. } = self.case;
        let others: FxHashSet<_> = page.paths().filter(|path| path.contains('/')).take(SAMPLED_PATHS).collect();
        self.base == Some("")
            && others.iter().filter(|path| files.has(&paths::child(base, path)) && !files.was_ever(path)).count() >= 2
    }

    /// "In `metadata.yaml` or `charmcraft.yaml`" holds while either is there.
    fn has_a_living_alternative(&self) -> bool {
        let after = self.case.page.around(self.case.mention, path_shape::MAX_LENGTH).1;
        let other = after.strip_prefix("` or `").and_then(|rest| rest.split_once('`'));
        self.is_lone_name && other.is_some_and(|(other, _)| super::resolve(self.case, other).is_some())
    }

    /// `ls a.json b.json 2>/dev/null` asks which of them there is.
    fn is_probed_for(&self) -> bool {
        let Case { page, mention, .. } = self.case;
        matches!(mention.program.as_deref(), Some("ls" | "cat")) && page.line_has(mention, "2>/dev/null")
    }

    /// It is said of projects in general.
    fn is_general(&self) -> bool {
        let Case { page, mention, .. } = self.case;
        let is_convention = self.is_lone_name
            && !self.is_anchored
            && (CONVENTIONS.contains(&self.bare)
                || self.bare.starts_with('+')
                || (self.is_common && page.lists_folders(mention)));
        // With no folder to go by, `values.yaml` is any tool's file, and a name in an example is only a name.
        let is_source = layout::is_code(self.bare) || self.bare.ends_with(".toml");
        let is_stock_name = !self.is_folder && !is_source && !self.bare.contains(['-', '_']);
        let is_sample_name = self.is_lone_name && (is_stock_name || self.case.stance() == Stance::Illustrative);
        // A skill that works with any agent lists where each of them keeps its settings.
        let in_tool = self.bare.split_once('/').filter(|(tool, _)| TOOLS.contains(tool));
        let is_a_tools = in_tool.is_some_and(|(_, rest)| CONVENTIONS.contains(&rest) || TOOL_FILES.contains(&rest));
        // `harbour.toml` is what the project reads in its users' folders.
        let is_for_users = self.is_lone_name
            && self.is_late()
            && matches!(layout::extension(self.bare), Some("toml" | "yaml" | "yml" | "json"))
            && context::is_own_name(self.case, layout::bare_stem(self.bare), false);
        is_convention
            || is_for_users
            || (self.base.is_none() && (is_sample_name || self.is_common))
            || (self.is_routine() && (self.is_common || is_a_tools))
    }

    /// `/docs` is a route or a slash command, and a word such as `client/server` or llama.cpp need not be a path at all.
    /// `docs/v*` may be a pattern for git's tags, and `./harbour sync` runs a program that was built.
    fn is_no_path(&self) -> bool {
        let text = &self.case.mention.text;
        let is_route = text.starts_with('/') && (text.rfind('/') == Some(0) || self.base != Some("") || self.is_strict);
        let is_product = self.is_lone_name && self.case.mention.form == Form::Prose;
        let is_ref = || {
            (path_shape::is_glob(text) || BRANCH_KINDS.contains(&self.bare))
                && self.case.page.sentence(self.case.mention).says(&["tag", "tags", "branch", "branches"])
                && layout::extension(text).is_none()
        };
        let is_program = text.starts_with("./") && self.case.mention.program.as_deref() == Some(text);
        is_ref()
            || (self.is_folder && is_program)
            || (self.is_folder
                && !text.ends_with('/')
                && (is_route || is_product || (self.base.is_none() && !self.is_anchored)))
    }

    /// A project that deploys its owner's others keeps their settings under their names.
    fn may_be_a_repository(&self) -> bool {
        let owner = self.case.scene.remote.map(|(remote, _)| paths::parent(&remote.path));
        owner == Some(paths::parent(self.bare))
            && !self.case.mention.text.ends_with('/')
            && self.case.files.held_only(self.removal.target, |path| !layout::is_code(path))
    }

    fn is_out_of_sight(&self) -> bool {
        let Case { page, mention, files, .. } = self.case;
        let is_hidden =
            |path: &str| files.is_out_of_sight(path) || files.is_ignored(path, layout::extension(path).is_none());
        let is_hidden_folder =
            |folder: &str| path_shape::is_placeholder(folder) || is_hidden(folder.trim_end_matches('/'));
        // "Each run in `.cache/runs/` has a `plan_log.json`" is not about a file of that name at the root.
        (self.is_lone_name && !self.is_folder && page.folder_before(mention).is_some_and(is_hidden_folder))
            || (self.base.is_none() && is_hidden(self.removal.target))
    }

    /// A path that only passed through a branch was committed by mistake, unless the mention came with it.
    fn passed_through(&self) -> bool {
        let addition = self.case.scene.history.and_then(|history| history.passing_addition(self.removal.target));
        addition.is_some_and(|addition| self.is_late() || self.case.said(addition.into()) == Said::Before)
    }

    /// Whoever wrote the old name beside the new one, after the rename, was telling of the rename.
    fn tells_of_the_move(&self, new: Option<&str>) -> bool {
        let Case { page, mention, past, .. } = self.case;
        (self.is_late() && new.is_some_and(|new| page.line_has(mention, new)))
            || (page.points_on(mention) && (self.is_late() || past.was_edited_in(self.removal.moment)))
    }

    /// A short path in a living document is most often one of the reader's own files.
    fn is_too_short(&self) -> bool {
        let Case { document, page, mention, files, .. } = self.case;
        let (name, folder) = (paths::file_name(self.bare), paths::parent(self.removal.target));
        let is_for_users = document.site.is_some() || (self.is_routine() && self.base != document.skill.as_deref());
        let is_distinctive =
            name.trim_start_matches(['_', '.']).contains(['-', '_']) && !self.is_common && !name.contains(".config.");
        let is_script = is_distinctive && layout::is_code(name);
        let is_named = || !folder.is_empty() && page.speaks_of(mention, folder);
        match self.segments() {
            _ if self.is_own() => false,
            _ if matches!(mention.form, Form::Diagram(_)) => is_for_users && is_common(name),
            // The words of a command or of its output have no folder but the one that it runs in.
            0 | 1 if mention.program.is_some() && self.base != Some(document.folder()) => true,
            0 | 1 => {
                is_for_users || self.is_common || !(is_named() || (is_script && self.base == Some(document.folder())))
            }
            2 => {
                self.base.is_none()
                    || (is_for_users && (self.bare.starts_with("src/") || is_common(name)))
                    || !(files.has(folder) || (is_distinctive && !is_for_users))
            }
            // A site that is built with the product has the files that it tells its readers of.
            _ if self.bare.starts_with("src/") && self.counts_from_its_site() => true,
            _ => self.base.is_none() && is_for_users,
        }
    }

    fn counts_from_its_site(&self) -> bool {
        let site = self.case.document.site.as_ref();
        site.is_some_and(|site| !site.root.is_empty() && self.base == Some(&site.root))
    }

    /// `.tool/config.yml` in a tool's manual is the reader's file, though the project used the tool on itself.
    fn is_in_tool_folder(&self) -> bool {
        let (case, document) = (self.case, self.case.document);
        let Some(tool) = self.bare.strip_prefix('.').and_then(|rest| rest.split('/').next()) else { return false };
        if tool.starts_with('.') || self.is_own() || document.is_for_contributors() || document.is(Purpose::Memory) {
            return false;
        }
        let is_the_projects = tool == "github" || work_note::is_front_page(document);
        !is_the_projects
            || context::is_own_name(case, tool.split(['-', '_', '.']).next().unwrap_or(tool), true)
            || context::is_own_name(case, tool, false)
    }
}
