//! The drift page: one HTML file that makes no request.

mod axis;
mod chart;
mod library;
mod ranking;
mod summary;
mod timeline;

use askama::Template;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::json;

use self::axis::{Axis, Percent};
use self::chart::{Chart, HEIGHT};
use self::library::LatestRun;
use self::summary::{Sight, Summary};
use self::timeline::Timeline;
use super::escape::Prose;
use super::gaps::{self, Gap};
use super::rows::{self, Claim, Project, Source, TimeToFix};
use super::tally::{Tone, WORST_FIRST};
use super::{Scope, render, words};
use crate::model::{CommitId, FindingId, Kind, Origin, Result, Severity, Status, Time, count};

const SIZE_LIMIT: usize = 2_000_000;
/// The most rows of any one list, unless the page would then be too large.
const MOST_ROWS: usize = 1000;
const MOST_BARS: usize = 300;

/// A row of `drift/findings`.
#[derive(Deserialize)]
struct Open {
    project: String,
    id: FindingId,
    severity: Severity,
    rule: String,
    path: Option<String>,
    line: Option<u32>,
    since: Time,
    message: Prose,
    fix: Prose,
    caused_by: Option<CommitId>,
    author: Option<String>,
    commit_subject: Option<String>,
}

impl Open {
    /// What the severity column sorts by.
    fn rank(&self) -> u8 {
        self.severity as u8
    }
}

#[derive(Template)]
#[template(path = "drift/page.html", escape = "page")]
struct Page {
    title: String,
    now: Time,
    projects: Vec<Project>,
    several: bool,
    summary: Summary,
    sight: Sight,
    time_to_fix: Option<TimeToFix>,
    /// `None` while all runs are of one moment.
    chart: Option<Chart>,
    sparklines: FxHashMap<String, String>,
    timeline: Timeline,
    findings: Vec<Open>,
    claims: Vec<Claim>,
    libraries: Vec<LatestRun>,
    sources: Vec<Source>,
    gaps: Vec<Gap>,
    /// The most rows of any one list.
    most: usize,
}

pub fn html(scope: Scope) -> Result<String> {
    let mut page = Page::read(scope)?;
    loop {
        let html = render(&page)?;
        if html.len() < SIZE_LIMIT || page.most == 0 {
            return Ok(html);
        }
        page.most /= 2;
        page.findings.truncate(page.most);
        page.timeline.episodes.truncate(page.most);
    }
}

impl Page {
    fn read(scope: Scope) -> Result<Self> {
        let projects = scope.projects()?;
        let (summary, several) = (Summary::of(&projects), projects.len() > 1);
        let axis = axis_for(&summary, scope.now);
        let (latest, gaps): (Vec<LatestRun>, _) = (scope.rows("drift/latest")?, gaps::read(scope, None)?);
        let claims: Vec<Claim> = scope.rows("contradicted-claims")?;
        Ok(Self {
            title: rows::title(&projects),
            now: scope.now,
            several,
            sight: sight(&latest, &gaps),
            time_to_fix: scope.rows("time-to-fix")?.into_iter().next(),
            chart: (!summary.is_one_moment())
                .then(|| Chart::read(scope, axis, summary.episodes, !several))
                .transpose()?,
            sparklines: if several { ranking::sparklines(scope, axis)? } else { FxHashMap::default() },
            timeline: Timeline::read(scope, last_credible(&summary, scope.now), MOST_BARS)?,
            findings: scope.rows_with("drift/findings", json!({ "limit": MOST_ROWS }))?,
            claims: claims.into_iter().filter(|claim| claim.waived == 0).collect(),
            libraries: latest.into_iter().filter(|run| run.kind == Kind::Staleness).collect(),
            sources: scope.rows("source-health")?,
            most: MOST_ROWS,
            projects,
            summary,
            gaps,
        })
    }

    /// The values of one column of the findings, for its filter.
    fn choices(&self, column: &str) -> std::collections::BTreeSet<&str> {
        self.findings.iter().map(|open| if column == "rule" { &*open.rule } else { &*open.project }).collect()
    }

    fn has_failed(&self, project: &Project) -> bool {
        self.gaps.iter().any(|gap| gap.is_failure() && gap.projects.contains(&project.project))
    }

    /// A project's open findings as the parts of a bar, on the scale of the longest.
    fn bar(&self, project: &Project) -> Vec<(Severity, Percent, Percent)> {
        let longest = self.projects.iter().map(|project| project.tally.total()).max().unwrap_or(0);
        let part = |(severity, number)| {
            (severity, Percent::of(project.tally.at_least(severity) - number, longest), Percent::of(number, longest))
        };
        project.tally.parts().into_iter().map(part).collect()
    }

    /// Every severity's count, and its bar on the scale of the longest.
    fn by_severity(&self) -> [(Severity, i64, Percent); 5] {
        let open = self.summary.open;
        let longest = open.parts().iter().map(|part| part.1).max().unwrap_or(0);
        WORST_FIRST.map(|severity| (severity, open.of(severity), Percent::of(open.of(severity), longest)))
    }
}

fn sight(latest: &[LatestRun], gaps: &[Gap]) -> Sight {
    if !latest.iter().any(LatestRun::has_result) {
        Sight::Blind
    } else if gaps.iter().any(Gap::is_failure) || latest.iter().any(|run| run.status == Status::Error) {
        Sight::Partial
    } else {
        Sight::Clear
    }
}

/// A commit can claim any date, and one from the far future would squeeze the real history into a pixel.
fn last_credible(summary: &Summary, now: Time) -> Time {
    summary.last_run.min(Time::from_unix(now.unix() + 2 * 365 * 86_400))
}

/// Most projects are far older than their instruction files, so a long empty beginning is left out.
fn axis_for(summary: &Summary, now: Time) -> Axis {
    let last = last_credible(summary, now);
    let lead_in = summary.first_opened.map(|first| {
        let room = ((last.unix() - first.unix()) / 8).max(14 * 86_400);
        Time::from_unix(first.unix() - room)
    });
    Axis::new(lead_in.map_or(summary.first_run, |start| start.max(summary.first_run)), last)
}
