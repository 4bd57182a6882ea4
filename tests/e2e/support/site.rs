//! A small web server on loopback, which remembers what it was asked for.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

/// Besides its pages it serves `/status/CODE`, `/slow/MILLISECONDS`, `/redirect?URL` and `/hang-up`.
pub struct Site {
    origin: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    pages: HashMap<String, String>,
    requests: Vec<String>,
}

impl Site {
    pub fn start() -> Self {
        Self::start_as("127.0.0.1")
    }

    /// Under the name `localhost` it is another site, whose frames a browser puts in another process.
    pub fn start_as(host: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{host}:{}", listener.local_addr().unwrap().port());
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = Arc::clone(&shared);
                thread::spawn(move || answer(stream, &state));
            }
        });
        Self { origin, state }
    }

    /// Adds or replaces the page at a path such as `/login`.
    pub fn page(&self, path: &str, html: impl Into<String>) -> &Self {
        self.state.lock().unwrap().pages.insert(path.to_owned(), html.into());
        self
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// The paths asked for so far, with their queries.
    pub fn requests(&self) -> Vec<String> {
        self.state.lock().unwrap().requests.clone()
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let page = {
        let mut state = state.lock().unwrap();
        state.requests.push(target.to_owned());
        state.pages.get(path).cloned()
    };
    let number = path.rsplit('/').next().and_then(|last| last.parse::<u64>().ok());
    let (status, body) = match (page, path.split('/').nth(1), number) {
        (Some(page), ..) => (200, page),
        (_, Some("status"), Some(status)) => (status, format!("Status {status}")),
        (_, Some("slow"), Some(delay)) => {
            thread::sleep(Duration::from_millis(delay));
            (200, "<title>Slow</title>At last".to_owned())
        }
        (_, Some("redirect"), _) => (302, String::new()),
        (_, Some("hang-up"), _) => return Ok(()),
        _ => (404, "Not found".to_owned()),
    };
    let location = if status == 302 { format!("Location: {query}\r\n") } else { String::new() };
    let length = body.len();
    let headers =
        format!("Content-Type: text/html; charset=utf-8\r\nContent-Length: {length}\r\nConnection: close");
    stream.write_all(format!("HTTP/1.1 {status} Status\r\n{location}{headers}\r\n\r\n{body}").as_bytes())
}
