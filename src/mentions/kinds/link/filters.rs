//! Why a link that leads to no file may still be right.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::destination::decoded;
use crate::formats::{layout, paths};
use crate::mentions::document::Purpose;
use crate::mentions::extract::{Form, Stance, path_shape};
use crate::mentions::facts::Case;
use crate::mentions::kinds::{copied, work_note};
use crate::mentions::reason::{Reason, filters, first};
use crate::mentions::ruling::Fault;
use crate::model::MentionKind;

/// A page is judged by this many of its links, and has at least the smaller number.
const SAMPLED_LINKS: RangeInclusive<usize> = 3..=12;

const VETOES: filters!(Suspect) = &[
    (Reason::Placeholder, |suspect| !suspect.is_lost && suspect.is_placeholder()),
    (Reason::SiteAddress, |suspect| !suspect.is_lost && !suspect.names_a_file()),
    (Reason::SiteAddress, |suspect| !suspect.is_lost && suspect.is_a_cross_reference()),
    (Reason::SaidGone, |suspect| suspect.case.mention.place.implied == Stance::Gone),
    (Reason::SaidOptional, |suspect| suspect.is_import() && suspect.is_asked_for()),
    (Reason::CommandOutput, |suspect| suspect.case.page.listings.writes(suspect.case.mention.bare())),
    (Reason::PrivateFile, |suspect| path_shape::is_private(suspect.path)),
    (Reason::GitIgnored, |suspect| suspect.targets.iter().any(|(_, target)| suspect.case.files.is_output(target))),
    (Reason::OutOfSight, |suspect| {
        suspect.targets.iter().any(|(_, target)| suspect.case.files.is_out_of_sight(target))
    }),
    // Cursor finds `@name.ts` wherever the file is.
    (Reason::MeansAnother, |suspect| {
        !suspect.is_lost && suspect.is_import() && !suspect.case.document.is(Purpose::Memory) && suspect.has_namesake()
    }),
];

/// For a link that never worked.
const DOUBTS: filters!(Suspect) = &[
    (Reason::MarkedTodo, |suspect| suspect.case.page.says_unwritten(suspect.case.mention)),
    (Reason::InExample, |suspect| suspect.is_example()),
    (Reason::CopiedPage, |suspect| suspect.is_copied()),
    (Reason::MayBePublished, |suspect| {
        super::may_be_published(suspect.case) || suspect.is_a_manuals_image() || suspect.is_a_built_page()
    }),
    (Reason::StrayPage, |suspect| {
        work_note::is_stray(suspect.case) || copied::came_with_its_folder(suspect.case, suspect.path)
    }),
    (Reason::ReadElsewhere, |suspect| suspect.has_no_working_sibling()),
    (Reason::MadeAtRunTime, |suspect| suspect.is_made_later()),
];

/// For one that was written after its target went.
const LATE_DOUBTS: filters!(Suspect) = &[
    (Reason::InExample, |suspect| suspect.is_example()),
    (Reason::MayBePublished, |suspect| suspect.path.starts_with('/') && layout::extension(suspect.path).is_none()),
];

pub struct Suspect<'a> {
    pub case: Case<'a>,
    /// Decoded.
    pub path: &'a str,
    /// Each reading's base and target.
    pub targets: &'a [(&'a str, String)],
    /// The one that history had, else the likeliest.
    pub target: &'a str,
    pub is_lost: bool,
}

