//! Recording draws, with dynamic rendering.
//!
//! The draws of a pass are listed first, and issued afterwards. A list with more work than one submission may hold is
//! issued as several render pass instances, each of which loads what the one before it stored.

use std::ops::Range;

use ash::vk;
use bytemuck::NoUninit;
use glam::{IVec2, UVec2};

use super::binding::BoundPipeline;
use super::budget::cut_range;
use super::{
    Access, Buffer, BufferUsage, Commands, Cull, DescriptorSet, FRAGMENT_TESTS, Format, FrontFace, ImageUsage,
    ImageView, Layout, Pipeline, Stage,
};
use crate::analysis::log::{Pass, ResourceAccess, Usage};

/// What a triangle is taken to cost before its fragments, in the steps of `budget.rs`.
const STEPS_PER_TRIANGLE: u64 = 32;
/// What a blended fragment is taken to cost.
const STEPS_PER_FRAGMENT: u64 = 16;

const COLOR_READ_WRITE: Access =
    Access::from_raw(Access::COLOR_ATTACHMENT_READ.as_raw() | Access::COLOR_ATTACHMENT_WRITE.as_raw());
const DEPTH_READ_WRITE: Access =
    Access::from_raw(Access::DEPTH_STENCIL_ATTACHMENT_READ.as_raw() | Access::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw());

/// What the colour attachments hold when a pass begins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Load {
    /// What they held before.
    Keep,
    /// Zeros.
    Clear,
}

/// What becomes of the depth attachment when a pass ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Store {
    /// Later passes may read it.
    Keep,
    /// Its contents are undefined afterwards, which spares a tiled GPU from writing them out.
    Discard,
}

/// A depth attachment, in the layout `DEPTH_ATTACHMENT_OPTIMAL`. It is cleared to zero, which is infinitely far.
#[derive(Clone, Copy)]
pub struct DepthAttachment<'a> {
    /// The image.
    pub view: &'a ImageView,
    /// Whether it is kept.
    pub store: Store,
}

/// What a render pass draws into.
pub struct Attachments<'a> {
    /// The colour attachments, in the layout `COLOR_ATTACHMENT_OPTIMAL`.
    pub colors: &'a [&'a ImageView],
    /// What those hold at the start.
    pub load: Load,
    /// The depth attachment.
    pub depth: Option<DepthAttachment<'a>>,
    /// Pixels outside this rectangle are left as they are.
    pub area: Range<UVec2>,
}

impl<'a> Attachments<'a> {
    /// All of these images, without depth.
    pub fn whole(colors: &'a [&'a ImageView], load: Load) -> Self {
        Self { colors, load, depth: None, area: UVec2::ZERO..colors[0].extent }
    }
}

/// Shapes whose vertex shader makes its own vertices from `gl_VertexIndex`.
pub struct Sprites {
    /// How many to draw.
    pub count: u32,
    /// The vertices of one.
    pub vertices_each: u32,
    /// An estimate of the pixels that one covers.
    pub pixels_each: u64,
}

/// The commands of a render pass, being listed.
pub struct RenderPass {
    commands: Vec<DrawCommand>,
    accesses: Vec<ResourceAccess>,
    budget: u64,
    /// The formats of the colour attachments, and of the depth attachment, which a pipeline must have been made for.
    formats: Vec<Format>,
    area: Range<UVec2>,
    /// What a draw needs to have been set.
    has_pipeline: bool,
    bound_indices: Option<usize>,
}

enum DrawCommand {
    SetState(State),
    Draw { vertices: Range<u32>, steps: u64 },
    DrawIndexed { indices: Range<u32>, instances: Range<u32>, steps: u64 },
}

/// What stays set in a command buffer until it is set again.
enum State {
    Pipeline(BoundPipeline),
    Mesh { vertices: vk::Buffer, indices: vk::Buffer },
    Viewport(Range<IVec2>),
    Scissor(Range<UVec2>),
    Culling { faces: Cull, front: FrontFace },
}

impl DrawCommand {
    fn steps(&self) -> u64 {
        match self {
            Self::Draw { steps, .. } | Self::DrawIndexed { steps, .. } => *steps,
            Self::SetState(_) => 0,
        }
    }
}

