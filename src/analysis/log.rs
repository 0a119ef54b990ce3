//! The frame log: plain data that the recorder appends to as it issues each Vulkan command.
//!
//! A [`FrameLog`] is a list of [`Event`]s on the host. Each submission among them is a [`Batch`] of passes and
//! barriers. A [`Pass`] lists the memory that it accesses, and a [`Barrier`] lists the memory that it orders.

use std::fmt;
use std::ops::Range;
use std::panic::Location;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::contents::{BoundRange, Elements};
use super::masks::{Access, Layout, Stage, WRITES, vulkan_name};

/// A queue, named for its work. `queue as usize` indexes an array that has an element for each queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Queue {
    /// The queue that draws and presents. It can also dispatch and copy.
    Graphics,
    /// The queue for asynchronous compute, which is of another family than the graphics queue.
    Compute,
}

impl Queue {
    /// Every queue, in the order of their indices.
    pub const ALL: [Self; 2] = [Self::Graphics, Self::Compute];

    /// The queue's name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Graphics => "graphics",
            Self::Compute => "compute",
        }
    }
}

/// Whether a resource is a buffer or an image, and its `VkSharingMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    /// A buffer with exclusive sharing, which one queue family owns at a time.
    Buffer,
    /// A buffer with concurrent sharing, which needs no ownership transfer.
    SharedBuffer,
    /// An image with exclusive sharing.
    Image,
    /// An image with concurrent sharing.
    SharedImage,
}

impl ResourceKind {
    /// Whether one queue family owns such a resource at a time.
    pub fn is_exclusive(self) -> bool {
        match self {
            Self::Buffer | Self::Image => true,
            Self::SharedBuffer | Self::SharedImage => false,
        }
    }
}

/// A buffer or an image, as the log knows it.
#[derive(Debug, PartialEq, Eq)]
pub struct Resource {
    /// A number that no other resource of the process has.
    pub id: u64,
    /// The name in reports and debuggers. Several resources may share one.
    pub name: String,
    /// What sort of resource it is.
    pub kind: ResourceKind,
    /// The number of bytes of a buffer, or of mip levels of an image.
    pub length: u64,
}

/// Whether a user who types `typed` means the resource `name`. A name without an index, such as `particles.sprites`,
/// means each of `particles.sprites[0]` and `particles.sprites[1]`.
pub fn names_resource(typed: &str, name: &str) -> bool {
    name.strip_prefix(typed).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
}

/// A range of a buffer's bytes or of an image's mip levels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// The buffer or image.
    pub resource: Rc<Resource>,
    /// The bytes or mip levels, counted from the start of the resource.
    pub range: Range<u64>,
}

impl Region {
    /// Makes a new resource, and returns the whole of it.
    pub(crate) fn new(name: &str, kind: ResourceKind, length: u64) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let resource = Rc::new(Resource { id, name: name.into(), kind, length });
        Self { resource, range: 0..length }
    }

    /// Another range of the same resource. It must not be empty, and must lie within the resource.
    pub(crate) fn part(&self, range: Range<u64>) -> Self {
        assert!(range.start < range.end && range.end <= self.resource.length, "{range:?} is outside {self}");
        Self { resource: self.resource.clone(), range }
    }

    /// The name of the resource.
    pub fn name(&self) -> &str {
        &self.resource.name
    }

    /// Whether the range counts mip levels, and not bytes.
    pub fn is_image(&self) -> bool {
        matches!(self.resource.kind, ResourceKind::Image | ResourceKind::SharedImage)
    }

    /// Whether the two regions share a byte or a mip level.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.resource.id == other.resource.id
            && self.range.start < other.range.end
            && other.range.start < self.range.end
    }

    /// Whether all of `other` lies within this region.
    pub fn contains(&self, other: &Self) -> bool {
        self.resource.id == other.resource.id
            && self.range.start <= other.range.start
            && other.range.end <= self.range.end
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.name();
        let Range { start, end } = self.range;
        let length = end - start;
        if length == self.resource.length {
            write!(f, "{name}")
        } else if !self.is_image() {
            write!(f, "{name} (bytes {start}..{end})")
        } else if length == 1 {
            write!(f, "{name} (mip {start})")
        } else {
            write!(f, "{name} (mips {start}..{end})")
        }
    }
}

