//! A case is one mention with all that may be asked about it.

use std::sync::Arc;

use super::definitions::Definitions;
use super::files::Files;
use super::past::{Moment, Past, Said};
use super::scene::Scene;
use super::source::Source;
use super::trail::{Fact, Trail};
use crate::formats::text::Edit;
use crate::formats::{layout, paths};
use crate::mentions::document::Document;
use crate::mentions::extract::{Mention, Page, Stance};
use crate::mentions::reason::Reason;
use crate::mentions::ruling::{Fault, Fix, Gap, Proof, Ruling, Support};
use crate::model::Rule;

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub document: &'a Document,
    pub page: &'a Page,
    pub mention: &'a Mention,
    pub files: Files<'a>,
    pub past: &'a Past<'a>,
    pub manifests: Definitions<'a>,
    pub source: Source<'a>,
    /// Whoever reads this directly must note on the trail what the verdict then rests on.
    pub scene: &'a Scene<'a>,
    pub trail: &'a Trail,
}

impl<'a> Case<'a> {
    pub fn new(past: &'a Past<'a>, page: &'a Page, mention: &'a Mention) -> Self {
        let Past { scene, trail, document, .. } = *past;
        let (files, manifests, source) =
            (Files { scene, trail }, Definitions { scene, trail }, Source { scene, trail });
        Self { document, page, mention, files, past, manifests, source, scene, trail }
    }

    /// Whether `claude-md-audit` has a rule for the mention.
    pub fn is_core(&self) -> bool {
        self.document.is_core && self.mention.is_core
    }

    pub fn stance(&self) -> Stance {
        self.page.stance(self.mention)
    }

    /// The reason to pass over the mention, if the text does not claim that the thing is there.
    pub fn disowned(&self) -> Option<Reason> {
        match self.stance() {
            Stance::Asserted | Stance::Illustrative => None,
            Stance::Style => Some(Reason::ShowsStyle),
            Stance::Forbidden => Some(Reason::SaidForbidden),
            Stance::Elsewhere => Some(Reason::SaidElsewhere),
            Stance::Optional => Some(Reason::SaidOptional),
            Stance::Made => Some(Reason::SaidMade),
            Stance::Gone => Some(Reason::SaidGone),
        }
    }

    /// The mention's bytes, as an earlier version of the document would have them.
    fn words(&self) -> &str {
        let written = self.page.written(self.mention);
        Some(written.trim_start_matches("./")).filter(|words| !words.is_empty()).unwrap_or(written)
    }

    /// When the document first had the mention, against the moment at which its target went.
    pub fn said(&self, moment: Moment) -> Said {
        self.past.said(self.words(), self.mention.kind, moment)
    }

    /// The change that wrote the mention. `None` if git lacks the versions that would tell.
    pub fn written(&self) -> Option<Moment> {
        self.past.written(self.words(), self.mention.kind, 0).filter(|written| {
            // A shallow clone's first commit only seems to have written everything.
            !written
                .commit
                .zip(self.scene.snapshot.repo())
                .is_some_and(|(commit, repo)| repo.is_shallow_boundary(commit))
        })
    }

    /// Why "the project never had that path" cannot be told from "it once did", if it cannot.
    pub fn blind_spot(&self) -> Option<Reason> {
        self.trail.note(Fact::COMPLETENESS);
        self.scene.blind_spot()
    }

    /// The ruling on a mention that a blind spot hides.
    pub fn undecided(&self, rule: Rule, blind_spot: Reason) -> Ruling {
        (blind_spot == Reason::MissingObjects).then(|| self.trail.note_lack());
        self.left(rule, blind_spot, self.scene.cause_of(blind_spot))
    }

    /// The ruling on a mention that a rule had to leave undecided.
    pub fn left(&self, rule: Rule, reason: Reason, cause: String) -> Ruling {
        self.left_as(&self.mention.text, rule, reason, cause)
    }

    /// The same, where a finding's subject would not be the mention's text.
    pub fn left_as(&self, subject: &str, rule: Rule, reason: Reason, cause: String) -> Ruling {
        Ruling { gap: Some(Arc::new(Gap { rule, subject: subject.to_owned(), cause })), ..reason.into() }
    }

    /// Whether a manifest is the project's own, as the document sees it, and not that of a sample or a trial.
    pub fn speaks_for(&self, manifest: &str) -> bool {
        let is_aside = layout::is_sample(manifest)
            || layout::is_trial(manifest)
            || layout::is_archived(manifest)
            || manifest.contains("_templates/");
        !is_aside || paths::below(paths::parent(manifest), &self.document.path).is_some()
    }

    /// A fault whose subject is the mention, with full confidence and no cause yet.
    pub fn fault(&self, rule: Rule, message: String, actual: impl Into<String>) -> Fault {
        let subject = self.mention.text.to_string();
        Fault {
            rule,
            proof: Proof { referenced: subject.clone(), actual: actual.into(), ..Proof::default() },
            subject,
            message,
            advice: rule.fix.to_owned(),
            confidence: self.confidence(Support::Full, Support::Full),
            caused_by: None,
            basis: None,
            fix: None,
        }
    }

    /// 40, plus what the mention's precision, the document's standing and history each add.
    pub fn confidence(&self, precision: Support, history: Support) -> u8 {
        let standing = if self.document.is_sample() { Support::Some } else { Support::Full };
        40 + precision as u8 + standing as u8 + history as u8
    }

    /// The fix that puts `new` in place of the last `old` in the mention. `None` if it is not written that way there.
    pub fn fix(&self, old: &str, new: &str, is_certain: bool) -> Option<Fix> {
        let start = self.mention.span.start as usize + self.page.written(self.mention).rfind(old)?;
        (old != new).then(|| Fix { edit: Edit { range: start..start + old.len(), text: new.to_owned() }, is_certain })
    }
}
