//! A git remote's address in any of its spellings, reduced to a host and a path. Credentials are dropped.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RemoteUrl {
    /// In lower case, without a port. `None` for a remote on this machine.
    pub host: Option<String>,
    /// `owner/name` or `group/subgroup/name`, without `.git`. For a remote on this machine, its last folder.
    pub path: String,
    /// For an http or https remote, its scheme, host and port.
    pub origin: Option<String>,
}

impl RemoteUrl {
    pub fn parse(address: &str) -> Option<Self> {
        let address = address.trim();
        let mut origin = None;
        let (host, path) = if address.contains("://") {
            let url = url::Url::parse(address).ok()?;
            let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy().into_owned();
            origin = ["http", "https"].contains(&url.scheme()).then(|| url.origin().ascii_serialization());
            (url.host_str().map(str::to_lowercase), path)
        } else {
            // `user@host:path`, where a single letter before the colon is a Windows drive.
            let after_user =
                address.rsplit_once('@').filter(|(_, rest)| rest.contains(':')).map_or(address, |(_, rest)| rest);
            match after_user.split_once(':') {
                Some((host, path)) if host.len() > 1 && !host.contains('/') => {
                    (Some(host.to_lowercase()), path.to_owned())
                }
                _ => (None, address.replace('\\', "/")),
            }
        };
        let path = path.trim_matches('/');
        let path = path.strip_suffix(".git").unwrap_or(path).trim_end_matches(['/', '.']);
        let path = if host.is_some() { path } else { super::paths::file_name(path) };
        (!path.is_empty()).then(|| Self { host, path: path.to_owned(), origin })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_the_same_project_and_no_secret() {
        for address in
            ["git@Example.test:a/b.git", "https://me:secret@example.test/a/b/", "ssh://git@example.test:22/a/b.git"]
        {
            let origin = address.starts_with("https").then(|| "https://example.test".into());
            let expected = RemoteUrl { host: Some("example.test".into()), path: "a/b".into(), origin };
            assert_eq!(RemoteUrl::parse(address), Some(expected));
        }
        assert_eq!(RemoteUrl::parse("/srv/app/.git"), Some(RemoteUrl { host: None, path: "app".into(), origin: None }));
    }
}
