//! Depth layers: up to four surfaces of one object at each pixel, one to a channel of two images.
//! `glsl/transmissive/depth_layers.glsl` has the shaders' side.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::assets::{LoadedMesh, LoadedScene};
use crate::gpu::blocks::LayerPush;
use crate::gpu::{
    Access, Attachments, BlendDepthState, Commands, Compare, Constants, Cull, DEPTH_FORMAT, DepthAttachment,
    Descriptor, DescriptorSet, Device, FRAGMENT_TESTS, Format, FrontFace, Image, ImageUsage, Layout, Load, Pipeline,
    Raster, RenderPass, Sampler, Stage, Store, shaders,
};
use crate::passes::RenderView;
use crate::scene::Material;
use crate::world::{POSITION_AND_NORMAL, Placement, World};

const VIEW_DEPTH_FORMAT: Format = Format::R32G32B32A32_SFLOAT;
const NORMAL_FORMAT: Format = Format::R32G32B32A32_UINT;

/// How one layer is drawn.
struct Layer {
    /// The channel of both images that holds it.
    channel: u32,
    /// Depth is reversed, so `GREATER` keeps the nearest surface and `LESS` the farthest.
    compare: Compare,
    /// The faces that cannot be its surface.
    cull: Cull,
    /// It is the first or the last surface on a ray, and not a side of the gap between those.
    is_outermost: bool,
}

/// The layers in the order of drawing: the nearest surface, the farthest, the nearest exit and the farthest entry.
const LAYERS: [Layer; 4] = [
    Layer { channel: 0, compare: Compare::GREATER, cull: Cull::BACK, is_outermost: true },
    Layer { channel: 3, compare: Compare::LESS, cull: Cull::FRONT, is_outermost: true },
    Layer { channel: 1, compare: Compare::GREATER, cull: Cull::FRONT, is_outermost: false },
    Layer { channel: 2, compare: Compare::LESS, cull: Cull::BACK, is_outermost: false },
];

/// How many of `LAYERS` an object needs. Only glass is traced through, and only concave glass has a gap of air.
fn layer_count(material: &Material, mesh: &LoadedMesh) -> usize {
    if material.uses_visibility_buffer() || !material.is_rasterised() {
        0
    } else if !matches!(material, Material::Glass(_)) {
        1
    } else if mesh.surface.convex {
        2
    } else {
        4
    }
}

pub(crate) struct DepthLayers {
    /// There is one for each of `LAYERS` that some object needs.
    pipelines: Vec<Pipeline>,
    images: LayerImages,
    /// Set 3 for a shader that binds only the layers there.
    set: DescriptorSet,
}

struct LayerImages {
    view_depths: Image,
    normals: Image,
    /// The depth buffer that the layers are tested against, each in turn.
    depth_buffer: Image,
}

impl DepthLayers {
    /// Returns `None` if no object needs a layer.
    pub(super) fn new(device: &Rc<Device>, loaded: &LoadedScene, size: UVec2) -> Result<Option<Self>> {
        let objects = loaded.scene.objects.iter().zip(&loaded.meshes);
        let max_count = objects.map(|(object, mesh)| layer_count(&object.material, mesh)).max().unwrap_or(0);
        if max_count == 0 {
            return Ok(None);
        }
        let mut pipelines = Vec::new();
        for layer in &LAYERS[..max_count] {
            let raster = Raster {
                vertex: &shaders::TRANSMISSIVE_DEPTH_LAYERS_VERT,
                fragment: Some(&shaders::TRANSMISSIVE_DEPTH_LAYERS_FRAG),
                targets: &[VIEW_DEPTH_FORMAT, NORMAL_FORMAT],
                state: BlendDepthState::OneChannel { compare: layer.compare, channel: layer.channel },
                vertices: POSITION_AND_NORMAL,
                constants: &Constants::default(),
            };
            pipelines.push(Pipeline::raster(device, &raster)?);
        }
        let images = LayerImages::new(device, size)?;
        let set = images.make_set(device)?;
        Ok(Some(Self { pipelines, images, set }))
    }

    pub(super) fn resize(&mut self, device: &Rc<Device>, size: UVec2) -> Result<()> {
        self.images = LayerImages::new(device, size)?;
        self.set = self.images.make_set(device)?;
        Ok(())
    }

    pub(super) fn set(&self) -> &DescriptorSet {
        &self.set
    }

    /// The first two bindings of set 3, for a shader that has more.
    pub fn descriptors(&self) -> Vec<(&'static str, Descriptor<'_>)> {
        self.images.descriptors()
    }

