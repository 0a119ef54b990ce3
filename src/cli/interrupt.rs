//! Ctrl-C ends the program at once, but never in the middle of a file.

use std::io::IsTerminal;

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::assets::write::stop_writing;
use crate::usage::remark;

/// Starts a thread that waits for SIGINT or SIGTERM. The program still dies of the signal, so that a shell's loop
/// round it stops too.
pub(super) fn listen() -> Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || {
        let signal = signals.forever().next();
        // This waits for the file that is being written, and keeps another from being started.
        let _write_lock = stop_writing();
        if std::io::stderr().is_terminal() {
            // The cursor is still on the progress bar's line.
            remark("");
        }
        signal.map(emulate_default_handler)
    });
    Ok(())
}
