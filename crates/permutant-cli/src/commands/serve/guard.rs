//! Keeps other sites out. A browser lets any site send requests to this machine, and lets it read
//! the answers if it has pointed a host name of its own here.

use std::time::Duration;

use axum::extract::Request;
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::refusal::Refusal;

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

pub async fn guard(request: Request, next: Next) -> Response {
    let mut response = if is_from_the_page(&request) {
        let late = || Refusal::new(StatusCode::REQUEST_TIMEOUT, "the request took too long");
        tokio::time::timeout(PATIENCE, next.run(request))
            .await
            .unwrap_or_else(|_| late().into_response())
    } else {
        let cause = "only the page itself is served, at localhost, 127.0.0.1 or [::1]";
        Refusal::new(StatusCode::FORBIDDEN, cause).into_response()
    };
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn is_from_the_page(request: &Request) -> bool {
    let value =
        |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = value("host").unwrap_or_default();
    // Any port will do, as it may be forwarded: only a name can be pointed here by another site.
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let name = name.map_or(host, |(name, _)| name);
    // A link from elsewhere may open the page, but nothing more.
    let is_link = request.method() == Method::GET && request.uri().path() == "/";
    ["localhost", "127.0.0.1", "[::1]"].iter().any(|local| name.eq_ignore_ascii_case(local))
        && value("origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
        && (is_link || matches!(value("sec-fetch-site"), None | Some("same-origin" | "none")))
}
