//! Where a project is hosted, and who owns each of its files.

use std::collections::BTreeMap;

use crate::config::{ForgeKind, Options};
use crate::formats::codeowners::{CodeOwners, Dialect};
use crate::formats::{paths, text};
use crate::git::{Mode, Repo};
use crate::model::{CommitId, Result, Role, Run};
use crate::remote::forge::Site;
use crate::store::{FileFacts, ProjectId, Stamp, Writer};

/// GitHub reads no larger file.
const LARGEST: u64 = 3 << 20;

/// For a host whose name does not tell, `--forge` does, or the files that only one forge reads.
pub fn site(repo: &Repo, commit: Option<CommitId>, options: &Options) -> Option<Site> {
    let signs = [(".gitlab-ci.yml", ForgeKind::Gitlab), (".gitea", ForgeKind::Gitea), (".forgejo", ForgeKind::Gitea)];
    let by_files = || {
        let top = repo.commit(commit?).ok()?.tree;
        signs.into_iter().find(|(path, _)| matches!(repo.entry(top, path), Ok(Some(_)))).map(|(_, kind)| kind)
    };
    let variables = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    Site::of(&repo.remote()?, repo.prefix(), options.forge.or_else(by_files), &variables)
}

/// A commit's `CODEOWNERS`.
pub struct Owners<'r> {
    repo: &'r Repo,
    rules: Option<CodeOwners>,
}

impl<'r> Owners<'r> {
    pub fn at(repo: &'r Repo, commit: CommitId, site: Option<&Site>) -> Result<Self> {
        let known = site.and_then(|site| match site.forge {
            ForgeKind::Github => Some(Dialect::Github),
            ForgeKind::Gitlab => Some(Dialect::Gitlab),
            ForgeKind::Gitea => None,
        });
        // A mirror keeps the file where the first forge wants it.
        let dialects = known.into_iter().chain([Dialect::Github, Dialect::Gitlab]);
        let top = repo.commit(commit)?.tree;
        for file in dialects.flat_map(Dialect::files) {
            let Some(entry) = repo.entry(top, file)?.filter(|entry| entry.mode == Mode::File) else { continue };
            if repo.blob_size(entry.id)? > LARGEST {
                break;
            }
            let text = repo.blob(entry.id, |bytes| text::to_lf(&text::decode_any(bytes)).into_owned())?;
            let own = known.filter(|dialect| dialect.files().contains(&file));
            let dialect = own.unwrap_or_else(|| Dialect::suggested_by(file, &text));
            return Ok(Self { repo, rules: Some(CodeOwners::parse(&text, dialect)) });
        }
        Ok(Self { repo, rules: None })
    }

    pub fn of(&self, path: &str) -> Vec<&str> {
        self.rules.as_ref().map(|rules| rules.of(&paths::child(self.repo.prefix(), path))).unwrap_or_default()
    }
}

/// Records the owners and the last edit of the runs' documents, and the owners of their other files with findings.
/// Where git lacks an object, what the store knows already stands.
pub fn record_files(
    writer: &Writer,
    project: ProjectId,
    repo: &std::sync::Arc<Repo>,
    stamp: &Stamp,
    site: Option<&Site>,
    runs: &[Run],
) -> Result<()> {
    let Some(commit) = stamp.commit else { return Ok(()) };
    let Ok(owners) = Owners::at(repo, commit, site) else { return Ok(()) };
    let documents = runs.iter().flat_map(|run| &run.documents);
    let documents = documents.filter(|document| matches!(document.role, Role::Instruction | Role::Living));
    let findings = runs.iter().filter(|_| owners.rules.is_some()).flat_map(|run| &run.findings);
    let mut files: BTreeMap<&str, bool> =
        findings.filter_map(|finding| Some((finding.path.as_deref()?, false))).collect();
    files.extend(documents.map(|document| (&*document.path, true)));
    let history = std::cell::LazyCell::new(|| repo.history(commit).ok());
    // A shallow clone's first commit seems to add every file.
    let edited = |path| history.as_ref()?.last_change(path).filter(|change| !repo.is_shallow_boundary(change.commit));
    let facts = files.into_iter().map(|(path, is_document)| FileFacts {
        path,
        owners: owners.of(path),
        edited: is_document.then(|| edited(path)).flatten().map(|change| (change.commit, change.time)),
    });
    writer.set_files(project, stamp, facts)
}
