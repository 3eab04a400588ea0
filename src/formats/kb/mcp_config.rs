//! `.mcp.json` and `.cursor/mcp.json`: how to reach each MCP server. Variables are left as written.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::formats::Malformed;

/// In the order that they are searched.
pub const FILES: [&str; 2] = [".mcp.json", ".cursor/mcp.json"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Server {
    Stdio { command: String, args: Vec<String>, env: BTreeMap<String, String> },
    Http { url: String, headers: BTreeMap<String, String> },
}

/// Each entry is read on its own, so that a fault in one does not hide the others.
pub type Servers = BTreeMap<String, Result<Server, String>>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(rename = "type")]
    transport: Option<String>,
    command: Option<String>,
    args: Vec<Value>,
    env: BTreeMap<String, Value>,
    url: Option<String>,
    headers: BTreeMap<String, Value>,
}

pub fn parse(text: &str) -> Result<Servers, Malformed> {
    #[derive(Deserialize)]
    struct File {
        #[serde(default, rename = "mcpServers")]
        servers: BTreeMap<String, Value>,
    }
    let file: File =
        serde_json::from_str(text).map_err(|error| Malformed::new(error.line().max(1) as u32, error.to_string()))?;
    Ok(file.servers.into_iter().map(|(name, entry)| (name, server(entry))).collect())
}

fn server(entry: Value) -> Result<Server, String> {
    // serde's message would quote the value, which may be a token.
    let entry: Entry = serde_json::from_value(entry)
        .map_err(|_| "`command` and `url` take text, `args` a list, `env` and `headers` an object")?;
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let texts = |map: BTreeMap<String, Value>| map.into_iter().map(|(name, value)| (name, text(value))).collect();
    match (entry.transport.map(|name| name.to_lowercase()).as_deref(), entry.command, entry.url) {
        (None | Some("stdio"), Some(command), _) => {
            Ok(Server::Stdio { command, args: entry.args.into_iter().map(text).collect(), env: texts(entry.env) })
        }
        (None | Some("http" | "streamable-http" | "streamablehttp"), _, Some(url)) => {
            Ok(Server::Http { url, headers: texts(entry.headers) })
        }
        (Some(other @ ("sse" | "ws")), ..) => {
            Err(format!("its transport is `{other}`, and driftbook speaks stdio and Streamable HTTP"))
        }
        _ => Err("it needs a `command` for stdio, or a `url` for HTTP".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_bad_entry_leaves_the_others() {
        let servers =
            parse(r#"{"mcpServers": {"a": {"command": "x", "args": [1]}, "b": {"type": "sse", "url": "u"}, "c": 3}}"#)
                .unwrap();
        assert_eq!(
            servers["a"],
            Ok(Server::Stdio { command: "x".into(), args: vec!["1".into()], env: BTreeMap::new() })
        );
        assert!(servers["b"].as_ref().is_err_and(|cause| cause.contains("`sse`")) && servers["c"].is_err());
        assert_eq!(parse("{\n,").unwrap_err().line, 2);
    }
}
