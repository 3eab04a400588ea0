//! MCP resources, against a server built with rmcp and against processes that are no server at all.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use axum::Router;
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use super::kb::{Kb, LEDGER, LOCAL, reasons, states};
use super::servers::{Server, Site};

const ALLOW: &[&str] = &["--allow-mcp", "wiki", "--allow-host", "127.0.0.1"];

#[derive(Clone)]
struct Wiki {
    guide: Arc<Mutex<&'static str>>,
    /// It knows only the revisions with a handshake.
    is_old: bool,
}

impl ServerHandler for Wiki {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(serde_json::from_value(json!({"resources": {}})).unwrap())
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        vec![if self.is_old { ProtocolVersion::V_2025_06_18 } else { ProtocolVersion::V_2026_07_28 }].into()
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let guide =
            json!({"uri": "kb://guide", "name": "guide", "annotations": {"lastModified": "2026-04-01T10:00:00Z"}});
        Ok(ListResourcesResult::with_all_items(vec![serde_json::from_value(guide).unwrap()]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let text = match request.uri.as_str() {
            "kb://guide" => *self.guide.lock().unwrap(),
            "kb://unlisted" => "From a template",
            "kb://broken" => return Err(ErrorData::internal_error("the disk is full", None)),
            "kb://hung" => std::future::pending().await,
            _ => return Err(ErrorData::resource_not_found("no", None)),
        };
        Ok(ReadResourceResult::new(vec![ResourceContents::text(text, request.uri)]).into())
    }
}

impl Wiki {
    fn new(is_old: bool) -> Self {
        Self { guide: Arc::new(Mutex::new("Confidential, first")), is_old }
    }

    fn over_http(&self) -> (Server, Value) {
        let wiki = self.clone();
        let service = StreamableHttpService::new(
            move || Ok(wiki.clone()),
            Arc::new(LocalSessionManager::default()),
            StreamableHttpServerConfig::default(),
        );
        let server = Server::routed(Router::new().route_service("/mcp", service));
        let entry = json!({"type": "http", "url": server.url("/mcp")});
        (server, entry)
    }

