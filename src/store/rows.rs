//! The model's values as stored rows, and back.

use std::str::FromStr;

use rusqlite::Row;
use rusqlite::types::Type;
use serde::{Serialize, de::DeserializeOwned};

use super::sets::{Field, Table};
use crate::model::{Coverage, Finding, Observation, ProbeRun, Rule};

pub(super) const PROBES: Table = Table { name: "probe_row", columns: &["probe", "status", "reason"] };
pub(super) const COVERAGE: Table = Table { name: "coverage_row", columns: &["rule", "status", "reason", "scope"] };
pub(super) const OBSERVATIONS: Table =
    Table { name: "observation_row", columns: &["subject", "probe", "state", "reason", "evidence"] };
pub(super) const FINDINGS: Table = Table {
    name: "finding_row",
    columns: &[
        "finding_id",
        "probe",
        "rule",
        "severity",
        "confidence",
        "standing",
        "path",
        "line",
        "subject",
        "message",
        "fix",
        "evidence",
        "caused_by",
        "basis",
    ],
};

/// The stored name of an enum's value.
pub(super) fn name(value: impl Into<&'static str>) -> Field<'static> {
    Field::from(value.into())
}

pub(super) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn misread(column: usize, error: impl std::error::Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, Box::new(error))
}

pub(super) fn parsed<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(
    row: &Row,
    column: usize,
) -> rusqlite::Result<T> {
    row.get_ref(column)?.as_str()?.parse().map_err(|error| misread(column, error))
}

pub(super) fn parsed_if_set<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(
    row: &Row,
    column: usize,
) -> rusqlite::Result<Option<T>> {
    row.get_ref(column)?.as_str_or_null()?.map(|_| parsed(row, column)).transpose()
}

pub(super) fn from_json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str_or_null()?.unwrap_or("null"))
        .map_err(|error| misread(column, error))
}

pub(super) fn of_probe(probe: &ProbeRun) -> [Field<'_>; 3] {
    [name(probe.name), name(probe.status), probe.reason.as_deref().into()]
}

pub(super) fn probe(row: &Row) -> rusqlite::Result<ProbeRun> {
    Ok(ProbeRun { name: parsed(row, 0)?, status: parsed(row, 1)?, reason: row.get(2)? })
}

pub(super) fn of_coverage(coverage: &Coverage) -> [Field<'_>; 4] {
    [coverage.rule.name.into(), name(coverage.status), coverage.reason.as_deref().into(), json(&coverage.scope).into()]
}

pub(super) fn coverage(row: &Row) -> rusqlite::Result<Coverage> {
    let reason: Option<String> = row.get(2)?;
    Ok(Coverage {
        rule: Rule::stored(row.get_ref(0)?.as_str()?),
        status: parsed(row, 1)?,
        reason: reason.map(Into::into),
        scope: from_json(row, 3)?,
    })
}

pub(super) fn of_observation(seen: &Observation) -> [Field<'_>; 5] {
    [
        seen.subject.as_str().into(),
        name(seen.probe),
        name(seen.state),
        seen.reason.as_deref().into(),
        seen.evidence.as_ref().map(json).into(),
    ]
}

pub(super) fn observation(row: &Row) -> rusqlite::Result<Observation> {
    let reason: Option<String> = row.get(3)?;
    Ok(Observation {
        subject: row.get(0)?,
        probe: parsed(row, 1)?,
        state: parsed(row, 2)?,
        reason: reason.map(Into::into),
        evidence: from_json(row, 4)?,
    })
}

pub(super) fn of_finding(finding: &Finding) -> [Field<'_>; 14] {
    [
        finding.id.to_string().into(),
        name(finding.probe),
        finding.rule.name.into(),
        name(finding.severity),
        i64::from(finding.confidence).into(),
        name(finding.standing),
        finding.path.as_deref().into(),
        finding.line.map(i64::from).into(),
        finding.subject.as_str().into(),
        finding.message.as_str().into(),
        Field::from(&*finding.fix),
        json(&finding.evidence).into(),
        finding.caused_by.map(|commit| commit.to_string()).into(),
        name(finding.basis),
    ]
}

pub(super) fn finding(row: &Row) -> rusqlite::Result<Finding> {
    Ok(Finding {
        id: parsed(row, 0)?,
        probe: parsed(row, 1)?,
        rule: Rule::stored(row.get_ref(2)?.as_str()?),
        severity: parsed(row, 3)?,
        confidence: row.get(4)?,
        standing: parsed(row, 5)?,
        path: row.get(6)?,
        line: row.get(7)?,
        subject: row.get(8)?,
        message: row.get(9)?,
        fix: row.get::<_, String>(10)?.into(),
        evidence: from_json(row, 11)?,
        caused_by: parsed_if_set(row, 12)?,
        basis: parsed(row, 13)?,
    })
}
