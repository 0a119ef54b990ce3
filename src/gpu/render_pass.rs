//! Recording draws, with dynamic rendering.

use std::ops::Range;

use ash::vk;
use bytemuck::NoUninit;
use glam::UVec2;

use super::{Access, Buffer, Commands, Cull, DescriptorSet, FRAGMENT_TESTS, Layout, Pipeline, Stage, View};
use crate::analysis::log::{Touch, Usage};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Load {
    Keep,
    Clear,
}

pub struct Attachments<'a> {
    /// In the layout `COLOR_ATTACHMENT_OPTIMAL`.
    pub colors: &'a [&'a View],
    pub load: Load,
    /// In the layout `DEPTH_ATTACHMENT_OPTIMAL`. It starts at zero, and is kept only if there are no colours.
    pub depth: Option<&'a View>,
    /// Pixels outside it are left as they are.
    pub area: Range<UVec2>,
}

impl<'a> Attachments<'a> {
    /// All of these images, without depth.
    pub fn whole(colors: &'a [&'a View], load: Load) -> Self {
        Self { colors, load, depth: None, area: UVec2::ZERO..colors[0].extent }
    }
}

pub struct RenderPass<'a> {
    commands: &'a Commands<'a>,
    area: vk::Rect2D,
    touches: Vec<Touch>,
}

impl Commands<'_> {
    pub fn render_pass(&mut self, name: &'static str, into: Attachments, record: impl FnOnce(&mut RenderPass)) {
        let mut touches = Vec::new();
        let mut attach = |view: &View, load_op, usage: Usage| {
            touches.push(Touch { role: "attachment", region: view.region.clone(), usage });
            vk::RenderingAttachmentInfo::default().image_view(view.raw).image_layout(usage.layout).load_op(load_op)
        };
        // After a clear, blending and depth tests read only what the same pass wrote, and rasterisation orders that.
        let (load_op, access) = match into.load {
            Load::Keep => (vk::AttachmentLoadOp::LOAD, Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE),
            Load::Clear => (vk::AttachmentLoadOp::CLEAR, Access::COLOR_ATTACHMENT_WRITE),
        };
        let usage = Usage { stage: Stage::COLOR_ATTACHMENT_OUTPUT, access, layout: Layout::COLOR_ATTACHMENT_OPTIMAL };
        let colors: Vec<_> = into.colors.iter().map(|view| attach(view, load_op, usage)).collect();
        let (access, layout) = (Access::DEPTH_STENCIL_ATTACHMENT_WRITE, Layout::DEPTH_ATTACHMENT_OPTIMAL);
        let store_op = if colors.is_empty() { vk::AttachmentStoreOp::STORE } else { vk::AttachmentStoreOp::DONT_CARE };
        let depth = into.depth.map(|view| {
            attach(view, vk::AttachmentLoadOp::CLEAR, Usage { stage: FRAGMENT_TESTS, access, layout })
                .store_op(store_op)
        });
        let first = into.colors.first().copied().or(into.depth).expect("a pass has an attachment");
        let (area, size) = (rectangle(into.area.clone()), first.extent.as_vec2());
        let info = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&colors);
        let info = depth.as_ref().map_or(info, |depth| info.depth_attachment(depth));
        let viewport = vk::Viewport::default().width(size.x).height(size.y).max_depth(1.0);

        self.pass(name, Some(into.area.end - into.area.start), |commands| {
            let (device, raw) = (commands.device(), commands.raw);
            let mut pass = RenderPass { commands, area, touches };
            // SAFETY: the buffer is recording, and the render area lies within the attachments.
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

    /// Draws into these pixels as if they were the whole target.
    pub fn viewport(&mut self, pixels: Range<UVec2>) {
        let (corner, size) = (pixels.start.as_vec2(), (pixels.end - pixels.start).as_vec2());
        let viewport = vk::Viewport::default().x(corner.x).y(corner.y).width(size.x).height(size.y).max_depth(1.0);
        // SAFETY: the buffer is recording, and every pipeline takes its viewport dynamically.
        unsafe { self.commands.device().cmd_set_viewport(self.commands.raw, 0, &[viewport]) };
        self.clip(pixels);
    }

    /// Front faces are anticlockwise on the screen, or clockwise for a mesh that is seen mirrored.
    pub fn cull(&mut self, faces: Cull, is_mirrored: bool) {
        let front = if is_mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
        // SAFETY: the buffer is recording.
        unsafe {
            self.commands.device().cmd_set_front_face(self.commands.raw, front);
            self.commands.device().cmd_set_cull_mode(self.commands.raw, faces);
        }
    }

    pub fn clear_depth(&mut self, depth: f32) {
        let clear_value = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } };
        let clear = vk::ClearAttachment { aspect_mask: vk::ImageAspectFlags::DEPTH, color_attachment: 0, clear_value };
        let area = vk::ClearRect { rect: self.area, base_array_layer: 0, layer_count: 1 };
        // SAFETY: the buffer is recording, and the rectangle is the render area.
        unsafe { self.commands.device().cmd_clear_attachments(self.commands.raw, &[clear], &[area]) };
    }

    pub fn draw(&mut self, vertices: u32) {
        // SAFETY: the caller has bound a pipeline that fetches its own vertices.
        unsafe { self.commands.device().cmd_draw(self.commands.raw, vertices, 1, 0, 0) };
    }

    pub fn draw_indexed(&mut self, indices: Range<u32>) {
        self.draw_instances(indices, 0..1);
    }

    pub fn draw_instances(&mut self, indices: Range<u32>, instances: Range<u32>) {
        let (count, copies) = (indices.len() as u32, instances.len() as u32);
        // SAFETY: the caller has bound a pipeline and a mesh that holds these indices.
        unsafe {
            self.commands.device().cmd_draw_indexed(self.commands.raw, count, copies, indices.start, 0, instances.start)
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
