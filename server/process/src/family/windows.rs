//! A job object, which holds all that its first process starts, caps their memory, and ends them when it is closed:
//! also when Cyclens itself is killed.

use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE, WAIT_OBJECT_0};
use windows_sys::Win32::System::Console::GetConsoleWindow;
use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::System::IO::{CreateIoCompletionPort, GetQueuedCompletionStatus};
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::SystemServices::JOB_OBJECT_MSG_JOB_MEMORY_LIMIT;
use windows_sys::Win32::System::Threading::*;

use crate::limits::{Ending, Limits};

#[link(name = "ntdll")]
unsafe extern "system" {
    /// `Child` does not give the thread that `ResumeThread` would need.
    fn NtResumeProcess(process: HANDLE) -> i32;
}

/// The most members that are measured. The job's own limit covers them all.
const MOST_MEMBERS: usize = 256;

pub struct Family {
    pub leader: Child,
    job: OwnedHandle,
    /// Where the job says that it refused memory.
    port: OwnedHandle,
    memory_limit: u64,
    has_ended: bool,
}

impl Family {
    pub fn start(command: &mut Command, limits: Limits) -> io::Result<Family> {
        // SAFETY: plain system calls on values of our own.
        unsafe {
            let job = owned(CreateJobObjectW(null(), null()))?;
            let port = owned(CreateIoCompletionPort(INVALID_HANDLE_VALUE, null_mut(), 0, 1))?;
            let mut limit = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
            limit.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
                | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
                | JOB_OBJECT_LIMIT_JOB_MEMORY;
            // The job counts committed bytes. It has room above the limit, so that a tick mostly sees a program grow
            // past it before an allocation fails.
            limit.JobMemoryLimit = limits.memory.saturating_add(limits.memory / 4).min(isize::MAX as u64) as usize;
            set(&job, JobObjectExtendedLimitInformation, &limit)?;
            let news =
                JOBOBJECT_ASSOCIATE_COMPLETION_PORT { CompletionKey: null_mut(), CompletionPort: port.as_raw_handle() };
            set(&job, JobObjectAssociateCompletionPortInformation, &news)?;

            // The program inherits this: a crash or a missing DLL ends it, and opens no dialog.
            SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
            // Its own group keeps Ctrl-C from it. Under an editor we have no console, and it must not open one.
            let window = if GetConsoleWindow().is_null() { CREATE_NO_WINDOW } else { 0 };
            let leader = command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | window).spawn()?;
            let family = Family { leader, job, port, memory_limit: limits.memory, has_ended: false };
            checked(AssignProcessToJobObject(family.job.as_raw_handle(), family.leader.as_raw_handle()))?;
            match NtResumeProcess(family.leader.as_raw_handle()) {
                0.. => Ok(family),
                status => Err(io::Error::other(format!("the program could not be resumed (status {status:#X})"))),
            }
        }
    }

    /// A function that returns when the leader has exited.
    pub fn exit_waiter(&self) -> io::Result<impl FnOnce() + Send + 'static> {
        let leader = self.leader.as_handle().try_clone_to_owned()?;
        Ok(move || _ = await_exit(&leader, INFINITE))
    }

    pub fn has_exited(&self) -> bool {
        await_exit(&self.leader, 0)
    }

    /// The CPU time so far, and the resident bytes.
    pub fn measure(&mut self) -> (Duration, u64) {
        let members = self.members();
        let memory = members.iter().map(|member| memory_of(member).WorkingSetSize as u64).sum();
        (self.cpu(), memory)
    }

    pub fn abort_busiest(&mut self) -> bool {
        false
    }

    /// Ends whatever still runs. Gives the leader's ending, the CPU time and the peak of memory.
    pub fn end(&mut self) -> io::Result<(Ending, Duration, u64)> {
        self.has_ended = true;
        let members = self.members();
        let (cpu, peak) = (self.cpu(), memory_of(&self.leader).PeakWorkingSetSize as u64);
        // SAFETY: a plain system call.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
        _ = self.leader.kill();
        let status = self.leader.wait()?;
        // Until they are gone, their files cannot be removed.
        members.iter().for_each(|member| _ = await_exit(member, 2000));
        let is_starved = !status.success() && self.was_refused_memory();
        Ok((if is_starved { Ending::MemoryLimit(self.memory_limit) } else { Ending::Exited(status) }, cpu, peak))
    }

    fn members(&self) -> Vec<OwnedHandle> {
        #[repr(C)]
        struct List {
            assigned: u32,
            count: u32,
            ids: [usize; MOST_MEMBERS],
        }
        let list = self.query(JobObjectBasicProcessIdList, List { assigned: 0, count: 0, ids: [0; MOST_MEMBERS] });
        let access = PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ | PROCESS_SYNCHRONIZE;
        // SAFETY: a plain system call, which gives a new handle or null.
        let open = |&id: &usize| unsafe { owned(OpenProcess(access, 0, id as u32)) }.ok();
        list.ids.iter().take(list.count as usize).filter_map(open).collect()
    }

    /// Also of the members that have gone.
    fn cpu(&self) -> Duration {
        let job = self.query(JobObjectBasicAccountingInformation, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default());
        Duration::from_nanos((job.TotalUserTime + job.TotalKernelTime) as u64 * 100)
    }

    fn was_refused_memory(&self) -> bool {
        let (mut message, mut key, mut member) = (0, 0, null_mut());
        // SAFETY: a plain system call on values of our own.
        while unsafe { GetQueuedCompletionStatus(self.port.as_raw_handle(), &mut message, &mut key, &mut member, 0) }
            != 0
        {
            if message == JOB_OBJECT_MSG_JOB_MEMORY_LIMIT {
                return true;
            }
        }
        false
    }

    fn query<T>(&self, class: JOBOBJECTINFOCLASS, mut answer: T) -> T {
        let (job, size) = (self.job.as_raw_handle(), size_of::<T>() as u32);
        // SAFETY: the call writes at most `size` bytes of plain data.
        unsafe { QueryInformationJobObject(job, class, (&raw mut answer).cast(), size, null_mut()) };
        answer
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        if !self.has_ended {
            _ = self.end();
        }
    }
}

fn checked(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// The handle is null, or new and ours alone.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    checked((!handle.is_null()).into()).map(|()| unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn set<T>(job: &OwnedHandle, class: JOBOBJECTINFOCLASS, value: &T) -> io::Result<()> {
    // SAFETY: the call reads no more than the value.
    checked(unsafe {
        SetInformationJobObject(job.as_raw_handle(), class, (&raw const *value).cast(), size_of::<T>() as u32)
    })
}

fn await_exit(process: &impl AsRawHandle, milliseconds: u32) -> bool {
    // SAFETY: a plain system call.
    unsafe { WaitForSingleObject(process.as_raw_handle(), milliseconds) == WAIT_OBJECT_0 }
}

fn memory_of(process: &impl AsRawHandle) -> PROCESS_MEMORY_COUNTERS {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: a plain system call on values of our own.
    unsafe { K32GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size_of_val(&counters) as u32) };
    counters
}
