//! Recording dispatches.

use std::ops::Range;

use bytemuck::NoUninit;
use glam::UVec2;

use super::binding::BoundPipeline;
use super::budget::cut_grid;
use super::{Access, BufferUsage, Commands, DescriptorSet, Layout, Pipeline, ScopeBuilder, Slice, Stage, Workload};
use crate::analysis::log::{Pass, ResourceAccess, Usage};
use crate::analysis::masks::WRITES;

/// The dispatches of one pass, which must not depend on each other.
#[derive(Default)]
pub struct ComputePass {
    dispatches: Vec<Dispatch>,
}

struct Dispatch {
    bound: BoundPipeline,
    groups: UVec2,
    steps_per_group: u64,
}

/// A rectangle of a dispatch's workgroups. It is all of them, unless they are too much work for one submission.
struct Part<'a> {
    dispatch: &'a Dispatch,
    groups: Range<UVec2>,
}

impl Part<'_> {
    fn steps(&self) -> u64 {
        (self.groups.end - self.groups.start).as_u64vec2().element_product() * self.dispatch.steps_per_group
    }
}

impl ComputePass {
    /// Adds a dispatch to the pass.
    pub fn dispatch(&mut self, pipeline: &Pipeline, sets: &[&DescriptorSet], push: &impl NoUninit, work: Workload) {
        assert!(pipeline.attachment_formats.is_empty(), "{} is not a compute shader", pipeline.shader().name);
        let workgroup = pipeline.workgroup;
        let groups = UVec2::new(work.invocations.x.div_ceil(workgroup.x), work.invocations.y.div_ceil(workgroup.y));
        assert!(groups.max_element() <= 65_535, "{} is given {groups} workgroups", pipeline.shaders[0].name);
        let steps_per_group = u64::from(workgroup.element_product()) * work.steps_each.max(1);
        self.dispatches.push(Dispatch { bound: BoundPipeline::new(pipeline, sets, push), groups, steps_per_group });
    }
}

impl Commands<'_> {
    /// Records a pass of one dispatch over an image. `work` is its extent, or a [`Workload`] if its shader is long.
    pub fn dispatch(
        &mut self,
        name: &'static str,
        pipeline: &Pipeline,
        sets: &[&DescriptorSet],
        push: &impl NoUninit,
        work: impl Into<Workload>,
    ) {
        let work = work.into();
        let mut pass = ComputePass::default();
        pass.dispatch(pipeline, sets, push, work);
        self.record_compute_pass(name, Some(work.invocations), &pass);
    }

    /// Records a pass of several dispatches that do not depend on each other.
    pub fn compute_pass(&mut self, name: &'static str, record: impl FnOnce(&mut ComputePass)) {
        let mut pass = ComputePass::default();
        record(&mut pass);
        self.record_compute_pass(name, None, &pass);
    }

    /// Records a pass of one dispatch, whose three counts of workgroups the device reads from `groups`.
    /// The host cannot cut it, so `steps` only counts towards the budget.
    pub fn dispatch_indirect(
        &mut self,
        name: &'static str,
        pipeline: &Pipeline,
        sets: &[&DescriptorSet],
        push: &impl NoUninit,
        groups: &Slice,
        steps: u64,
    ) {
        let bound = BoundPipeline::new(pipeline, sets, push);
        let usage =
            Usage { stage: Stage::DRAW_INDIRECT, access: Access::INDIRECT_COMMAND_READ, layout: Layout::UNDEFINED };
        let buffer = groups.raw_for(BufferUsage::INDIRECT_BUFFER);
        assert!(groups.bytes() >= size_of::<[u32; 3]>(), "{name} needs three counts of workgroups");
        let counts = ResourceAccess::new("workgroups", &groups.region, usage);
        let pass = Pass::new(name, None, steps).with_call(bound.accesses().chain([counts]));
        self.pass(pass.with_pipeline(bound.id, &bound.shaders), |commands| {
            // SAFETY: the buffer is recording, and whatever writes the counts keeps each within 65,535.
            unsafe {
                bound.bind(commands.device(), commands.raw());
                commands.device().cmd_dispatch_indirect(commands.raw(), buffer, groups.region.range.start);
            }
        });
    }

    /// Cuts a grid into the rectangles that fit one submission each, for work that is dispatched indirectly.
    /// A rectangle also has at most `max_cells`.
    pub fn cut_to_budget(&self, grid: UVec2, steps_per_cell: u64, max_cells: u64) -> Vec<Range<UVec2>> {
        cut_grid(grid, max_cells.min(self.frames.submission_budget / steps_per_cell.max(1)))
    }

    /// Records the dispatches in as many submissions as the budget asks for, which is nearly always one.
    fn record_compute_pass(&mut self, name: &'static str, extent: Option<UVec2>, pass: &ComputePass) {
        let budget = self.frames.submission_budget;
        let mut parts = Vec::new();
        let mut steps = 0;
        for dispatch in &pass.dispatches {
            for groups in cut_grid(dispatch.groups, budget / dispatch.steps_per_group) {
                let part = Part { dispatch, groups };
                let continues_a_dispatch = part.groups.start != UVec2::ZERO;
                if continues_a_dispatch || (!parts.is_empty() && steps + part.steps() > budget) {
                    self.record_parts(name, extent, &std::mem::take(&mut parts));
                    steps = 0;
                }
                if continues_a_dispatch {
                    order_parts(self, dispatch);
                }
                steps += part.steps();
                parts.push(part);
            }
        }
        self.record_parts(name, extent, &parts);
    }

    fn record_parts(&mut self, name: &'static str, extent: Option<UVec2>, parts: &[Part]) {
        let mut pass = Pass::new(name, extent, parts.iter().map(Part::steps).sum());
        for Part { dispatch, .. } in parts {
            pass = pass.with_call(dispatch.bound.accesses()).with_pipeline(dispatch.bound.id, &dispatch.bound.shaders);
        }
        self.pass(pass, |commands| {
            for Part { dispatch, groups } in parts {
                let device = commands.device();
                let raw = commands.raw();
                let count = groups.end - groups.start;
                // SAFETY: the buffer is recording, the counts were checked, and every pipeline allows a base.
                unsafe {
                    dispatch.bound.bind(device, raw);
                    // Older validation layers do not look for hazards in `vkCmdDispatchBase`.
                    match groups.start {
                        UVec2::ZERO => device.cmd_dispatch(raw, count.x, count.y, 1),
                        base => device.cmd_dispatch_base(raw, base.x, base.y, 0, count.x, count.y, 1),
                    }
                }
            }
        });
    }
}

/// Stands between two parts of a dispatch that was cut.
fn order_parts(commands: &mut Commands, dispatch: &Dispatch) {
    let written = dispatch.bound.operands.iter().filter(|operand| operand.access.usage.writes());
    commands.barrier(
        "submission.between-dispatch-parts",
        "A long dispatch goes on in a new submission. Its parts store to different texels or bytes, for which Vulkan \
         needs no barrier, but the layer and the audit track whole mip levels and bound ranges.",
        written.map(|operand| {
            let usage = operand.access.usage;
            ScopeBuilder::new(operand.subject.clone(), &operand.access.region)
                .src(Stage::COMPUTE_SHADER, usage.access & WRITES)
                .dst(Stage::COMPUTE_SHADER, usage.access)
                .layout(usage.layout, usage.layout)
        }),
    );
}
