//! Servers on loopback, each on a runtime of its own that ends with it.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

pub struct Server {
    pub port: u16,
    _runtime: Runtime,
}

impl Server {
    pub fn start<F: Future<Output = ()> + Send + 'static>(serve: impl FnOnce(TcpListener) -> F) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = listener.local_addr().unwrap().port();
        runtime.spawn(serve(listener));
        Self { port, _runtime: runtime }
    }

    pub fn routed(router: Router) -> Self {
        Self::start(|listener| async { axum::serve(listener, router).await.unwrap() })
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }
}

pub fn reply(status: u16, headers: &[(&str, &str)], body: impl Into<Body>) -> Response {
    let mut response = Response::builder().status(status).header("date", "Tue, 30 Jun 2026 12:00:00 GMT");
    for (name, value) in headers.iter().chain(&[("content-type", "text/html")]) {
        response = response.header(*name, *value);
    }
    response.body(body.into()).unwrap()
}

/// A web site that remembers what it was asked for.
pub struct Site {
    pub server: Server,
    log: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// `answer` gets the request's target, and how often that was asked for before.
    pub fn new(answer: impl Fn(&str, usize) -> Response + Send + Sync + 'static) -> Self {
        let (answer, log) = (Arc::new(answer), Arc::<Mutex<Vec<String>>>::default());
        let seen = log.clone();
        let server = Server::routed(Router::new().fallback(async move |request: Request| {
            let (target, mut seen) = (request.uri().to_string(), seen.lock().unwrap());
            let response = answer(&target, seen.iter().filter(|earlier| **earlier == target).count());
            seen.push(target);
            response
        }));
        Self { server, log }
    }

    /// One page, whose HTML the test can change. An empty one is a 503.
    pub fn page(html: &str) -> (Self, impl Fn(&str) + use<>) {
        let page = Arc::new(Mutex::new(html.to_owned()));
        let served = page.clone();
        let site = Self::new(move |_, _| match served.lock().unwrap().clone() {
            html if html.is_empty() => reply(503, &[("retry-after", "0")], ""),
            html => reply(200, &[], html),
        });
        (site, move |html: &str| *page.lock().unwrap() = html.to_owned())
    }

    pub fn url(&self, path: &str) -> String {
        self.server.url(path)
    }

    pub fn requests(&self) -> Vec<String> {
        self.log.lock().unwrap().clone()
    }
}
