fn main() -> std::process::ExitCode {
    genxevo::platform::process::supervise_if_asked();
    genxevo::cli::main()
}
