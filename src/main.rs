fn main() -> std::process::ExitCode {
    signoff_gate::cli::main()
}
