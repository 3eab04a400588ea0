//! The file that `--config` names, which takes the place of the project's `driftbook.toml` in every snapshot.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::formats::project_config::{self, ProjectConfig};
use crate::formats::text;
use crate::model::{Error, OrFail, Result};
use crate::snapshot::{PARSE_LIMIT, Project};

#[derive(Debug)]
pub struct GivenConfig {
    /// Canonical.
    pub file: PathBuf,
    /// Its project path, if it is in the project.
    pub path: Option<String>,
    /// Of its text, whatever its line ends. It is part of a replay's identity.
    pub digest: String,
    pub config: Arc<ProjectConfig>,
}

impl GivenConfig {
    /// A relative path counts from the current folder, unless only the project root has it.
    pub fn read(file: &Path, project: &Project) -> Result<Self> {
        let name = file.display().to_string();
        let hint = |error: Error| error.hint("`--config` takes a file with the keys of driftbook.toml.");
        let from_root = project.root().join(file);
        let file = if !file.exists() && from_root.exists() { &from_root } else { file };
        let found = file.metadata().or_fail(|| format!("cannot read {name}")).map_err(hint)?;
        if !found.is_file() || found.len() > PARSE_LIMIT {
            return Err(hint(Error::new(format!("{name} is not a regular file of at most {} MiB", PARSE_LIMIT >> 20))));
        }
        let file = dunce::canonicalize(file).or_fail(|| format!("cannot read {name}"))?;
        let bytes = std::fs::read(&file).or_fail(|| format!("cannot read {name}"))?;
        let text = text::from_bytes(&bytes).map_err(|bad| bad.in_file(&name).hint("Save it as UTF-8 text."))?;
        let config = project_config::parse(&text);
        let config = config.map_err(|bad| bad.in_file(&name).hint("Correct that line, and run it again."))?;
        let digest = hex::encode(&Sha256::digest(text)[..8]);
        Ok(Self { path: project.relative(&file), file, digest, config: Arc::new(config) })
    }

    /// For messages.
    pub fn name(&self) -> String {
        self.path.clone().unwrap_or_else(|| self.file.display().to_string())
    }
}
