//! The project's forge, opened at most once in a run and only when a probe asks for it.

use std::cell::OnceCell;

use crate::checks::Context;
use crate::formats::remote_url::RemoteUrl;
use crate::model::{Basis, Error, Outcome, Result, Target};
use crate::remote::forge::{Forge, Hints};

pub struct Hosting<'a> {
    cx: Context<'a>,
    own: OnceCell<Result<Forge>>,
}

impl<'a> Hosting<'a> {
    pub fn new(cx: Context<'a>) -> Self {
        Self { cx, own: OnceCell::new() }
    }

    /// An error unless this run may use the network.
    pub fn online(&self) -> Result<()> {
        match (self.cx.settings.options.offline, self.cx.snapshot.is_work_tree()) {
            (true, _) => Err(Error::new("offline")),
            (_, false) => Err(Error::new("a forge shows the present, not a past commit")),
            _ => Ok(()),
        }
    }

    /// The forge of the `origin` remote.
    pub fn own(&self) -> Result<&Forge> {
        let open = || {
            self.online()?;
            let remote = self.remote().ok_or_else(|| Error::new("no git remote"))?;
            self.beside(&remote.path)
        };
        self.own.get_or_init(open).as_ref().map_err(Clone::clone)
    }

    /// Another project on the same forge.
    pub fn beside(&self, path: &str) -> Result<Forge> {
        let (remote, session) = (self.remote(), &self.cx.settings.session);
        let hints = Hints {
            remote_host: remote.as_ref().and_then(|remote| remote.host.as_deref()),
            vcs: session.vcs.as_ref().and_then(|name| name.parse().ok()),
            gitlab_host: session.gitlab_host.as_deref(),
        };
        Forge::open(self.cx.settings.options, hints, path)
    }

    /// The project at a remote's address, which may be on another forge.
    pub fn at(&self, remote: &RemoteUrl) -> Result<Forge> {
        if self.remote().is_some_and(|own| own.host == remote.host) {
            return self.beside(&remote.path);
        }
        Forge::open(
            self.cx.settings.options,
            Hints { remote_host: remote.host.as_deref(), ..Hints::default() },
            &remote.path,
        )
    }

    fn remote(&self) -> Option<RemoteUrl> {
        self.cx.snapshot.repo()?.remote()
    }

    /// Runs a probe of the project's own forge. Whatever goes wrong there is a skip, which resolves nothing.
    pub fn probe(&self, check: fn(Context, &Forge, Target) -> Result<Outcome>) -> Outcome {
        let chosen = self.cx.settings.options.forge_url.is_some();
        remote_outcome(self.own().and_then(|forge| check(self.cx, forge, Target { name: forge.name(), chosen })))
    }
}

pub fn remote_outcome(result: Result<Outcome>) -> Outcome {
    let mut outcome = result.unwrap_or_else(|error| Outcome::skipped(error.reason()));
    outcome.findings.iter_mut().for_each(|finding| finding.basis = Basis::Remote);
    outcome
}
