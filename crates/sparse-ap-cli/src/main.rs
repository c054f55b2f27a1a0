#[global_allocator]
static ALLOCATOR: sparse_ap_cli::Allocator = sparse_ap_cli::Allocator;

fn main() -> std::process::ExitCode {
    sparse_ap_cli::main(std::env::args_os()).into()
}
