//! The language server. `router` gives each message from `transport` to one of the `handlers`, which take the `state`.

mod capabilities;
mod client_process;
mod commands;
mod handlers;
mod router;
mod state;
mod transport;

use std::mem::ManuallyDrop;
use std::process::ExitCode;

pub fn serve(client_process: Option<u32>) -> anyhow::Result<ExitCode> {
    cyclens_process::end_all_on_signal()?;
    let (service, socket) = router::service();
    // Freeing large documents would only delay the exit.
    let mut service = ManuallyDrop::new(service);
    if let Some(id) = client_process {
        let server = service.inner().clone();
        std::thread::Builder::new().name("client".into()).spawn(move || {
            client_process::wait_for_exit(id);
            clean_up(&server);
            std::process::exit(1);
        })?;
    }
    let exit_code = transport::serve(&mut service, socket, router::admit);
    clean_up(service.inner());
    Ok(exit_code?)
}

fn clean_up(server: &state::Server) {
    cyclens_process::end_all();
    server.shown.remove_files();
}
