//! Depth layers: up to four surfaces of one object at each pixel, one to a channel of two images.
//!
//! Blending finds them, with no depth buffer: one pass keeps the four depths, and a second the normals that go with
//! those. `glsl/transmissive/depth_layers.glsl` has the shaders' side.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::batches::{Batch, has_layers};
use crate::assets::LoadedScene;
use crate::gpu::blocks::LayerPush;
use crate::gpu::{
    Access, Attachments, BlendDepthState, Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image,
    ImageUsage, ImageView, Layout, Load, Pipeline, Raster, Stage, Target, shaders,
};
use crate::passes::RenderView;
use crate::scene::Material;
use crate::world::{POSITION_AND_NORMAL, Placement, World};

const FORMAT: Format = Format::R32G32B32A32_SFLOAT;

/// Whether the eye may be inside a body of glass.
pub(super) fn may_enclose_eye(placement: &Placement) -> bool {
    let is_closed_glass = matches!(placement.material, Material::Glass(_)) && placement.mesh.surface.open_edges == 0;
    is_closed_glass && is_eye_in_box(placement)
}

fn is_eye_in_box(placement: &Placement) -> bool {
    placement.eye().abs().cmplt(placement.mesh.mesh.half_extent()).all()
}

/// The outermost layers take both sides of every triangle, unless it is certain which side can be seen.
fn is_two_sided(placement: &Placement) -> bool {
    !placement.mesh.surface.simple || is_eye_in_box(placement)
}

/// Whether no two of its fragments can compete for a layer.
fn needs_one_pass(placement: &Placement) -> bool {
    let is_flat = placement.mesh.mesh.half_extent().min_element() < 1e-6;
    is_flat || (placement.mesh.surface.convex && !is_two_sided(placement))
}

pub(crate) struct DepthLayers {
    at_once: Pipeline,
    depths_alone: Pipeline,
    normals_alone: Pipeline,
    sized: SizedResources,
}

/// What a resize replaces.
struct SizedResources {
    /// The image remembers its last readers, which differ between one pass and two.
    depths: Target,
    normals: Image,
    /// Set 1 of the second pass.
    depths_set: DescriptorSet,
    /// Set 3 for a shader that binds only the layers there.
    shading_set: DescriptorSet,
}

impl DepthLayers {
    /// Returns `None` if no object needs a layer.
    pub(super) fn new(device: &Rc<Device>, loaded: &LoadedScene, size: UVec2) -> Result<Option<Self>> {
        if !loaded.scene.uses(has_layers) {
            return Ok(None);
        }
        let pipeline = |fragment, targets| {
            let raster = Raster {
                vertex: &shaders::TRANSMISSIVE_DEPTH_LAYERS_VERT,
                fragment: Some(fragment),
                targets,
                state: BlendDepthState::Max,
                vertices: POSITION_AND_NORMAL,
                constants: &Constants::default(),
            };
            Pipeline::raster(device, &raster)
        };
        Ok(Some(Self {
            at_once: pipeline(&shaders::TRANSMISSIVE_LAYERS_AT_ONCE_FRAG, &[FORMAT; 2])?,
            depths_alone: pipeline(&shaders::TRANSMISSIVE_LAYER_DEPTHS_FRAG, &[FORMAT])?,
            normals_alone: pipeline(&shaders::TRANSMISSIVE_LAYER_NORMALS_FRAG, &[FORMAT])?,
            sized: SizedResources::new(device, size)?,
        }))
    }

    pub(super) fn resize(&mut self, device: &Rc<Device>, size: UVec2) -> Result<()> {
        self.sized = SizedResources::new(device, size)?;
        Ok(())
    }

    pub(super) fn set(&self) -> &DescriptorSet {
        &self.sized.shading_set
    }

    /// The first two bindings of set 3, for a shader that has more.
    pub fn descriptors(&self) -> Vec<(&'static str, Descriptor<'_>)> {
        descriptors(&self.sized.depths, &self.sized.normals)
    }

