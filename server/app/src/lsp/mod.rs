//! The language server. `router` gives each message from `transport` to one of the `handlers`, which take the `state`.

mod capabilities;
mod commands;
mod handlers;
mod router;
mod state;
mod transport;

use std::mem::ManuallyDrop;
use std::process::ExitCode;

pub fn serve() -> anyhow::Result<ExitCode> {
    crate::memory::configure();
    cyclens_process::end_all_on_signal()?;
    let (service, socket) = router::service();
    // Freeing large documents would only delay the exit.
    let mut service = ManuallyDrop::new(service);
    let exit_code = transport::serve(&mut service, socket, router::admit);
    cyclens_process::end_all();
    service.inner().shown.remove_files();
    Ok(exit_code?)
}
