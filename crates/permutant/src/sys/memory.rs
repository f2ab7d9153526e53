//! How much memory the process could really get, and how many cores the machine has.

use sysinfo::{CpuRefreshKind, System};

/// The bytes free for use, within a container's limit if there is one. `None` if unknown.
pub(crate) fn available_memory() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory();
    if system.total_memory() == 0 {
        return None;
    }
    // A container's own count of free memory leaves out file pages, which it would give up.
    let in_container =
        system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory().min(in_container.unwrap_or(u64::MAX)))
}

/// Those that this process may not use are counted too.
pub(crate) fn cores() -> usize {
    let mut system = System::new();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    system.cpus().len()
}