impl RenderPass {
    /// Binds a pipeline with its sets and push constants. Panics if it was made for other attachments.
    pub fn bind(&mut self, pipeline: &Pipeline, sets: &[&DescriptorSet], push: &impl NoUninit) {
        assert_eq!(pipeline.attachment_formats, self.formats, "the attachments of {}", pipeline.shader().name);
        let bound = BoundPipeline::new(pipeline, sets, push);
        self.accesses.extend(bound.accesses());
        self.set(State::Pipeline(bound));
        self.has_pipeline = true;
    }

    /// Binds vertices, and 32-bit indices into them.
    pub fn bind_mesh(&mut self, vertices: &Buffer, indices: &Buffer) {
        let read = |role, buffer: &Buffer, stage, access| {
            ResourceAccess::new(role, &buffer.whole().region, Usage { stage, access, layout: Layout::UNDEFINED })
        };
        self.accesses.push(read("vertices", vertices, Stage::VERTEX_ATTRIBUTE_INPUT, Access::VERTEX_ATTRIBUTE_READ));
        self.accesses.push(read("indices", indices, Stage::INDEX_INPUT, Access::INDEX_READ));
        self.bound_indices = Some(indices.bytes() / size_of::<u32>());
        self.set(State::Mesh {
            vertices: vertices.whole().raw_for(BufferUsage::VERTEX_BUFFER),
            indices: indices.whole().raw_for(BufferUsage::INDEX_BUFFER),
        });
    }

    /// Leaves the pixels outside this rectangle alone.
    pub fn clip(&mut self, pixels: Range<UVec2>) {
        let Range { start, end } = self.area;
        self.set(State::Scissor(pixels.start.clamp(start, end)..pixels.end.clamp(start, end)));
    }

    /// Draws into these pixels as if they were the whole target.
    pub fn viewport(&mut self, pixels: Range<UVec2>) {
        self.set(State::Viewport(pixels.start.as_ivec2()..pixels.end.as_ivec2()));
        self.clip(pixels);
    }

    /// Draws only one `part` of a picture, and moves it so that it starts at `corner` of the target. The viewport is
    /// moved with it, and may reach out of the target.
    pub(crate) fn move_part(&mut self, picture_size: UVec2, part: Range<UVec2>, corner: UVec2) {
        let origin = corner.as_ivec2() - part.start.as_ivec2();
        self.set(State::Viewport(origin..origin + picture_size.as_ivec2()));
        self.clip(corner..corner + part.end - part.start);
    }

    /// Sets the faces to leave out, and the winding on the screen that makes a face a front.
    pub fn cull(&mut self, faces: Cull, front: FrontFace) {
        self.set(State::Culling { faces, front });
    }

    /// Draws shapes that need no vertex buffer.
    pub fn draw_sprites(&mut self, Sprites { count, vertices_each, pixels_each }: Sprites) {
        assert!(self.has_pipeline, "a draw needs a pipeline");
        let steps_each = u64::from(vertices_each / 3) * STEPS_PER_TRIANGLE + pixels_each * STEPS_PER_FRAGMENT;
        for run in cut_range(0..count, self.budget / steps_each.max(1)) {
            let vertices = run.start * vertices_each..run.end * vertices_each;
            self.commands.push(DrawCommand::Draw { vertices, steps: run.len() as u64 * steps_each });
        }
    }

    /// Draws a range of the bound indices.
    pub fn draw_indexed(&mut self, indices: Range<u32>) {
        self.draw_instances(indices, 0..1);
    }

    /// Draws a range of the bound indices once for each of `instances`.
    pub fn draw_instances(&mut self, indices: Range<u32>, instances: Range<u32>) {
        assert!(self.has_pipeline, "a draw needs a pipeline");
        assert!(self.bound_indices >= Some(indices.end as usize), "the bound mesh has no indices {indices:?}");
        let steps_each = indices.len() as u64 / 3 * STEPS_PER_TRIANGLE;
        for instances in cut_range(instances, self.budget / steps_each.max(1)) {
            let steps = instances.len() as u64 * steps_each;
            self.commands.push(DrawCommand::DrawIndexed { indices: indices.clone(), instances, steps });
        }
    }

