//! The dependencies that a forge holds itself, which cost a request for each issue that has some.

use futures_util::stream::{self, StreamExt, TryStreamExt};

use super::Forge;
use super::fault::{Fault, FaultKind};
use super::wire::{Issue, Item};
use crate::config::ForgeKind;
use crate::formats::session::issue_refs::Dependency;
use crate::model::Result;

/// Where the list does not say which issues have links, each is asked, but only in a project this small.
const MAX_ASKED_BLINDLY: usize = 300;

#[derive(Default)]
pub struct Links {
    pub dependencies: Vec<Dependency>,
    /// Why there may be more.
    pub unread: Option<String>,
}

impl Forge {
    pub fn links(&self, issues: &[Issue]) -> Result<Links> {
        let kind = self.kind();
        let can_ask = kind != ForgeKind::Gitlab || self.client.has_token();
        // A GitHub that has dependencies gives their count in the list, and so does a current GitLab.
        let ask_blindly = kind != ForgeKind::Github && issues.len() <= MAX_ASKED_BLINDLY;
        let unread = match kind {
            ForgeKind::Gitlab if !can_ask && issues.iter().any(|issue| issue.has_links == Some(true)) => {
                Some("GitLab shows its own issue links only with a token; set GITLAB_TOKEN".into())
            }
            ForgeKind::Gitea if !ask_blindly => Some(format!(
                "Gitea's own dependencies take a request for each issue, so they are not read past {MAX_ASKED_BLINDLY} open issues"
            )),
            _ => None,
        };
        let asked = issues.iter().filter(|issue| can_ask && issue.has_links.unwrap_or(ask_blindly));
        // GitHub asks for one request at a time.
        let at_once = if kind == ForgeKind::Github { 1 } else { 4 };
        let dependencies =
            self.wait(stream::iter(asked).map(|issue| self.links_of(issue)).buffered(at_once).try_concat())?;
        Ok(Links { dependencies, unread })
    }

    async fn links_of(&self, issue: &Issue) -> Result<Vec<Dependency>, Fault> {
        let path = match self.kind() {
            ForgeKind::Github => "dependencies/blocked_by",
            ForgeKind::Gitlab => "links",
            ForgeKind::Gitea => "dependencies",
        };
        let mut found = Vec::new();
        let take = |page: Vec<Item>| {
            let ours = page
                .into_iter()
                .filter(|other| other.home().is_none_or(|home| issue.home.as_ref().is_none_or(|own| *own == home)));
            found.extend(ours.filter_map(|other| match other.link_type.as_deref() {
                None | Some("is_blocked_by") => Some(Dependency { blocker: other.number, blocked: issue.number }),
                Some("blocks") => Some(Dependency { blocker: issue.number, blocked: other.number }),
                Some(_) => None,
            }));
        };
        match self.client.pages(self.list_url(&format!("issues/{}/{path}", issue.number), &[]), take).await {
            // Dependencies are switched off, or the issue went away since the list was read.
            Err(fault) if fault.kind != FaultKind::Absent => Err(fault),
            _ => Ok(found),
        }
    }
}
