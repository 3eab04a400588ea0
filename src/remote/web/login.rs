//! Telling a redirect to a login page from a page that moved. A login page's text would otherwise read as drift.

use url::Url;

const LOGIN: &[&str] = &["login", "signin", "logon", "servicelogin"];
/// These also name pages of documentation, so they count only with a query, which carries the way back.
const GATEWAY: &[&str] = &["auth", "oauth", "oauth2", "authorize", "sso", "saml", "session", "sessions", "accounts"];

/// The first label of the host and each part of the path, without punctuation or extension.
fn words(url: &Url) -> impl Iterator<Item = String> {
    let parts = url.host_str().into_iter().chain(url.path().split('/'));
    parts.map(|part| part.split('.').next().unwrap_or_default().replace(['-', '_'], "").to_ascii_lowercase())
}

pub fn is_login(cited: &Url, target: &Url) -> bool {
    let has = |url, known: &[&str]| words(url).any(|word| known.contains(&word.as_str()));
    let has_new_query = target.query().is_some() && target.query() != cited.query();
    let names_login = has(target, LOGIN)
        && (has_new_query
            || !cited.as_str().to_ascii_lowercase().replace(['-', '_'], "").contains("login") && !has(cited, LOGIN));
    names_login || (has_new_query && has(target, GATEWAY) && !has(cited, GATEWAY))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_about_logging_in_is_not_a_login_page() {
        let check = |cited: &str, target: &str| {
            let cited = Url::parse("https://docs.test").unwrap().join(cited).unwrap();
            is_login(&cited, &cited.join(target).unwrap())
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
