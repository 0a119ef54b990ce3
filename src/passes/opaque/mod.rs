//! Opaque objects, drawn through a visibility buffer, and the sun's shadow map.
//!
//! 1. `opaque.visibility` rasterises every triangle, and stores only which triangle of which instance a pixel sees.
//! 2. `opaque.classify` lists the screen tiles that each material group shows in.
//! 3. Each group's shader in `glsl/materials` runs on its own tiles, and fills the G-buffer.
//! 4. `opaque.lighting` lights them all. Where light is traced, `src/passes/light` works between this and step 3.

mod blurred_scene;
mod cascades;
mod features;
mod haze;
mod raster;
mod screen;
mod shading;
mod shadow_map;
mod surface_cache;
mod views;
mod visibility;

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
pub(crate) use cascades::Cascades;
use glam::UVec2;
use haze::Haze;
use screen::Screen;
use shading::Shading;
pub(crate) use shadow_map::ShadowMap;
use surface_cache::SurfaceCacheFiller;
use views::GROUND_ONLY;
pub(crate) use views::{shows_traced_light, views};
use visibility::Visibility;

use super::traced_light::{GBuffer, ReceivedLight};
use super::{RenderView, Targets};
use crate::gpu::{Commands, DescriptorSet, Frames, Target};
use crate::scene::Material;
use crate::world::{ObjectPose, Placement, World};

/// This is a share of the size of a skin on glass.
const SKIN_DEPTH_BIAS: f64 = 1e-3;

pub(crate) struct Opaque {
    screen: Screen,
    visibility: Visibility,
    shading: Shading,
    haze: Haze,
    /// `None` if rays find no opaque object.
    cache_filler: Option<SurfaceCacheFiller>,
}

/// Objects that are drawn together.
pub(crate) struct ObjectSet {
    objects: Vec<usize>,
    /// Their material groups.
    groups: BTreeSet<usize>,
    /// All the pixels that they can cover.
    pub pixels: Range<UVec2>,
    /// It holds their depth within those pixels, until other objects are rasterised.
    pub z_buffer: Rc<Target>,
    is_blended: bool,
    /// The metres by which they may lie behind the scene's depth, and still show.
    depth_bias: f32,
}

impl Opaque {
    /// `None` for a world without opaque objects.
    pub fn new(commands: &mut Commands, world: &World, targets: &Targets) -> Result<Option<Self>> {
        if !world.layout.has_opaque_objects() {
            return Ok(None);
        }
        let device = commands.gpu();
        let shading = Shading::new(commands, world)?;
        Ok(Some(Self {
            screen: Screen::new(commands.frames, targets, world, &shading.brdf_lut)?,
            visibility: Visibility::new(&device, world)?,
            haze: Haze::new(&device),
            cache_filler: SurfaceCacheFiller::new(commands, world, &shading)?,
            shading,
        }))
    }

    pub fn resize(&mut self, frames: &mut Frames, world: &World, targets: &Targets) -> Result<()> {
        self.screen = Screen::new(frames, targets, world, &self.shading.brdf_lut)?;
        Ok(())
    }

    pub fn gbuffer(&self) -> GBuffer<'_> {
        let [_, normals] = &self.screen.gbuffer;
        GBuffer { visibility: &self.screen.visibility, normals }
    }

    pub fn z_buffer(&self) -> &Target {
        &self.screen.z_buffer
    }

    /// Runs the materials for the rays. The frame's uniforms and its object table must be as seen from the anchor.
    pub fn fill_surface_cache(&self, commands: &mut Commands, frame_set: &DescriptorSet, world: &World) {
        if let Some(filler) = &self.cache_filler {
            filler.fill(commands, frame_set, world, &self.shading);
        }
    }

    /// Does step 1 for these objects.
    pub fn rasterise(
        &self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        poses: &[ObjectPose],
        placements: &[Placement],
    ) -> ObjectSet {
        let drawn = ObjectSet::new(view, world, &self.screen, placements);
        self.visibility.rasterise(commands, view, &self.screen, world, poses, &drawn);
        drawn
    }

    /// Does step 2, which also merges the objects into the view's depth.
    pub fn classify(&self, commands: &mut Commands, view: &RenderView, world: &World, drawn: &ObjectSet) {
        self.visibility.classify(commands, view, &self.screen, world, drawn);
    }

    /// Does steps 2 and 3 for the `placements` that were rasterised as `drawn`.
    pub fn fill_gbuffer(
        &self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        placements: &[Placement],
        drawn: &ObjectSet,
    ) {
        self.classify(commands, view, world, drawn);
        let is_frosted = |group: &usize| {
            let material = &world.loaded.scene.objects[world.layout.groups[*group].first_object].material;
            matches!(material, Material::Pbr(pbr) if pbr.is_frosted)
        };
        if let Some(blurred_scene) = &self.screen.blurred_scene
            && drawn.groups.iter().any(is_frosted)
        {
            blurred_scene.draw(commands, view, placements, &drawn.pixels);
        }
        self.shading.fill_gbuffer(commands, view, &self.screen, world, drawn);
    }

    /// Does step 4, into the view's colour.
    pub fn light(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        traced: Option<ReceivedLight>,
    ) -> Result<()> {
        self.shading.light(commands, view, &self.screen, world, traced)
    }

    /// Lays the air of each planet over the view's colour.
    pub fn draw_haze(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        poses: &[ObjectPose],
        drawn: &ObjectSet,
    ) -> Result<()> {
        self.haze.draw(commands, view, &self.screen, world, poses, &drawn.objects)
    }
}

impl ObjectSet {
    fn new(view: &RenderView, world: &World, screen: &Screen, placements: &[Placement]) -> Self {
        let is_shown = |placement: &&Placement| {
            view.diagnostic != Some(GROUND_ONLY) || matches!(placement.material, Material::Soil(_))
        };
        let shown = placements.iter().filter(is_shown);
        let objects: Vec<_> = shown.clone().map(|placement| placement.object).collect();
        let mut groups: BTreeSet<_> = objects.iter().filter_map(|object| world.layout.objects[*object].group).collect();
        let skins = shown.clone().filter(|placement| placement.material.covers_glass());
        let depth_bias = skins.map(|skin| SKIN_DEPTH_BIAS * skin.size()).fold(0.0, f64::max) as f32;
        let rectangles = shown.map(|placement| placement.pixels.clone());
        let pixels = rectangles.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));

        // With nothing in view the passes still run, over one tile. A frame then has the same passes and barriers
        // wherever the camera looks, and every barrier of the load has the readers that it names.
        if groups.is_empty() {
            groups.extend(world.layout.groups.iter().position(|group| !group.is_only_a_shadow));
        }
        Self {
            is_blended: groups.iter().any(|group| world.layout.groups[*group].is_blended),
            pixels: pixels.unwrap_or(UVec2::ZERO..UVec2::ONE),
            z_buffer: screen.z_buffer.clone(),
            depth_bias,
            objects,
            groups,
        }
    }
}
