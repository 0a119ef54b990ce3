//! The barrier lab, which looks inside a frame and makes its hazards happen.
//!
//! While the lab is open, a dropped or edited barrier changes only the frame log. The device still gets the barrier as
//! it is written, so the real frame stays correctly synchronized. The audit follows the log command by command, and the
//! lab puts copies of its own between the passes:
//!
//! - `worst_case` changes a resource as each hazard that the audit finds would.
//! - `capture` brings a resource to the host.
//!
//! `resources` knows the real layout of every image, and `copies` issues the commands. The lab's commands are not in
//! the log. All run on the graphics queue, so two queues are always emulated here.

mod capture;
mod copies;
mod resources;
mod worst_case;

use anyhow::Result;
use bytemuck::Pod;
use capture::Captures;
pub use capture::{Capture, CaptureRequest, Moment, Selection};
use copies::Copier;
pub(super) use resources::NewResource;
use resources::Resources;
use worst_case::WorstCase;

use super::{Commands, Device, Frames, Layout, Queue, Slice};
use crate::analysis::audit::{Audit, Finding, Hazard, add_finding};
use crate::analysis::log::{Barrier, Event, Pass, SemaphoreOperation};

/// All that the lab knows of the frames so far.
#[derive(Default)]
pub(super) struct Lab {
    audit: Audit,
    /// What the audit has found since these were last taken.
    findings: Vec<Finding>,
    resources: Resources,
    captures: Captures,
    /// This is `None` while hazards are only reported.
    worst_case: Option<WorstCase>,
    /// Whether the audit objected to the host's last read.
    host_read_is_stale: bool,
}

impl Lab {
    pub fn begin_frame(&mut self, number: u64, wants_worst_case: bool) {
        self.audit.begin_frame(number);
        self.resources.forget_destroyed();
        self.captures.begin_frame(number);
        if wants_worst_case {
            self.worst_case.get_or_insert_default().begin_frame(number, &self.resources);
        } else {
            self.worst_case = None;
        }
    }

    pub fn begin_batch(&mut self, queue: Queue) {
        self.audit.begin_batch(queue);
    }

    pub fn note_wait(&mut self, queue: Queue, wait: SemaphoreOperation) {
        self.audit.replay_wait(queue, wait);
    }

    pub fn note_event(&mut self, device: &Device, event: &Event) {
        self.resources.adopt_new(device);
        if let Event::HostWrite(region) = event {
            self.resources.note_write(region);
        }
        self.audit.replay_event(event);
        self.host_read_is_stale = !self.take_hazards().is_empty();
    }

    /// What the host gets from `slice`, whose read has just been logged.
    pub fn read<T: Pod>(&mut self, slice: &Slice) -> Vec<T> {
        match &mut self.worst_case {
            Some(worst_case) if self.host_read_is_stale => worst_case.read_stale(slice),
            _ => slice.read_mapped(),
        }
    }

    fn before_pass(&mut self, copier: &Copier, queue: Queue, pass: &Pass) -> Result<()> {
        self.resources.adopt_new(copier.device);
        self.resources.prepare_for(copier, pass);
        let position = self.audit.position();
        self.audit.replay_pass(queue, pass);
        let hazards = self.take_hazards();
        if let Some(worst_case) = &mut self.worst_case {
            worst_case.before_pass(copier, &self.resources, pass, position, hazards)?;
        }
        self.captures.copy(copier, &self.resources, pass, Moment::Before)
    }

    fn after_pass(&mut self, copier: &Copier, pass: &Pass) -> Result<()> {
        for access in pass.accesses().filter(|access| access.usage.writes()) {
            self.resources.note_write(&access.region);
        }
        if let Some(worst_case) = &mut self.worst_case {
            worst_case.after_pass(copier, &self.resources, pass)?;
        }
        self.captures.copy(copier, &self.resources, pass, Moment::After)
    }

    fn after_barrier(&mut self, copier: &Copier, queue: Queue, barrier: &Barrier) -> Result<()> {
        self.resources.adopt_new(copier.device);
        // The device gets a split barrier whole, at its wait.
        for scope in barrier.scopes.iter().filter(|scope| scope.changes_layout() && barrier.has_second_scope()) {
            self.resources.note_transition(scope);
            // Discarded texels would differ from run to run, and from driver to driver.
            if let Some(image) = self.resources.get(&scope.region)
                && scope.src.layout == Layout::UNDEFINED
            {
                copier.zero(image, &scope.region.range);
                if self.worst_case.is_some() {
                    copier.poison(image, &scope.region.range)?;
                }
            }
        }
        self.audit.replay_barrier(queue, barrier);
        let hazards = self.take_hazards();
        match &mut self.worst_case {
            Some(worst_case) => worst_case.after_barrier(copier, &self.resources, barrier, &hazards),
            None => Ok(()),
        }
    }

