//! A live audit: checks over one snapshot, recorded, and set against what was known before.

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::evaluate;
use super::recording::Live;
use super::{Engine, ground};
use crate::checks::Context;
use crate::config::{Options, ROOT_INSTRUCTION_FILES, Settings};
use crate::model::{Commit, CommitId, Error, Finding, FindingId, Kind, Result, Run, RunId, Time};
use crate::policy::{self, Decided};
use crate::snapshot::{Lookup, Progress, Snapshot};
use crate::store::{OpenEpisode, Reader};

pub struct Request<'a> {
    pub kinds: &'a [Kind],
    pub options: &'a Options,
    /// A revision to check in place of the work tree.
    pub at: Option<&'a str>,
    pub new_since: Option<&'a str>,
    /// Write the log entry, the ledger notes and the closeout.
    pub write: bool,
    /// For the log entry.
    pub strict: bool,
    pub progress: Progress<'a>,
}

#[derive(Default)]
pub struct Audit {
    pub runs: Vec<Checked>,
    /// The commits that findings name.
    pub commits: FxHashMap<CommitId, Commit>,
    /// The root instruction file, where findings about no file can be anchored.
    pub anchor: Option<&'static str>,
    /// The commit that was checked, unless it was the work tree.
    pub at: Option<CommitId>,
    pub warnings: Vec<String>,
    /// What could not be recorded or written. The results stand, and the exit code is 2.
    pub failures: Vec<Error>,
}

/// A run, with what history adds to it.
pub struct Checked {
    pub run: Run,
    /// `None` for the first run of its kind, and for one that was not recorded.
    pub change: Option<Change>,
    /// Under `--new-since`, the findings that are new.
    pub new: Option<FxHashSet<FindingId>>,
}

/// A run against the episodes that were open when it began.
#[derive(Default)]
pub struct Change {
    /// When each of those began.
    pub known: FxHashMap<FindingId, Time>,
    pub resolved: Vec<Finding>,
}

impl Audit {
    /// An audit that could not begin, in the shape of one that did.
    pub fn failed(kinds: &[Kind], error: &Error, now: Time) -> Self {
        Self {
            runs: kinds.iter().map(|&kind| Checked::new(policy::failed(kind, error, now))).collect(),
            ..Self::default()
        }
    }

    pub fn cause(&self, finding: &Finding) -> Option<&Commit> {
        self.commits.get(&finding.caused_by?)
    }

    /// The time of the commit that caused a finding, else when it was first seen.
    pub fn since(&self, checked: &Checked, finding: &Finding) -> Time {
        let first_seen = || checked.change.as_ref()?.known.get(&finding.id).copied();
        self.cause(finding).map(|commit| commit.committed_at).or_else(first_seen).unwrap_or(checked.run.as_of)
    }
}

impl Checked {
    pub fn new(run: Run) -> Self {
        Self { run, change: None, new: None }
    }

    /// Whether the gate looks at a finding at all.
    pub fn counts(&self, finding: &Finding) -> bool {
        self.new.as_ref().is_none_or(|new| new.contains(&finding.id))
    }

    fn set_against(&mut self, reader: Reader) -> Result<()> {
        let Some(before) = self.run.id.map(|id| reader.open_before(id)).transpose()?.flatten() else { return Ok(()) };
        let (decided, mut change) = (Decided::by(&self.run), Change::default());
        let found: FxHashSet<_> = self.run.findings.iter().map(|finding| finding.id).collect();
        for OpenEpisode { finding, target, since } in before {
            change.known.insert(finding.id, since);
            if !found.contains(&finding.id) && decided.covers_finding(&finding, target.as_ref()) {
                change.resolved.push(finding);
            }
        }
        change.resolved.sort_by(|a, b| (&a.path, a.line, &a.subject).cmp(&(&b.path, b.line, &b.subject)));
        self.change = Some(change);
        Ok(())
    }
}

