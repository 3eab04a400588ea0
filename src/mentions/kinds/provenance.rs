//! Documents that may not have been written about this project.
//!
//! A skill for a framework says `tailwind.config.js` or `apps/web` of projects in general. That this project once had
//! such a path is chance, so the mention is doubtful.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::work_note::{self, Size};
use super::{copied, moved_out};
use crate::formats::{layout, paths, skill_lock};
use crate::mentions::document::{Document, Purpose};
use crate::mentions::extract::{Form, Stance, path_shape};
use crate::mentions::facts::{Case, Fact};
use crate::mentions::reason::{Reason, filters, first};
use crate::mentions::ruling::{Fault, Ruling};
use crate::model::{MentionKind, Verdict};
use crate::snapshot::Snapshot;

struct Suspect<'a> {
    case: Case<'a>,
    fault: &'a Fault,
}

const FILTERS: filters!(Suspect) = &[
    (Reason::InstalledSkill, |suspect| suspect.is_routine() && suspect.is_installed()),
    (Reason::GeneralSkill, |suspect| suspect.is_routine() && suspect.is_chance() && suspect.is_general()),
    (Reason::SamplePage, |suspect| suspect.is_sample()),
    (Reason::DatedEntry, |Suspect { case, .. }| !case.is_core() && case.page.is_dated(case.mention)),
    // An agent reads the text as it is written.
    (Reason::UnusedDefinition, |Suspect { case, .. }| {
        case.document.purpose.is_none() && case.page.is_unused_definition(case.mention)
    }),
    (Reason::OtherClone, |Suspect { case, .. }| {
        let is_run = case.mention.kind == MentionKind::Command || case.mention.program.is_some();
        is_run && moved_out::is_run_in_another_clone(*case)
    }),
    (Reason::InResults, |Suspect { case, .. }| {
        case.mention.kind == MentionKind::Path && case.page.heads_figures(case.mention)
    }),
    (Reason::EarlierVersion, |suspect| suspect.is_about_code() && work_note::is_of_an_earlier_version(suspect.case)),
    (Reason::Caveat, |suspect| suspect.is_about_code() && work_note::has_caveat(suspect.case)),
    (Reason::WorkLog, |suspect| suspect.is_about_code() && work_note::reads_as_one(suspect.case)),
    (Reason::UnkeptPage, |suspect @ Suspect { case, .. }| {
        let is_weak_link = || !suspect.was_true() && work_note::size(*case) == Size::Sprawling;
        (suspect.is_about_code() || is_weak_link()) && work_note::is_unkept(*case)
    }),
    // A task is there to be run, wherever it is written down.
    (Reason::SeldomEdited, |suspect @ Suspect { case, .. }| {
        suspect.is_about_code() && case.mention.kind != MentionKind::Command && work_note::is_seldom_edited(*case)
    }),
    (Reason::InSubrepo, |suspect| copied::is_in_a_subrepo(suspect.case)),
    (Reason::CameWithLicence, |suspect| !suspect.was_true() && copied::came_with_a_licence(suspect.case)),
];

/// Makes a broken mention doubtful if its document speaks against it.
pub fn weigh(case: Case, ruling: Ruling) -> Ruling {
    let fault = ruling.fault.as_deref().filter(|_| ruling.verdict() == Verdict::Broken && !case.document.is_chosen());
    let doubt = fault.and_then(|fault| first(FILTERS, &Suspect { case, fault }));
    Ruling { reason: doubt.unwrap_or(ruling.reason), ..ruling }
}

/// Whether an installer's record lists a document's skill as fetched. `warn` is told of a record that cannot be read.
pub fn is_fetched(snapshot: &Snapshot, document: &Document, mut warn: impl FnMut(String)) -> bool {
    let Some(skill) = document.skill.as_deref().filter(|_| !document.is_chosen()) else { return false };
    skill_lock::RECORDS.into_iter().any(|(file, read)| {
        let path = paths::child(&document.home, file);
        let Some(parsed) = snapshot.parsed(&path, read).transpose() else { return false };
        let names = parsed.as_deref().ok().and_then(Option::as_ref);
        if names.is_none() {
            warn(format!("{path} cannot be parsed, so the skills that it lists count as the project's own"));
        }
        names.is_some_and(|names| names.iter().any(|known| known == paths::file_name(skill)))
    })
}

#[derive(PartialEq, Eq, Hash)]
struct PathCounts(Arc<str>);

