//! Telling a redirect to a login page from a page that moved. A login page's text would otherwise read as drift.

use url::Url;

use crate::formats::kb::page::Page;

const LOGIN: &[&str] = &["login", "signin", "logon", "servicelogin"];
/// These also name pages of documentation, so they count only with a query, which carries the way back.
const GATEWAY: &[&str] = &["auth", "oauth", "oauth2", "authorize", "sso", "saml", "session", "sessions", "accounts"];
/// Below one of these, a page named `login` is about logging in.
const MANUAL: &[&str] =
    &["doc", "docs", "documentation", "guide", "guides", "manual", "reference", "cli", "commands", "help", "learn"];
/// A longer page with a password field is an article with a login box beside it.
const FORM_BYTES: usize = 1500;
const PROMPT_BYTES: usize = 200;

/// What the address of a redirect shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Ordinary,
    /// Only the page itself can tell.
    NamedLogin,
    Login,
}

/// The first label of the host and each part of the path, without punctuation or extension.
fn words(url: &Url) -> impl Iterator<Item = String> {
    let parts = url.host_str().into_iter().chain(url.path().split('/'));
    parts.map(|part| part.split('.').next().unwrap_or_default().replace(['-', '_'], "").to_ascii_lowercase())
}

fn has(url: &Url, known: &[&str]) -> bool {
    words(url).any(|word| known.contains(&word.as_str()))
}

pub fn classify(cited: &Url, target: &Url) -> Target {
    let has_new_query = target.query().is_some() && target.query() != cited.query();
    let was_about_login =
        cited.as_str().to_ascii_lowercase().replace(['-', '_'], "").contains("login") || has(cited, LOGIN);
    let is_login_host = words(target).next().is_some_and(|label| LOGIN.contains(&label.as_str()));
    if has_new_query && (has(target, LOGIN) || has(target, GATEWAY) && !has(cited, GATEWAY)) {
        Target::Login
    } else if was_about_login || !has(target, LOGIN) {
        Target::Ordinary
    } else if is_login_host {
        Target::Login
    } else {
        Target::NamedLogin
    }
}

/// Whether the page at which redirects ended is a login page. `is_named` says that one of their addresses suggested so.
pub fn is_login_page(url: &Url, page: &Page, is_named: bool) -> bool {
    let is_short = page.text.as_ref().is_some_and(|text| text.len() < FORM_BYTES);
    let is_suspect = (is_named || page.text.as_deref().is_some_and(is_prompt)) && !has(url, MANUAL);
    (is_short && page.asks_for_password) || (is_suspect && (is_short || page.asks_for_password))
}

/// The first step of a login may ask for an address alone.
fn is_prompt(text: &str) -> bool {
    text.len() < PROMPT_BYTES && ["sign in", "log in"].iter().any(|words| text.to_lowercase().starts_with(words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_about_logging_in_is_not_a_login_page() {
        let check = |cited: &str, target: &str| {
            let cited = Url::parse("https://docs.test").unwrap().join(cited).unwrap();
            classify(&cited, &cited.join(target).unwrap()) != Target::Ordinary
        };
        for target in
            ["/login", "/users/sign_in", "/Login.aspx?r=1", "https://login.docs.test/", "/oauth2/authorize?id=1"]
        {
            assert!(check("/guide", target), "{target}");
        }
        assert!(!check("/cli/login", "/v2/cli/login/") && !check("/docker_login", "/docker/login"));
        assert!(!check("/guide", "/docs/sso") && !check("/guide", "/blog/login-tips"));
    }
}
