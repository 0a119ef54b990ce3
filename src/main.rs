fn main() -> std::process::ExitCode {
    spellglass::cli::main()
}
