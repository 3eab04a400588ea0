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
const MAX_BLOCKER_PAGES: usize = 50;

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
        let linked = match self.linked_issues(issue.number).await {
            // Dependencies are switched off, or the issue went away since the list was read.
            Err(fault) if fault.kind == FaultKind::Absent => Vec::new(),
            linked => linked?,
        };
        let is_ours = |other: &Item| other.home().zip(issue.home.as_ref()).is_none_or(|(theirs, ours)| theirs == *ours);
        let dependency = |other: Item| match other.link_type.as_deref() {
            None | Some("is_blocked_by") => Some(Dependency { blocker: other.number, blocked: issue.number }),
            Some("blocks") => Some(Dependency { blocker: issue.number, blocked: other.number }),
            Some(_) => None,
        };
        Ok(linked.into_iter().filter(is_ours).filter_map(dependency).collect())
    }

    async fn linked_issues(&self, number: u64) -> Result<Vec<Item>, Fault> {
        let path = match self.kind() {
            ForgeKind::Github => "dependencies/blocked_by",
            ForgeKind::Gitlab => "links",
            ForgeKind::Gitea => return self.gitea_blockers(number).await,
        };
        let mut found = Vec::new();
        self.client
            .pages(self.list_url(&format!("issues/{number}/{path}"), &[]), |page: Vec<Item>| found.extend(page))
            .await?;
        Ok(found)
    }

    /// Gitea cuts this one list into pages and sends no `Link` header, so only a page with nothing new ends it.
    async fn gitea_blockers(&self, number: u64) -> Result<Vec<Item>, Fault> {
        let mut found: Vec<Item> = Vec::new();
        for page in 1..=MAX_BLOCKER_PAGES {
            let url = self.list_url(&format!("issues/{number}/dependencies"), &[("page", &page.to_string())]);
            let mut listed = self.client.one::<Option<Vec<Item>>>(url).await?.unwrap_or_default();
            listed.retain(|new| !found.iter().any(|known| known.number == new.number && known.home() == new.home()));
            if listed.is_empty() {
                return Ok(found);
            }
            found.extend(listed);
        }
        Err(self.client.failed(&format!("lists blockers of #{number} without end"), "Check any proxy in front of it."))
    }
}
