//! The only code that reaches outside the process: HTTP, MCP servers and forges.

pub mod forge;
pub mod web;

/// Tells rustls which cryptography to use. Call it before building any HTTP client.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds far sooner than aws-lc")]
pub fn install_tls() {
    // It fails only when it has been done already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

pub const USER_AGENT: &str = concat!("driftbook/", env!("CARGO_PKG_VERSION"));
