//! Replaying one commit: the live checks over its snapshot, at its own time and with its own configuration.

use std::sync::Arc;

use sha2::{Digest, Sha256};
use strum::VariantArray;

use super::Engine;
use super::evaluate::evaluate_all;
use super::ownership::{record_files, site};
use super::place::{checkout, present_config};
use super::recording::{add_commits, sync_tags};
use crate::checks::probes;
use crate::config::{Options, Settings, Switch};
use crate::git::Repo;
use crate::model::{Branch, CommitId, Kind, Origin, RULES_VERSION, Result, Rule, Run, Status, Time};
use crate::policy;
use crate::remote::forge::Site;
use crate::snapshot::{Project, Snapshot};
use crate::store::{PROVISIONAL, ProjectId, Reader, Stamp, Writer};

/// Replays the commits of one branch.
pub struct Replayer {
    project: Arc<Project>,
    pub repo: Arc<Repo>,
    options: Options,
    project_id: ProjectId,
    site: Option<Site>,
    branch: Branch,
    recorded_at: Time,
    /// For each kind, a digest that has been fed all of a uid but the commit.
    identities: Vec<(Kind, Sha256)>,
}

/// The runs of one commit, not yet recorded.
pub struct Replayed {
    pub runs: Vec<Run>,
    commit: CommitId,
    stamp: Stamp,
    /// git lacked an object. Such runs get other uids, so that the commit is tried again once it is fetched.
    is_provisional: bool,
}

/// `tip` is the newest commit that will be replayed.
pub fn replayer(engine: &mut Engine, tip: CommitId, branch: Branch, options: &Options) -> Result<Replayer> {
    let repo = engine.project.git("a replay")?.clone();
    let config = present_config(engine)?;
    let root = repo.history(tip)?.first_parents().next().filter(|_| !repo.is_shallow());
    let checkout = checkout(engine, &config, root);
    let site = site(&repo, Some(tip), options);
    let (project_id, name) = engine.store()?.write(|writer| {
        let project = writer.project(&checkout, &branch)?;
        sync_tags(writer, project, &repo, config.tag_pattern.as_ref())?;
        site.iter().try_for_each(|site| writer.set_site(project, site))?;
        Ok((project, writer.reader().project_name(project)?))
    })?;
    let mut options = Options { offline: true, ..options.clone() };
    // Today's waivers are for findings that most past commits lack.
    options.disable.extend(options.config.is_some().then_some(Switch::Rule(Rule::UNUSED_WAIVER)));
    let identity = |kind: Kind| {
        let parts = serde_json::json!([name, branch, kind, options.recorded(kind), repo.is_shallow(), RULES_VERSION]);
        (kind, Sha256::new_with_prefix(parts.to_string()))
    };
    let identities = Kind::VARIANTS.iter().copied().map(identity).collect();
    Ok(Replayer {
        project: engine.project.clone(),
        repo,
        options,
        project_id,
        site,
        branch,
        recorded_at: engine.now,
        identities,
    })
}

/// The checks that apply to a commit, as of `now`.
pub fn check_commit(
    project: &Arc<Project>,
    commit: CommitId,
    kinds: &[Kind],
    options: &Options,
    now: Time,
) -> Result<Vec<Run>> {
    let snapshot = Snapshot::at(project, commit)?;
    Ok(evaluate_all(kinds, &snapshot, &Settings::resolve(options, &snapshot)?, now))
}

impl Replayer {
    /// The same on every machine, so that two machines' replays merge into one.
    pub fn uid(&self, commit: CommitId, kind: Kind, is_provisional: bool) -> String {
        let identity = self.identities.iter().find(|(known, _)| *known == kind).map(|(_, digest)| digest.clone());
        let digest =
            identity.unwrap_or_default().chain_update(commit.as_bytes()).chain_update([u8::from(is_provisional)]);
        hex::encode(&digest.finalize()[..16])
    }

    /// A commit's runs are recorded together, and the probe run is always among them.
    pub fn is_recorded(&self, reader: Reader, commit: CommitId) -> Result<bool> {
        reader.has_run(&self.uid(commit, Kind::Probe, false))
    }

    /// Any thread may call this, a little before [`Self::replay`].
    pub fn prepare(&self, commit: CommitId) {
        Snapshot::at(&self.project, commit).iter().for_each(probes::prepare);
    }

    /// A commit that cannot be checked gives an `error` run.
    pub fn replay(&self, commit: CommitId) -> Result<Replayed> {
        let now = self.repo.commit(commit)?.info.committed_at;
        let checked = check_commit(&self.project, commit, Kind::VARIANTS, &self.options, now);
        let mut runs = checked.unwrap_or_else(|error| vec![policy::failed(Kind::Probe, &error, now)]);
        // Any probe may have asked the history, whose answers hold only if it has the trees of every commit.
        let is_history_partial = self.repo.history(commit)?.require_trees_after(None).is_err();
        runs.iter_mut().filter(|run| run.kind == Kind::Probe).for_each(|run| run.lacks_objects |= is_history_partial);
        let is_provisional = runs.iter().any(|run| run.lacks_objects);
        for run in runs.iter_mut().filter(|_| is_provisional) {
            run.settings.insert(PROVISIONAL.into(), true.into());
            if run.lacks_objects && run.status != Status::Error {
                let missing = self.repo.missing("git lacks objects that this commit's checks need");
                (run.status, run.reason) = (Status::Error, Some(missing.reason()));
            }
        }
        let stamp = Stamp {
            origin: Origin::Backfill,
            commit: Some(commit),
            position: self.repo.position(commit)?,
            branch: self.branch.clone(),
            dirty: false,
            shallow: self.repo.is_shallow(),
            recorded_at: self.recorded_at,
        };
        Ok(Replayed { runs, commit, stamp, is_provisional })
    }

    /// Returns how many runs were new.
    pub fn record(&self, writer: &mut Writer, batch: &[Replayed]) -> Result<usize> {
        let named = batch
            .iter()
            .flat_map(|replayed| replayed.runs.iter().flat_map(|run| &run.commits).chain([&replayed.commit]));
        add_commits(writer, self.project_id, &self.repo, named.copied())?;
        let mut added = 0;
        for Replayed { runs, commit, stamp, is_provisional } in batch {
            for run in runs {
                let id = writer.record(self.project_id, &self.uid(*commit, run.kind, *is_provisional), run, stamp)?;
                added += usize::from(id.is_some());
            }
        }
        if let Some(last) = batch.last() {
            record_files(writer, self.project_id, &self.repo, &last.stamp, self.site.as_ref(), &last.runs)?;
        }
        Ok(added)
    }

    /// A commit's recorded replay: the final one, else the provisional one.
    pub fn recorded(&self, reader: Reader, commit: CommitId) -> Result<Vec<Run>> {
        let is_provisional = !self.is_recorded(reader, commit)?;
        let ids = Kind::VARIANTS
            .iter()
            .filter_map(|&kind| reader.run_with_uid(&self.uid(commit, kind, is_provisional)).transpose());
        ids.map(|id| Ok(reader.run(id?)?.run)).collect()
    }
}
