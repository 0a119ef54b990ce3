//! The recorder. Each method issues its Vulkan commands and appends the same facts to the frame log.

use std::ffi::CString;
use std::rc::Rc;

use anyhow::Result;
use ash::vk;
use bytemuck::NoUninit;
use glam::UVec2;

use super::pipeline::push_stages;
use super::{Access, DescriptorSet, Device, Frames, Layout, Pipeline, Queue, Signal, Slice, Stage};
use crate::analysis::log::{Batch, Command, Pass, Semaphore, Touch, Usage};

/// One command buffer of the current frame, being recorded.
#[must_use = "commands do nothing until they are submitted"]
pub struct Commands<'a> {
    pub frames: &'a mut Frames,
    pub(super) raw: vk::CommandBuffer,
    pub(super) fence: vk::Fence,
    pub(super) batch: Batch,
    /// The Vulkan side of the batch's waits and signals.
    pub(super) semaphores: [Vec<vk::SemaphoreSubmitInfo<'static>>; 2],
}

impl Commands<'_> {
    /// The queue that will really run these commands.
    pub fn queue(&self) -> Queue {
        self.batch.queue
    }

    pub fn gpu(&self) -> Rc<Device> {
        self.frames.device.clone()
    }

    /// Holds back `stage` of the whole batch until another queue gives `signal`.
    pub fn wait_for(&mut self, signal: Signal, stage: Stage) {
        let Semaphore::Timeline(queue) = signal.semaphore else { unreachable!("swapchains keep their own semaphores") };
        self.add_wait(self.frames.timeline(queue), signal, stage);
    }

    /// Submits the batch, and returns the signal that tells of its end.
    pub fn submit(self) -> Result<Signal> {
        let Self { frames, raw, fence, batch, semaphores } = self;
        frames.submit(raw, fence, batch, semaphores)
    }

    /// A pass of one dispatch, with an invocation for each pixel of `extent`.
    pub fn dispatch(
        &mut self,
        name: &'static str,
        pipeline: &Pipeline,
        sets: &[&DescriptorSet],
        push: &impl NoUninit,
        extent: UVec2,
    ) {
        self.pass(name, Some(extent), |commands| vec![commands.issue_dispatch(pipeline, sets, push, extent)]);
    }

    /// A pass of one dispatch, whose three counts of workgroups the device reads from `groups`.
    pub fn dispatch_indirect(
        &mut self,
        name: &'static str,
        pipeline: &Pipeline,
        sets: &[&DescriptorSet],
        push: &impl NoUninit,
        groups: &Slice,
    ) {
        let usage =
            Usage { stage: Stage::DRAW_INDIRECT, access: Access::INDIRECT_COMMAND_READ, layout: Layout::UNDEFINED };
        self.pass(name, None, |commands| {
            let mut touches = commands.bind(pipeline, sets, push);
            // SAFETY: all is bound, and whatever writes the counts keeps each within 65,535.
            unsafe { commands.device().cmd_dispatch_indirect(commands.raw, groups.raw, groups.region.range.start) };
            touches.push(Touch { role: "workgroups", region: groups.region.clone(), usage });
            vec![touches]
        });
    }

    /// A pass of several dispatches that do not depend on each other.
    pub fn compute_pass(&mut self, name: &'static str, record: impl FnOnce(&mut ComputePass)) {
        self.pass(name, None, |commands| {
            let mut pass = ComputePass { commands, calls: Vec::new() };
            record(&mut pass);
            pass.calls
        });
    }

    /// One name gives a pass its debug label, its timestamps and its entry in the log.
    pub(super) fn pass(
        &mut self,
        name: &'static str,
        extent: Option<UVec2>,
        record: impl FnOnce(&Self) -> Vec<Vec<Touch>>,
    ) {
        let (raw, queue, device) = (self.raw, self.queue(), self.gpu());
        let label = CString::new(name).expect("names hold no NUL");
        // SAFETY: the buffer is recording, and the label ends below.
        unsafe { device.debug.cmd_begin_debug_utils_label(raw, &vk::DebugUtilsLabelEXT::default().label_name(&label)) };
        self.frames.queries().begin_pass(raw, queue, name);
        let calls = record(self);
        self.frames.queries().end_pass(raw);
        // SAFETY: as above.
        unsafe { device.debug.cmd_end_debug_utils_label(raw) };
        self.batch.commands.push(Command::Pass(Pass { name, extent: extent.map(Into::into), calls }));
    }

    /// Binds a pipeline with all that it needs, and returns what its shaders will touch.
    pub(super) fn bind(&self, pipeline: &Pipeline, sets: &[&DescriptorSet], push: &impl NoUninit) -> Vec<Touch> {
        let (device, layout, push) = (self.device(), *pipeline.layout, bytemuck::bytes_of(push));
        assert_eq!(push.len(), pipeline.push_bytes, "push constants of {}", pipeline.shaders[0].name);
        // SAFETY: the buffer is recording, and the sets and constants have the shapes that the shaders declare.
        unsafe {
            device.cmd_bind_pipeline(self.raw, pipeline.bind_point, pipeline.raw);
            for set in sets {
                device.cmd_bind_descriptor_sets(
                    self.raw,
                    pipeline.bind_point,
                    layout,
                    set.number as u32,
                    &[set.raw],
                    &[],
                );
            }
            if !push.is_empty() {
                device.cmd_push_constants(self.raw, layout, push_stages(pipeline.bind_point), 0, push);
            }
        }
        pipeline.touches(sets).collect()
    }

    fn issue_dispatch(
        &self,
        pipeline: &Pipeline,
        sets: &[&DescriptorSet],
        push: &impl NoUninit,
        extent: UVec2,
    ) -> Vec<Touch> {
        let touches = self.bind(pipeline, sets, push);
        let [width, height] = pipeline.shaders[0].workgroup;
        // SAFETY: all is bound, and the limits on sizes and counts keep each axis within 65,535 workgroups.
        unsafe { self.device().cmd_dispatch(self.raw, extent.x.div_ceil(width), extent.y.div_ceil(height), 1) };
        touches
    }

    pub(super) fn add_wait(&mut self, raw: vk::Semaphore, signal: Signal, stage: Stage) {
        self.semaphores[0].push(semaphore_info(raw, signal, stage));
        self.batch.waits.push((signal, stage));
    }

    pub(super) fn add_signal(&mut self, raw: vk::Semaphore, signal: Signal, stage: Stage) {
        self.semaphores[1].push(semaphore_info(raw, signal, stage));
        self.batch.signals.push((signal, stage));
    }

    pub(super) fn device(&self) -> &ash::Device {
        &self.frames.device.raw
    }
}

fn semaphore_info(raw: vk::Semaphore, signal: Signal, stage: Stage) -> vk::SemaphoreSubmitInfo<'static> {
    vk::SemaphoreSubmitInfo::default().semaphore(raw).value(signal.value).stage_mask(stage)
}

pub struct ComputePass<'a> {
    commands: &'a Commands<'a>,
    calls: Vec<Vec<Touch>>,
}

impl ComputePass<'_> {
    /// Runs at least `count` invocations along x.
    pub fn dispatch(&mut self, pipeline: &Pipeline, sets: &[&DescriptorSet], push: &impl NoUninit, count: u32) {
        self.calls.push(self.commands.issue_dispatch(pipeline, sets, push, UVec2::new(count, 1)));
    }
}
