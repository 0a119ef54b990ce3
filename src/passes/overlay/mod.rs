//! Paints egui's triangles, which show the picture and the panels, into a swapchain image.

mod draw_list;
mod textures;

use std::rc::Rc;

use anyhow::Result;
use draw_list::{DrawList, GrowingBuffer};
use egui::epaint::{ClippedPrimitive, Primitive};
use egui::{TextureId, TexturesDelta};
use glam::{UVec2, Vec2};
use textures::Textures;

use crate::gpu::blocks::OverlayPush;
use crate::gpu::{
    Access, Attachments, BlendDepthState, BufferUsage, Commands, Constants, Descriptor, DescriptorSet, Device, Format,
    ImageView, Layout, Load, PerFrame, Pipeline, Raster, Sampler, Stage, Target, VertexAttribute, VertexLayout,
    per_frame, shaders,
};

/// The renderer's picture, which the viewer places like any other texture of egui's.
pub(crate) const PICTURE: TextureId = TextureId::User(0);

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
pub(crate) struct GuiOutput {
    pub primitives: Vec<ClippedPrimitive>,
    pub textures: TexturesDelta,
    pub pixels_per_point: f32,
}

pub(crate) struct Overlay {
    pipeline: Pipeline,
    textures: Textures,
    picture_set: Option<DescriptorSet>,
    mesh_buffers: PerFrame<MeshBuffers>,
}

struct MeshBuffers {
    vertices: GrowingBuffer,
    indices: GrowingBuffer,
}

impl Overlay {
    pub fn new(device: &Rc<Device>, window_format: Format) -> Result<Self> {
        let raster = Raster {
            vertex: &shaders::OVERLAY_PAINT_VERT,
            fragment: Some(&shaders::OVERLAY_PAINT_FRAG),
            targets: &[window_format],
            state: BlendDepthState::PremultipliedOver,
            vertices: EGUI_VERTEX,
            constants: &Constants::default(),
        };
        let pipeline = Pipeline::raster(device, &raster)?;
        let mesh_buffers = per_frame(|_| {
            Ok(MeshBuffers {
                vertices: GrowingBuffer::new("overlay.vertices", BufferUsage::VERTEX_BUFFER),
                indices: GrowingBuffer::new("overlay.indices", BufferUsage::INDEX_BUFFER),
            })
        })?;
        Ok(Self { pipeline, textures: Textures::default(), picture_set: None, mesh_buffers })
    }

    /// Binds the renderer's display image. Call it whenever the renderer makes a new one.
    pub fn show(&mut self, picture: &Target) -> Result<()> {
        let descriptors = [("image", Descriptor::Sampled(picture.whole(), Sampler::Linear))];
        self.picture_set = Some(self.pipeline.set(1, &descriptors)?);
        Ok(())
    }

    /// Leaves `window`, a swapchain image, ready to be presented.
    pub fn paint(
        &mut self,
        commands: &mut Commands,
        picture: &Target,
        gui: &mut GuiOutput,
        window: &ImageView,
    ) -> Result<()> {
        self.textures.upload_changes(commands, &self.pipeline, &mut gui.textures)?;
        let draw_list = gui.draw_list(window.extent);
        let buffers = &mut self.mesh_buffers[commands.frames.slot()];
        let vertices = buffers.vertices.write(commands.frames, &draw_list.vertices)?;
        let indices = buffers.indices.write(commands.frames, &draw_list.indices)?;
        let push = OverlayPush { size: gui.size_in_points(window.extent) };

        commands.barrier(
            "overlay.picture-to-sample",
            "The window's fragment shader samples the picture that the tone map stored.",
            [picture.next_use(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL)],
        );
        commands.barrier(
            "overlay.acquire-to-draw",
            "The source stage is the one that waits for the acquire, so the transition follows the presentation \
             engine's read.",
            [window
                .barrier()
                .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::NONE)
                .dst(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                .layout(Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL)],
        );
        commands.render_pass("overlay.paint", Attachments::whole(&[window], Load::Clear), |pass| {
            pass.bind_mesh(vertices, indices);
            for draw in draw_list.draws {
                let set = match draw.texture {
                    PICTURE => self.picture_set.as_ref(),
                    texture => self.textures.set(texture),
                };
                let Some(set) = set else { continue };
                pass.bind(&self.pipeline, &[set], &push);
                pass.clip(draw.scissor);
                pass.draw_indexed(draw.indices);
            }
        });
        commands.barrier(
            "overlay.draw-to-present",
            "Presenting needs its own layout. The destination is the stage that signals the semaphore, so the signal \
             follows the transition.",
            [window
                .barrier()
                .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                .dst(Stage::COLOR_ATTACHMENT_OUTPUT, Access::NONE)
                .layout(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::PRESENT_SRC_KHR)],
        );
        self.textures.free_unused(&mut gui.textures);
        Ok(())
    }
}

impl GuiOutput {
    fn size_in_points(&self, window_size: UVec2) -> Vec2 {
        window_size.as_vec2() / self.pixels_per_point
    }

    fn draw_list(&self, window_size: UVec2) -> DrawList {
        let mut draw_list = DrawList::new(window_size, self.pixels_per_point);
        for clipped in &self.primitives {
            if let Primitive::Mesh(mesh) = &clipped.primitive {
                draw_list.add(mesh, clipped.clip_rect);
            }
        }
        draw_list
    }
}
