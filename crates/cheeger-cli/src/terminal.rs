//! Progress bars and Ctrl-C.

use std::io::IsTerminal;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use cheeger::Monitor;
use cheeger_io::INTERRUPT;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(700);
const STEPS: u64 = 1000;

/// Runs `work` with a monitor that draws a bar, if `wanted` and standard error is a terminal.
pub fn with_progress<T>(wanted: bool, work: impl FnOnce(&Monitor) -> T) -> T {
    if !wanted || !std::io::stderr().is_terminal() {
        return work(&Monitor::default());
    }
    let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden());
    if let Ok(style) = ProgressStyle::with_template("{msg:24} {bar:32} {percent:>3}%  {elapsed}") {
        bar.set_style(style);
    }
    let reported = bar.clone();
    let monitor = Monitor::new(move |progress| {
        reported.set_message(progress.stage);
        reported.set_position((progress.fraction * STEPS as f64) as u64);
    });
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut wait = PATIENCE;
            while ended.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout) {
                if std::mem::replace(&mut wait, Duration::from_millis(200)) == PATIENCE {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                bar.tick();
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work(&monitor)
    })
}

/// Whether the process was started with a signal ignored, as `nohup` does.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and without a new action the call only fills it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Makes Ctrl-C or a hang-up end the process at once, except that a file being written is removed
/// first.
pub fn handle_interrupts() {
    #[cfg(not(unix))]
    let hang_up = None;
    #[cfg(unix)]
    let hang_up = {
        // With a handler, a write past the limit on a file's size fails as on a full disk.
        _ = flag::register(libc::SIGXFSZ, Arc::default());
        Some(libc::SIGHUP).filter(|&signal| !is_ignored(signal))
    };
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        // If the system refuses, the signal keeps its default, which spares existing files too.
        if flag::register_conditional_default(signal, Arc::clone(&INTERRUPT.idle)).is_ok() {
            _ = flag::register(signal, Arc::clone(&INTERRUPT.raised));
        }
    }
}
