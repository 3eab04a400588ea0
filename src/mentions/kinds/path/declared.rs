//! Paths that a tool reads from a document: a rule's patterns, Session Config's files, and the scripts of hooks.

use crate::formats::{layout, paths};
use crate::mentions::document::Purpose;
use crate::mentions::extract::{Form, Mention, SessionKey, Stance, path_shape};
use crate::mentions::facts::{Case, Fact, fixed_part};
use crate::mentions::kinds::removal::Removal;
use crate::mentions::reason::Reason;
use crate::mentions::ruling::{Fault, Loss, Ruling};
use crate::model::{Basis, Rule};
use crate::snapshot::Lookup;

/// A pattern counts from the rule's own folder or the root, and one without a `/` matches at any depth.
fn globs(case: Case, pattern: &Mention) -> Vec<String> {
    let glob = if pattern.text.contains('/') { pattern.text.to_string() } else { format!("**/{}", pattern.text) };
    let home = &*case.document.home;
    std::iter::once(home).chain((!home.is_empty()).then_some("")).filter_map(|base| paths::join(base, &glob)).collect()
}

fn matching_glob(case: Case, pattern: &Mention) -> Option<String> {
    globs(case, pattern).into_iter().find(|glob| case.files.has(glob) || case.files.matches_a_file(glob))
}

/// One of the patterns that say which files a rule or a skill is for.
pub fn pattern(case: Case, rule: Rule) -> Ruling {
    let Case { mention, files, .. } = case;
    if let Some(glob) = matching_glob(case, mention) {
        return Ruling::at(Reason::MatchesFiles, &glob);
    }
    if mention.place.implied == Stance::Optional {
        return Reason::AlwaysApplies.into();
    }
    let others = case.page.mentions.iter().take_while(|other| other.form == Form::Pattern);
    let never_loads = others.take(200).all(|other| matching_glob(case, other).is_none());
    // Beside patterns that still match, `**/*.js` is only a precaution.
    if !never_loads && fixed_part(&mention.text).is_empty() {
        return Reason::FileKind.into();
    }
    // Each release empties it.
    if fixed_part(&mention.text) == ".changeset" && files.has(".changeset") {
        return Reason::ComesAndGoes.into();
    }
    let mut gone: Vec<_> = globs(case, mention).iter().flat_map(|glob| files.past_matches(glob)).collect();
    gone.retain(|path| !files.is_ignored(path, false));
    if gone.is_empty() {
        return case.blind_spot().map_or(Reason::NeverHad.into(), |blind_spot| case.undecided(rule, blind_spot));
    }
    let noun = if case.document.is(Purpose::Rule) { "rule" } else { "skill" };
    let (reason, effect) = match never_loads {
        true => (Reason::MatchesNothing, format!(", so the {noun} never applies")),
        false => (Reason::OtherPatternsMatch, format!("; the {noun}'s other patterns still do")),
    };
    let moment = files.lost_at(&gone);
    let mut fault = Fault {
        advice: format!("Point the pattern at where those files are now, or delete the {noun}."),
        caused_by: case.said(moment).cause(moment),
        ..case.fault(rule, format!("`{}` no longer matches any file{effect}", mention.text), "matches no file")
    };
    fault.proof.loss = Some(Loss { removed_in: moment.commit, renamed_to: None });
    Ruling::faulty(reason, fault)
}

/// A file that Session Config names.
pub fn configured(case: Case, rule: Rule, key: SessionKey) -> Ruling {
    let (files, snapshot, text) = (case.files, case.scene.snapshot, &case.mention.text);
    let Some(target) = paths::join("", text).filter(|_| !text.starts_with(['/', '~'])) else {
        return Reason::LeavesProject.into();
    };
    if files.has(&target) || (path_shape::is_glob(&target) && files.matches_a_file(&target)) {
        return Ruling::at(Reason::Exists, &target);
    }
    // An ignored file is in no commit, so only the work tree can miss it.
    let is_ignored = files.is_ignored(&target, false);
    case.trail.note(Fact::ANYTHING);
    if snapshot.lookup(&target) != Lookup::Missing || (is_ignored && !snapshot.is_work_tree()) {
        return if is_ignored { Reason::GitIgnored } else { Reason::OutOfSight }.into();
    }
    let removal = Removal::of(case, &target, &[&target]);
    let mut fault = removal.fault(case, rule, |new| Some(new.to_owned()));
    fault.message = format!("`{text}`, which `{key}` names, does not exist");
    fault.proof.actual = "not found".into();
    fault.basis = is_ignored.then_some(Basis::Untracked);
    if fault.proof.replacement.is_none() {
        fault.advice = format!("Create the file, or take it out of `{key}`.");
    }
    if !files.is_lost(&target) {
        fault.caused_by = case.written().and_then(|written| written.commit);
    }
    Ruling::faulty(Reason::LeadsNowhere, fault)
}

/// Whether a word of a hook's command can only be a script of the project, which therefore has to be there.
pub fn is_script(case: Case) -> bool {
    let Case { mention, page, .. } = case;
    let is_rooted =
        path_shape::split_root(&mention.text).0.is_some() || page.around(mention, 30).0.contains("CLAUDE_PROJECT_DIR");
    // A plugin's hooks run in its users' projects.
    let is_ours = case.document.plugin.is_none() || path_shape::split_root(&mention.text).0.is_some();
    let is_built = layout::is_in(&mention.text, &["dist", "build", "bin", "out", "target"]);
    is_rooted
        && is_ours
        && !is_built
        && layout::is_code(&mention.text)
        && !path_shape::is_glob(path_shape::split_root(&mention.text).1)
}

pub fn missing_script(case: Case, target: &str) -> Ruling {
    let message = format!("`{}` is run by an agent tool, and does not exist", case.mention.text);
    let mut fault = case.fault(Rule::DEAD_PATH, message, "no such file");
    fault.advice = format!("Add `{target}`, or correct or remove the command.");
    fault.caused_by = case.written().and_then(|written| written.commit);
    fault.proof.target = Some(target.to_owned());
    Ruling::faulty(Reason::LeadsNowhere, fault)
}
