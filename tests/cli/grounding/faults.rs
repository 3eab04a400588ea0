//! Servers that misbehave, and addresses that are not allowed. Each is one source's error, and the pass goes on.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use futures_util::stream;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::kb::{Kb, LEDGER, LOCAL, reasons, states};
use super::servers::{Server, Site, reply};

/// 33 MiB of text in some 40 KiB.
fn bomb() -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    (0..33).for_each(|_| encoder.write_all(&vec![b'a'; 1 << 20]).unwrap());
    encoder.finish().unwrap()
}

#[test]
fn a_bad_reply_is_that_sources_error_and_changes_nothing() {
    let bomb = bomb();
    let site = Site::new(move |target, earlier| match target {
        "/form" => reply(200, &[], "Who? <input type=password>"),
        _ if earlier == 0 => reply(200, &[], "Text"),
        "/endless" => {
            reply(200, &[], Body::from_stream(stream::repeat(Ok::<_, String>(Bytes::from(vec![b'a'; 1 << 16])))))
        }
        "/bomb" => reply(200, &[("content-encoding", "gzip")], bomb.clone()),
        "/garbled" => reply(200, &[("content-encoding", "gzip")], "Not gzip at all"),
        "/loop" => reply(302, &[("location", "/loop")], ""),
        "/file" => reply(302, &[("location", "file:///nowhere")], ""),
        "/wall" => reply(302, &[("location", "/form")], ""),
        "/empty" => reply(200, &[], ""),
        "/busy" => reply(429, &[("retry-after", "3600")], ""),
        _ => reply(200, &[], "Text"),
    });
    let causes = [
        ("/endless", "32 MiB"),
        ("/bomb", "32 MiB"),
        ("/garbled", "cannot be read"),
        ("/loop", "loop"),
        ("/file", "not HTTP"),
        ("/wall", "login page"),
        ("/empty", "empty"),
        ("/busy", "429"),
        ("/fine", "has not moved since it was first seen on 2026-06-01"),
    ];
    let kb = Kb::citing(&causes.map(|(path, _)| site.url(path)));
    kb.ground_on("2026-06-01", LOCAL);
    let ledger = kb.read(LEDGER);
    let run = kb.ground(LOCAL);
    assert_eq!(states(&run), [vec!["error"; 8], vec!["freshness-opaque"]].concat());
    for (reason, (_, cause)) in reasons(&run).iter().zip(causes) {
        assert!(reason.contains(cause), "{reason}");
    }
    assert_eq!(kb.read(LEDGER), ledger);
    assert_eq!(kb.sql("select count(*) from baselines")[0][0], 9);
}

#[test]
fn a_server_that_hangs_times_out() {
    let silent = Server::routed(Router::new().fallback(std::future::pending::<()>));
    let stalled = Site::new(|_, _| reply(200, &[], Body::from_stream(stream::pending::<Result<Bytes, String>>())));
    let run = Kb::citing(&[silent.url("/"), stalled.url("/")]).ground(&[LOCAL, &["--timeout", "1"]].concat());
    assert_eq!(reasons(&run), ["it timed out after 1 s"; 2]);
}

#[test]
fn passing_failures_are_retried_twice() {
    let site = Site::new(|target, earlier| match (target, earlier) {
        ("/recovers", 2) => reply(200, &[], "Text"),
        ("/forbidden", _) => reply(403, &[], ""),
        _ => reply(503, &[("retry-after", "0")], ""),
    });
    let dropping = Server::start(async |listener| {
        drop(listener.accept().await);
        axum::serve(listener, Router::new().fallback(async || "Text")).await.unwrap();
    });
    let run = Kb::citing(&[site.url("/recovers"), site.url("/down"), site.url("/forbidden"), dropping.url("/")])
        .ground(LOCAL);
    assert_eq!(states(&run), ["freshness-opaque", "error", "error", "freshness-opaque"]);
    assert_eq!(site.requests().len(), 3 + 3 + 1);
}

#[test]
fn one_host_gets_ten_requests_at_a_time() {
    let (open, most) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let peak = most.clone();
    let server = Server::routed(Router::new().fallback(async move || {
        peak.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
        while peak.load(SeqCst) < 10 {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
        open.fetch_sub(1, SeqCst);
        "Text"
    }));
    Kb::citing(&(0..30).map(|n| server.url(&format!("/{n}"))).collect::<Vec<_>>()).ground(LOCAL);
    assert_eq!(most.load(SeqCst), 10);
}

#[test]
fn a_private_address_is_refused_in_any_spelling_and_after_a_redirect() {
    let inner = Site::new(|_, _| reply(200, &[], "Private"));
    let target = inner.url("/");
    let outer = Site::new(move |_, _| reply(302, &[("location", &target)], ""));
    let spellings = ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"];
    let mut sources: Vec<_> =
        (0..).zip(spellings).map(|(n, host)| format!("http://{host}:{}/{n}", inner.server.port)).collect();
    sources.push(outer.url("/"));
    let kb = Kb::citing(&sources);
    kb.write("driftbook.toml", "allow-host = ['127.0.0.1']");
    let run = kb.ground(&["--allow-host", &format!("127.0.0.1:{}", outer.server.port)]);
    reasons(&run).iter().for_each(|reason| assert!(reason.contains("--allow-host"), "{reason}"));
    assert_eq!((inner.requests().len(), outer.requests().len()), (0, 1));
}

#[test]
fn the_users_own_config_grants_a_host_and_no_password_is_kept() {
    let (site, _) = Site::page("Text");
    let kb = Kb::citing(&[site.url("/").replace("://", "://me:hunter2@")]);
    kb.user_config("allow-host = ['127.0.0.1']");
    let run = kb.ground(&[]);
    assert_eq!(states(&run), ["freshness-opaque"]);
    assert!(!run.to_string().contains("hunter2") && !kb.store_holds("hunter2"));
}

#[test]
fn a_proxy_is_used_and_is_no_way_round_the_guard() {
    let (proxy, _) = Site::page("Text");
    let kb = Kb::citing(&["http://docs.example.test/a".into(), proxy.url("/b"), "http://wiki/c".into()]);
    kb.set_env("HTTP_PROXY", &proxy.url(""));
    assert_eq!(states(&kb.ground(&["--allow-host", "docs.example.test"])), ["freshness-opaque", "error", "error"]);
    assert_eq!(proxy.requests(), ["http://docs.example.test/a"]);
}

#[test]
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, which a loopback server does not need")]
fn tls_needs_a_certificate_that_the_system_trusts() {
    let _ = rustls::crypto::ring::default_provider().install_default();
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
    let config = rustls::ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key)
        .unwrap();
    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config));
    let server = Server::start(async move |listener| {
        while let Ok((socket, _)) = listener.accept().await {
            let Ok(mut stream) = acceptor.accept(socket).await else { continue };
            let _ = stream.read(&mut [0; 4096]).await;
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 4\r\n\r\nText").await;
            let _ = stream.shutdown().await;
        }
    });
    let kb = Kb::citing(&[server.url("/").replace("http", "https")]);
    let run = kb.ground(LOCAL);
    assert!(reasons(&run)[0].starts_with("TLS failed"), "{run}");
    kb.write("ca.pem", made.cert.pem());
    kb.set_env("SSL_CERT_FILE", "ca.pem");
    assert_eq!(states(&kb.ground(LOCAL)), ["freshness-opaque"]);
}
