//! The `spellglass` program. All its commands are in the library.

fn main() -> std::process::ExitCode {
    spellglass::cli::main()
}