    fn set(&mut self, state: State) {
        self.commands.push(DrawCommand::SetState(state));
    }

    /// Divides the commands among render pass instances that each keep within the budget.
    fn parts(&self) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        let mut start = 0;
        let mut steps = 0;
        for (index, command) in self.commands.iter().enumerate() {
            if steps > 0 && command.steps() > 0 && steps + command.steps() > self.budget {
                parts.push(start..index);
                start = index;
                steps = 0;
            }
            steps += command.steps();
        }
        parts.push(start..self.commands.len());
        parts
    }
}

impl Commands<'_> {
    /// Records a pass of the draws that `record` lists.
    pub fn render_pass(&mut self, name: &'static str, into: Attachments, record: impl FnOnce(&mut RenderPass)) {
        let depth = into.depth.map(|depth| depth.view);
        let views: Vec<_> = into.colors.iter().copied().chain(depth).collect();
        let first = views.first().expect("a pass has an attachment");
        assert!(views.iter().all(|view| into.area.end.cmple(view.extent).all()), "{name} draws outside an attachment");
        for color in into.colors {
            color.check_usage(ImageUsage::COLOR_ATTACHMENT);
        }
        let mut pass = RenderPass {
            commands: Vec::new(),
            accesses: Vec::new(),
            budget: self.frames.submission_budget,
            formats: views.iter().map(|view| view.storage.shape.format).collect(),
            area: into.area.clone(),
            has_pipeline: false,
            bound_indices: None,
        };
        pass.set(State::Viewport(IVec2::ZERO..first.extent.as_ivec2()));
        pass.clip(into.area.clone());
        record(&mut pass);
        for part in pass.parts() {
            if part.start > 0 {
                order_parts(self, &into);
            }
            self.record_instance(name, &into, &pass, part);
        }
    }

    /// Records one render pass instance, with this `part` of the pass's commands.
    fn record_instance(&mut self, name: &'static str, into: &Attachments, pass: &RenderPass, part: Range<usize>) {
        let is_first = part.start == 0;
        let is_last = part.end == pass.commands.len();
        let mut accesses = Vec::new();
        let mut attach = |view: &ImageView, load_op, usage: Usage| {
            accesses.push(ResourceAccess::new("attachment", &view.region, usage));
            vk::RenderingAttachmentInfo::default().image_view(**view.raw).image_layout(usage.layout).load_op(load_op)
        };

        // After a clear, blending and depth tests read only what the same pass wrote, and rasterisation orders that.
        let (load_op, access) = match into.load {
            Load::Clear if is_first => (vk::AttachmentLoadOp::CLEAR, Access::COLOR_ATTACHMENT_WRITE),
            Load::Clear | Load::Keep => (vk::AttachmentLoadOp::LOAD, COLOR_READ_WRITE),
        };
        let usage = Usage { stage: Stage::COLOR_ATTACHMENT_OUTPUT, access, layout: Layout::COLOR_ATTACHMENT_OPTIMAL };
        let colors: Vec<_> = into.colors.iter().map(|view| attach(view, load_op, usage)).collect();

        let (load_op, access) = match is_first {
            true => (vk::AttachmentLoadOp::CLEAR, Access::DEPTH_STENCIL_ATTACHMENT_WRITE),
            false => (vk::AttachmentLoadOp::LOAD, DEPTH_READ_WRITE),
        };
        let usage = Usage { stage: FRAGMENT_TESTS, access, layout: Layout::DEPTH_ATTACHMENT_OPTIMAL };
        let depth = into.depth.map(|DepthAttachment { view, store }| {
            let is_kept = store == Store::Keep || !is_last || self.frames.is_lab_open();
            let store_op = if is_kept { vk::AttachmentStoreOp::STORE } else { vk::AttachmentStoreOp::DONT_CARE };
            attach(view, load_op, usage).store_op(store_op)
        });

        let area = rectangle(&into.area);
        let info = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&colors);
        let info = depth.as_ref().map_or(info, |depth| info.depth_attachment(depth));
        accesses.extend(pass.accesses.iter().cloned());

        // A new command buffer has no state, so it is given again what the earlier parts set.
        let earlier_state = pass.commands[..part.start].iter().filter(|it| matches!(it, DrawCommand::SetState(_)));
        let own = &pass.commands[part];
        let steps = own.iter().map(DrawCommand::steps).sum();
        let mut logged = Pass::new(name, Some(into.area.end - into.area.start), steps).with_call(accesses);
        for command in &pass.commands {
            if let DrawCommand::SetState(State::Pipeline(bound)) = command {
                logged = logged.with_pipeline(bound.id, &bound.shaders);
            }
        }
        self.pass(logged, |commands| {
            // SAFETY: the buffer is recording, and the render area lies within the attachments.
            unsafe {
                commands.device().cmd_begin_rendering(commands.raw(), &info);
                for command in earlier_state.chain(own) {
                    issue(commands.device(), commands.raw(), command);
                }
                commands.device().cmd_end_rendering(commands.raw());
            }
        });
    }
}

