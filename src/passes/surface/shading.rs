//! Runs each object's material over its tiles, and then lights them all.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use glam::{DAffine3, DMat3, DVec3};

use super::posed::Posed;
use super::recipes::air_depth;
use super::screen::Screen;
use super::views::{GROUND_ONLY, LIGHTING, is_lit, material_code};
use crate::assets::LoadedScene;
use crate::gpu::blocks::{HazePush, LightPush, MaterialPush};
use crate::gpu::{
    Access, Commands, Constants, Device, Layout, STORAGE_READ_WRITE, Stage, Target, Variants, Workload, shaders,
};
use crate::passes::{DiagnosticView, RenderView, Targets, scene_constants};
use crate::scene::Scene;

/// An estimate of the work of a material and of the lighting for one pixel.
const STEPS_PER_PIXEL: u64 = 128;

pub struct Shading {
    device: Rc<Device>,
    /// By the name of the pass.
    materials: BTreeMap<&'static str, Variants>,
    light: Variants,
    haze: Variants,
    constants: Constants,
    specular_aa: bool,
}

impl Shading {
    pub fn new(device: &Rc<Device>, scene: &Scene) -> Self {
        Self {
            device: device.clone(),
            materials: BTreeMap::new(),
            light: Variants::new(device, &shaders::SURFACE_LIGHT_COMP),
            haze: Variants::new(device, &shaders::SURFACE_HAZE_COMP),
            constants: scene_constants(scene),
            specular_aa: scene.picture.specular_aa,
        }
    }

    pub fn shade(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        screen: &Screen,
        objects: &[Posed],
    ) -> Result<()> {
        let (color, finishes) = (&shot.targets.color, &screen.finishes);
        let groups = |list: usize| screen.dispatches.slice::<[u32; 4]>(list..list + 1);
        let stored =
            |target: &Target| target.next_use(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL);
        for (order, posed @ Posed { thing, index, .. }) in objects.iter().enumerate() {
            let access = if posed.material.is_blended() { STORAGE_READ_WRITE } else { Access::SHADER_STORAGE_WRITE };
            commands.barrier(
                "surface.before-material",
                "A material stores to images that others stored to or read before it. Vulkan orders whole images, \
                 though each material has pixels of its own. One that is blended also loads the colour behind it.",
                [
                    if order == 0 { finishes.overwritten_in_compute() } else { stored(finishes) },
                    color.next_use(Stage::COMPUTE_SHADER, access, Layout::GENERAL),
                ],
            );
            let recipe = &thing.recipe;
            let variants =
                self.materials.entry(recipe.name).or_insert_with(|| Variants::new(&self.device, recipe.shader));
            let [x, y, z] = DVec3::AXES.map(|axis| (posed.transform.matrix3 * axis).normalize());
            let push = MaterialPush {
                lists: screen.lists,
                object: *index as u32 + 1,
                rotation: DMat3::from_cols(x, y, z).as_mat3(),
                growth: posed.growth() as f32,
                eye_height: shot.camera.eye.y as f32,
                time: shot.time.seconds() as f32,
                view: material_code(shot.diagnostic, posed.material),
            };
            let sets = [shot.frame_set, &screen.material_set, &thing.sets[0], &thing.sets[1]];
            let pipeline = variants.get(
                &Constants::default()
                    .with("MOSS", thing.moss)
                    .offering("MAPS", recipe.variant)
                    .offering("IS_BOARD", recipe.variant == 1),
            )?;
            commands.dispatch_indirect(recipe.name, pipeline, &sets, &push, &groups(index + 1), 0);
        }
        if !is_lit(shot.diagnostic) {
            return Ok(());
        }

        commands.barrier(
            "surface.materials-to-light",
            "The lighting fetches the finishes, and adds to the emission that the materials left in the colour.",
            [finishes.sampled_in_compute(), color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL)],
        );
        let view = shot.diagnostic.filter(|view| *view != GROUND_ONLY);
        let has_clearcoat = objects.iter().any(|posed| posed.thing.recipe.has_clearcoat);
        let push = LightPush {
            lists: screen.lists,
            specular_aa: self.specular_aa.into(),
            eye: shot.camera.eye.as_vec3(),
            view: DiagnosticView::code(view, LIGHTING),
        };
        let pipeline = self
            .light
            .get(&self.constants.clone().with("HAS_CLEARCOAT", has_clearcoat).with("IS_VIEW", view.is_some()))?;
        // Each pixel has one material, so the work of all the materials is counted here.
        let steps = Workload { invocations: shot.camera.size, steps_each: STEPS_PER_PIXEL }.steps();
        let sets = [shot.lit_frame_set, &screen.light_set];
        commands.dispatch_indirect("surface.light", pipeline, &sets, &push, &groups(0), steps);
        Ok(())
    }

    /// Lays the air over each instance of a planet.
    pub fn haze(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        screen: &Screen,
        loaded: &LoadedScene,
        posed: &Posed,
    ) -> Result<()> {
        let Some(air) = posed.material.air() else { return Ok(()) };
        let (Targets { color, depth, .. }, mesh) = (shot.targets, &loaded.meshes[posed.index].mesh);
        for instance in loaded.instances[posed.index].iter() {
            let from_middle = DAffine3::from_translation(-loaded.bounds[posed.index].centre);
            let ball = posed.transform * from_middle * instance.transform * mesh.placement();
            let Some(pixels) = shot.camera.cover(ball, DVec3::splat(1.0 + air.height)) else { continue };
            commands.barrier(
                "surface.before-haze",
                "The air ends at the scene's depth, and changes its colour in place.",
                [
                    depth.sampled_in_compute(),
                    color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
                ],
            );
            let push = HazePush {
                corner: pixels.start.as_ivec2(),
                end: pixels.end.as_ivec2(),
                to_ball: ball.matrix3.inverse().as_mat3(),
                eye: ball.inverse().translation.as_vec3(),
                depth: air_depth(Some(air)),
                height: air.height as f32,
            };
            let (pipeline, sets) = (self.haze.get(&self.constants)?, [shot.lit_frame_set, &screen.haze_set]);
            commands.dispatch("surface.haze", pipeline, &sets, &push, pixels.end - pixels.start);
        }
        Ok(())
    }
}
