//! Tries to open a socket, and so imports `wasi:sockets`.

#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code, reason = "the generated bindings speak the canonical ABI")]

wit_bindgen::generate!({ path: "../../../wit/genxevo.wit", world: "capability" });

struct Socket;

impl Guest for Socket {
    fn describe() -> String {
        r#"{"name": "socket", "version": "1.0.0", "tools": []}"#.into()
    }

    fn call(tool: String, _arguments: String) -> String {
        format!("{:?}", tool.parse().map(|port: u16| std::net::TcpStream::connect(("127.0.0.1", port))))
    }
}

export!(Socket);
