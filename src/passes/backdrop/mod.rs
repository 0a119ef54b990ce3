//! The first pass of a view: the environment behind everything, and the floor.

mod background;

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
pub(crate) use background::describe_background;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::traced_light::{ReceivedLight, view_code};
use super::{RenderView, Targets, scene_constants};
use crate::geometry::Sphere;
use crate::gpu::blocks::BackdropPush;
use crate::gpu::{
    Access, Commands, Constants, Descriptor, DescriptorSet, Device, Layout, Pipeline, STORAGE_READ_WRITE, Sampler,
    Stage, Variants, shaders,
};
use crate::physics::planet::local_vertical;
use crate::scene::{Environment, Flagstones, Floor, Scene, Sky};
use crate::world::{Camera, Containment, World};

pub(crate) struct Backdrop {
    paving: Flagstones,
    pipeline: Pipeline,
    /// A cheaper variant for the rows above the horizon. It is `None` in a scene with no ground to leave out.
    sky_pipeline: Option<Pipeline>,
    /// A cheaper one still, for a view without the sun in it. It is `None` unless the scene has a physical sky.
    sunless_sky_pipeline: Option<Pipeline>,
    sky: Option<Sky>,
    /// `None` unless the floor is a mirror.
    mirror_pipeline: Option<Pipeline>,
    /// `None` unless the floor takes traced light.
    traced_floor_pipeline: Option<Pipeline>,
    cut_out: Variants,
    sets: TargetSets,
}

/// Set 1 of each shader.
struct TargetSets {
    draw: DescriptorSet,
    traced_floor: DescriptorSet,
    cut_out: DescriptorSet,
}

impl Backdrop {
    pub fn new(device: &Rc<Device>, world: &World, targets: &Targets) -> Result<Self> {
        let scene = &world.loaded.scene;
        let is_floor_traced = world.layout.rays.traces_light && scene.floor.takes_light();
        let constants = scene_constants(scene).offering("SHADES_FLOOR", !is_floor_traced).offering("SHOWS_SUN", true);
        let with_ground = constants.clone().offering("LOOKS_UP", false);
        let without_ground = constants.with("LOOKS_UP", true);
        let without_sun = without_ground.clone().with("SHOWS_SUN", false);
        let has_sky = matches!(scene.environment, Environment::Sky(_));
        let has_ground = scene.floor.takes_light() || has_sky;
        let is_mirror = matches!(scene.floor, Floor::Mirror(_));
        let pipeline_if = |is_used: bool, shader, constants| {
            is_used.then(|| Pipeline::specialized(device, shader, constants)).transpose()
        };
        let mut backdrop = Self {
            paving: Flagstones::default(),
            pipeline: Pipeline::specialized(device, &shaders::BACKDROP_DRAW_COMP, &with_ground)?,
            sky_pipeline: pipeline_if(has_ground, &shaders::BACKDROP_DRAW_COMP, &without_ground)?,
            sunless_sky_pipeline: pipeline_if(has_sky, &shaders::BACKDROP_DRAW_COMP, &without_sun)?,
            sky: None,
            mirror_pipeline: pipeline_if(is_mirror, &shaders::BACKDROP_MIRROR_COMP, &with_ground)?,
            traced_floor_pipeline: pipeline_if(is_floor_traced, &shaders::BACKDROP_TRACED_FLOOR_COMP, &with_ground)?,
            cut_out: Variants::new(device, &shaders::BACKDROP_CUT_OUT_COMP),
            sets: TargetSets::new(device, targets)?,
        };
        backdrop.update(scene);
        Ok(backdrop)
    }

    /// Takes an edited scene that has the same kind of floor and of environment.
    pub fn update(&mut self, scene: &Scene) {
        if let Environment::Sky(sky) = &scene.environment {
            self.sky = Some(sky.clone());
        }
        match &scene.floor {
            Floor::Flagstones(paving) => self.paving = paving.clone(),
            Floor::Matte(matte) => self.paving.roughness = matte.roughness,
            Floor::None | Floor::Mirror(_) | Floor::ShadowCatcher(_) => {}
        }
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.sets = TargetSets::new(device, targets)?;
        Ok(())
    }

