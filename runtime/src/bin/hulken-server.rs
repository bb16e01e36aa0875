//! The dedicated server.

use std::process::ExitCode;

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    runtime::commands::server::main(std::env::args_os().collect(), Default::default())
}
