//! `docword serve`: the HTTP side. The page's files are public; everything under `/api/` needs the token.

use std::io::{Cursor, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use tiny_http::{Header, Method, Request, Response, Server};

use super::ASSETS;
use super::explorer::Explorer;
use super::guard::{self, Guard};
use crate::cli::shared::say;

const USUAL_PORT: u16 = 8377;
const MAX_BODY: usize = 1 << 20;

/// Explore the clusters in a browser
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword serve tickets.db
  docword serve tickets.db --port 9000 --read-only
  docword serve class.db --procedures my_swap.sql    then open the Lesson page")]
pub struct Serve {
    /// The database
    db: PathBuf,
    /// The port on 127.0.0.1; 0 takes any that is free [default: 8377 if it is free]
    #[arg(long, short)]
    port: Option<u16>,
    /// Refuse every change to the database
    #[arg(long)]
    read_only: bool,
    /// A script of your own procedures for the lesson, read again whenever a lesson starts
    #[arg(long, value_name = "FILE")]
    procedures: Vec<PathBuf>,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let explorer = Explorer::open(&self.db, self.read_only, self.procedures)?;
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match self.port {
            Some(port) => bind(port).with_context(|| format!("cannot listen on port {port}"))?,
            None => bind(USUAL_PORT).or_else(|_| bind(0))?,
        };
        #[cfg(unix)]
        send_at_once(&listener)?;
        let address = listener.local_addr()?;
        let server = Arc::new(Server::from_listener(listener, None).map_err(|error| anyhow!(error))?);
        let site = Arc::new(Site { guard: Guard::new(), explorer });

        let warming = site.clone();
        std::thread::spawn(move || warming.explorer.warm_up());
        let to_stop = server.clone();
        ctrlc::set_handler(move || to_stop.unblock())?;
        say(&format!("Open this address to explore {}. It holds a secret key. Ctrl-C stops.", self.db.display()));
        writeln!(std::io::stdout(), "http://{address}/?token={}", site.guard.token)?;

        for mut request in server.incoming_requests() {
            let site = site.clone();
            // If no thread can start, dropping the request answers it with an error.
            let _ = std::thread::Builder::new().stack_size(8 << 20).spawn(move || {
                let response = site.respond(&mut request);
                request.respond(response).ok();
            });
        }
        site.explorer.stop();
        Ok(())
    }
}

/// Turns off Nagle's algorithm, which holds a body back for 40 ms after its headers. Connections
/// inherit the option from the listener, but the standard library offers it on streams alone.
#[cfg(unix)]
fn send_at_once(listener: &TcpListener) -> std::io::Result<()> {
    std::net::TcpStream::from(std::os::fd::OwnedFd::from(listener.try_clone()?)).set_nodelay(true)
}

struct Site {
    guard: Guard,
    explorer: Explorer,
}

type Reply = Response<Cursor<Vec<u8>>>;

impl Site {
    fn respond(&self, request: &mut Request) -> Reply {
        if !guard::is_local(request) {
            return refusal(403, "only this server's own page may use it");
        }
        let path = request.url().split('?').next().unwrap_or_default().to_owned();
        match (request.method(), path.strip_prefix("/api/")) {
            (_, Some(_)) if !self.guard.has_token(request) => {
                refusal(401, "open the address that docword serve printed, with its token")
            }
            (Method::Post, Some(endpoint)) => self.api(endpoint, request),
            (Method::Get | Method::Head, None) => asset(&path),
            _ => refusal(405, "pages take GET, and /api/ takes POST"),
        }
    }

    fn api(&self, endpoint: &str, request: &mut Request) -> Reply {
        let mut body = Vec::new();
        if request.as_reader().take(MAX_BODY as u64 + 1).read_to_end(&mut body).is_err() || body.len() > MAX_BODY {
            return refusal(413, "a request may hold up to 1 MB");
        }
        match self.explorer.answer(endpoint, &body) {
            Ok(json) => reply(200, "application/json", json),
            // A mistyped query is an answer for the page to show, not a fault in the exchange.
            Err(error) => refusal(200, &docword::describe(&error)),
        }
    }
}

/// A file under `/assets/`. Any other path is a view, which the page itself draws.
fn asset(path: &str) -> Reply {
    let name = path.strip_prefix("/assets/").unwrap_or("index.html");
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        _ => "text/html",
    };
    ASSETS
        .get_file(name)
        .map_or_else(|| refusal(404, "there is no such file"), |file| reply(200, kind, file.contents()))
}

fn refusal(status: u16, message: &str) -> Reply {
    reply(status, "application/json", serde_json::json!({ "error": message }).to_string())
}

fn reply(status: u16, kind: &str, body: impl Into<Vec<u8>>) -> Reply {
    let kind = format!("{kind}; charset=utf-8");
    let headers = guard::HEADERS.into_iter().chain([("Content-Type", &*kind)]);
    let headers = headers.filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    headers.fold(Response::from_data(body).with_status_code(status), Response::with_header)
}
