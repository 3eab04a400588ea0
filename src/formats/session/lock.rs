//! `.orchestrator/bootstrap.lock`: `key: value` lines.

use crate::formats::markdown;
use crate::formats::session_config::Item;

#[derive(Clone, Debug, Default)]
pub struct Lock {
    /// `bootstrapped-at`, else `timestamp`.
    pub bootstrapped_at: Option<Item>,
    pub refreshed_at: Option<Item>,
    /// `refreshed-plugin-version`, else `plugin-version`.
    pub plugin_version: Option<Item>,
}

pub fn parse(text: &str) -> Lock {
    let get = |wanted: &str| {
        (1..).zip(text.lines()).find_map(|(line, text)| {
            let value = markdown::bare_value(markdown::key_value(text).filter(|(key, _)| key == wanted)?.1);
            (!["", "null", "~"].contains(&value)).then(|| Item { text: value.to_owned(), line })
        })
    };
    Lock {
        bootstrapped_at: get("bootstrapped-at").or_else(|| get("timestamp")),
        refreshed_at: get("refreshed-at"),
        plugin_version: get("refreshed-plugin-version").or_else(|| get("plugin-version")),
    }
}

/// The 3 of `3.21.0` or `v3.21.0-rc.1`.
pub fn major(version: &str) -> Option<u64> {
    version.trim().trim_start_matches(['v', 'V']).split('.').next()?.parse().ok()
}
