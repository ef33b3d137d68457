//! The command, run as its users run it.

#[cfg(unix)]
mod browser;
mod cases;
mod circuits;
#[cfg(unix)]
mod docs;
mod domains;
mod outputs;
mod pictures;
mod reading;
#[cfg(unix)]
mod signals;
mod support;