    /// The audit has not seen the start of a resource that is older than the lab, so it cannot judge that.
    fn take_hazards(&mut self) -> Vec<Hazard> {
        let mut hazards = self.audit.take_hazards();
        hazards.retain(|hazard| self.resources.get(&hazard.region).is_some());
        for hazard in &hazards {
            add_finding(&mut self.findings, &hazard.finding);
        }
        hazards
    }
}

impl Commands<'_> {
    pub(super) fn lab_before_pass(&mut self, pass: &Pass) {
        let queue = self.queue();
        self.in_lab(|lab, copier| lab.before_pass(copier, queue, pass));
    }

    pub(super) fn lab_after_pass(&mut self, pass: &Pass) {
        self.in_lab(|lab, copier| lab.after_pass(copier, pass));
    }

    pub(super) fn lab_after_barrier(&mut self, barrier: &Barrier) {
        let queue = self.queue();
        self.in_lab(|lab, copier| lab.after_barrier(copier, queue, barrier));
    }

    /// Lets the lab add commands here, if it is open.
    fn in_lab(&mut self, work: impl FnOnce(&mut Lab, &Copier) -> Result<()>) {
        let commands = self.raw();
        let Some(lab) = &mut self.frames.lab else { return };
        if let Err(failure) = work(lab, &Copier { device: &self.frames.device, commands }) {
            self.failure = Some(failure);
        }
    }
}

impl Frames {
    /// Opens the barrier lab. It reaches the resources that are made from now on, so load the scene after this.
    /// Frames are much slower in it, since the lab copies what their passes write.
    pub fn open_lab(&mut self) {
        if self.lab.is_none() {
            self.device.new_resources.replace(Some(Vec::new()));
            self.lab = Some(Lab::default());
            self.barriers.withhold = false;
        }
    }

    /// Closes the lab, and restores every barrier, since a broken one would now reach the device. The resources that
    /// were made in the lab keep their extra usage flags, which may cost speed, so load the scene again after this.
    pub fn close_lab(&mut self) {
        self.lab = None;
        self.device.new_resources.replace(None);
        self.barriers.dropped.clear();
        self.barriers.edits.clear();
        self.barriers.worst_case = false;
    }

    /// Whether the lab is open.
    pub fn is_lab_open(&self) -> bool {
        self.lab.is_some()
    }

    /// Takes what the lab's audit has found since the last call.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        self.lab.as_mut().map(|lab| std::mem::take(&mut lab.findings)).unwrap_or_default()
    }

    /// Starts a take: a run of frames that repeats the last one, or nearly so.
    ///
    /// A write that overtakes a read is recorded after that read. So the worst case keeps what such a write stored,
    /// and gives it to the same read in the next take. A still is drawn twice, and the viewer makes each frame a take.
    pub fn begin_take(&mut self) {
        if let Some(worst_case) = self.worst_case() {
            worst_case.begin_take();
        }
    }

    /// Forgets what the takes so far have kept, before a take that does not repeat them.
    pub fn forget_takes(&mut self) {
        if let Some(worst_case) = self.worst_case() {
            worst_case.forget_takes();
        }
    }

    fn worst_case(&mut self) -> Option<&mut WorstCase> {
        self.lab.as_mut()?.worst_case.as_mut()
    }

    /// Asks for copies of resources from the frames that follow. Panics unless the lab is open.
    pub fn capture(&mut self, request: CaptureRequest) {
        self.lab.as_mut().expect("captures need the lab").captures.add(request);
    }

    /// Waits for the frames in flight, and takes each request's copies from the last frame that ran its pass. The lists
    /// are in the order of the requests, which end here. Call it outside [`Self::frame`].
    pub fn take_captures(&mut self) -> Result<Vec<Vec<Capture>>> {
        self.finish()?;
        Ok(self.lab.as_mut().map(|lab| lab.captures.take()).unwrap_or_default())
    }

    /// The names of the resources that the lab can reach.
    pub fn resource_names(&self) -> Vec<String> {
        self.lab.iter().flat_map(|lab| lab.resources.all()).map(|resource| resource.name.clone()).collect()
    }
}

impl Device {
    /// Whether new resources must let the lab copy from and to them.
    pub(super) fn is_lab_open(&self) -> bool {
        self.new_resources.borrow().is_some()
    }

    /// Tells the lab of a resource, if it is open.
    pub(super) fn offer_to_lab(&self, resource: NewResource) {
        if let Some(resources) = &mut *self.new_resources.borrow_mut() {
            resources.push(resource);
        }
    }
}
