//! Packages that the instructions name and the manifests lack, and the other way round.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::confidence::{self, Support};
use super::files::{File, Life, Role, life_of};
use super::resolve::Version;
use super::{Audit, Report, manifests};
use crate::formats::instructions::manifest::Kind;
use crate::formats::instructions::{Mention, packages};
use crate::formats::paths;
use crate::git::search::Lexicon;
use crate::model::{Finding, Result, Rule};

#[derive(PartialEq, Eq, Hash)]
struct Claims(Arc<str>);

pub fn check_phantoms(audit: &Audit, report: &mut Report) -> Result<()> {
    const RULE: Rule = Rule::PHANTOM_TECHNOLOGY;
    if let Some(reason) = audit.blind_spot().filter(|_| !audit.manifests().0.is_empty()) {
        report.leave_all(RULE, reason);
    }
    let Some(lexicon) = audit.manifest_lexicon() else { return Ok(()) };
    for file in audit.files {
        for (key, mention) in
            claims(audit, file, &lexicon).iter().filter(|(key, _)| !audit.manifests().has_package(key))
        {
            // What a sibling package dropped says nothing of this one.
            let is_related = |path: &str| {
                paths::below(&file.home, path).is_some() || paths::below(paths::parent(path), &file.path).is_some()
            };
            let is_ours = |path: &str| is_related(path) && manifests::speaks_for(path, file);
            let term = manifests::package_term(key);
            let Some(loss) = audit.loss(&lexicon, term, is_ours) else {
                // The manifest that had it may be the one that cannot be read now.
                let turns = audit.history.map(|history| history.turns(&lexicon, term)).unwrap_or_default();
                audit
                    .manifests()
                    .leave_if_broken(RULE, report, |broken| turns.iter().any(|turn| turn.path == &*broken.path));
                continue;
            };
            let kind = Kind::of(loss.path);
            // Written after the loss, a skill is advice about the package in general, and a word is just a word.
            let needs_proof = file.role == Role::Routine || !packages::is_well_known(key);
            if (needs_proof && !audit.said_before(file, &mention.text, loss.number))
                || audit.manifests().leave_if_broken(RULE, report, |broken| Some(broken.kind) == kind)
            {
                continue;
            }
            let (name, actual) = (&mention.text, format!("{} dropped it, and no manifest lists it", loss.path));
            let finding =
                audit.reference(RULE, file, &mention.place, key, format!("`{name}` is named as in use, but {actual}"));
            let finding =
                finding.confidence(confidence::score(Support::Some, file.life, Support::Full)).caused_by(loss.commit);
            let fix = format!("Name what replaced `{name}`, or remove the mention.");
            report.add(
                finding
                    .with("referenced", name)
                    .with("actual", actual)
                    .with("manifest", loss.path)
                    .with("removed_in", loss.commit)
                    .fix(fix),
            );
        }
    }
    Ok(())
}

/// The packages that a file says are in use, by key, leaving out words that no manifest ever listed.
fn claims(audit: &Audit, file: &File, lexicon: &Arc<Lexicon>) -> Arc<Vec<(String, Mention)>> {
    let version = (Version(file.document.clone()), Arc::as_ptr(lexicon).addr());
    audit.cx.snapshot.memo().latest(Claims(file.path.clone()), version, || {
        let mentions = file.document.packages_in_use(|key| lexicon.may_have(manifests::package_term(key)));
        Arc::new(mentions.into_iter().map(|mention| (packages::key(&mention.text), mention)).collect())
    })
}

#[derive(PartialEq, Eq, Hash)]
struct Names(Arc<str>, String);

pub fn check_undocumented(audit: &Audit, report: &mut Report) -> Result<()> {
    let Some(first) = audit.files.first() else { return Ok(()) };
    let mut frameworks = BTreeMap::new();
    for present in audit.manifests().0.iter().filter(|present| life_of(&present.path) == Life::Living) {
        for package in present.manifest().into_iter().flat_map(|manifest| &manifest.dependencies) {
            for key in packages::names(package).into_iter().filter(|key| packages::is_framework(key)) {
                frameworks.entry(key).or_insert((package, &present.path));
            }
        }
    }
    for (key, (package, manifest)) in frameworks {
        let names_it = |file: &File| {
            let search = || file.document.names_package(&key);
            audit.cx.snapshot.memo().latest(
                Names(file.path.clone(), key.clone()),
                Version(file.document.clone()),
                search,
            )
        };
        if !audit.files.iter().any(names_it) {
            let message = format!("{manifest} depends on `{package}`, and no instruction file names it");
            let finding = Finding::new(Rule::UNDOCUMENTED_DEPENDENCY, Some(&first.path), package, message);
            let finding = finding.with("referenced", package).with("actual", "not named").with("manifest", manifest);
            report.add(
                finding
                    .basis(audit.cx.snapshot.basis(&first.path))
                    .fix(format!("Say in {} what `{package}` is used for.", first.path)),
            );
        }
    }
    Ok(())
}
