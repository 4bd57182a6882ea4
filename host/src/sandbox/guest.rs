//! The state of one instance, which lives for one call.

use std::sync::Arc;

use genxevo_wire::Fault;
use wasmtime::{ResourceLimiter, component::ResourceTable};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView, p2::pipe::MemoryOutputPipe};

use super::{Allowance, Brokers, filesystem::Places, timing::Stopwatch};
use crate::limits;

pub(super) struct Guest {
    pub wasi: WasiCtx,
    pub table: ResourceTable,
    pub places: Places,
    pub brokers: Arc<dyn Brokers>,
    pub stopwatch: Arc<Stopwatch>,
    pub memory: MemoryLimit,
    stderr: MemoryOutputPipe,
}

impl Guest {
    /// The guest has no environment, arguments or input, and what it writes to stdout goes nowhere.
    pub fn new(allowance: Allowance) -> Result<Self, Fault> {
        let stderr = MemoryOutputPipe::new(limits::GUEST_OUTPUT_BYTES);
        let mut wasi = WasiCtx::builder();
        // Only regular files can be opened, so reading in place is safe, and much faster than a thread pool.
        wasi.stderr(stderr.clone()).allow_blocking_current_thread(true).max_random_size(1 << 20);
        for root in allowance.workspaces.iter().flat_map(|workspaces| workspaces.roots()) {
            wasi.preopened_dir(&root.path, root.mount(), FsPerms::ReadOnly).map_err(|error| {
                let message =
                    format!("The workspace `{}` cannot be opened: {}.", root.name, error.root_cause());
                Fault::environment("environment.scan_failed", message)
                    .remedy("Restore the folder and restart the server.")
            })?;
        }
        let mut table = ResourceTable::new();
        table.set_max_capacity(limits::RESOURCES);
        Ok(Self {
            wasi: wasi.build(),
            table,
            places: Places::new(allowance.workspaces),
            brokers: allowance.brokers,
            stopwatch: Arc::new(Stopwatch::start()),
            memory: MemoryLimit { left: allowance.limits.memory_mb << 20, exhausted: false },
            stderr,
        })
    }

    /// What a Rust guest said as it panicked, without the place in its source.
    pub fn panic_message(&self) -> Option<String> {
        self.panic_line(1)
    }

    /// That place, which is for the log and never for a reply.
    pub fn panic_place(&self) -> Option<String> {
        Some(self.panic_line(0)?.trim_end_matches(':').to_owned())
    }

    fn panic_line(&self, index: usize) -> Option<String> {
        let output = self.stderr.contents();
        let output = String::from_utf8_lossy(&output);
        let (_, report) = output.rsplit_once("panicked at ")?;
        Some(report.lines().nth(index)?.chars().take(300).collect())
    }
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

/// One budget for all of an instance's memories and tables, since wasmtime's own cap is for each.
pub(super) struct MemoryLimit {
    left: usize,
    pub exhausted: bool,
}

impl MemoryLimit {
    fn take(&mut self, bytes: usize) -> bool {
        let left = self.left.checked_sub(bytes);
        self.left = left.unwrap_or(self.left);
        self.exhausted = left.is_none();
        !self.exhausted
    }
}

impl ResourceLimiter for MemoryLimit {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(self.take(desired.saturating_sub(current)))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(self.take(desired.saturating_sub(current).saturating_mul(size_of::<usize>())))
    }

    fn instances(&self) -> usize {
        64
    }

    fn tables(&self) -> usize {
        16
    }

    fn memories(&self) -> usize {
        4
    }
}
