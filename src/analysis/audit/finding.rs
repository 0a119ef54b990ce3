//! What the audit reports.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::analysis::log::{Queue, Usage};
use crate::analysis::masks::{Stage, spell};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    ReadAfterWrite,
    WriteAfterWrite,
    WriteAfterRead,
    WrongLayout,
    MissingSemaphore,
    MissingFence,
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

/// What to add so that a finding goes away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mend {
    Barrier { src: Usage, dst: Usage },
    Semaphore { stage: Stage },
    Fence,
    Transfer { from: Queue, to: Queue },
}

impl fmt::Display for Mend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let path = |kind: &str, mask: String| format!("{kind}::{}", mask.replace("| ", &format!("| {kind}::")));
        let masks = |at: &Usage| format!("{}, {}", path("Stage", spell(at.stage)), path("Access", spell(at.access)));
        match self {
            Self::Barrier { src, dst } => {
                write!(f, ".barrier().src({}).dst({})", masks(src), masks(dst))?;
                if src.layout != dst.layout {
                    write!(f, ".layout(Layout::{:?}, Layout::{:?})", src.layout, dst.layout)?;
                }
                Ok(())
            }
            Self::Semaphore { stage } => write!(f, "wait at {} for a semaphore signalled after it", spell(stage)),
            Self::Fence => write!(f, "wait on the host for the fence of its batch"),
            Self::Transfer { from, to } => write!(
                f,
                "release on the {} queue and acquire on the {} queue, with equal ranges and layouts",
                from.name(),
                to.name()
            ),
        }
    }
}

impl Serialize for Mend {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub fault: Fault,
    pub resource: String,
    /// The pass or barrier that used the resource before.
    pub earlier: &'static str,
    /// The pass or barrier that does not wait for it.
    pub later: &'static str,
    /// How many frames lie between the two; above zero, they are in flight together.
    pub frames_apart: u64,
    pub mend: Mend,
}

impl Finding {
    /// The same fault between the same two steps, in whichever frame.
    pub fn repeats(&self, other: &Self) -> bool {
        (self.fault, &self.resource, self.earlier, self.later)
            == (other.fault, &other.resource, other.earlier, other.later)
    }

    pub fn headline(&self) -> String {
        let when = if self.frames_apart > 0 { " in a later frame" } else { "" };
        format!("{} on {}: {}, then {}{when}", self.fault, self.resource, self.earlier, self.later)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let subject = if matches!(self.mend, Mend::Barrier { .. }) { &self.resource[..] } else { "" };
        write!(f, "{}\n    mend: {subject}{}", self.headline(), self.mend)
    }
}
