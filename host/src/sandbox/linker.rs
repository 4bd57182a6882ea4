//! What a component can import: the brokers, and WASI without sockets.

use genxevo_wire::{Fault, Verb};
use wasmtime::{
    Engine,
    component::{ComponentType, Linker, Lower},
};
use wasmtime_wasi::{
    cli::{WasiCli, WasiCliView},
    p2::bindings::{cli, filesystem, random},
    random::{WasiRandom, WasiRandomView},
};

use super::{
    filesystem::{Guarded, HasGuarded},
    guest::Guest,
};

const PACKAGE: &str = "genxevo:capability";
const VERSION: &str = "1.0.0";

#[derive(ComponentType, Lower)]
#[component(record)]
struct WitFault {
    category: String,
    code: String,
    message: String,
    remediation: Option<String>,
    detail: Option<String>,
}

impl From<Fault> for WitFault {
    fn from(Fault { category, code, message, remediation, detail }: Fault) -> Self {
        Self {
            category: category.name(),
            code,
            message,
            remediation,
            detail: detail.map(|detail| detail.to_string()),
        }
    }
}

pub(super) fn link(engine: &Engine) -> wasmtime::Result<Linker<Guest>> {
    let mut linker = Linker::new(engine);
    link_wasi(&mut linker)?;
    link_brokers(&mut linker)?;
    Ok(linker)
}

fn link_wasi(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    // Streams, clocks, secure randomness and the three standard streams.
    wasmtime_wasi::p2::add_to_linker_proxy_interfaces_async(linker)?;
    random::insecure::add_to_linker::<_, WasiRandom>(linker, Guest::random)?;
    random::insecure_seed::add_to_linker::<_, WasiRandom>(linker, Guest::random)?;
    cli::exit::add_to_linker::<_, WasiCli>(linker, Guest::cli)?;
    cli::environment::add_to_linker::<_, WasiCli>(linker, Guest::cli)?;
    cli::terminal_input::add_to_linker::<_, WasiCli>(linker, Guest::cli)?;
    cli::terminal_output::add_to_linker::<_, WasiCli>(linker, Guest::cli)?;
    cli::terminal_stdin::add_to_linker::<_, WasiCli>(linker, Guest::cli)?;
    cli::terminal_stdout::add_to_linker::<_, WasiCli>(linker, Guest::cli)?;
    cli::terminal_stderr::add_to_linker::<_, WasiCli>(linker, Guest::cli)?;
    filesystem::preopens::add_to_linker::<_, HasGuarded>(linker, Guarded::of)?;
    filesystem::types::add_to_linker::<_, HasGuarded>(linker, Guarded::of)
}

fn link_brokers(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let mut verbs = Verb::ALL.to_vec();
    verbs.sort_by_key(|verb| verb.interface());
    for verbs in verbs.chunk_by(|left, right| left.interface() == right.interface()) {
        let mut interface = linker.instance(&format!("{PACKAGE}/{}@{VERSION}", verbs[0].interface()))?;
        for &verb in verbs {
            interface.func_wrap_async(&verb.function(), move |store, (request,): (String,)| {
                let (brokers, stopwatch) = (store.data().brokers.clone(), store.data().stopwatch.clone());
                Box::new(async move {
                    Ok((stopwatch.paused(brokers.answer(verb, &request)).await.map_err(WitFault::from),))
                })
            })?;
        }
    }
    Ok(())
}
