//! The `assay` binary. The Python package gives the same command.

use std::env;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let mut arguments = env::args_os();
    let name = arguments.next();
    let program = env::current_exe().ok().map(Into::into).or(name);
    ExitCode::from(assay_cli::main(program.into_iter().collect(), arguments))
}
