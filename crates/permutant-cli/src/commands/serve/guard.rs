//! Keeps other sites out. A browser lets any site send requests to this machine, and lets it read
//! the answers if it has pointed a host name of its own here.

use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::problem::Problem;

/// For the body of a request to arrive, and its answer to begin.
const PATIENCE: Duration = Duration::from_secs(20);
const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub async fn guard(State(port): State<u16>, request: Request, next: Next) -> Response {
    let mut response = if is_from_the_page(&request, port) {
        let late = || Problem::new(StatusCode::REQUEST_TIMEOUT, "the request took too long");
        tokio::time::timeout(PATIENCE, next.run(request))
            .await
            .unwrap_or_else(|_| late().into_response())
    } else {
        let cause = format!("only the page at http://127.0.0.1:{port}/ is served");
        Problem::new(StatusCode::FORBIDDEN, cause).into_response()
    };
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn is_from_the_page(request: &Request, port: u16) -> bool {
    let value =
        |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = value("host").unwrap_or_default();
    let (name, own_port) = host.split_once(':').unwrap_or((host, "80"));
    // A link from elsewhere may open the page, but nothing more.
    let is_link = request.method() == Method::GET && request.uri().path() == "/";
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
        && own_port == port.to_string()
        && value("origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
        && (is_link || matches!(value("sec-fetch-site"), None | Some("same-origin" | "none")))
}
