//! The first pass of a shot: the environment behind everything, and the floor.

use std::rc::Rc;

use anyhow::Result;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::{DiagnosticView, RenderView, Targets, scene_constants};
use crate::gpu::blocks::BackdropPush;
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Layout, Pipeline, STORAGE_READ_WRITE, Stage, shaders,
};
use crate::physics::planet::stance;
use crate::scene::{Environment, Flagstones, Floor, Scene};

pub struct Backdrop {
    paving: Flagstones,
    pipeline: Pipeline,
    /// For the rows above the horizon, in a scene with a ground.
    upper: Option<Pipeline>,
    mirror: Option<Pipeline>,
    set: DescriptorSet,
}

impl Backdrop {
    pub fn new(device: &Rc<Device>, scene: &Scene, targets: &Targets) -> Result<Self> {
        let floor = &scene.floor;
        let constants = scene_constants(scene);
        let draw = |looks_up: bool| {
            Pipeline::specialized(device, &shaders::BACKDROP_DRAW_COMP, &constants.clone().with("LOOKS_UP", looks_up))
        };
        let pipeline = draw(false)?;
        let has_ground = matches!(floor, Floor::Flagstones(_)) || matches!(scene.environment, Environment::Sky(_));
        let upper = has_ground.then(|| draw(true)).transpose()?;
        let mirror = || {
            Pipeline::specialized(device, &shaders::BACKDROP_MIRROR_COMP, &constants.clone().with("LOOKS_UP", false))
        };
        let mirror = matches!(floor, Floor::Mirror(_)).then(mirror).transpose()?;
        let paving = if let Floor::Flagstones(paving) = floor { paving.clone() } else { Flagstones::default() };
        Ok(Self { paving, set: bind(&pipeline, targets)?, pipeline, upper, mirror })
    }

    /// Takes an edited scene that has the same kind of floor and of environment.
    pub fn update(&mut self, scene: &Scene) {
        if let Floor::Flagstones(paving) = &scene.floor {
            self.paving = paving.clone();
        }
    }

    pub fn resize(&mut self, targets: &Targets) -> Result<()> {
        self.set = bind(&self.pipeline, targets)?;
        Ok(())
    }

    pub fn draw(&self, commands: &mut Commands, shot: &RenderView) {
        // The paving repeats after this many stones, which keeps its coordinates small.
        const PERIOD: f64 = 1024.0;
        let (paving, Targets { color, depth, .. }) = (&self.paving, shot.targets);
        let eye =
            (shot.camera.eye.xz() / paving.stone_size + PERIOD / 2.0).rem_euclid(DVec2::splat(PERIOD)) - PERIOD / 2.0;
        let push = |rows: UVec2| BackdropPush {
            rows: rows.as_ivec2(),
            eye: eye.as_vec2(),
            stone_size: paving.stone_size as f32,
            roughness: paving.roughness as f32,
            view: DiagnosticView::code(shot.diagnostic, &[]),
        };
        commands.barrier(
            "backdrop.reuse-targets",
            "The backdrop overwrites colour and depth, which the frame before may still be using.",
            [color, depth].map(|target| target.overwritten_in_compute()),
        );
        let (lens, sets) = (&shot.camera, [shot.lit_frame_set, &self.set]);
        let rows = lens.rows_above(DVec3::Y).min(lens.rows_above(stance(lens.eye).0)).min(lens.size.y - 1);
        // A few rows are not worth a pass.
        let upper = self.upper.as_ref().filter(|_| 3 * rows >= lens.size.y);
        let horizon = upper.map_or(0, |_| rows);
        if let Some(upper) = upper {
            commands.dispatch("backdrop.sky", upper, &sets, &push(UVec2::new(0, horizon)), lens.size.with_y(horizon));
            commands.barrier(
                "backdrop.sky-to-ground",
                "The lower rows are stored after the upper. Vulkan orders whole images, though the two share no pixel.",
                [color, depth].map(|target| {
                    target.next_use(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL)
                }),
            );
        }
        let rest = UVec2::new(horizon, lens.size.y);
        commands.dispatch("backdrop.draw", &self.pipeline, &sets, &push(rest), lens.size.with_y(rest.y - rest.x));
    }

    /// In place of `draw`, once the targets hold the scene as it is reflected in the floor.
    pub fn draw_over_reflection(&self, commands: &mut Commands, shot: &RenderView) {
        let (mirror, Targets { color, depth, .. }) =
            (self.mirror.as_ref().expect("the floor is a mirror"), shot.targets);
        commands.barrier(
            "backdrop.reflection-to-floor",
            "The floor dims the finished reflection in place, and replaces its depth with its own.",
            [
                color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
                depth.overwritten_in_compute(),
            ],
        );
        commands.dispatch("backdrop.mirror", mirror, &[shot.lit_frame_set, &self.set], &(), shot.camera.size);
    }

    /// Leaves nothing of what has been drawn but its depth.
    pub fn clear_color(commands: &mut Commands, shot: &RenderView) {
        let color = &shot.targets.color;
        commands.barrier(
            "backdrop.before-clear",
            "The clear must land after all that has drawn or read the colour so far.",
            [color.discard_for(Stage::CLEAR, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL)],
        );
        commands.clear_image("backdrop.clear", color.whole());
    }
}

fn bind(pipeline: &Pipeline, Targets { color, depth, .. }: &Targets) -> Result<DescriptorSet> {
    pipeline.set(1, &[("color", Descriptor::Storage(color.whole())), ("depth", Descriptor::Storage(depth.whole()))])
}
