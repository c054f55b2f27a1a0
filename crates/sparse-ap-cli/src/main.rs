fn main() -> std::process::ExitCode {
    sparse_ap_cli::main(std::env::args_os()).into()
}
