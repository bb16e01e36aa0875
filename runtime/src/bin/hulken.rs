//! The game.

use std::process::ExitCode;

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    runtime::commands::game::main(std::env::args_os().collect(), Default::default())
}
