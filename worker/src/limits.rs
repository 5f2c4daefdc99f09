//! The cores and memory that this process's cgroup and Slurm job allow it.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// The standard library heeds the affinity mask and the cgroup's quota. Slurm may enforce neither.
pub fn allowed_cores() -> usize {
    let visible = std::thread::available_parallelism().map_or(1, usize::from);
    slurm_cores().map_or(visible, |allotted| visible.min(allotted as usize))
}

pub fn allowed_memory() -> u64 {
    let per_core = || slurm("SLURM_MEM_PER_CPU")?.checked_mul(slurm_cores()?);
    let mebibytes = slurm("SLURM_MEM_PER_NODE").or_else(per_core);
    let allotted = mebibytes.map_or(u64::MAX, |limit| limit.saturating_mul(1 << 20));
    visible_memory().map_or(allotted, |visible| visible.min(allotted))
}

/// The cgroup's limit, or else the machine's memory.
fn visible_memory() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let processes = ProcessesToUpdate::Some(&[own]);
    system.refresh_processes_specifics(processes, false, ProcessRefreshKind::nothing());
    // A container may see its own cgroup at the root, under another path than the process names.
    let cgroup = system.process(own)?.cgroup_limits();
    let cgroup = cgroup.or_else(|| system.cgroup_limits());
    Some(cgroup.map_or(system.total_memory(), |limits| limits.total_memory))
}

fn slurm_cores() -> Option<u64> {
    slurm("SLURM_CPUS_PER_TASK").or_else(|| slurm("SLURM_CPUS_ON_NODE"))
}

/// To Slurm, 0 means no limit.
fn slurm(variable: &str) -> Option<u64> {
    let value = std::env::var(variable).ok()?.parse().ok();
    value.filter(|&value| value > 0)
}
