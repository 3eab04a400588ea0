//! Accepting a finding, in `driftbook.toml`.

use super::Engine;
use crate::edit::{self, Edited};
use crate::formats::{project_config, waiver_entry};
use crate::model::{Day, Error, Result, Waiver};

impl Engine {
    /// Waives the one finding that `id` means. Waiving it again replaces the reason and the date.
    pub fn waive(&self, id: &str, reason: &str, until: Option<Day>) -> Result<Waiver> {
        if let Some(past) = until.filter(|until| *until < self.now.day()) {
            return Err(Error::new(format!("`--until {past}` is in the past"))
                .hint("Give the last day on which the waiver should hold."));
        }
        let mut matches = self.matches(id)?;
        // Part of a path is enough to ask why, but too loose to accept a finding by.
        matches.retain(|finding| {
            finding.id.to_string().starts_with(id) || finding.subject == id || finding.path.as_deref() == Some(id)
        });
        matches.dedup_by_key(|finding| finding.id);
        let [finding] = &matches[..] else {
            let ids: Vec<_> =
                matches.iter().take(5).map(|finding| format!("{} ({})", finding.id, finding.subject)).collect();
            let hint = if ids.is_empty() {
                "`driftbook audit` shows each finding's id.".into()
            } else {
                format!("Give one id: {}.", ids.join(", "))
            };
            return Err(
                Error::new(format!("`{id}` means {} findings, and a waiver is for one", matches.len())).hint(hint)
            );
        };
        let waiver = Waiver {
            rule: finding.rule,
            path: finding.path.clone(),
            subject: finding.subject.clone(),
            reason: reason.into(),
            until,
            line: 0,
        };
        let add = |text: Option<&str>| {
            let added = waiver_entry::put(text.unwrap_or_default(), &waiver, self.now.day());
            added
                .map(Some)
                .map_err(|bad| bad.in_file(project_config::FILE).hint("Correct that line, and run it again."))
        };
        match edit::rewrite(&self.project, project_config::FILE, add)? {
            Edited::LeftOut(why) => Err(Error::new(why)),
            Edited::Written | Edited::Unchanged => Ok(waiver),
        }
    }
}
