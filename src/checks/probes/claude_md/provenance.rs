//! Skills, commands and agents that were not written about this project.
//!
//! A skill for a framework says `tailwind.config.js` or `apps/web` of projects in general. That this project once had
//! such a path is chance, so the finding is deferred.

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{File, Role};
use super::{Audit, REFERENCE_RULES, confidence};
use crate::formats::instructions::{Stance, path_shape, skills};
use crate::formats::paths;
use crate::model::{Finding, Outcome, Rule};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Own,
    /// Most of the paths that it names were never here.
    General,
    Installed,
}

pub fn defer_borrowed(audit: &Audit, outcome: &mut Outcome) {
    let Outcome { findings, warnings, .. } = outcome;
    let is_ours = |file: &File| file.role != Role::Routine || audit.cx.settings.project.include.matches(&file.path);
    let (mut skills, mut skill_of) = (FxHashMap::<&str, Vec<&File>>::default(), FxHashMap::default());
    let is_judged =
        |finding: &Finding| finding.confidence > confidence::DOUBTFUL && REFERENCE_RULES.contains(&finding.rule);
    if !findings.iter().any(is_judged) {
        return;
    }
    for file in audit.files.iter().filter(|file| !is_ours(file)) {
        let skill = file.skill().unwrap_or(&file.path);
        skills.entry(skill).or_default().push(file);
        skill_of.insert(&*file.path, skill);
    }
    let mut origins = FxHashMap::default();
    for finding in findings.iter_mut().filter(|finding| is_judged(finding)) {
        let Some(&skill) = finding.path.as_deref().and_then(|path| skill_of.get(path)) else { continue };
        let reason = match *origins.entry(skill).or_insert_with(|| origin(audit, skill, &skills[skill], warnings)) {
            Origin::Installed => "the skill was installed from elsewhere",
            Origin::General if is_chance(finding) => "most paths that the file names were never in this project",
            _ => continue,
        };
        *finding = finding.clone().confidence(confidence::DOUBTFUL).with("doubt", reason);
    }
}

/// Nothing shows that the writer knew of the thing that the project had.
fn is_chance(finding: &Finding) -> bool {
    let was_written_later = finding.evidence.get("written_before_removal").is_some_and(|before| before == false);
    finding.rule == Rule::PHANTOM_TECHNOLOGY || (was_written_later && finding.subject.matches('/').count() < 4)
}

fn origin(audit: &Audit, skill: &str, files: &[&File], warnings: &mut Vec<String>) -> Origin {
    if files.first().is_some_and(|file| is_recorded(audit, &file.home, paths::file_name(skill), warnings)) {
        return Origin::Installed;
    }
    let (known, unknown) = count_paths(audit, skill, files);
    let is_at_home = known >= 3 && known > unknown;
    match files.iter().any(|file| file.document.is_published && paths::file_name(&file.path) == "SKILL.md") {
        true if !is_at_home => Origin::Installed,
        _ if unknown >= 3 && unknown > known => Origin::General,
        _ => Origin::Own,
    }
}

fn is_recorded(audit: &Audit, home: &str, name: &str, warnings: &mut Vec<String>) -> bool {
    skills::RECORDS.into_iter().any(|(file, read)| {
        let path = paths::child(home, file);
        let Some(parsed) = audit.cx.snapshot.parsed(&path, read).transpose() else { return false };
        let names = parsed.as_deref().ok().and_then(Option::as_ref);
        let warning = format!("{path} cannot be parsed, so the skills that it lists count as the project's own");
        if names.is_none() && !warnings.contains(&warning) {
            warnings.push(warning);
        }
        names.is_some_and(|names| names.iter().any(|known| known == name))
    })
}

/// How many of the paths that a skill names outside itself the project has or had, and how many it never had.
fn count_paths(audit: &Audit, skill: &str, files: &[&File]) -> (usize, usize) {
    let Some(history) = audit.history.filter(|history| history.is_complete()) else { return (0, 0) };
    let (mut seen, mut known, mut unknown) = (FxHashSet::default(), 0, 0);
    for file in files {
        for mention in file.document.paths.iter().filter(|mention| !mention.is_link()) {
            let path = mention.bare();
            let is_precise = path.contains('/')
                && !path.starts_with(['/', '.'])
                && (path_shape::has_file_extension(path) || mention.text.ends_with('/'))
                && !path_shape::is_placeholder(path);
            if !is_precise || !seen.insert(path) || audit.has(&paths::child(skill, path)) {
                continue;
            }
            if history.ending_in(path).next().is_some() {
                known += 1;
            } else if file.document.stance(&mention.place) <= Stance::Illustrative {
                unknown += 1;
            }
        }
    }
    (known, unknown)
}
