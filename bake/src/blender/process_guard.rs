//! Kills a child and its descendants when this process ends, however it ends.

use std::io;
use std::path::Path;
use std::process::{Child, Command};

/// A watchdog shell that leads the child's process group, and kills the group when a pipe that only
/// we hold open closes.
#[cfg(unix)]
pub struct ProcessGuard(Child);

#[cfg(unix)]
impl ProcessGuard {
    /// If this process is killed, `folder` is removed as well.
    pub fn spawn(mut command: Command, folder: &Path) -> io::Result<(Child, Self)> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", r#"read -r _; command -p rm -rf -- "$0"; kill -s KILL 0"#]).arg(folder);
        guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let process_guard = Self(guard.process_group(0).spawn()?);
        Ok((command.process_group(process_guard.0.id() as i32).spawn()?, process_guard))
    }
}

#[cfg(unix)]
impl Drop for ProcessGuard {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        kill_process_group(Pid::from_child(&self.0), Signal::KILL).ok();
        self.0.wait().ok();
    }
}

/// A Windows job object, whose processes are killed when its last handle closes.
#[cfg(windows)]
pub struct ProcessGuard(
    #[expect(dead_code, reason = "it is held until it is dropped")] win32job::Job,
);

#[cfg(windows)]
impl ProcessGuard {
    pub fn spawn(mut command: Command, _folder: &Path) -> io::Result<(Child, Self)> {
        use std::os::windows::io::AsRawHandle;

        let mut limits = win32job::ExtendedLimitInfo::new();
        let job = win32job::Job::create_with_limit_info(limits.limit_kill_on_job_close())?;
        let child = command.spawn()?;
        // This fails only if the child has already exited, which the caller notices later.
        job.assign_process(child.as_raw_handle() as isize).ok();
        Ok((child, Self(job)))
    }
}
