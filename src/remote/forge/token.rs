//! The user's token for a forge. It is sent to that forge, and shown nowhere.

use std::process::Stdio;
use std::time::Duration;

use reqwest::header::HeaderValue;

use super::endpoint::{Endpoint, Variables};
use crate::config::ForgeKind;
use crate::model::{Error, Result};

const GH_TIMEOUT: Duration = Duration::from_secs(5);

/// It has no `Debug` or `Display`, so that it cannot be printed by accident.
pub struct Token {
    secret: String,
    /// A variable's name, or `gh auth token`.
    pub source: &'static str,
}

impl Token {
    pub async fn find(endpoint: &Endpoint, variables: Variables<'_>) -> Option<Self> {
        let set = endpoint
            .token_variables
            .iter()
            .find_map(|&source| Some(Self { secret: variables(source)?.trim().into(), source }));
        match set {
            None if endpoint.kind == ForgeKind::Github => Self::stored_by_gh(endpoint).await,
            set => set,
        }
    }

    async fn stored_by_gh(endpoint: &Endpoint) -> Option<Self> {
        let host =
            endpoint.base.port().map_or_else(|| endpoint.host().into(), |port| format!("{}:{port}", endpoint.host()));
        // A relative entry in PATH would find a `gh` that the audited repository holds.
        let folders = std::env::var_os("PATH")?;
        let mut programs = std::env::split_paths(&folders)
            .filter(|folder| folder.is_absolute())
            .map(|folder| folder.join(format!("gh{}", std::env::consts::EXE_SUFFIX)));
        let mut gh = tokio::process::Command::new(programs.find(|program| program.is_file())?);
        gh.args(["auth", "token", "--hostname", &host]).envs([("DO_NOT_TRACK", "1"), ("GH_NO_UPDATE_NOTIFIER", "1")]);
        let output =
            tokio::time::timeout(GH_TIMEOUT, gh.stdin(Stdio::null()).kill_on_drop(true).output()).await.ok()?.ok()?;
        let secret = String::from_utf8(output.stdout).ok()?.trim().to_owned();
        (output.status.success() && !secret.is_empty()).then_some(Self { secret, source: "`gh auth token`" })
    }

    pub fn header(&self) -> Result<HeaderValue> {
        let bad = |_| {
            Error::new(format!("the token from {} has characters that no token has", self.source))
                .hint("Copy it again.")
        };
        let mut header = HeaderValue::from_str(&format!("Bearer {}", self.secret)).map_err(bad)?;
        header.set_sensitive(true);
        Ok(header)
    }

    /// A reply without the token, should the server have echoed it. One too short to be real would match anywhere.
    pub fn redact(&self, reply: String) -> String {
        if self.secret.len() >= 6 && reply.contains(&self.secret) {
            reply.replace(&self.secret, "[token]")
        } else {
            reply
        }
    }
}
