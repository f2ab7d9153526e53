//! How much memory the process could really get, and how many cores the machine has.

use std::fs;
use std::path::Path;

use sysinfo::{CpuRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// The bytes free for use, within any limit of a container, a job or `ulimit`. `None` if unknown.
pub(crate) fn available_memory() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory();
    if system.total_memory() == 0 {
        return None;
    }
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    // On macOS, what is compressed is taken off what is available, which can leave nothing.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    Some(
        system
            .available_memory()
            .max(unused)
            .min(room_in_groups(&groups, Path::new("/sys/fs/cgroup")))
            .min(room_in_address_space()),
    )
}

/// The bytes that the process has in memory now; 0 if unknown.
pub(crate) fn resident_memory() -> u64 {
    let Ok(id) = sysinfo::get_current_pid() else { return 0 };
    let (mut system, only_memory) =
        (System::new(), ProcessRefreshKind::nothing().without_tasks().with_memory());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, only_memory);
    system.process(id).map_or(0, sysinfo::Process::memory)
}

/// What `ulimit -v` and `ulimit -d` leave. Only Linux holds a process to them.
fn room_in_address_space() -> u64 {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, getrlimit};
        let room = |(resource, field): (Resource, &str)| {
            let limit = getrlimit(resource).current?;
            let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
            let used = status.lines().find_map(|line| line.strip_prefix(field));
            let used = used.and_then(|used| used.trim_end_matches("kB").trim().parse::<u64>().ok());
            Some(limit.saturating_sub(used.unwrap_or(0) << 10))
        };
        let limits = [(Resource::As, "VmSize:"), (Resource::Data, "VmData:")];
        limits.into_iter().filter_map(room).min().unwrap_or(u64::MAX)
    }
    #[cfg(not(target_os = "linux"))]
    u64::MAX
}

/// What Linux's control groups leave. A container limits the group that it sees as the root, but Slurm
/// and systemd limit one further down, so each is read from the process's own upwards.
fn room_in_groups(groups: &str, root: &Path) -> u64 {
    let rooms = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        // The group's own count of use includes file pages, which it would give up.
        let (root, limits, held): (_, &[_], _) = match controllers {
            "" => (root.to_owned(), &["memory.max", "memory.high"], "anon "),
            "memory" => (root.join("memory"), &["memory.limit_in_bytes"], "total_rss "),
            _ => return None,
        };
        let room = |group: &Path| {
            let read = |name: &str| fs::read_to_string(root.join(group).join(name)).ok();
            let limit =
                limits.iter().filter_map(|name| read(name)?.trim().parse::<u64>().ok()).min();
            let find = |text: String| text.lines().find_map(|l| l.strip_prefix(held)?.parse().ok());
            Some(limit?.saturating_sub(read("memory.stat").and_then(find).unwrap_or(0)))
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(room).min()
    });
    rooms.min().unwrap_or(u64::MAX)
}

/// Those that this process may not use are counted too.
pub(crate) fn cores() -> usize {
    let mut system = System::new();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    system.cpus().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_group_on_the_way_to_the_root_counts() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        write("job/step/memory.max", "max\n");
        assert_eq!(room_in_groups("0::/job/step\n", root.path()), u64::MAX);
        write("memory.max", "9000\n");
        assert_eq!(room_in_groups("0::/hidden/by/a/container\n", root.path()), 9000);
        write("job/memory.high", "5000\n");
        write("job/memory.stat", "anon 1000\nfile 3000\n");
        assert_eq!(room_in_groups("0::/job/step\n", root.path()), 4000);
        write("memory/old/memory.limit_in_bytes", "700\n");
        write("memory/old/memory.stat", "rss 1\ntotal_rss 200\n");
        assert_eq!(room_in_groups("5:cpu,cpuacct:/\n4:memory:/old\n0::/\n", root.path()), 500);
    }
}