/// How a command uses a resource. It also describes one side of a barrier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The pipeline stages that access the resource.
    pub stage: Stage,
    /// The types of access that those stages make.
    pub access: Access,
    /// The layout of an image. A buffer's is always `UNDEFINED`.
    pub layout: Layout,
}

impl Usage {
    /// Whether any of the access types is a read.
    pub fn reads(&self) -> bool {
        self.access.intersects(!WRITES)
    }

    /// Whether any of the access types is a write.
    pub fn writes(&self) -> bool {
        self.access.intersects(WRITES)
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, {}", vulkan_name(self.stage), vulkan_name(self.access))
    }
}

/// A command's access to one resource: through a descriptor that its shader uses, as an attachment, or the like.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceAccess {
    /// The binding's name in GLSL, or the resource's part in the command, such as `indices`.
    pub role: &'static str,
    /// The memory that is accessed.
    pub region: Region,
    /// How that memory is accessed.
    pub usage: Usage,
    /// Whether the resource only stands in for one that the scene lacks. Vulkan counts it as used all the same, since
    /// the shader's code names the binding.
    pub is_placeholder: bool,
    /// How the shader reads the bytes of a buffer.
    pub elements: Option<Elements>,
}

impl ResourceAccess {
    pub(crate) fn new(role: &'static str, region: &Region, usage: Usage) -> Self {
        Self { role, region: region.clone(), usage, is_placeholder: false, elements: None }
    }

    /// The range of a buffer that is accessed, if a shader gives it a type.
    pub(crate) fn bound_range(&self) -> Option<BoundRange> {
        let bytes = self.region.range.start as usize..self.region.range.end as usize;
        Some(BoundRange { binding: self.role, bytes, elements: self.elements? })
    }
}

/// A hash of what a pipeline is made from. It is the same on every device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PipelineId(pub u64);

/// A named piece of work: a render pass, or one or more dispatches or copies.
#[derive(Clone, Debug)]
pub struct Pass {
    /// The name, in the form `effect.step`.
    pub name: &'static str,
    /// The width and height in pixels that a pass over an image covers.
    pub extent: Option<[u32; 2]>,
    /// An estimate of the pass's work, by which the recorder fills submissions.
    pub steps: u64,
    /// The accesses of each dispatch or copy. Nothing orders these calls among themselves.
    /// A whole render pass is one entry, since rasterisation order applies to its draws.
    pub calls: Vec<Vec<ResourceAccess>>,
    /// The shaders that the pass runs, by their paths below `glsl/`. A copy has none.
    pub shaders: Vec<&'static str>,
    /// The pipelines that it runs them in.
    pub pipelines: Vec<PipelineId>,
}

impl Pass {
    pub(crate) fn new(name: &'static str, extent: Option<UVec2>, steps: u64) -> Self {
        Self {
            name,
            extent: extent.map(Into::into),
            steps,
            calls: Vec::new(),
            shaders: Vec::new(),
            pipelines: Vec::new(),
        }
    }

    /// Adds a call that makes these accesses.
    pub(crate) fn with_call(mut self, accesses: impl IntoIterator<Item = ResourceAccess>) -> Self {
        self.calls.push(Vec::from_iter(accesses));
        self
    }

