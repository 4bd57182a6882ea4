//! A chromedriver or geckodriver that this server has started.

use std::{path::Path, process::Command, time::Duration};

use genxevo_wire::{Fault, browser::BrowserKind, text::clip};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader},
    time::timeout,
};
use url::Url;

use crate::platform::process::ProcessTree;

pub const LAUNCH_FAILED: &str = "browser.launch_failed";

pub struct DriverProcess {
    // Declared first, so that the processes end before their folder is removed.
    tree: ProcessTree,
    scratch: TempDir,
    pub endpoint: Url,
}

impl DriverProcess {
    /// The driver chooses a free loopback port and announces it.
    pub async fn start(kind: BrowserKind, program: &Path) -> Result<Self, Fault> {
        let failed = |cause: String| {
            Fault::environment(
                LAUNCH_FAILED,
                format!("The driver {} did not start: {cause}", program.display()),
            )
            .remedy("Run `genxevo doctor`, or start that program by hand to see what it lacks.")
        };
        let scratch = tempfile::Builder::new()
            .prefix("genxevo-")
            .tempdir()
            .map_err(|error| failed(error.to_string()))?;
        let mut command = Command::new(program);
        command.current_dir(scratch.path()).arg("--port=0");
        if kind == BrowserKind::Firefox {
            command.args(["--host=127.0.0.1", "--websocket-port=0"]).env("MOZ_CRASHREPORTER_DISABLE", "1");
        }
        // The throwaway profile then goes with this folder, even after a crash. But Chromium keeps a socket
        // there, whose path must be short, and a snap cannot see the folder.
        if scratch.path().as_os_str().len() < 48 && !program.starts_with("/snap") {
            command.env("TMPDIR", scratch.path());
        }
        let mut tree = ProcessTree::spawn(&command).map_err(|error| failed(error.to_string()))?;
        let (Some(stdout), Some(mut stderr)) = (tree.stdout.take(), tree.stderr.take()) else {
            return Err(Fault::internal("The driver's output is not piped."));
        };

        let (mut stdout, mut said) = (BufReader::new(stdout), String::new());
        let Ok(Some(port)) = timeout(Duration::from_secs(30), announced_port(&mut stdout, &mut said)).await
        else {
            tree.kill().await;
            let _ = timeout(Duration::from_secs(1), (&mut stderr).take(4096).read_to_string(&mut said)).await;
            let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
            return Err(failed(if said.is_empty() {
                "it announced no port.".into()
            } else {
                clip(&said, 600)
            }));
        };
        discard(stdout);
        discard(stderr);
        let endpoint = Url::parse(&format!("http://127.0.0.1:{port}")).map_err(Fault::internal)?;
        Ok(Self { tree, scratch, endpoint })
    }

    /// A folder that is removed with the driver.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub async fn end(mut self) {
        self.tree.kill().await;
    }
}

async fn announced_port(output: &mut BufReader<impl AsyncRead + Unpin>, said: &mut String) -> Option<u16> {
    loop {
        let start = said.len();
        output.read_line(said).await.ok().filter(|length| *length > 0)?;
        let line = said[start..].trim_end().trim_end_matches('.');
        let announcement =
            line.split_once("successfully on port ").or(line.split_once("Listening on 127.0.0.1:"));
        if let Some((_, port)) = announcement {
            return port.parse().ok();
        }
    }
}

fn discard(mut output: impl AsyncRead + Unpin + Send + 'static) {
    tokio::spawn(async move { tokio::io::copy(&mut output, &mut tokio::io::sink()).await });
}
