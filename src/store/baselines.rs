//! What a grounding pass keeps beside its run: baselines, and the closeout's bytes.

use rusqlite::{OptionalExtension, params};

use super::rows::{from_json, json, parsed};
use super::sets::{Digest, Field, digest_fields};
use super::{ProjectId, Reader, Writer};
use crate::model::{Baseline, Result, RunId};

/// A digest of the row and of the run that took it: the same in every store that holds it.
pub(super) fn baseline_uid(run_uid: &str, baseline: &Baseline) -> String {
    let fields: [Field; 7] = [
        run_uid.into(),
        baseline.source.as_str().into(),
        baseline.extractor.as_str().into(),
        baseline.selector.as_deref().into(),
        baseline.taken_at.to_string().into(),
        json(&baseline.facts).into(),
        baseline.text.as_deref().into(),
    ];
    hex::encode(digest_fields("baseline", &fields))
}

pub(super) fn closeout_digest(path: Option<&str>, body: &str) -> Digest {
    digest_fields("closeout", &[path.into(), body.into()])
}

/// Reads `source, extractor, selector, taken_at, facts, text` from the start of a row.
pub(super) fn baseline(row: &rusqlite::Row) -> rusqlite::Result<Baseline> {
    Ok(Baseline {
        source: row.get(0)?,
        extractor: row.get(1)?,
        selector: row.get(2)?,
        taken_at: parsed(row, 3)?,
        facts: from_json(row, 4)?,
        text: row.get(5)?,
    })
}

impl Reader<'_> {
    /// A project's baselines, oldest first.
    pub fn baselines(self, project: ProjectId) -> Result<Vec<Baseline>> {
        let sql = "SELECT b.source, b.extractor, b.selector, b.taken_at, b.facts, b.text FROM baseline b JOIN run r ON r.id = b.run_id
                   WHERE b.project_id = ? ORDER BY b.taken_at, r.counter, b.id";
        Ok(self.connection.prepare(sql)?.query_map([project.0], baseline)?.collect::<Result<_, _>>()?)
    }

    /// The closeout that a run wrote, byte for byte.
    pub fn closeout(self, run: RunId) -> Result<Option<String>> {
        Ok(self
            .connection
            .query_row("SELECT body FROM closeout WHERE run_id = ?", [run.0], |row| row.get(0))
            .optional()?)
    }
}

impl Writer<'_> {
    pub fn add_baseline(&self, run: RunId, baseline: &Baseline) -> Result<()> {
        let mut select = self.connection.prepare_cached("SELECT project_id, uid FROM run WHERE id = ?")?;
        let (project, run_uid): (i64, String) = select.query_row([run.0], |row| row.try_into())?;
        let Baseline { source, extractor, selector, taken_at, facts, text } = baseline;
        let values = params![
            baseline_uid(&run_uid, baseline),
            project,
            run.0,
            source,
            extractor,
            selector,
            taken_at.to_string(),
            json(facts),
            text
        ];
        self.connection
            .prepare_cached("INSERT OR IGNORE INTO baseline VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(values)?;
        Ok(())
    }

    /// `path` is the file that it was written to, if any.
    pub fn keep_closeout(&self, run: RunId, path: Option<&str>, body: &str) -> Result<()> {
        self.connection.execute(
            "INSERT OR IGNORE INTO closeout VALUES (?, ?, ?, ?)",
            params![run.0, path, body, closeout_digest(path, body)],
        )?;
        Ok(())
    }
}