impl Suspect<'_> {
    fn is_about_code(&self) -> bool {
        let mention = self.case.mention;
        !matches!(mention.form, Form::Link | Form::Url) && mention.kind != MentionKind::SelfUrl
    }

    fn was_true(&self) -> bool {
        self.fault.proof.loss.is_some() && self.fault.proof.written_before_removal != Some(false)
    }

    fn is_routine(&self) -> bool {
        self.case.document.is(Purpose::Routine)
    }

    /// A skill that an agent tool finds in its own folder, with a publisher's frontmatter, and that knows little here.
    fn is_installed(&self) -> bool {
        let (Case { document, scene, trail, .. }, skill) = (self.case, self.skill());
        skill_lock::RECORDS.iter().for_each(|(file, _)| trail.note(Fact::content(&paths::child(&document.home, file))));
        let main = paths::child(skill, "SKILL.md");
        trail.note(Fact::content(&main));
        let mut pages = scene.entries_at(&main).filter_map(|entry| entry.page.as_ref()?.as_ref().ok());
        let is_published = document.reason == Reason::AgentFile && pages.any(|page| page.opening.is_published);
        // Spec Kit writes its commands into a project under its own name.
        is_fetched(scene.snapshot, document, drop)
            || paths::file_name(skill).starts_with("speckit")
            || (is_published && !matches!(self.path_counts(), (known, unknown) if known >= 3 && known > unknown))
    }

    /// Nothing shows that the writer knew of the thing that the project had.
    fn is_chance(&self) -> bool {
        let is_late =
            self.fault.proof.written_before_removal == Some(false) && self.fault.subject.matches('/').count() < 4;
        match self.case.mention.kind {
            MentionKind::Package => true,
            MentionKind::Path | MentionKind::Link => is_late,
            _ => false,
        }
    }

    fn is_general(&self) -> bool {
        matches!(self.path_counts(), (known, unknown) if unknown >= 3 && unknown > known)
    }

    /// An example may well describe another project, unless history shows that it meant this one. A page of sample
    /// sessions was only ever true of its day.
    fn is_sample(&self) -> bool {
        let (document, proof) = (self.case.document, &self.fault.proof);
        let is_transcript =
            ["example.md", "examples.md"].iter().any(|name| document.path.to_lowercase().ends_with(name));
        let is_unproven = proof.loss.is_none() || self.fault.confidence < 70;
        match document.purpose {
            Some(_) => {
                let is_sample = document.is_sample() || paths::file_name(&document.path).starts_with("example-");
                is_transcript || (is_sample && is_unproven)
            }
            // Markdown that is there to be parsed or rendered links to made-up pages.
            None if ["_example.md", "_sample.md"].iter().any(|end| document.path.ends_with(end)) => true,
            None if document.folder().ends_with("-sample") && proof.loss.is_none() => true,
            None => is_transcript && self.case.mention.kind == MentionKind::Path,
        }
    }

    fn skill(&self) -> &str {
        self.case.document.skill.as_deref().unwrap_or(&self.case.document.path)
    }

    /// How many of the paths that the skill names outside itself the project has or had, and how many it never had.
    fn path_counts(&self) -> (usize, usize) {
        let (scene, skill) = (self.case.scene, self.skill());
        self.case.trail.note(Fact::ANY_NAME);
        scene.entries_at(skill).for_each(|entry| self.case.trail.note(Fact::content(&entry.document.path)));
        let Some(history) = scene.history.filter(|history| history.is_complete()) else { return (0, 0) };
        scene.memo.get(PathCounts(skill.into()), || {
            let (mut seen, mut known, mut unknown) = (FxHashSet::default(), 0, 0);
            for page in scene.entries_at(skill).filter_map(|entry| entry.page.as_ref()?.as_ref().ok()) {
                for mention in page.mentions.iter().filter(|mention| mention.kind == MentionKind::Path) {
                    let path = mention.bare();
                    let is_precise = path.contains('/')
                        && !path.starts_with(['/', '.'])
                        && (layout::has_file_extension(path) || mention.text.ends_with('/'))
                        && !path_shape::is_placeholder(path);
                    if !is_precise || !seen.insert(path) || scene.listing.has(&paths::child(skill, path)) {
                        continue;
                    }
                    if history.ending_in(path).next().is_some() {
                        known += 1;
                    } else if page.stance(mention) <= Stance::Illustrative {
                        unknown += 1;
                    }
                }
            }
            (known, unknown)
        })
    }
}
