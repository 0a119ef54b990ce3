//! The sun's cascaded shadow map, which is drawn anew in every frame.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::cascades::Cascades;
use super::raster::{MeshRasteriser, RasterShaders, draw_meshes};
use crate::gpu::blocks::ShadowMapPush;
use crate::gpu::{
    Access, Attachments, Commands, DEPTH_FORMAT, DepthAttachment, Device, FRAGMENT_TESTS, FrontFace, Image, ImageUsage,
    Layout, Load, ScopeBuilder, SplitBarrier, Stage, Store, shaders,
};
use crate::passes::RenderView;
use crate::scene::Quality;
use crate::world::{ObjectPose, World};

const SHADERS: RasterShaders = RasterShaders {
    solid_vertex: &shaders::OPAQUE_SHADOW_VERT,
    solid_fragment: None,
    masked_vertex: &shaders::OPAQUE_SHADOW_MASKED_VERT,
    alpha_test_fragment: &shaders::OPAQUE_SHADOW_ALPHA_FRAG,
    dissolve_fragment: &shaders::OPAQUE_SHADOW_DISSOLVE_FRAG,
    change_fragment: &shaders::OPAQUE_SHADOW_CHANGE_FRAG,
};

pub(crate) struct ShadowMap {
    /// The four cascades, two by two.
    pub image: Image,
    rasteriser: MeshRasteriser,
}

impl ShadowMap {
    /// `None` for a scene in which nothing casts a shadow.
    pub fn new(device: &Rc<Device>, world: &World, quality: Quality, picture: UVec2) -> Result<Option<Self>> {
        let scene = &world.loaded.scene;
        let Some(settings) = scene.shadows.as_ref().filter(|_| scene.casts_shadows()) else { return Ok(None) };
        // A cascade has about as many texels along a side as the picture has pixels. A small window may be enlarged.
        let fitting = (quality.pick([0.5, 0.75, 1.0, 2.0]) * f64::from(picture.max_element().max(512))) as u32;
        let side = settings.resolution.unwrap_or(fitting.next_multiple_of(64).min(4096));
        let usage = ImageUsage::DEPTH_STENCIL_ATTACHMENT | ImageUsage::SAMPLED;
        Ok(Some(Self {
            image: Image::new(device, "shadows.map", UVec2::splat(2 * side), DEPTH_FORMAT, usage)?,
            rasteriser: MeshRasteriser::new(device, world, &SHADERS, &[])?,
        }))
    }

    /// The texels along the side of one cascade.
    pub fn resolution(&self) -> u32 {
        self.image.extent().x / 2
    }

    /// Draws the `cascades`' casters into the map, and leaves it ready to be sampled.
    pub fn draw(
        &self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        poses: &[ObjectPose],
        cascades: &Cascades,
    ) {
        self.draw_casters(commands, view, world, poses, cascades);
        commands.barrier(
            "shadows.map-to-lighting",
            "All that the sun lights samples the depths that were just drawn.",
            [self.drawn_to_sampled()],
        );
    }

    /// Does the same, but the map is ready only once the result is waited for. Other passes can come before that.
    pub fn start_drawing(
        &self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        poses: &[ObjectPose],
        cascades: &Cascades,
    ) -> SplitBarrier {
        self.draw_casters(commands, view, world, poses, cascades);
        commands.set_event(
            "shadows.map-to-backdrop",
            "The backdrop and the lighting sample the depths that were drawn. The visibility pass tests depth too, \
             and stands between the halves so that the backdrop does not wait for it.",
            [self.drawn_to_sampled()],
        )
    }

    fn draw_casters(
        &self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        poses: &[ObjectPose],
        cascades: &Cascades,
    ) {
        commands.barrier(
            "shadows.reuse-map",
            "The map is cleared, once the frame before has been lit by it.",
            [self
                .image
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::NONE)
                .dst(FRAGMENT_TESTS, Access::DEPTH_STENCIL_ATTACHMENT_WRITE)
                .layout(Layout::UNDEFINED, Layout::DEPTH_ATTACHMENT_OPTIMAL)],
        );
        let attachments = Attachments {
            colors: &[],
            load: Load::Clear,
            depth: Some(DepthAttachment { view: self.image.whole(), store: Store::Keep }),
            area: UVec2::ZERO..self.image.extent(),
        };
        commands.render_pass("shadows.draw", attachments, |pass| {
            world.bind_meshes(pass);
            for (index, cascade) in (0..).zip(&cascades.cascades) {
                let corner = self.resolution() * UVec2::new(index % 2, index / 2);
                pass.viewport(corner..corner + self.resolution());
                let draws = world.cull(&cascades.casters, poses, view.camera.eye, cascades.frustum(cascade));
                for of_one_group in draws.chunk_by(|a, b| a.group == b.group) {
                    self.rasteriser.bind(pass, view, world, of_one_group[0].group, &ShadowMapPush { cascade: index });
                    // The map's rows run the other way from a picture's.
                    draw_meshes(pass, of_one_group, FrontFace::CLOCKWISE);
                }
            }
        });
    }

    fn drawn_to_sampled(&self) -> ScopeBuilder {
        self.image
            .barrier()
            .src(FRAGMENT_TESTS, Access::DEPTH_STENCIL_ATTACHMENT_WRITE)
            .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
            .layout(Layout::DEPTH_ATTACHMENT_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL)
    }
}
