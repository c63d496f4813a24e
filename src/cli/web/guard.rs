//! Keeps other web pages, and the machine's other users, out.
//!
//! The page holds the token in its origin's storage, and sends it in a header. A cookie would not
//! do: browsers send it to every port of a host, whoever listens there.

use rand::RngExt;
use tiny_http::Request;

/// Sent with every response. The page can load and reach nothing but this server, and the browser
/// refuses to make markup of any string.
pub const HEADERS: [(&str, &str); 6] = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("Cache-Control", "no-store"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
];

pub struct Guard {
    pub token: String,
}

impl Guard {
    pub fn new() -> Self {
        Self { token: format!("{:032x}", rand::rng().random::<u128>()) }
    }

    pub fn has_token(&self, request: &Request) -> bool {
        let given = header(request, "Authorization").and_then(|value| value.strip_prefix("Bearer ")).unwrap_or("");
        // It takes as long wherever the first difference is.
        let difference = given.bytes().zip(self.token.bytes()).fold(0, |sum, (a, b)| sum | (a ^ b));
        given.len() == self.token.len() && difference == 0
    }
}

/// Whether the request names this machine, and comes from no page but ours. A name that someone
/// has pointed at 127.0.0.1 fails. Any port will do, so that a tunnel works.
pub fn is_local(request: &Request) -> bool {
    let Some(host) = header(request, "Host") else { return false };
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost"].contains(&name)
        && header(request, "Origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
}

fn header<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
}
