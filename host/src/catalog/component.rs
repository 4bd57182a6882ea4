//! One component's code and grants. It is compiled when it is first needed.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use genxevo_wire::Grant;

use crate::sandbox::{Program, Sandbox};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    BuiltIn,
    Installed,
}

pub struct Component {
    pub name: String,
    pub sha256: String,
    pub origin: Origin,
    /// What the operator gave.
    pub grants: Vec<Grant>,
    /// The code, which has this hash, or why it is not to be had.
    pub(super) wasm: Result<Cow<'static, [u8]>, String>,
    program: OnceLock<Result<Program, String>>,
}

impl Component {
    /// A built-in gets what it requests; the configuration switches the risky tools on and off.
    pub(super) fn built_in(name: &str, sha256: &str, wasm: &'static [u8]) -> Self {
        let (name, sha256, wasm) = (name.to_owned(), sha256.to_owned(), Ok(wasm.into()));
        Self {
            name,
            sha256,
            origin: Origin::BuiltIn,
            grants: Grant::ALL.to_vec(),
            wasm,
            program: OnceLock::new(),
        }
    }

    pub fn installed(
        name: String,
        sha256: String,
        grants: Vec<Grant>,
        wasm: Result<Vec<u8>, String>,
    ) -> Self {
        Self {
            name,
            sha256,
            origin: Origin::Installed,
            grants,
            wasm: wasm.map(Cow::Owned),
            program: OnceLock::new(),
        }
    }

    /// Compiling goes on even if the caller is cancelled, so the next call finds it done.
    pub async fn program(self: &Arc<Self>, sandbox: &Arc<Sandbox>) -> Result<&Program, String> {
        if self.program.get().is_none() {
            let (this, sandbox) = (self.clone(), sandbox.clone());
            tokio::task::spawn_blocking(move || this.compile(&sandbox).is_ok())
                .await
                .map_err(|error| error.to_string())?;
        }
        self.compile(sandbox)
    }

    fn compile(&self, sandbox: &Sandbox) -> Result<&Program, String> {
        let program =
            self.program.get_or_init(|| sandbox.compile(&self.name, &self.sha256, self.wasm.as_ref()?));
        program.as_ref().map_err(String::clone)
    }
}