    /// Stores every pixel of the colour and the depth.
    pub fn draw(&self, commands: &mut Commands, view: &RenderView) {
        let Targets { color, depth, .. } = view.targets;
        commands.barrier(
            "backdrop.reuse-targets",
            "The backdrop overwrites colour and depth, which the frame before may still be using.",
            [
                color.discard_for(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
                depth.discard_for(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
            ],
        );

        let sets = [view.lit_frame_set, &self.sets.draw];
        let mut remaining_rows = 0..view.camera.size.y;
        if let Some(sky_pipeline) = self.sky_pipeline_for(view)
            && let Some(sky_rows) = rows_for_sky_pass(&view.camera)
        {
            remaining_rows.start = sky_rows.end;
            self.draw_rows(commands, "backdrop.sky", sky_pipeline, &sets, view, sky_rows);
            commands.barrier(
                "backdrop.sky-to-ground",
                "The two dispatches store to different pixels, so Vulkan itself needs no barrier between them. The \
                 audit, like synchronization validation, tracks whole subresources and cannot tell the pixels apart.",
                [color, depth].map(|target| {
                    target
                        .barrier()
                        .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                        .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                        .layout(Layout::GENERAL, Layout::GENERAL)
                }),
            );
        }
        self.draw_rows(commands, "backdrop.draw", &self.pipeline, &sets, view, remaining_rows);
    }

    fn sky_pipeline_for(&self, view: &RenderView) -> Option<&Pipeline> {
        match &self.sky {
            Some(sky) if !may_see_sun(&view.camera, sky.sun(view.time)) => self.sunless_sky_pipeline.as_ref(),
            _ => self.sky_pipeline.as_ref(),
        }
    }

    /// Shades a floor that takes traced light, for which [`Self::draw`] stored only the depth. That depth must be ready
    /// to be sampled.
    pub fn shade_floor(&self, commands: &mut Commands, view: &RenderView, traced: ReceivedLight) {
        let Some(pipeline) = &self.traced_floor_pipeline else { return };
        commands.barrier(
            "backdrop.before-traced-floor",
            "The floor fades into the background that it loads from the colour, and stores its lobes over those so \
             far.",
            [
                view.targets.color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
                traced.lobes.next_use(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
            ],
        );
        let sets = [view.ray_frame_set(), &self.sets.traced_floor, traced.set];
        let first_row = rows_for_sky_pass(&view.camera).map_or(0, |sky_rows| sky_rows.end);
        self.draw_rows(commands, "backdrop.traced-floor", pipeline, &sets, view, first_row..view.camera.size.y);
    }

    fn draw_rows(
        &self,
        commands: &mut Commands,
        name: &'static str,
        pipeline: &Pipeline,
        sets: &[&DescriptorSet],
        view: &RenderView,
        rows: Range<u32>,
    ) {
        // The paving repeats after this many stones, which keeps its coordinates small.
        const PERIOD: f64 = 1024.0;
        let eye_in_stones = view.camera.eye.xz() / self.paving.stone_size;
        let wrapped_eye = (eye_in_stones + PERIOD / 2.0).rem_euclid(DVec2::splat(PERIOD)) - PERIOD / 2.0;
        let push = BackdropPush {
            rows: UVec2::new(rows.start, rows.end).as_ivec2(),
            eye: wrapped_eye.as_vec2(),
            stone_size: self.paving.stone_size as f32,
            roughness: self.paving.roughness as f32,
            view: view_code(view.diagnostic, &[]),
        };
        let pixels = view.camera.size.with_y(rows.end - rows.start);
        commands.dispatch(name, pipeline, sets, &push, pixels);
    }

    /// Takes the place of [`Self::draw`] once the targets hold the scene as a mirror floor reflects it.
    pub fn draw_over_reflection(&self, commands: &mut Commands, view: &RenderView) {
        let pipeline = self.mirror_pipeline.as_ref().expect("the floor is a mirror");
        let Targets { color, depth, .. } = view.targets;
        commands.barrier(
            "backdrop.reflection-to-floor",
            "The floor reads the finished reflection and dims it in place. It overwrites the reflection's depth.",
            [
                color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
                depth.discard_for(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
            ],
        );
        commands.dispatch("backdrop.mirror", pipeline, &[view.lit_frame_set, &self.sets.draw], &(), view.camera.size);
    }

    /// Erases the background and the floor, and keeps the objects and the shadows on a shadow catcher.
    pub fn cut_out(&mut self, commands: &mut Commands, view: &RenderView) -> Result<()> {
        commands.barrier(
            "backdrop.before-cut-out",
            "The pass loads the alpha that each surface stored, and stores over the pixels that show no object.",
            [view.targets.color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL)],
        );
        let pipeline = self.cut_out.get(&Constants::default())?;
        commands.dispatch("backdrop.cut-out", pipeline, &[&self.sets.cut_out], &(), view.camera.size);
        Ok(())
    }

    /// Erases all that has been drawn, and keeps its depth.
    pub fn clear_color(commands: &mut Commands, view: &RenderView) {
        let color = &view.targets.color;
        commands.barrier(
            "backdrop.before-clear",
            "The clear must land after all that has drawn or read the colour so far.",
            [color.discard_for(Stage::CLEAR, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL)],
        );
        commands.clear_image("backdrop.clear", color.whole());
    }
}

/// Whether any pixel may show some of the sun's disc, which `sun_disc` of `glsl/lib/daylight.glsl` blurs.
fn may_see_sun(camera: &Camera, sun: DVec3) -> bool {
    const DISTANCE_M: f64 = 1.5e11;
    const MAX_SHARP_RADIUS: f64 = 0.01;
    let radius = DISTANCE_M * (MAX_SHARP_RADIUS + 2.0 * camera.pixel_angle());
    camera.frustum()(Sphere { centre: camera.eye + DISTANCE_M * sun, radius }) != Containment::Outside
}

/// The top rows, which show neither the floor nor the planet's ground. `None` if they are too few to be worth a pass.
fn rows_for_sky_pass(camera: &Camera) -> Option<Range<u32>> {
    let planet_up = local_vertical(camera.position()).up;
    // One row is always left, so that the second dispatch is never empty.
    let count = camera.rows_above(DVec3::Y).min(camera.rows_above(planet_up)).min(camera.size.y - 1);
    (3 * count >= camera.size.y).then_some(0..count)
}

impl TargetSets {
    fn new(device: &Rc<Device>, targets: &Targets) -> Result<Self> {
        let color = || ("color", Descriptor::Storage(targets.color.whole()));
        let stored_depth = ("depth", Descriptor::Storage(targets.depth.whole()));
        let sampled_depth = ("depth", Descriptor::Sampled(targets.depth.whole(), Sampler::Nearest));
        Ok(Self {
            draw: DescriptorSet::new(device, &shaders::BACKDROP_DRAW_COMP, 1, &[color(), stored_depth])?,
            traced_floor: DescriptorSet::new(
                device,
                &shaders::BACKDROP_TRACED_FLOOR_COMP,
                1,
                &[color(), sampled_depth],
            )?,
            cut_out: DescriptorSet::new(device, &shaders::BACKDROP_CUT_OUT_COMP, 1, &[color()])?,
        })
    }
}
