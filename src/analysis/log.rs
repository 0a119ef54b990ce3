//! The frame log: plain data that the recorder appends to as it issues each Vulkan command.

use std::fmt;
use std::ops::Range;
use std::panic::Location;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use super::masks::{Access, Layout, Stage, WRITES, spell};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Queue {
    Graphics,
    Compute,
}

impl Queue {
    pub const ALL: [Self; 2] = [Self::Graphics, Self::Compute];

    pub fn name(self) -> &'static str {
        match self {
            Self::Graphics => "graphics",
            Self::Compute => "compute",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    /// Owned by one queue family at a time.
    Buffer,
    /// A buffer with concurrent sharing, which needs no ownership transfer.
    SharedBuffer,
    Image,
    SharedImage,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Resource {
    pub id: u64,
    pub name: String,
    pub kind: ResourceKind,
    /// Bytes of a buffer, or mip levels of an image.
    pub length: u64,
}

/// A range of a buffer's bytes or of an image's mip levels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub resource: Rc<Resource>,
    pub range: Range<u64>,
}

impl Region {
    /// The whole of a new resource.
    pub fn new(name: &str, kind: ResourceKind, length: u64) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Self { resource: Rc::new(Resource { id, name: name.into(), kind, length }), range: 0..length }
    }

    pub fn part(&self, range: Range<u64>) -> Self {
        assert!(range.start < range.end && range.end <= self.resource.length, "{range:?} is outside {self}");
        Self { resource: self.resource.clone(), range }
    }

    pub fn name(&self) -> &str {
        &self.resource.name
    }

    pub fn is_image(&self) -> bool {
        matches!(self.resource.kind, ResourceKind::Image | ResourceKind::SharedImage)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.resource.id == other.resource.id
            && self.range.start < other.range.end
            && other.range.start < self.range.end
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, Range { start, end }) = (self.name(), &self.range);
        match (end - start, self.is_image()) {
            (length, _) if length == self.resource.length => write!(f, "{name}"),
            (1, true) => write!(f, "{name} (mip {start})"),
            (_, true) => write!(f, "{name} (mips {start}..{end})"),
            (_, false) => write!(f, "{name} (bytes {start}..{end})"),
        }
    }
}

/// How something uses a resource. A buffer's layout is always `UNDEFINED`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub stage: Stage,
    pub access: Access,
    pub layout: Layout,
}

impl Usage {
    pub fn reads(&self) -> bool {
        self.access.intersects(!WRITES)
    }

    pub fn writes(&self) -> bool {
        self.access.intersects(WRITES)
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, {}", spell(self.stage), spell(self.access))
    }
}

/// One operand of a command: a descriptor that its shader uses, an attachment, or the like.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Touch {
    /// The binding's name in GLSL, or the operand's part in the command.
    pub role: &'static str,
    pub region: Region,
    pub usage: Usage,
}

#[derive(Clone, Debug)]
pub struct Pass {
    pub name: &'static str,
    /// The pixels that a pass over an image covers.
    pub extent: Option<[u32; 2]>,
    /// An estimate of its work, by which the recorder fills submissions.
    pub steps: u64,
    /// The operands of each dispatch or copy, which are unordered among themselves.
    /// A whole render pass is one entry, since rasterisation orders its draws.
    pub calls: Vec<Vec<Touch>>,
}

impl Pass {
    pub fn touches(&self) -> impl Iterator<Item = &Touch> {
        self.calls.iter().flatten()
    }
}

/// One resource's share of a barrier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    pub region: Region,
    pub src: Usage,
    pub dst: Usage,
    /// The queues that ownership passes from and to.
    pub transfer: Option<[Queue; 2]>,
}

impl Scope {
    pub fn changes_layout(&self) -> bool {
        self.src.layout != self.dst.layout
    }
}

#[derive(Clone, Debug)]
pub struct Barrier {
    pub name: &'static str,
    pub why: &'static str,
    pub source: &'static Location<'static>,
    pub scopes: Vec<Scope>,
    /// Logged, but left out of the command buffer.
    pub dropped: bool,
}

#[derive(Clone, Debug)]
pub enum Command {
    Pass(Pass),
    Barrier(Barrier),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Semaphore {
    /// Counts a queue's submissions.
    Timeline(Queue),
    /// The binary semaphore of a frame in flight, which says that its swapchain image is free.
    Acquire(usize),
    /// The binary semaphore of a swapchain image, which says that it is drawn.
    Present(usize),
}

/// A semaphore reaching a value. A binary semaphore's value is the number of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal {
    pub semaphore: Semaphore,
    pub value: u64,
}

impl Signal {
    /// Whether a wait for `awaited` ends only after this signal.
    pub fn precedes(self, awaited: Self) -> bool {
        match self.semaphore {
            Semaphore::Timeline(_) => self.semaphore == awaited.semaphore && self.value <= awaited.value,
            _ => self == awaited,
        }
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.semaphore {
            Semaphore::Timeline(queue) => write!(f, "{} timeline = {}", queue.name(), self.value),
            Semaphore::Acquire(slot) => write!(f, "acquire semaphore {slot}"),
            Semaphore::Present(image) => write!(f, "present semaphore {image}"),
        }
    }
}

/// One command buffer, submitted.
#[derive(Clone, Debug)]
pub struct Batch {
    pub name: &'static str,
    pub queue: Queue,
    pub waits: Vec<(Signal, Stage)>,
    pub commands: Vec<Command>,
    pub signals: Vec<(Signal, Stage)>,
}

#[derive(Clone, Debug)]
pub enum Event {
    Submit(Batch),
    /// The host waits for the fence of the batch that gives this signal.
    HostWait(Signal),
    HostRead(Region),
    HostWrite(Region),
    /// The presentation engine gives up an image, and stops reading it at the signal.
    Acquire(Region, Signal),
    /// The presentation engine takes an image once the signal comes.
    Present(Region, Signal),
}

/// What the host did in one frame, in order.
#[derive(Clone, Debug, Default)]
pub struct FrameLog {
    pub number: u64,
    pub events: Vec<Event>,
}

impl FrameLog {
    pub fn batches(&self) -> impl Iterator<Item = &Batch> {
        self.events.iter().filter_map(|event| match event {
            Event::Submit(batch) => Some(batch),
            _ => None,
        })
    }

    pub fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.batches().flat_map(|batch| &batch.commands).filter_map(|command| match command {
            Command::Pass(pass) => Some(pass),
            Command::Barrier(_) => None,
        })
    }

    pub fn barriers(&self) -> impl Iterator<Item = &Barrier> {
        self.batches().flat_map(|batch| &batch.commands).filter_map(|command| match command {
            Command::Barrier(barrier) => Some(barrier),
            Command::Pass(_) => None,
        })
    }
}
