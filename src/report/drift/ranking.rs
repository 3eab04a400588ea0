//! The small charts beside each project, when a page has several.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::axis::Axis;
use crate::model::{Result, Time};
use crate::report::Scope;

const HEIGHT: i64 = 20;

/// A row of `drift/by-project`.
#[derive(Deserialize)]
struct Change {
    project: String,
    day: Time,
    change: i64,
}

/// Each project's open findings as an SVG path on a plot of 100 by 20, scaled to its own peak.
pub fn sparklines(scope: Scope, axis: Axis) -> Result<FxHashMap<String, String>> {
    let changes: Vec<Change> = scope.rows("drift/by-project")?;
    let projects = changes.chunk_by(|a, b| a.project == b.project);
    Ok(projects.map(|changes| (changes[0].project.clone(), sparkline(changes, axis))).collect())
}

fn sparkline(changes: &[Change], axis: Axis) -> String {
    let mut open = 0;
    let columns = changes.chunk_by(|a, b| axis.x(a.day).0 as i64 == axis.x(b.day).0 as i64);
    let levels: Vec<_> = columns
        .map(|column| {
            open += column.iter().map(|day| day.change).sum::<i64>();
            (axis.x(column[0].day).0 as i64, open)
        })
        .collect();
    let peak = levels.iter().map(|level| level.1).max().unwrap_or(0).max(1);
    let mut path = format!("M0 {HEIGHT}");
    for (x, open) in levels {
        let _ = write!(path, "H{x}V{}", HEIGHT - (open * HEIGHT + peak - 1) / peak);
    }
    path + "H100"
}
