//! Rasterises an object's surfaces into the images of `glsl/body/layers.glsl`.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::assets::{LoadedMesh, LoadedScene};
use crate::gpu::blocks::LayerPush;
use crate::gpu::{
    Access, Attachments, BlendDepthState, Commands, Compare, Constants, Cull, DEPTH_FORMAT, DepthAttachment,
    Descriptor, DescriptorSet, Device, FRAGMENT_TESTS, Format, FrontFace, Image, ImageUsage, Layout, Load, Pipeline,
    Raster, Sampler, Stage, Store, Target, shaders,
};
use crate::passes::RenderView;
use crate::scene::Material;
use crate::world::{POSITION_AND_NORMAL, Placement, World};

const FORMATS: [Format; 2] = [Format::R32G32B32A32_SFLOAT, Format::R32G32B32A32_UINT];

/// Each channel's depth test, and the faces that cannot be its surface, in the order of drawing.
/// Depth is reversed, so the greater is the nearer.
const LAYERS: [(u32, Compare, Cull); 4] = [
    (0, Compare::GREATER, Cull::BACK),
    (3, Compare::LESS, Cull::FRONT),
    (1, Compare::GREATER, Cull::FRONT),
    (2, Compare::LESS, Cull::BACK),
];

/// How much of an object is wanted. The number is that of the layers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Nearest = 1,
    Hull = 2,
    HullAndGap = 4,
}

impl Depth {
    fn of(material: &Material, mesh: &LoadedMesh) -> Self {
        match material {
            Material::Glass(_) if mesh.surface.convex => Self::Hull,
            Material::Glass(_) => Self::HullAndGap,
            _ => Self::Nearest,
        }
    }
}

struct Images {
    distances: Target,
    normals: Target,
    depth: Target,
    set: DescriptorSet,
}

pub struct Layers {
    pipelines: Vec<Pipeline>,
    images: Images,
}

impl Layers {
    pub fn new(device: &Rc<Device>, loaded: &LoadedScene, size: UVec2) -> Result<Self> {
        let pipeline = |(channel, compare, _)| {
            let raster = Raster {
                vertex: &shaders::BODY_LAYERS_VERT,
                fragment: Some(&shaders::BODY_LAYERS_FRAG),
                targets: &FORMATS,
                state: BlendDepthState::OneChannel { compare, channel },
                vertices: POSITION_AND_NORMAL,
                constants: &Constants::default(),
            };
            Pipeline::raster(device, &raster)
        };
        let objects = loaded.scene.objects.iter().zip(&loaded.meshes);
        let wanted = objects.map(|(object, mesh)| Depth::of(&object.material, mesh) as usize);
        Ok(Self {
            pipelines: LAYERS.into_iter().take(wanted.max().unwrap_or(0)).map(pipeline).collect::<Result<_>>()?,
            images: Images::new(device, size)?,
        })
    }

    pub fn are_used_by(material: &Material) -> bool {
        material.is_rasterised() && !material.is_opaque()
    }

    /// The first two bindings of set 3, for a shader that has more.
    pub fn descriptors(&self) -> [(&'static str, Descriptor<'_>); 2] {
        descriptors(&self.images.distances, &self.images.normals)
    }

    pub fn resize(&mut self, device: &Rc<Device>, size: UVec2) -> Result<()> {
        self.images = Images::new(device, size)?;
        Ok(())
    }

    /// Draws the layers as this shot sees the object, and returns set 3, through which compute shaders read them.
    pub fn draw(&self, commands: &mut Commands, shot: &RenderView, world: &World, at: &Placement) -> &DescriptorSet {
        let wanted = Depth::of(at.material, at.mesh);
        let Images { distances, normals, depth, set } = &self.images;
        let attached = |target: &Target| {
            let layout = Layout::COLOR_ATTACHMENT_OPTIMAL;
            target.discard_for(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE, layout)
        };
        commands.barrier(
            "body.reuse-layers",
            "The layers are cleared once the last object's shading has read them, and its depth tests are over.",
            [
                attached(distances),
                attached(normals),
                depth.discard_for(
                    FRAGMENT_TESTS,
                    Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
                    Layout::DEPTH_ATTACHMENT_OPTIMAL,
                ),
            ],
        );

        let to_view = shot.camera.axes.transpose() * at.transform.matrix3;
        let is_around_eye = at.mesh.surface.open_edges == 0 && at.eye().abs().cmplt(at.mesh.mesh.half_extent()).all();
        // The hull takes both sides of every triangle, unless it is certain which side can be seen.
        let is_two_sided = !at.mesh.surface.simple || is_around_eye;
        let push = |channel| LayerPush {
            to_view: to_view.as_mat3(),
            normal_to_view: (to_view.inverse().transpose() * at.size()).as_mat3(),
            centre: (shot.camera.axes.transpose() * at.transform.translation).as_vec3(),
            may_enclose_eye: (channel == 0 && wanted != Depth::Nearest && is_around_eye).into(),
        };
        let triangles = &world.mesh(at.object).triangles;
        let colors = &[distances.whole(), normals.whole()];
        let depth = DepthAttachment { view: depth.whole(), store: Store::Discard };
        let into = Attachments { colors, load: Load::Clear, depth: Some(depth), area: at.pixels.clone() };
        commands.render_pass("body.layers", into, |pass| {
            world.bind_meshes(pass);
            for (&(channel, compare, unseen), pipeline) in LAYERS.iter().zip(&self.pipelines).take(wanted as usize) {
                if channel > 0 {
                    pass.clear_depth(if compare == Compare::LESS { 1.0 } else { 0.0 });
                }
                pass.bind(pipeline, &[shot.frame_set], &push(channel));
                let is_hull = channel == 0 || channel == 3;
                // The camera's own axes are left-handed.
                let front =
                    if to_view.determinant() > 0.0 { FrontFace::CLOCKWISE } else { FrontFace::COUNTER_CLOCKWISE };
                pass.cull(if is_hull && is_two_sided { Cull::NONE } else { unseen }, front);
                pass.draw_indexed(3 * triangles.start..3 * triangles.end);
            }
        });

        commands.barrier(
            "body.layers-to-shading",
            "The shading fetches the layers that were just drawn, at any pixel of the object.",
            [distances, normals].map(Target::sampled_in_compute),
        );
        set
    }
}

impl Images {
    fn new(device: &Rc<Device>, size: UVec2) -> Result<Self> {
        let image = |name, format, usage| Image::new(device, name, size, format, usage).map(Target::new);
        let drawn = ImageUsage::COLOR_ATTACHMENT | ImageUsage::SAMPLED;
        let (distances, normals) =
            (image("body.distances", FORMATS[0], drawn)?, image("body.normals", FORMATS[1], drawn)?);
        let set = DescriptorSet::new(device, &shaders::GLASS_TRACE_COMP, 3, &descriptors(&distances, &normals))?;
        let depth = image("body.layer-depth", DEPTH_FORMAT, ImageUsage::DEPTH_STENCIL_ATTACHMENT)?;
        Ok(Self { distances, normals, depth, set })
    }
}

fn descriptors<'a>(distances: &'a Image, normals: &'a Image) -> [(&'static str, Descriptor<'a>); 2] {
    [("distances", distances), ("normals", normals)]
        .map(|(name, it)| (name, Descriptor::Sampled(it.whole(), Sampler::Nearest)))
}