impl Engine {
    pub fn audit(&mut self, request: &Request) -> Result<Audit> {
        let snapshot = match request.at {
            Some(revision) => Snapshot::at(&self.project, self.project.git("`--at`")?.resolve(revision)?)?,
            None => Snapshot::work_tree(&self.project)?,
        };
        let base = request.new_since.map(|revision| self.base_of(revision, &snapshot)).transpose()?;
        let settings = Settings::resolve(request.options, &snapshot)?;
        let cx = Context { snapshot: &snapshot, settings: &settings, now: self.now, progress: request.progress };
        let mut audit = Audit {
            anchor: ROOT_INSTRUCTION_FILES.into_iter().find(|file| snapshot.lookup(file) == Lookup::File),
            at: snapshot.commit().filter(|_| !snapshot.is_work_tree()),
            warnings: settings.warnings.clone(),
            ..Audit::default()
        };
        // git's status stats every file, so it runs beside the first check rather than after it.
        std::thread::scope(|scope| {
            scope.spawn(|| snapshot.status().is_ok());
            let mut live = None;
            for &kind in request.kinds {
                let checked = self.check(kind, cx, request, &mut live, &mut audit.failures);
                audit.runs.push(checked);
            }
        });
        audit.failures.dedup();
        if let Some(base) = base {
            self.mark_new(&mut audit, base, &snapshot, request);
        }
        let causes =
            audit.runs.iter().flat_map(|checked| &checked.run.findings).filter_map(|finding| finding.caused_by);
        let distinct: FxHashSet<_> = causes.collect();
        audit.commits = distinct
            .into_iter()
            .filter_map(|id| Some((id, self.project.repo()?.commit(id).ok()?.info.clone())))
            .collect();
        Ok(audit)
    }

    fn check(
        &mut self,
        kind: Kind,
        cx: Context,
        request: &Request,
        live: &mut Option<Result<Live>>,
        failures: &mut Vec<Error>,
    ) -> Checked {
        let write = request.write && cx.snapshot.is_work_tree();
        let (run, done) = if kind == Kind::Grounding {
            let mut pass = ground::evaluate(cx, || {
                let live =
                    live.get_or_insert_with(|| self.live(cx.snapshot, request.at)).as_ref().map_err(Clone::clone)?;
                let stored = self.read(|reader| {
                    reader.find_project(&live.checkout)?.map(|project| reader.baselines(project)).transpose()
                })?;
                Ok(stored.flatten().unwrap_or_default())
            });
            let done = self.when_it_applies(pass.run.applies, cx, request, live, |engine, live| {
                engine.finish_grounding(&mut pass, live, write)
            });
            (pass.run, done)
        } else {
            let mut run = evaluate(kind, cx);
            let done = self.when_it_applies(run.applies, cx, request, live, |engine, live| {
                engine.record(&mut run, live, |_, _| Ok(()))
            });
            if kind == Kind::Staleness && write {
                failures.extend(self.append_log_entry(&mut run, request.strict).err());
            }
            (run, done)
        };
        let mut checked = Checked::new(run);
        let compared = done.and_then(|()| {
            if checked.run.id.is_some() { self.read(|reader| checked.set_against(reader)).map(drop) } else { Ok(()) }
        });
        failures.extend(compared.err());
        checked
    }

    fn when_it_applies(
        &mut self,
        applies: bool,
        cx: Context,
        request: &Request,
        live: &mut Option<Result<Live>>,
        work: impl FnOnce(&mut Self, &Live) -> Result<()>,
    ) -> Result<()> {
        if !applies {
            return Ok(());
        }
        let live = live.get_or_insert_with(|| self.live(cx.snapshot, request.at)).as_ref().map_err(Clone::clone)?;
        work(self, live)
    }

    /// A recorded run, as its audit saw it.
    pub fn recall(&self, id: Option<RunId>) -> Result<(crate::store::StoredRun, Audit)> {
        self.read_history(|reader| {
            let id = id.or(reader.last_run()?).ok_or_else(|| self.no_history())?;
            let mut stored = reader.run(id)?;
            let blank = Run::new(stored.run.kind, stored.run.as_of);
            let mut checked = Checked::new(std::mem::replace(&mut stored.run, blank));
            checked.set_against(reader)?;
            let commits = reader.commits(checked.run.commits.iter().copied())?;
            let at = stored.commit.filter(|_| !stored.dirty);
            Ok((stored, Audit { runs: vec![checked], commits, at, ..Audit::default() }))
        })
    }
}
