//! Why a forge gave no answer, and the cure.

use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::HeaderMap;

use super::endpoint::Endpoint;
use super::token::Token;
use crate::model::{Error, Time};

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub error: Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// The thing asked for is not there, or is hidden.
    Absent,
    /// With how long the forge asked to be left alone.
    RateLimited(Option<Duration>),
    /// No other request would fare better.
    Unusable,
    /// This request failed.
    Failed,
}

impl Fault {
    pub fn new(kind: FaultKind, cause: String, cure: impl Into<String>) -> Self {
        Self { kind, error: Error::new(cause).hint(cure) }
    }

    pub fn of_transport(host: &str, error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::new(
                FaultKind::Unusable,
                format!("{host} timed out"),
                "Try again, raise `--timeout`, or pass `--offline`.",
            );
        }
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        Self::new(
            FaultKind::Unusable,
            format!("cannot reach {host}: {cause}"),
            "Check the network and the address, or pass `--offline`.",
        )
    }

    pub fn of_status(
        endpoint: &Endpoint,
        token: Option<&Token>,
        status: StatusCode,
        headers: &HeaderMap,
        body: &str,
    ) -> Self {
        let host = endpoint.host();
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        let said = message(body);
        let is_limit = header("retry-after").is_some()
            || header("x-ratelimit-remaining") == Some("0")
            || said.to_lowercase().contains("rate limit");
        let variable = endpoint.token_variables.first().unwrap_or(&"GITLAB_HOST and GITLAB_TOKEN");
        let access = match token {
            Some(token) => format!("Check that the token from {} is valid and may read the project.", token.source),
            None => format!("If the project is private, set {variable}."),
        };
        let (kind, cause, cure) = match status.as_u16() {
            code if code == 429 || (code == 403 && is_limit) => {
                let wait = header("retry-after").and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
                let reset =
                    header("x-ratelimit-reset").or(header("ratelimit-reset")).and_then(|epoch| epoch.parse().ok());
                let when = match (wait, reset) {
                    (Some(wait), _) => format!("in {} s", wait.as_secs()),
                    (None, Some(reset)) => format!("after {}", Time::from_unix(reset)),
                    (None, None) => "in a few minutes".into(),
                };
                let more =
                    if token.is_none() { format!(", or set {variable} for a higher limit") } else { String::new() };
                (FaultKind::RateLimited(wait), "is over its rate limit", format!("Try again {when}{more}."))
            }
            401 if token.is_some() => (FaultKind::Unusable, "refused the token", access),
            401 => (FaultKind::Failed, "wants a token", format!("Set {variable}.")),
            403 if header("x-github-sso").is_some() => {
                (FaultKind::Failed, "wants single sign-on", "Authorise the token for the organisation.".into())
            }
            403 => (FaultKind::Failed, "refused access", access),
            404 | 410 => (FaultKind::Absent, "has no such project, hides it, or has its issues switched off", access),
            500.. => (FaultKind::Failed, "has a server error", "Try again later.".into()),
            _ => (FaultKind::Failed, "rejected the request", "Check `--forge` and `--forge-url`.".into()),
        };
        Self::new(kind, format!("{host} {cause} (HTTP {}{said})", status.as_u16()), cure)
    }
}

/// The forge's own words, as `: words`, from a JSON error.
fn message(body: &str) -> String {
    let json: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
    let said = ["message", "error_description", "error"].iter().find_map(|key| json.get(key)?.as_str());
    said.map(|said| format!(": {}", said.chars().filter(|c| !c.is_control()).take(160).collect::<String>()))
        .unwrap_or_default()
}
