//! Bots that join a server as real clients.

use std::process::ExitCode;

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    runtime::commands::bots::main(std::env::args_os().collect(), Default::default())
}
