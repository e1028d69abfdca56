/// Evaluating shell makes many small allocations, in which the system's allocator spent a fifth of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    signoff_gate::cli::main()
}
