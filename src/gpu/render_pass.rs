//! Recording draws, with dynamic rendering.

use std::ops::Range;

use ash::vk;
use bytemuck::NoUninit;
use glam::UVec2;

use super::{Access, Buffer, Commands, DescriptorSet, Layout, Pipeline, Stage, View};
use crate::analysis::log::{Touch, Usage};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Load {
    Keep,
    Clear,
}

pub struct RenderPass<'a> {
    commands: &'a Commands<'a>,
    touches: Vec<Touch>,
}

impl Commands<'_> {
    /// Draws into `target`, which must be in the layout `COLOR_ATTACHMENT_OPTIMAL`.
    pub fn render_pass(&mut self, name: &'static str, target: &View, load: Load, record: impl FnOnce(&mut RenderPass)) {
        let layout = Layout::COLOR_ATTACHMENT_OPTIMAL;
        let (load_op, access) = match load {
            Load::Keep => (vk::AttachmentLoadOp::LOAD, Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE),
            // Blending reads only what the same pass wrote, and rasterisation orders that.
            Load::Clear => (vk::AttachmentLoadOp::CLEAR, Access::COLOR_ATTACHMENT_WRITE),
        };
        let usage = Usage { stage: Stage::COLOR_ATTACHMENT_OUTPUT, access, layout };
        let attachments = [vk::RenderingAttachmentInfo::default()
            .image_view(target.raw)
            .image_layout(layout)
            .load_op(load_op)
            .store_op(vk::AttachmentStoreOp::STORE)];
        let area = rectangle(UVec2::ZERO..target.extent);
        let info = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&attachments);
        let viewport =
            vk::Viewport::default().width(target.extent.x as f32).height(target.extent.y as f32).max_depth(1.0);

        self.pass(name, Some(target.extent), |commands| {
            let (device, raw) = (commands.device(), commands.raw);
            let touches = vec![Touch { role: "attachment", region: target.region.clone(), usage }];
            let mut pass = RenderPass { commands, touches };
            // SAFETY: the buffer is recording, and the render area is the target's own extent.
            unsafe {
                device.cmd_begin_rendering(raw, &info);
                device.cmd_set_viewport(raw, 0, &[viewport]);
                device.cmd_set_scissor(raw, 0, &[area]);
            }
            record(&mut pass);
            // SAFETY: the rendering began above.
            unsafe { device.cmd_end_rendering(raw) };
            vec![pass.touches]
        });
    }
}

impl RenderPass<'_> {
    pub fn bind(&mut self, pipeline: &Pipeline, sets: &[&DescriptorSet], push: &impl NoUninit) {
        self.touches.extend(self.commands.bind(pipeline, sets, push));
    }

    /// Binds vertices, and 32-bit indices into them.
    pub fn bind_mesh(&mut self, vertices: &Buffer, indices: &Buffer) {
        // SAFETY: the buffer is recording, and both buffers outlive the frame.
        unsafe {
            self.commands.device().cmd_bind_vertex_buffers(self.commands.raw, 0, &[*vertices.raw], &[0]);
            self.commands.device().cmd_bind_index_buffer(self.commands.raw, *indices.raw, 0, vk::IndexType::UINT32);
        }
        let operands = [
            ("vertices", vertices, Stage::VERTEX_ATTRIBUTE_INPUT, Access::VERTEX_ATTRIBUTE_READ),
            ("indices", indices, Stage::INDEX_INPUT, Access::INDEX_READ),
        ];
        self.touches.extend(operands.map(|(role, buffer, stage, access)| Touch {
            role,
            region: buffer.region.clone(),
            usage: Usage { stage, access, layout: Layout::UNDEFINED },
        }));
    }

    pub fn clip(&mut self, pixels: Range<UVec2>) {
        // SAFETY: the buffer is recording, and every pipeline takes its scissor dynamically.
        unsafe { self.commands.device().cmd_set_scissor(self.commands.raw, 0, &[rectangle(pixels)]) };
    }

    pub fn draw(&mut self, vertices: u32) {
        // SAFETY: the caller has bound a pipeline that fetches its own vertices.
        unsafe { self.commands.device().cmd_draw(self.commands.raw, vertices, 1, 0, 0) };
    }

    pub fn draw_indexed(&mut self, indices: Range<u32>) {
        // SAFETY: the caller has bound a pipeline and a mesh that holds these indices.
        unsafe {
            self.commands.device().cmd_draw_indexed(self.commands.raw, indices.len() as u32, 1, indices.start, 0, 0)
        };
    }
}

fn rectangle(pixels: Range<UVec2>) -> vk::Rect2D {
    let (corner, size) = (pixels.start.as_ivec2(), pixels.end.saturating_sub(pixels.start));
    vk::Rect2D {
        offset: vk::Offset2D { x: corner.x, y: corner.y },
        extent: vk::Extent2D { width: size.x, height: size.y },
    }
}