    /// Adds a pipeline and its shaders, as far as they are not listed yet.
    pub(crate) fn with_pipeline(mut self, pipeline: PipelineId, shaders: &[&'static str]) -> Self {
        if !self.pipelines.contains(&pipeline) {
            self.pipelines.push(pipeline);
        }
        for &shader in shaders {
            if !self.shaders.contains(&shader) {
                self.shaders.push(shader);
            }
        }
        self
    }

    /// The accesses of all the calls.
    pub fn accesses(&self) -> impl Iterator<Item = &ResourceAccess> {
        self.calls.iter().flatten()
    }
}

/// A queue family ownership transfer. It takes a release barrier on one queue and an acquire barrier on the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OwnershipTransfer {
    /// The queue that releases the resource.
    pub from: Queue,
    /// The queue that acquires the resource.
    pub to: Queue,
}

/// The two scopes of a barrier for one resource: a `VkBufferMemoryBarrier2` or a `VkImageMemoryBarrier2`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    /// The memory that the access masks and the layouts apply to.
    pub region: Region,
    /// The source masks and the old layout.
    pub src: Usage,
    /// The destination masks and the new layout.
    pub dst: Usage,
    /// The ownership transfer of which this is the release or the acquire.
    pub transfer: Option<OwnershipTransfer>,
}

impl Scope {
    /// Whether the barrier performs an image layout transition.
    pub fn changes_layout(&self) -> bool {
        self.src.layout != self.dst.layout
    }
}

/// One of the two commands of a split barrier. Work that is recorded between them neither delays it nor waits for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Half {
    /// `vkCmdSetEvent2`. The source masks apply to the commands before it.
    Set,
    /// `vkCmdWaitEvents2`. The destination masks apply to the commands after it.
    Wait,
}

impl Half {
    /// What the half does, as reports say it.
    pub fn action(self) -> &'static str {
        match self {
            Self::Set => "sets its event",
            Self::Wait => "waits for its event",
        }
    }

    /// What that means, for a reader who has not met a split barrier.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Set => {
                "This barrier is split. Its source masks apply to the commands before this half, which holds nothing back."
            }
            Self::Wait => {
                "This barrier is split. Its destination masks apply to the commands after this half, which do not wait for those between the halves."
            }
        }
    }
}

/// The part that a command has in a split barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Split {
    /// Which of the two commands it is.
    pub half: Half,
    /// The `VkEvent` that joins the two, counted from 0 in each frame.
    pub event: usize,
}

/// One `vkCmdPipelineBarrier2`, or one half of a split barrier. Both halves have the same name and scopes.
#[derive(Clone, Debug)]
pub struct Barrier {
    /// The name, which `--drop-barrier` takes.
    pub name: &'static str,
    /// A sentence that says why the barrier is needed.
    pub why: &'static str,
    /// The line of source that records the barrier.
    pub source: &'static Location<'static>,
    /// One entry for each resource that the barrier names.
    pub scopes: Vec<Scope>,
    /// Whether the barrier was left out of the command buffer. It is logged even so.
    pub dropped: bool,
    /// The scopes as the source has them, if an edit has changed those in `scopes`.
    pub unedited: Option<Vec<Scope>>,
    /// It is `None` for a pipeline barrier, which is both halves in one command.
    pub split: Option<Split>,
}

impl Barrier {
    /// Which half of a split barrier this is.
    pub fn half(&self) -> Option<Half> {
        self.split.map(|split| split.half)
    }

    /// Whether the source masks apply to the commands before this one.
    pub fn has_first_scope(&self) -> bool {
        self.half() != Some(Half::Wait)
    }

    /// Whether the destination masks apply to the commands after this one.
    pub fn has_second_scope(&self) -> bool {
        self.half() != Some(Half::Set)
    }

    /// The scopes as the source has them.
    pub fn written_scopes(&self) -> &[Scope] {
        self.unedited.as_ref().unwrap_or(&self.scopes)
    }
}

/// One step in a command buffer.
#[derive(Clone, Debug)]
pub enum Command {
    /// Action commands, which access memory.
    Pass(Pass),
    /// A synchronization command, which orders those accesses.
    Barrier(Barrier),
}

