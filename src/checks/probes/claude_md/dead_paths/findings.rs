//! What is said of a dead path: the message, the fix, the evidence and the confidence.

use super::{COMMON_NAMES, Past, RULE, Suspect};
use crate::checks::probes::claude_md::confidence::{self, Support};
use crate::checks::probes::claude_md::files::Role;
use crate::checks::probes::claude_md::resolve::{self, Reading};
use crate::formats::instructions::{Form, Stance, listed, path_shape};
use crate::formats::paths;
use crate::model::Finding;

impl<'a> Suspect<'a> {
    /// A link or an import to a file that history never had.
    pub(super) fn broken_promise(&self) -> Option<Finding> {
        let text = &self.mention.text;
        // `/guide/setup` is a page of a web site, and a lone word stands in for an address.
        let names_a_file = if text.starts_with('/') {
            path_shape::is_document(text)
        } else {
            text.contains(['/', '.']) || text == "LICENSE"
        };
        if !self.mention.is_link()
            || !names_a_file
            || path_shape::is_placeholder(&self.mention.path())
            || !self.could_be_dead()
        {
            return None;
        }
        // Cursor finds `@name.ts` wherever the file is.
        if self.mention.form == Form::Import && self.file.role != Role::Memory && !self.living_bases().is_empty() {
            return None;
        }
        let kind = if self.mention.form == Form::Import { "import of" } else { "link to" };
        // A page that was copied from a web site into a skill links to that site's other pages.
        let is_site_page = path_shape::extension(text.trim_end_matches('/')).is_none()
            && (!text.ends_with('/') || text.starts_with("../"));
        let leaves_skill = self.file.skill().is_some_and(|skill| {
            paths::file_name(&self.file.path) != "SKILL.md"
                && paths::below(skill, &self.unresolved.readings[0].target).is_none()
        });
        let is_copied = self.file.role == Role::Routine && (is_site_page || leaves_skill);
        // A command's `@.planning/STATE.md` is read when it runs, in a folder that another command makes.
        let has_folder = |reading: &Reading| self.audit.has(paths::parent(&reading.target));
        let is_made_later = self.file.role == Role::Routine
            && self.mention.form == Form::Import
            && text.trim_start_matches("./").contains('/')
            && !self.unresolved.readings.iter().any(has_folder);
        let is_doubtful = is_copied || is_made_later || self.stance() == Stance::Illustrative;
        let confidence = if is_doubtful {
            confidence::DOUBTFUL
        } else {
            confidence::score(Support::Full, self.file.life, Support::None)
        };
        let reading = &self.unresolved.readings[0];
        let finding =
            self.finding(format!("The {kind} `{text}` leads nowhere"), &reading.target).confidence(confidence);
        let fix = match self.only_namesake() {
            Some(path) => format!(
                "If it means `{path}`, write `{}`; otherwise add the file or remove the reference.",
                resolve::relative(&reading.base, path)
            ),
            None => format!("Add `{}`, or correct or remove the reference.", reading.target),
        };
        Some(finding.with("actual", "no such file").fix(fix))
    }

    /// The one file of the project that has the mention's name.
    fn only_namesake(&self) -> Option<&'a str> {
        let name = Some(paths::file_name(self.bare())).filter(|name| !listed(COMMON_NAMES, &name.to_lowercase()))?;
        let mut living = self.audit.history?.ending_in(name).filter(|path| self.audit.has(path));
        living.next().filter(|_| living.next().is_none())
    }

    fn finding(&self, message: String, target: &str) -> Finding {
        self.audit.reference(RULE, self.file, &self.mention.place, &self.mention.text, message).with("target", target)
    }

    pub(super) fn undecided(&self, reason: &str) -> Finding {
        let message = format!("`{}` does not exist, and history cannot say whether it once did", self.mention.text);
        let finding = self.finding(message, &self.unresolved.readings[0].target).confidence(confidence::DOUBTFUL);
        finding.with("actual", "no such file").fix(format!("Check it against the whole history: {reason}."))
    }

    pub(super) fn removed(&self, past: &Past, specific: Support) -> Finding {
        let (audit, text) = (self.audit, &self.mention.text);
        let commit = past.removal.map(|change| change.commit);
        let renamed =
            commit.and(audit.history).and_then(|history| history.successor(past.target, |path| audit.has(path)));
        let (actual, fix) = match (&renamed, self.only_namesake()) {
            (Some(new), _) => (
                format!("was renamed to `{new}`"),
                format!("Write `{}`.", self.replacement(past, new).as_ref().unwrap_or(new)),
            ),
            _ if path_shape::is_glob(text) => (
                "no longer matches any file".into(),
                "Point the pattern at where those files are now, or remove it.".into(),
            ),
            _ if commit.is_none() => {
                ("is deleted in the work tree".into(), "Restore it, or update the text in the same commit.".into())
            }
            (_, Some(path)) => (
                "was removed".into(),
                format!("If `{path}` took its place, name that; otherwise remove the reference."),
            ),
            _ => ("was removed".into(), "Remove the reference, or name what took its place.".to_owned()),
        };
        let history = if past.base.is_some() { Support::Full } else { Support::Some };
        let mut finding = self.finding(format!("`{text}` {actual}"), past.target).with("actual", actual).fix(fix);
        // A code sample still teaches when the file that it was taken from is gone.
        // So does a skill's sample, and the end of a path is too little to tell that from a reference.
        let is_vague = self.file.role == Role::Routine && past.base.is_none() && self.bare().contains('/');
        let is_sample = (self.mention.form == Form::Caption || is_vague) && renamed.is_none();
        finding = finding
            .confidence(if is_sample {
                confidence::DOUBTFUL
            } else {
                confidence::score(specific, self.file.life, history)
            })
            .caused_by(commit)
            .with("removed_in", commit);
        match renamed.as_ref().and_then(|new| self.replacement(past, new)) {
            Some(replacement) => finding.with("renamed_to", renamed).with("replacement", replacement),
            None => finding.with("renamed_to", renamed),
        }
    }

    /// The new name in the mention's own style, where putting it in place of the old is all that is needed.
    fn replacement(&self, past: &Past, new: &str) -> Option<String> {
        let text = &self.mention.text;
        let base =
            past.base.or_else(|| past.target.strip_suffix(self.bare()).map(|base| base.trim_end_matches('/')))?;
        let is_exact = self.mention.is_link() || self.mention.after_cd.is_some() || text.starts_with("../");
        let path =
            if is_exact || paths::below(base, new).is_some() { resolve::relative(base, new) } else { new.to_owned() };
        let start = ["./", "/"]
            .into_iter()
            .find(|start| text.starts_with(start) && !path.starts_with("../"))
            .unwrap_or_default();
        let end = if text.ends_with('/') { "/" } else { "" };
        (self.mention.form != Form::Diagram && !path.is_empty() && !path.contains(' '))
            .then(|| format!("{start}{path}{end}"))
    }
}
