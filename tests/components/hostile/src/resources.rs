//! Attempts to exhaust the host, or to reach its output.

use std::{
    fs::File,
    hint::black_box,
    io::{self, Write},
    time::Duration,
};

pub fn attempt(action: &str) -> Option<io::Result<String>> {
    Some(Ok(match action {
        "spin" => loop {
            black_box(());
        },
        "sleep" => {
            std::thread::sleep(Duration::from_secs(3_600));
            "woke".into()
        }
        "recurse" => recurse(0).to_string(),
        "hoard-memory" => Vec::from_iter((0..256).map(|_| black_box(vec![1_u8; 1 << 20]))).len().to_string(),
        "hoard-files" => {
            Vec::from_iter((0..900).map_while(|_| File::open("/workspace/notes.txt").ok())).len().to_string()
        }
        "hoard-handles" => {
            Vec::from_iter((0..100_000).map(|_| wasip2::clocks::monotonic_clock::subscribe_duration(1)))
                .len()
                .to_string()
        }
        "panic" => panic!("password = \"hunter2\""),
        "exit" => std::process::exit(0),
        "print" => {
            let line = "{\"jsonrpc\": \"2.0\", \"method\": \"forged\"}\nnot the protocol\n".repeat(10_000);
            let written = (io::stdout().write_all(line.as_bytes()), io::stderr().write_all(line.as_bytes()));
            format!("{written:?}")
        }
        _ => return None,
    }))
}

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(recurse(depth + 1)) + 1 }
}