impl Command {
    /// The name of the pass or of the barrier.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Pass(pass) => pass.name,
            Self::Barrier(barrier) => barrier.name,
        }
    }
}

/// One of the renderer's semaphores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Semaphore {
    /// The timeline semaphore that counts a queue's submissions.
    Timeline(Queue),
    /// The binary semaphore of a frame in flight, which says that its swapchain image is free.
    Acquire(usize),
    /// The binary semaphore of a swapchain image, which says that it is drawn.
    Present(usize),
}

/// The moment at which a semaphore reaches a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal {
    /// The semaphore that is signalled.
    pub semaphore: Semaphore,
    /// A timeline semaphore's value. For a binary semaphore, the number of the frame tells its signals apart.
    pub value: u64,
}

impl Signal {
    /// Whether a wait for `awaited` ends only after this signal.
    pub fn precedes(self, awaited: Self) -> bool {
        match self.semaphore {
            Semaphore::Timeline(_) => self.semaphore == awaited.semaphore && self.value <= awaited.value,
            Semaphore::Acquire(_) | Semaphore::Present(_) => self == awaited,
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

/// A batch's semaphore wait operation or semaphore signal operation: a `VkSemaphoreSubmitInfo`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SemaphoreOperation {
    /// The semaphore and its value.
    pub signal: Signal,
    /// The stages that a wait blocks, or that a signal waits for.
    pub stage: Stage,
}

/// One command buffer as it was submitted: a `VkSubmitInfo2`.
#[derive(Clone, Debug)]
pub struct Batch {
    /// The name in reports and debuggers.
    pub name: &'static str,
    /// The queue that runs the batch.
    pub queue: Queue,
    /// What the batch waits for before its commands.
    pub waits: Vec<SemaphoreOperation>,
    /// The passes and barriers, in submission order.
    pub commands: Vec<Command>,
    /// What the batch signals after its commands.
    pub signals: Vec<SemaphoreOperation>,
}

/// One thing that the host does.
#[derive(Clone, Debug)]
pub enum Event {
    /// The host submits a batch.
    Submit(Batch),
    /// The host waits for the fence of the batch that gives this signal.
    HostWait(Signal),
    /// The host reads mapped memory.
    HostRead(Region),
    /// The host writes mapped memory.
    HostWrite(Region),
    /// The host acquires a swapchain image.
    Acquire {
        /// The swapchain image.
        image: Region,
        /// The signal at which the presentation engine has stopped reading the image.
        signal: Signal,
    },
    /// The host presents a swapchain image.
    Present {
        /// The swapchain image.
        image: Region,
        /// The signal that the presentation engine waits for before it reads the image.
        signal: Signal,
    },
}

/// What the host did in one frame.
#[derive(Clone, Debug, Default)]
pub struct FrameLog {
    /// The number of the frame.
    pub number: u64,
    /// The host's steps, in order.
    pub events: Vec<Event>,
}

impl FrameLog {
    /// The batches of both queues, in the order in which they were submitted.
    pub fn batches(&self) -> impl Iterator<Item = &Batch> {
        self.events.iter().filter_map(|event| match event {
            Event::Submit(batch) => Some(batch),
            _ => None,
        })
    }

    /// The passes of all the batches.
    pub fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.commands().filter_map(|command| match command {
            Command::Pass(pass) => Some(pass),
            Command::Barrier(_) => None,
        })
    }

    /// The barriers of all the batches, dropped ones included. A split barrier is listed once, by its wait.
    pub fn barriers(&self) -> impl Iterator<Item = &Barrier> {
        self.commands().filter_map(|command| match command {
            Command::Barrier(barrier) => barrier.has_second_scope().then_some(barrier),
            Command::Pass(_) => None,
        })
    }

    /// The passes and barriers of all the batches, in the order in which they were submitted.
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.batches().flat_map(|batch| &batch.commands)
    }
}
