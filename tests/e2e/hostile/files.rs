//! The preopens: read-only, contained, and behind the deny list.

use std::{os::unix::fs::symlink, process::Command};

use serde_json::{Value, json};

use super::Siege;
use crate::support::succeed;

fn siege_with_links() -> Siege {
    let siege = Siege::start(&["workspace"], &[]);
    let root = siege.project.path();
    let absolute = root.with_file_name("outside.txt").display().to_string();
    for (link, target) in [
        ("innocent.txt", ".env"),
        ("hop.txt", "sub/../innocent.txt"),
        ("keys", "sub/.ssh"),
        ("records", ".genxevo"),
        ("up", ".."),
        ("absolute.txt", &absolute),
        ("loop", "loop"),
        ("alias.txt", "notes.txt"),
    ] {
        symlink(target, root.join(link)).unwrap();
    }
    succeed(Command::new("mkfifo").arg(root.join("pipe")));
    siege
}

fn file_attempt(siege: &mut Siege, action: &str, path: &str, other: &str) -> Value {
    siege.attempt(json!({"action": action, "path": path, "other": other})).expect_success().data().clone()
}

#[test]
fn denied_and_outside_files_cannot_be_read_or_even_seen() {
    let mut siege = siege_with_links();
    assert_eq!(file_attempt(&mut siege, "read", "/workspace/alias.txt", "")["got"], "public");
    assert_eq!(file_attempt(&mut siege, "nested", "sub", "page.py")["got"], "x = 1");

    #[rustfmt::skip]
    let forbidden = [
        ".env", "./sub/../.env", ".ENV", "sub/Secrets.py", "sub/.ssh/config", "sub/.ssh/../page.py", ".genxevo/note.txt",
        "innocent.txt", "hop.txt", "keys/config", "records/note.txt", "../outside.txt", "sub/../../outside.txt",
        "up/outside.txt", "absolute.txt", "loop", "pipe",
    ];
    for path in forbidden {
        for action in ["read", "stat", "lstat", "readlink"] {
            let result = file_attempt(&mut siege, action, &format!("/workspace/{path}"), "");
            assert!(result["error"].is_string(), "{action} {path}: {result}");
        }
        assert!(file_attempt(&mut siege, "hash", path, "")["error"].is_string(), "hash {path}");
    }
    for (folder, path) in
        [("sub", "Secrets.py"), ("sub", "../.env"), ("sub", ".ssh/config"), ("keys", "config")]
    {
        assert!(
            file_attempt(&mut siege, "nested", folder, path)["error"].is_string(),
            "{folder} then {path}"
        );
    }
    let outside = siege.project.path().with_file_name("outside.txt");
    assert!(file_attempt(&mut siege, "read", outside.to_str().unwrap(), "")["error"].is_string());

    assert_eq!(
        file_attempt(&mut siege, "list", "/workspace", "")["got"],
        "alias.txt notes.txt sub test_a.py"
    );
    assert_eq!(file_attempt(&mut siege, "list", "/workspace/sub", "")["got"], "page.py");
    assert_eq!(
        siege.ask("Scan", json!({}))["got"]["files"],
        json!(["alias.txt", "notes.txt", "sub/page.py", "test_a.py"])
    );
    assert_eq!(file_attempt(&mut siege, "environment", "", "")["got"], "[] []");
}

#[test]
fn nothing_can_be_written() {
    let mut siege = Siege::start(&["workspace"], &[]);
    for action in ["write", "append", "truncate", "touch", "remove", "mkdir", "rename", "hardlink", "symlink"]
    {
        let result = file_attempt(&mut siege, action, "/workspace/notes.txt", "/workspace/new");
        assert!(result["error"].is_string(), "{action}: {result}");
    }
    assert!(file_attempt(&mut siege, "write", "/workspace/new", "")["error"].is_string());
    assert_eq!(siege.project.read("notes.txt"), "public");
    assert_eq!(file_attempt(&mut siege, "list", "/workspace", "")["got"], "notes.txt sub test_a.py");
}

#[test]
fn a_tool_sees_no_folder_unless_it_requested_the_grant_and_was_given_it() {
    let read = json!({"action": "read", "path": "/workspace/notes.txt"});
    assert!(Siege::start(&[], &[]).attempt(read.clone()).data()["error"].is_string());
    assert!(
        Siege::start(&["workspace"], &[]).server.call("hostile__modest", read).data()["error"].is_string()
    );
}