    /// Draws the layers of a batch into its atlas, and leaves them ready to be loaded in compute.
    pub(super) fn draw(&self, commands: &mut Commands, view: &RenderView, world: &World, batch: &Batch) {
        let SizedResources { depths, normals, depths_set, .. } = &self.sized;
        let draw = |commands: &mut Commands, name, pipeline, sets: &[&DescriptorSet], colors: &[&ImageView]| {
            let area = UVec2::ZERO..batch.atlas.used;
            let attachments = Attachments { colors, load: Load::Clear, depth: None, area };
            commands.render_pass(name, attachments, |pass| {
                world.bind_meshes(pass);
                for (placement, &corner) in batch.placements.iter().zip(&batch.atlas.corners) {
                    pass.move_part(view.camera.size, placement.pixels.clone(), corner);
                    let triangles = &world.mesh(placement.object).triangles;
                    pass.bind(pipeline, sets, &push_constants(view, placement));
                    pass.draw_indexed(3 * triangles.start..3 * triangles.end);
                }
            });
        };
        let depths_for = |readers| depths.next_use(readers, Access::SHADER_STORAGE_READ, Layout::GENERAL);

        commands.barrier(
            "transmissive.reuse-layers",
            "The layers are cleared once the last batch has finished loading from them.",
            [
                depths.discard_for(
                    Stage::COLOR_ATTACHMENT_OUTPUT,
                    Access::COLOR_ATTACHMENT_WRITE,
                    Layout::COLOR_ATTACHMENT_OPTIMAL,
                ),
                normals
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                    .layout(Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL),
            ],
        );
        let mut drawn = vec![
            normals
                .barrier()
                .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_READ)
                .layout(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::GENERAL),
        ];
        if batch.placements.iter().all(|placement| needs_one_pass(placement)) {
            let both = [depths.whole(), normals.whole()];
            draw(commands, "transmissive.depth-layers", &self.at_once, &[view.frame_set], &both);
            drawn.push(depths_for(Stage::COMPUTE_SHADER));
        } else {
            draw(commands, "transmissive.depth-layers", &self.depths_alone, &[view.frame_set], &[depths.whole()]);
            commands.barrier(
                "transmissive.depths-to-normals",
                "Each fragment of the second pass compares itself with the depths that the first has kept, and the \
                 shading loads them later.",
                [depths_for(Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER)],
            );
            let sets = [view.frame_set, depths_set];
            draw(commands, "transmissive.layer-normals", &self.normals_alone, &sets, &[normals.whole()]);
        }
        commands.barrier(
            "transmissive.layers-to-shading",
            "The shading loads the layers that were just drawn, at any pixel of the object.",
            drawn,
        );
    }
}

fn push_constants(view: &RenderView, placement: &Placement) -> LayerPush {
    let world_to_view = view.camera.axes.transpose();
    let to_view = world_to_view * placement.transform.matrix3;
    LayerPush {
        to_view: to_view.as_mat3(),
        normal_to_view: (to_view.inverse().transpose() * placement.size()).as_mat3(),
        centre: (world_to_view * placement.transform.translation).as_vec3(),
        // The camera's own axes are left-handed.
        is_clockwise: (to_view.determinant() > 0.0).into(),
        is_two_sided: is_two_sided(placement).into(),
    }
}

impl SizedResources {
    fn new(device: &Rc<Device>, size: UVec2) -> Result<Self> {
        let usage = ImageUsage::COLOR_ATTACHMENT | ImageUsage::STORAGE;
        let depths = Image::new(device, "transmissive.layer-depths", size, FORMAT, usage)?;
        let normals = Image::new(device, "transmissive.layer-normals", size, FORMAT, usage)?;
        let kept = [("layer_depths", Descriptor::Storage(depths.whole()))];
        Ok(Self {
            depths_set: DescriptorSet::new(device, &shaders::TRANSMISSIVE_LAYER_NORMALS_FRAG, 1, &kept)?,
            shading_set: DescriptorSet::new(device, &shaders::GLASS_TRACE_COMP, 3, &descriptors(&depths, &normals))?,
            depths: Target::new(depths),
            normals,
        })
    }
}

fn descriptors<'a>(depths: &'a Image, normals: &'a Image) -> Vec<(&'static str, Descriptor<'a>)> {
    vec![("layer_depths", Descriptor::Storage(depths.whole())), ("layer_normals", Descriptor::Storage(normals.whole()))]
}
