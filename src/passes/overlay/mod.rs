//! Paints the picture, and egui's panels over it, into a swapchain image.

mod textures;

use std::rc::Rc;

use anyhow::Result;
use egui::epaint::{ClippedPrimitive, Mesh, Primitive};
use egui::{Color32, Pos2, Rect, TextureId, TexturesDelta};
use glam::{UVec2, Vec2};
use textures::Textures;

use crate::gpu::blocks::OverlayPush;
use crate::gpu::{
    Access, Attachments, BlendDepthState, Buffer, BufferUsage, Commands, Constants, Descriptor, DescriptorSet, Device,
    Format, Frames, ImageView, Layout, Load, Memory, PerFrame, Pipeline, Raster, Sampler, Stage, Target,
    VertexAttribute, VertexLayout, shaders,
};

/// The picture is painted like any other texture of egui's.
const PICTURE: TextureId = TextureId::User(0);

/// The position, the texture coordinates and the colour of an `egui::epaint::Vertex`.
const EGUI_VERTEX: VertexLayout = VertexLayout {
    stride: 20,
    attributes: &[
        VertexAttribute { format: Format::R32G32_SFLOAT, offset: 0 },
        VertexAttribute { format: Format::R32G32_SFLOAT, offset: 8 },
        VertexAttribute { format: Format::R8G8B8A8_UNORM, offset: 16 },
    ],
};

/// What egui wants drawn in one frame.
pub struct Panels {
    pub primitives: Vec<ClippedPrimitive>,
    pub textures: TexturesDelta,
    pub pixels_per_point: f32,
}

pub struct Overlay {
    pipeline: Pipeline,
    textures: Textures,
    picture_set: Option<DescriptorSet>,
    /// Vertices and indices, which grow as needed.
    meshes: PerFrame<[Option<Buffer>; 2]>,
}

impl Overlay {
    pub fn new(device: &Rc<Device>, target: Format) -> Result<Self> {
        let raster = Raster {
            vertex: &shaders::OVERLAY_PAINT_VERT,
            fragment: Some(&shaders::OVERLAY_PAINT_FRAG),
            targets: &[target],
            state: BlendDepthState::PremultipliedOver,
            vertices: EGUI_VERTEX,
            constants: &Constants::default(),
        };
        let pipeline = Pipeline::raster(device, &raster)?;
        Ok(Self { pipeline, textures: Textures::default(), picture_set: None, meshes: PerFrame::default() })
    }

    /// Must be called whenever the renderer makes a new display image.
    pub fn show(&mut self, picture: &Target) -> Result<()> {
        self.picture_set =
            Some(self.pipeline.set(1, &[("image", Descriptor::Sampled(picture.whole(), Sampler::Linear))])?);
        Ok(())
    }

    pub fn paint(
        &mut self,
        commands: &mut Commands,
        picture: &Target,
        panels: &mut Panels,
        window: &ImageView,
    ) -> Result<()> {
        self.textures.update(commands, &self.pipeline, &mut panels.textures)?;
        let size = window.extent.as_vec2() / panels.pixels_per_point;
        let mut backdrop = Mesh::with_texture(PICTURE);
        let (whole, unit) = (
            Rect::from_min_max(Pos2::ZERO, Pos2::new(size.x, size.y)),
            Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0)),
        );
        backdrop.add_rect_with_uv(whole, unit, Color32::WHITE);

        let (mut vertices, mut indices, mut draws) = (Vec::new(), Vec::new(), Vec::new());
        let meshes = panels.primitives.iter().filter_map(|clipped| match &clipped.primitive {
            Primitive::Mesh(mesh) => Some((clipped.clip_rect, mesh)),
            _ => None,
        });
        for (clip, mesh) in [(whole, &backdrop)].into_iter().chain(meshes) {
            let pixel =
                |at: Pos2| (Vec2::new(at.x, at.y) * panels.pixels_per_point).round().as_uvec2().min(window.extent);
            let (first, clip): (_, [UVec2; 2]) = (indices.len() as u32, [clip.min, clip.max].map(pixel));
            indices.extend(mesh.indices.iter().map(|index| index + vertices.len() as u32));
            vertices.extend_from_slice(&mesh.vertices);
            draws.push((mesh.texture_id, clip[0]..clip[1], first..indices.len() as u32));
        }
        let [vertex_slot, index_slot] = &mut self.meshes[commands.frames.slot()];
        let vertices = refill(commands.frames, vertex_slot, "overlay.vertices", BufferUsage::VERTEX_BUFFER, &vertices)?;
        let indices = refill(commands.frames, index_slot, "overlay.indices", BufferUsage::INDEX_BUFFER, &indices)?;

        commands.barrier(
            "overlay.picture-to-sample",
            "The window shows the picture that the tone map stored.",
            [picture.next_use(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL)],
        );
        commands.barrier(
            "overlay.acquire-to-draw",
            "The source stage is the one that waits for the acquire, so the transition follows the presentation engine's read.",
            [window
                .barrier()
                .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::NONE)
                .dst(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                .layout(Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL)],
        );
        commands.render_pass("overlay.paint", Attachments::whole(&[window], Load::Clear), |pass| {
            pass.bind_mesh(vertices, indices);
            for (texture, clip, indices) in draws {
                let set = if texture == PICTURE { self.picture_set.as_ref() } else { self.textures.set(texture) };
                let Some(set) = set else { continue };
                pass.bind(&self.pipeline, &[set], &OverlayPush { size });
                pass.clip(clip);
                pass.draw_indexed(indices);
            }
        });
        commands.barrier(
            "overlay.draw-to-present",
            "Presenting needs its own layout. The destination is the stage that signals the semaphore, so the signal follows the transition.",
            [window
                .barrier()
                .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                .dst(Stage::COLOR_ATTACHMENT_OUTPUT, Access::NONE)
                .layout(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::PRESENT_SRC_KHR)],
        );
        self.textures.free(&mut panels.textures);
        Ok(())
    }
}

/// Writes `data` into the buffer in `slot`, after replacing it with a roomier one if need be.
fn refill<'a>(
    frames: &mut Frames,
    slot: &'a mut Option<Buffer>,
    name: &str,
    usage: BufferUsage,
    data: &[impl bytemuck::NoUninit],
) -> Result<&'a Buffer> {
    let buffer = match slot.take().filter(|buffer| buffer.bytes() >= size_of_val(data)) {
        Some(buffer) => buffer,
        None => Buffer::new(&frames.device, name, (2 * size_of_val(data)).max(1 << 18), usage, Memory::Upload)?,
    };
    let buffer = slot.insert(buffer);
    frames.write(buffer, data);
    Ok(buffer)
}
