//! nginx and the official MCP servers. `.ci/install/grounding` installs them.

use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::kb::{Kb, LOCAL, finding, reasons, states};
use super::mcp::citing;

const ALLOW: &[&str] = &["--allow-mcp", "wiki", "--allow-host", "127.0.0.1", "--timeout", "90"];

const PYTHON_SERVER: &str = r#"
import pathlib, sys
from mcp.types import Annotations
address = {"host": "127.0.0.1", "port": int(sys.argv[1])} if sys.argv[1:] else {}
try:
    from mcp.server.mcpserver import MCPServer
    server, dated = MCPServer("wiki"), Annotations(last_modified="2026-04-01T10:00:00Z")
except ImportError:
    from mcp.server.fastmcp import FastMCP
    server, dated, address = FastMCP("wiki", **address), Annotations(lastModified="2026-04-01T10:00:00Z"), {}

@server.resource("kb://guide", annotations=dated)
def guide() -> str:
    return pathlib.Path("guide.txt").read_text()

@server.resource("kb://broken")
def broken() -> str:
    raise OSError("the disk is full")

server.run("streamable-http" if sys.argv[1:] else "stdio", **address)
"#;

fn tool(path: &str) -> PathBuf {
    let tool = crate::common::tools().join(path);
    assert!(tool.exists(), "{} is missing; run .ci/install/grounding", tool.display());
    tool
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

struct Daemon(Child);

impl Daemon {
    fn start(command: &mut Command, port: u16) -> Self {
        let mut daemon = Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert_eq!(daemon.0.try_wait().unwrap(), None, "{command:?} exited");
            std::thread::sleep(Duration::from_millis(50));
        }
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs nginx"]
fn nginx_redeploying_a_page_is_not_drift() {
    let port = free_port();
    let kb = Kb::citing(
        &["/page.html", "/old", "/nothing", "/private"].map(|path| format!("http://127.0.0.1:{port}{path}")),
    );
    let deploy = |text: &str, days_after_april: u64| {
        kb.write(
            "site/page.html",
            format!("<main><p>{text}</p>{}</main>", "<p>Padding, so that it is compressed.</p>".repeat(9)),
        );
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_775_001_600 + days_after_april * 86_400);
        File::options().write(true).open(kb.path("site/page.html")).unwrap().set_modified(time).unwrap();
    };
    let temp_paths =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|name| format!("{name}_temp_path tmp;")).concat();
    let server = format!(
        "listen 127.0.0.1:{port}; root site; location /old {{ return 301 /page.html; }} location /private {{ deny all; }}"
    );
    let http = format!("access_log off; gzip on; {temp_paths} server {{ {server} }}");
    kb.write("nginx.conf", format!("daemon off; master_process off; pid nginx.pid; events {{}} http {{ {http} }}"));
    deploy("First", 0);
    let program = Some("/usr/sbin/nginx").filter(|path| std::path::Path::new(path).exists()).unwrap_or("nginx");
    let _nginx =
        Daemon::start(Command::new(program).arg("-p").arg(&kb.root).args(["-c", "nginx.conf", "-e", "stderr"]), port);

    let run = kb.ground(LOCAL);
    assert_eq!(states(&run), ["unchanged", "unchanged", "gone", "error"]);
    assert_eq!(finding(&run, "moved")["line"], 2);
    deploy("First", 60);
    let run = kb.ground(LOCAL);
    assert_eq!(states(&run)[0], "unchanged");
    assert!(
        finding(&run, "conflicting-signals")["message"].as_str().unwrap().contains("ETag and Last-Modified changed"),
        "{run}"
    );
    // The same size and time, so nginx sends the same validators as at first.
    deploy("Other", 0);
    assert!(finding(&kb.ground(LOCAL), "drifted")["evidence"]["diff"].as_str().unwrap().starts_with("-First\n+Other"));
}

#[test]
#[ignore = "needs @modelcontextprotocol/server-everything from npm"]
fn server_everything_over_stdio() {
    let script = tool("mcp-everything/node_modules/@modelcontextprotocol/server-everything/dist/index.js");
    let uris = ["static/document/architecture.md", "static/document/nope.md", "dynamic/text/1", "dynamic/text/x"]
        .map(|path| format!("demo://resource/{path}"));
    let kb = citing(&json!({"command": "node", "args": [script, "stdio"]}), &uris.each_ref().map(String::as_str));
    let run = kb.ground_on("2026-05-01", ALLOW);
    assert_eq!(states(&run), ["unchanged", "gone", "unchanged", "gone"], "{:?}", reasons(&run));
    // The dynamic resource holds the clock, to the second.
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(states(&kb.ground(ALLOW)), ["unchanged", "gone", "drifted", "gone"]);
}

fn python(major: u8) {
    let (python, port) = (tool(&format!("mcp-python-{major}/bin/python")), free_port());
    let entries = [
        json!({"command": python, "args": ["server.py"]}),
        json!({"type": "http", "url": format!("http://127.0.0.1:{port}/mcp")}),
    ];
    for entry in entries {
        let kb = citing(&entry, &["kb://guide", "kb://removed", "kb://broken"]);
        kb.write("server.py", PYTHON_SERVER);
        kb.write("guide.txt", "First");
        let _server = entry.get("url").map(|_| {
            Daemon::start(Command::new(&python).args(["server.py", &port.to_string()]).current_dir(&kb.root), port)
        });
        let run = kb.ground(ALLOW);
        assert_eq!(states(&run), ["unchanged", "gone", "error"], "{entry}: {:?}", reasons(&run));
        kb.write("guide.txt", "Second");
        assert_eq!(states(&kb.ground(ALLOW))[0], "drifted", "{entry}");
    }
}

#[test]
#[ignore = "needs mcp 1 from PyPI"]
fn python_sdk_1_over_stdio_and_http() {
    python(1);
}

#[test]
#[ignore = "needs mcp 2 from PyPI"]
fn python_sdk_2_over_stdio_and_http() {
    python(2);
}