impl Suspect<'_> {
    pub fn veto(&self) -> Option<Reason> {
        // An import is a word of its sentence, so what the sentence says of it counts.
        let disowned = self.case.disowned().filter(|reason| self.is_import() && *reason != Reason::SaidForbidden);
        disowned.or_else(|| first(VETOES, self))
    }

    pub fn doubt(&self, fault: &Fault) -> Option<Reason> {
        match (self.is_lost, fault.proof.written_before_removal) {
            (false, _) => first(DOUBTS, self),
            (true, Some(false)) => first(LATE_DOUBTS, self),
            (true, _) => None,
        }
    }

    /// "If `notes.md` exists, load it with @notes.md".
    fn is_asked_for(&self) -> bool {
        let Case { page, mention, .. } = self.case;
        page.same_as(mention).any(|other| page.stance(other) == Stance::Optional)
    }

    fn is_import(&self) -> bool {
        self.case.mention.form == Form::Import
    }

    fn has_namesake(&self) -> bool {
        !self.case.files.namesakes(self.case.mention.bare()).living.is_empty()
    }

    fn is_placeholder(&self) -> bool {
        let path = path_shape::split_root(self.path).1;
        // The line is part of a template for a page of the reader's own.
        self.case.page.line_has(self.case.mention, "{{#if ")
            || layout::stem(path).strip_prefix("page").is_some_and(|number| number.parse::<u8>().is_ok())
            || (layout::stem(path).starts_with("your") && layout::stem(path).ends_with("name"))
            || if self.is_import() {
                path_shape::is_placeholder(path)
            } else {
                path_shape::has_placeholder_syntax(path)
            }
    }

    /// `/guide/setup` is a page of a web site, and a lone word stands in for an address.
    fn names_a_file(&self) -> bool {
        match self.path.starts_with('/') {
            true => layout::is_prose(self.path),
            false => self.path.contains(['/', '.']) || self.path == "LICENSE" || self.is_import(),
        }
    }

    /// MyST fills in the text of `[](harbour.Berth)` from the thing that has this label.
    fn is_a_cross_reference(&self) -> bool {
        let before = self.case.page.around(self.case.mention, 4).0;
        before.ends_with("[](") && !before.ends_with("![](") && !layout::has_file_extension(self.path)
    }

    /// An `<example>` tag or the rest of a template holds it, or an instruction file labels it as an example.
    fn is_example(&self) -> bool {
        let stance = if self.is_import() { self.case.stance() } else { self.case.mention.place.implied };
        let is_prompt = self.case.document.purpose.is_some() || self.case.document.path.ends_with(".mdc");
        let sentence = self.case.page.sentence(self.case.mention);
        stance == Stance::Illustrative
            || (is_prompt && sentence.follows(&["example :", "eg", "eg ,"]))
            || sentence.opens_with(&["example :", "example sentence"])
    }

    /// A page that was copied from a web site into a skill links to that site's other pages.
    fn is_copied(&self) -> bool {
        let document = self.case.document;
        let is_site_page = layout::extension(self.path.trim_end_matches('/')).is_none()
            && (!self.path.ends_with('/') || self.path.starts_with("../"));
        let leaves_skill = document.skill.as_ref().is_some_and(|skill| {
            paths::file_name(&document.path) != "SKILL.md" && paths::below(skill, self.target).is_none()
        });
        document.is(Purpose::Routine) && (is_site_page || leaves_skill)
    }

    /// A generator makes pages of HTML, and few projects commit them.
    fn is_a_built_page(&self) -> bool {
        layout::extension(self.path) == Some("html")
    }

    /// A fragment of a README, or a page that is synced from elsewhere, has links that all count from another place.
    /// Those of a page that was moved did work once.
    fn has_no_working_sibling(&self) -> bool {
        let Case { document, page, files, past, .. } = self.case;
        let links = page.mentions.iter().filter(|other| other.kind == MentionKind::Link && other.form == Form::Link);
        let paths: FxHashSet<_> = links.take(*SAMPLED_LINKS.end()).map(|link| decoded(&link.text)).collect();
        let ever_worked = |path: &str| {
            let before_moves = past.earlier_names().filter_map(|(name, _)| paths::join(paths::parent(name), path));
            let now = super::targets(self.case, path).into_iter().map(|(_, target)| target);
            now.chain(before_moves).any(|target| files.was_ever(&target))
        };
        !document.folder().is_empty()
            && SAMPLED_LINKS.contains(&paths.len())
            && work_note::is_among_many(self.case)
            && !paths.iter().any(|path| ever_worked(path))
    }

    /// A manual's build often gathers its images in one folder, wherever the project keeps them.
    fn is_a_manuals_image(&self) -> bool {
        let Case { document, files, .. } = self.case;
        let is_in_a_chapter = document.path.matches('/').count() > 1 && !work_note::is_front_page(document);
        let is_served = || {
            (document.folder().contains('/') || !work_note::is_front_page(document))
                && ["docs", "public", "static"].iter().any(|folder| files.has_file(&paths::child(folder, self.path)))
        };
        matches!(layout::extension(self.path), Some("png" | "jpg" | "jpeg" | "gif" | "svg" | "webp"))
            && (is_in_a_chapter || is_served())
            && document.purpose.is_none()
            && !files.namesakes(paths::file_name(self.path)).living.is_empty()
    }

    /// A command's `@.planning/STATE.md` is read when it runs, in a folder that another command makes.
    fn is_made_later(&self) -> bool {
        self.case.document.is(Purpose::Routine)
            && self.is_import()
            && self.path.trim_start_matches("./").contains('/')
            && !self.targets.iter().any(|(_, target)| self.case.files.has(paths::parent(target)))
    }
}
