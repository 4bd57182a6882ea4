//! Runs one of the tools outside the sandbox, which `tests/bench/discovery.py` compares the sandbox with.

#![allow(clippy::print_stdout, reason = "the reply is this program's output")]

use std::{path::Path, time::Instant};

use genxevo_sdk::{prelude::*, testing::FakeHost};

fn main() -> Result<(), &'static str> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [tool, folder] = arguments.as_slice() else { return Err("usage: native TOOL FOLDER") };
    let host = FakeHost::new().workspace(Path::new(folder)).build();
    let started = Instant::now();
    let reply = genxevo_discover::component().call(&host, tool, json!({}));
    println!("{}", json!({"seconds": started.elapsed().as_secs_f64(), "data": reply.data}));
    Ok(())
}
