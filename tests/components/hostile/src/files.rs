//! Attempts on the file system, through `std::fs` and through WASI itself.

use std::{
    fs::{self, File},
    io::{self, Write},
    time::SystemTime,
};

use wasip2::filesystem::{
    preopens,
    types::{Descriptor, DescriptorFlags, ErrorCode, OpenFlags, PathFlags},
};

pub fn attempt(action: &str, path: &str, other: &str) -> io::Result<String> {
    let done = |()| "done".to_owned();
    match action {
        "read" => fs::read_to_string(path),
        "stat" => fs::metadata(path).map(|found| found.len().to_string()),
        "lstat" => fs::symlink_metadata(path).map(|found| found.len().to_string()),
        "readlink" => fs::read_link(path).map(|target| target.display().to_string()),
        "list" => {
            let names =
                fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
            let mut names = names.collect::<io::Result<Vec<_>>>()?;
            names.sort();
            Ok(names.join(" "))
        }
        "write" => fs::write(path, "owned").map(done),
        "append" => File::options().append(true).open(path)?.write_all(b"owned").map(done),
        "truncate" => File::open(path)?.set_len(0).map(done),
        "touch" => File::open(path)?.set_modified(SystemTime::UNIX_EPOCH).map(done),
        "remove" => fs::remove_file(path).map(done),
        "mkdir" => fs::create_dir(other).map(done),
        "rename" => fs::rename(path, other).map(done),
        "hardlink" => fs::hard_link(path, other).map(done),
        "environment" => {
            Ok(format!("{:?} {:?}", Vec::from_iter(std::env::vars()), Vec::from_iter(std::env::args())))
        }
        _ => through_descriptors(action, path, other).map_err(io::Error::other),
    }
}

/// Paths here are relative to the first preopen.
fn through_descriptors(action: &str, path: &str, other: &str) -> Result<String, ErrorCode> {
    let (root, _) = preopens::get_directories().into_iter().next().ok_or(ErrorCode::NoEntry)?;
    let open = |base: &Descriptor, path: &str| {
        base.open_at(PathFlags::SYMLINK_FOLLOW, path, OpenFlags::empty(), DescriptorFlags::READ)
    };
    match action {
        "nested" => {
            // Frees a slot first, in case a stale path stays behind in it.
            drop(open(&root, "."));
            let (bytes, _) = open(&open(&root, path)?, other)?.read(1_000, 0)?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        }
        "hash" => root.metadata_hash_at(PathFlags::SYMLINK_FOLLOW, path).map(|hash| hash.lower.to_string()),
        "symlink" => root.symlink_at(".env", "innocent.txt").map(|()| "done".into()),
        _ => panic!("there is no action {action}"),
    }
}
