//! An HTTP server on loopback whose answers come from a closure.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, Response};

#[derive(Clone, Debug)]
pub struct Request {
    /// The path with its query.
    pub target: String,
    pub headers: HeaderMap,
}

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

/// Stops when it is dropped.
pub struct Server {
    /// `http://127.0.0.1:PORT`
    pub url: String,
    log: Arc<Mutex<Vec<Request>>>,
    runtime: Option<tokio::runtime::Runtime>,
}

impl Server {
    /// `answer` may block.
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (log, answer) = (Arc::new(Mutex::new(Vec::new())), Arc::new(answer));
        let seen = log.clone();
        let handle = move |uri: axum::http::Uri, headers: HeaderMap| async move {
            let request = Request { target: uri.to_string(), headers };
            seen.lock().unwrap().push(request.clone());
            let reply = tokio::task::spawn_blocking(move || answer(&request)).await.unwrap();
            let head = reply
                .headers
                .into_iter()
                .fold(Response::builder().status(reply.status), |head, (name, value)| head.header(name, value));
            head.body(axum::body::Body::from(reply.body)).unwrap()
        };
        runtime.spawn(axum::serve(listener, axum::Router::new().fallback(handle)).into_future());
        Self { url, log, runtime: Some(runtime) }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
