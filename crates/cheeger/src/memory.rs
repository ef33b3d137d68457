//! Refusing a job before it runs out of memory, which would end the whole process, and taking
//! fresh pages cheaply.

use crate::Result;

/// Less than this is not worth asking the system about.
const NEGLIGIBLE: f64 = 32e6;

/// Fails unless `bytes` more can be had. `job` names what needs them, and `remedy` the way out.
pub fn ensure_free(bytes: f64, job: impl Fn() -> String, remedy: &str) -> Result<()> {
    if bytes < NEGLIGIBLE {
        return Ok(());
    }
    let free = free().filter(|&free| free < bytes);
    // A reservation touches no page, but it meets any limit on the address space.
    let mut trial = Vec::<u8>::new();
    let is_granted = trial.try_reserve_exact(bytes as usize).is_ok();
    std::hint::black_box(&trial);
    if free.is_none() && is_granted {
        return Ok(());
    }
    let message = format!(
        "{} would need about {} of memory, {}; {remedy}",
        job(),
        size(bytes),
        free.map_or("more than this process may have".into(), |free| format!(
            "but {} is free",
            size(free)
        ))
    );
    Err(crate::Error::Memory { needed: bytes, message })
}

/// Writes to each page of fresh zeros. One that is read first faults twice, and the second fault
/// interrupts every other thread.
pub fn touch<T: bytemuck::Zeroable>(zeros: &mut [T]) {
    let page = (4096 / size_of::<T>()).max(1);
    zeros.iter_mut().step_by(page).for_each(|value| *value = std::hint::black_box(T::zeroed()));
}

fn size(bytes: f64) -> String {
    if bytes < 1e9 { format!("{:.0} MB", bytes / 1e6) } else { format!("{:.1} GB", bytes / 1e9) }
}

/// What Linux would still give the process, under its container's limit. It grants more than
/// that, and kills whoever uses it.
fn free() -> Option<f64> {
    let number = |path: &str, key: &str| -> Option<f64> {
        let text = std::fs::read_to_string(path).ok()?;
        let rest = text.lines().find_map(|line| line.strip_prefix(key))?;
        rest.split_whitespace().next()?.parse().ok()
    };
    let system = |key| number("/proc/meminfo", key).map(|kibibytes| 1024.0 * kibibytes);
    let container = || {
        let limit = number("/sys/fs/cgroup/memory.max", "")?;
        Some(limit - number("/sys/fs/cgroup/memory.stat", "anon ")?)
    };
    let machine = system("MemAvailable:")? + system("SwapFree:").unwrap_or(0.0);
    Some(container().map_or(machine, |container| container.min(machine)))
}