    /// Draws an object's layers, and leaves them ready to be sampled in compute.
    pub(super) fn draw(&self, commands: &mut Commands, view: &RenderView, world: &World, placement: &Placement) {
        let LayerImages { view_depths, normals, depth_buffer } = &self.images;
        let sampled_to_attachment = |image: &Image| {
            image
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::NONE)
                .dst(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                .layout(Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL)
        };
        commands.barrier(
            "transmissive.reuse-layers",
            "The layers are cleared once the last object's shading has sampled them, and the depth buffer once that \
             object's depth tests have written it.",
            [
                sampled_to_attachment(view_depths),
                sampled_to_attachment(normals),
                depth_buffer
                    .barrier()
                    .src(FRAGMENT_TESTS, Access::DEPTH_STENCIL_ATTACHMENT_WRITE)
                    .dst(FRAGMENT_TESTS, Access::DEPTH_STENCIL_ATTACHMENT_WRITE)
                    .layout(Layout::UNDEFINED, Layout::DEPTH_ATTACHMENT_OPTIMAL),
            ],
        );

        let attachments = Attachments {
            colors: &[view_depths.whole(), normals.whole()],
            load: Load::Clear,
            depth: Some(DepthAttachment { view: depth_buffer.whole(), store: Store::Discard }),
            area: placement.pixels.clone(),
        };
        commands.render_pass("transmissive.depth-layers", attachments, |pass| {
            self.record_draws(pass, view, world, placement);
        });

        let attachment_to_sampled = |image: &Image| {
            image
                .barrier()
                .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                .layout(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL)
        };
        commands.barrier(
            "transmissive.layers-to-shading",
            "The shading fetches the layers that were just drawn, at any pixel of the object.",
            [attachment_to_sampled(view_depths), attachment_to_sampled(normals)],
        );
    }

    /// Draws the object's mesh once for each layer.
    fn record_draws(&self, pass: &mut RenderPass, view: &RenderView, world: &World, placement: &Placement) {
        let LoadedMesh { mesh, surface } = placement.mesh;
        let count = layer_count(placement.material, placement.mesh);
        let world_to_view = view.camera.axes.transpose();
        let to_view = world_to_view * placement.transform.matrix3;
        // The camera's own axes are left-handed.
        let front_face = if to_view.determinant() > 0.0 { FrontFace::CLOCKWISE } else { FrontFace::COUNTER_CLOCKWISE };
        let may_enclose_eye = surface.open_edges == 0 && placement.eye().abs().cmplt(mesh.half_extent()).all();
        // The outermost layers take both sides of every triangle, unless it is certain which side can be seen.
        let is_two_sided = !surface.simple || may_enclose_eye;
        let triangles = &world.mesh(placement.object).triangles;

        world.bind_meshes(pass);
        for (layer, pipeline) in LAYERS[..count].iter().zip(&self.pipelines) {
            let is_nearest = layer.channel == 0;
            if !is_nearest {
                pass.clear_depth(if layer.compare == Compare::LESS { 1.0 } else { 0.0 });
            }
            let push = LayerPush {
                to_view: to_view.as_mat3(),
                normal_to_view: (to_view.inverse().transpose() * placement.size()).as_mat3(),
                centre: (world_to_view * placement.transform.translation).as_vec3(),
                may_enclose_eye: (is_nearest && count > 1 && may_enclose_eye).into(),
            };
            pass.bind(pipeline, &[view.frame_set], &push);
            pass.cull(if layer.is_outermost && is_two_sided { Cull::NONE } else { layer.cull }, front_face);
            pass.draw_indexed(3 * triangles.start..3 * triangles.end);
        }
    }
}

impl LayerImages {
    fn new(device: &Rc<Device>, size: UVec2) -> Result<Self> {
        let usage = ImageUsage::COLOR_ATTACHMENT | ImageUsage::SAMPLED;
        let depth_usage = ImageUsage::DEPTH_STENCIL_ATTACHMENT;
        Ok(Self {
            view_depths: Image::new(device, "transmissive.layer-depths", size, VIEW_DEPTH_FORMAT, usage)?,
            normals: Image::new(device, "transmissive.layer-normals", size, NORMAL_FORMAT, usage)?,
            depth_buffer: Image::new(device, "transmissive.depth-buffer", size, DEPTH_FORMAT, depth_usage)?,
        })
    }

    fn descriptors(&self) -> Vec<(&'static str, Descriptor<'_>)> {
        vec![
            ("layer_depths", Descriptor::Sampled(self.view_depths.whole(), Sampler::Nearest)),
            ("layer_normals", Descriptor::Sampled(self.normals.whole(), Sampler::Nearest)),
        ]
    }

    fn make_set(&self, device: &Rc<Device>) -> Result<DescriptorSet> {
        DescriptorSet::new(device, &shaders::GLASS_TRACE_COMP, 3, &self.descriptors())
    }
}