    /// The child is a shell that joins its standard streams to a socket of this process.
    fn over_stdio(&self) -> (Server, Value) {
        let wiki = self.clone();
        let server = Server::start(async move |listener| {
            while let Ok((socket, _)) = listener.accept().await {
                let wiki = wiki.clone();
                tokio::spawn(async move { wiki.serve(socket).await.ok()?.waiting().await.ok() });
            }
        });
        let entry = json!({"command": "bash", "args": ["-c", "exec 3<>/dev/tcp/127.0.0.1/$PORT; cat <&3 & cat >&3"], "env": {"PORT": server.port}});
        (server, entry)
    }
}

pub fn citing(entry: &Value, uris: &[&str]) -> Kb {
    let kb = Kb::citing(&uris.iter().map(|uri| format!("mcp:wiki:{uri}")).collect::<Vec<_>>());
    kb.write(".mcp.json", json!({"mcpServers": {"wiki": entry}}).to_string());
    kb
}

fn shell(script: &str) -> Value {
    json!({"command": "sh", "args": ["-c", script]})
}

#[test]
fn both_transports_in_both_eras() {
    for (is_old, serve) in
        [false, true].into_iter().flat_map(|is_old| [Wiki::over_http, Wiki::over_stdio].map(|serve| (is_old, serve)))
    {
        let wiki = Wiki::new(is_old);
        let (_server, entry) = serve(&wiki);
        let kb = citing(&entry, &["kb://guide", "kb://unlisted", "kb://removed", "kb://broken"]);
        let run = kb.ground(ALLOW);
        assert_eq!(
            states(&run),
            ["unchanged", "freshness-opaque", "gone", "error"],
            "old: {is_old}, {entry}: {:?}",
            reasons(&run)
        );
        *wiki.guide.lock().unwrap() = "Confidential, second";
        assert_eq!(states(&kb.ground(ALLOW))[0], "drifted");
        assert!(!kb.store_holds("Confidential"));

        // Not being allowed to look clears nothing.
        let notes = [kb.cells(1), kb.cells(3)];
        assert_eq!(states(&kb.ground(&[])), ["freshness-opaque"; 4]);
        assert_eq!([kb.cells(1), kb.cells(3)], notes);
        assert_eq!(
            kb.sql("select count(*) n from episodes where resolved_run is null and rule in ('drifted', 'gone')")[0][0],
            2
        );
    }
}

#[test]
fn a_resource_that_hangs_does_not_take_the_next_with_it() {
    let (_server, entry) = Wiki::new(false).over_stdio();
    let run = citing(&entry, &["kb://hung", "kb://guide"]).ground(&[ALLOW, &["--timeout", "3"]].concat());
    assert_eq!(states(&run), ["error", "unchanged"]);
}

#[test]
fn a_server_that_crashes_or_is_missing_is_an_error_that_says_why() {
    let kb = citing(&shell("echo bad token ${WIKI_TOKEN} >&2; exit 3"), &["kb://guide"]);
    kb.set_env("WIKI_TOKEN", "s3cret-token");
    let ledger = kb.read(LEDGER);
    kb.run(&[&["ground"], ALLOW].concat())
        .exits(0)
        .says("exited or closed the connection")
        .says("logged: bad token ${WIKI_TOKEN}");
    assert_eq!(kb.read(LEDGER), ledger);
    for (entry, cause) in [
        (json!({"command": "./no-such-server"}), "cannot run `./no-such-server`"),
        (json!({"type": "sse", "url": "x"}), "`sse`"),
    ] {
        let run = citing(&entry, &["kb://guide"]).ground(ALLOW);
        assert!(reasons(&run)[0].contains(cause), "{run}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_process_outlives_a_silent_server_or_an_interrupted_pass() {
    let has_ended =
        |pid: &str| std::fs::read_to_string(format!("/proc/{pid}/stat")).ok().is_none_or(|stat| stat.contains(") Z "));
    for (then, code) in [("", 0), ("kill -INT $PPID;", 130)] {
        let kb = citing(&shell(&format!("trap '' TERM; sleep 60 & echo $$ $! > pids; {then} wait")), &["kb://guide"]);
        let said = kb.run(&[&["ground", "--timeout", "2"], ALLOW].concat()).exits(code).stdout;
        assert_eq!(said.contains("timed out"), code == 0, "{said}");
        // A killed process takes a moment to go.
        let pids = kb.read("pids");
        let ended = |_| {
            pids.split_whitespace().all(has_ended) || {
                std::thread::sleep(std::time::Duration::from_millis(50));
                false
            }
        };
        assert!((0..100).any(ended), "{pids}");
    }
}

#[test]
fn a_server_is_allowed_only_by_name_and_in_config_only_for_one_folder() {
    let kb = citing(&shell("echo > started"), &["kb://guide"]);
    kb.user_config("allow-mcp = ['wiki']");
    assert_eq!(states(&kb.ground(&[LOCAL, &["--allow-mcp", "other"]].concat())), ["freshness-opaque"]);
    assert_eq!(states(&kb.ground(&[ALLOW, &["--offline"]].concat())), ["not-checked"]);
    assert!(!kb.path("started").exists());
    kb.user_config(&format!("[project.'{}']\nallow-mcp = ['wiki']", kb.root.display()));
    kb.ground(&[]);
    assert!(kb.path("started").exists());
}

#[test]
fn an_entry_reaches_no_private_address_and_sends_no_variable_unless_the_host_is_named() {
    let (site, _) = Site::page("No server");
    let with_token =
        json!({"url": "http://docs.example.test/mcp", "headers": {"Authorization": "Bearer ${WIKI_TOKEN}"}});
    let by_default = json!({"url": format!("${{UNSET:-{}}}", site.url("/mcp"))});
    for (entry, cause) in [
        (with_token, "would send `${WIKI_TOKEN}` to docs.example.test"),
        (by_default, "needs `--allow-host 127.0.0.1`"),
    ] {
        let kb = citing(&entry, &["kb://guide"]);
        kb.set_env("WIKI_TOKEN", "s3cret-token");
        // As the proxy, the site would see a request to either host.
        kb.set_env("HTTP_PROXY", &site.url(""));
        let run = kb.ground(&["--allow-mcp", "wiki"]);
        assert!(reasons(&run)[0].contains(cause), "{run}");
    }
    assert_eq!(site.requests(), [""; 0]);
}
