//! A small MCP client over the real binary's stdio.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdin, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use super::Envelope;

const PATIENCE: Duration = Duration::from_secs(660);

pub struct Server {
    pub process: Child,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
    last_id: u64,
    responses: HashMap<u64, Value>,
    /// Those that arrived while a response was awaited.
    pub notifications: Vec<Value>,
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, stderr) = (process.stdout.take().unwrap(), process.stderr.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        // Through `eprintln!`, so that the log is shown only for a failing test.
        thread::spawn(move || {
            BufReader::new(stderr).lines().map_while(Result::ok).for_each(|line| eprintln!("{line}"))
        });
        let input = process.stdin.take();
        let mut server =
            Self { process, input, lines, last_id: 0, responses: HashMap::new(), notifications: Vec::new() };
        let client = json!({"name": "genxevo-tests", "version": "1"});
        server.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        server.notify("notifications/initialized", json!({}));
        server
    }

    /// Calls a tool, named without `genxevo_`, and checks the contract's rules on its reply.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Envelope {
        let id = self.begin(tool, arguments);
        self.finish(id)
    }

    /// Sends a call without waiting for its reply.
    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        let meta = json!({"progressToken": self.last_id + 1});
        self.send(
            "tools/call",
            json!({"name": format!("genxevo_{tool}"), "arguments": arguments, "_meta": meta}),
        )
    }

    #[track_caller]
    pub fn finish(&mut self, id: u64) -> Envelope {
        Envelope::checked(&self.response(id))
    }

    pub fn cancel(&mut self, id: u64) {
        self.notify("notifications/cancelled", json!({"requestId": id}));
    }

    /// Any request; gives the whole JSON-RPC response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.response(id)
    }

    pub fn write_line(&mut self, line: &(impl AsRef<[u8]> + ?Sized)) {
        self.input.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.write_line(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write_line(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string(),
        );
        self.last_id
    }

    pub fn response(&mut self, id: u64) -> Value {
        loop {
            if let Some(response) = self.responses.remove(&id) {
                return response;
            }
            let line = self.lines.recv_timeout(PATIENCE).expect("the server did not answer");
            let message: Value = serde_json::from_str(&line).expect("stdout carries only the protocol");
            match message["id"].as_u64() {
                Some(id) => drop(self.responses.insert(id, message)),
                None => self.notifications.push(message),
            }
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.close_input();
        for _ in 0..3_000 {
            if !matches!(self.process.try_wait(), Ok(None)) {
                return;
            }
            thread::sleep(Duration::from_millis(10));
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
