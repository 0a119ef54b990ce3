//! What the audit reports.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::analysis::log::{OwnershipTransfer, Region, Usage};
use crate::analysis::masks::{Stage, vulkan_name};

/// The kind of rule that a frame breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// A read follows a write that is not visible to it.
    ReadAfterWrite,
    /// A write follows another with no memory dependency between them.
    WriteAfterWrite,
    /// A write follows a read with no execution dependency between them.
    WriteAfterRead,
    /// A command expects an image in another layout than it has.
    WrongLayout,
    /// No semaphore orders two queues, or a queue and the presentation engine.
    MissingSemaphore,
    /// The host accesses memory before it has waited for the batch that uses it.
    MissingFence,
    /// A queue uses a resource that it has not acquired, or a release and its acquire differ.
    UnmatchedOwnership,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::ReadAfterWrite => "read after write",
            Self::WriteAfterWrite => "write after write",
            Self::WriteAfterRead => "write after read",
            Self::WrongLayout => "wrong layout",
            Self::MissingSemaphore => "missing semaphore",
            Self::MissingFence => "missing fence wait",
            Self::UnmatchedOwnership => "unmatched ownership transfer",
        })
    }
}

/// The dependency to add so that a finding goes away. It prints as the code or the advice for doing that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingDependency {
    /// A pipeline barrier on the resource.
    Barrier {
        /// The source masks and the old layout.
        src: Usage,
        /// The destination masks and the new layout.
        dst: Usage,
    },
    /// A wait for a semaphore that is signalled after the earlier step.
    Semaphore {
        /// The stages that the wait must block.
        stage: Stage,
    },
    /// A wait on the host for the fence of the earlier step's batch.
    Fence,
    /// A release and an acquire that match.
    OwnershipTransfer(OwnershipTransfer),
}

impl fmt::Display for MissingDependency {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Barrier { src, dst } => {
                write!(f, ".barrier().src({}).dst({})", masks_as_rust(src), masks_as_rust(dst))?;
                if src.layout != dst.layout {
                    write!(f, ".layout(Layout::{:?}, Layout::{:?})", src.layout, dst.layout)?;
                }
                Ok(())
            }
            Self::Semaphore { stage } => {
                write!(f, "wait at {} for a semaphore signalled after it", vulkan_name(stage))
            }
            Self::Fence => write!(f, "wait on the host for the fence of its batch"),
            Self::OwnershipTransfer(transfer) => write!(
                f,
                "release on the {} queue and acquire on the {} queue, with equal ranges and layouts",
                transfer.from.name(),
                transfer.to.name()
            ),
        }
    }
}

impl Serialize for MissingDependency {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The arguments of `src` or `dst` in a barrier's source, such as `Stage::COPY, Access::TRANSFER_WRITE`.
fn masks_as_rust(usage: &Usage) -> String {
    let stages = vulkan_name(usage.stage).replace("| ", "| Stage::");
    let accesses = vulkan_name(usage.access).replace("| ", "| Access::");
    format!("Stage::{stages}, Access::{accesses}")
}

/// Two steps whose accesses to one resource are not synchronized.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The rule that is broken.
    pub fault: Fault,
    /// The name of the resource.
    pub resource: String,
    /// The pass or barrier that used the resource before.
    pub earlier: &'static str,
    /// The pass or barrier that does not wait for it.
    pub later: &'static str,
    /// The difference between the two steps' frame numbers. Above zero, their frames are in flight together.
    pub frames_apart: u64,
    /// The dependency that would order the two steps. Reports call it the mend.
    #[serde(rename = "mend")]
    pub missing: MissingDependency,
}

impl Finding {
    /// Whether both findings are the same fault between the same two steps, in whichever frames.
    pub fn repeats(&self, other: &Self) -> bool {
        self.fault == other.fault
            && self.resource == other.resource
            && self.earlier == other.earlier
            && self.later == other.later
    }

    /// The finding in one line, without the missing dependency.
    pub fn headline(&self) -> String {
        let when = if self.frames_apart > 0 { " in a later frame" } else { "" };
        format!("{} on {}: {}, then {}{when}", self.fault, self.resource, self.earlier, self.later)
    }

    /// The missing dependency, as code or as advice.
    pub fn mend(&self) -> String {
        // A barrier is printed as a method call on the resource.
        let is_barrier = matches!(self.missing, MissingDependency::Barrier { .. });
        let receiver = if is_barrier { self.resource.as_str() } else { "" };
        format!("{receiver}{}", self.missing)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n    mend: {}", self.headline(), self.mend())
    }
}

/// The place of a pass or a barrier in a run of frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// The number of the frame.
    pub frame: u64,
    /// How many of that frame's passes and barriers come before it.
    pub command: usize,
}

/// The worst that Vulkan allows to come of a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    /// The later step reads what was there before the earlier write.
    StaleRead,
    /// The earlier write lands last, and undoes what the later step wrote.
    LostWrite,
    /// The later write lands first, and the earlier step reads that.
    EarlyWrite {
        /// The earlier step.
        reader: Position,
    },
    /// The barrier's layout transition or release happens while the earlier step is still reading.
    EarlyTransition {
        /// The earlier step.
        reader: Position,
    },
    /// The contents are undefined.
    Undefined,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::StaleRead => "the reader gets what was there before the write",
            Self::LostWrite => "the earlier write lands last, and undoes the later one",
            Self::EarlyWrite { .. } => "the write lands first, and the earlier pass reads it",
            Self::EarlyTransition { .. } => "the image is rearranged while the earlier pass reads it",
            Self::Undefined => "the contents are undefined",
        })
    }
}

/// One occurrence of a finding.
#[derive(Clone, Debug)]
pub struct Hazard {
    /// The fault, and the names of its two steps.
    pub finding: Finding,
    /// The bytes or mip levels at stake.
    pub region: Region,
    /// The later step. For an access by the host, it is the command that follows.
    pub position: Position,
    /// What may come of it.
    pub damage: Damage,
}
