fn main() -> std::process::ExitCode {
    cyclens_app::run()
}