/// Stands between two instances of a render pass that was cut.
fn order_parts(commands: &mut Commands, into: &Attachments) {
    let colors = into.colors.iter().map(|view| {
        view.barrier()
            .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
            .dst(Stage::COLOR_ATTACHMENT_OUTPUT, COLOR_READ_WRITE)
            .layout(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::COLOR_ATTACHMENT_OPTIMAL)
    });
    let depth = into.depth.map(|DepthAttachment { view, .. }| {
        view.barrier()
            .src(FRAGMENT_TESTS, Access::DEPTH_STENCIL_ATTACHMENT_WRITE)
            .dst(FRAGMENT_TESTS, DEPTH_READ_WRITE)
            .layout(Layout::DEPTH_ATTACHMENT_OPTIMAL, Layout::DEPTH_ATTACHMENT_OPTIMAL)
    });
    commands.barrier(
        "submission.between-draw-parts",
        "A long render pass goes on in a new submission, and loads the attachments that it stored so far. \
         Rasterisation order holds only within one render pass instance.",
        colors.chain(depth),
    );
}

/// # Safety
/// `raw` must be recording a render pass instance, and a draw needs a pipeline and a mesh that fit it.
unsafe fn issue(device: &ash::Device, raw: vk::CommandBuffer, command: &DrawCommand) {
    // SAFETY: passed on to the caller. Every pipeline takes its viewport and its scissor dynamically.
    unsafe {
        match command {
            DrawCommand::SetState(State::Pipeline(bound)) => bound.bind(device, raw),
            DrawCommand::SetState(State::Mesh { vertices, indices }) => {
                device.cmd_bind_vertex_buffers(raw, 0, &[*vertices], &[0]);
                device.cmd_bind_index_buffer(raw, *indices, 0, vk::IndexType::UINT32);
            }
            DrawCommand::SetState(State::Viewport(pixels)) => {
                let corner = pixels.start.as_vec2();
                let size = (pixels.end - pixels.start).as_vec2();
                let viewport = vk::Viewport::default().x(corner.x).y(corner.y).width(size.x).height(size.y);
                device.cmd_set_viewport(raw, 0, &[viewport.max_depth(1.0)]);
            }
            DrawCommand::SetState(State::Scissor(pixels)) => device.cmd_set_scissor(raw, 0, &[rectangle(pixels)]),
            DrawCommand::SetState(State::Culling { faces, front }) => {
                device.cmd_set_front_face(raw, *front);
                device.cmd_set_cull_mode(raw, *faces);
            }
            DrawCommand::Draw { vertices, .. } => device.cmd_draw(raw, vertices.len() as u32, 1, vertices.start, 0),
            DrawCommand::DrawIndexed { indices, instances, .. } => {
                let index_count = indices.len() as u32;
                device.cmd_draw_indexed(raw, index_count, instances.len() as u32, indices.start, 0, instances.start);
            }
        }
    }
}

fn rectangle(pixels: &Range<UVec2>) -> vk::Rect2D {
    let corner = pixels.start.as_ivec2();
    let size = pixels.end.saturating_sub(pixels.start);
    vk::Rect2D {
        offset: vk::Offset2D { x: corner.x, y: corner.y },
        extent: vk::Extent2D { width: size.x, height: size.y },
    }
}
