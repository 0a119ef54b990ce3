//! The first pass of a frame: the environment behind everything, and the floor.

use std::rc::Rc;

use anyhow::Result;
use glam::{DVec2, Vec3Swizzles};

use super::{DiagnosticView, Shot, Targets};
use crate::gpu::blocks::BackdropPush;
use crate::gpu::{Access, Commands, Descriptor, DescriptorSet, Device, Layout, Pipeline, Stage, shaders};
use crate::scene::{Flagstones, Floor};

pub struct Backdrop {
    floor: Flagstones,
    pipeline: Pipeline,
    set: DescriptorSet,
}

impl Backdrop {
    pub fn new(device: &Rc<Device>, floor: &Floor, targets: &Targets) -> Result<Self> {
        let (floor, has_floor) = match floor {
            Floor::None => (Flagstones::default(), false),
            Floor::Flagstones(floor) => (floor.clone(), true),
        };
        let pipeline = Pipeline::specialized(device, &shaders::BACKDROP_DRAW_COMP, &[has_floor.into()])?;
        Ok(Self { floor, set: bind(&pipeline, targets)?, pipeline })
    }

    pub fn resize(&mut self, targets: &Targets) -> Result<()> {
        self.set = bind(&self.pipeline, targets)?;
        Ok(())
    }

    pub fn draw(&self, commands: &mut Commands, shot: &Shot) {
        // The paving repeats after this many stones, which keeps its coordinates small.
        const PERIOD: f64 = 1024.0;
        let (floor, Targets { color, depth }) = (&self.floor, shot.targets);
        let eye =
            (shot.lens.eye.xz() / floor.stone_size + PERIOD / 2.0).rem_euclid(DVec2::splat(PERIOD)) - PERIOD / 2.0;
        let push = BackdropPush {
            albedo: floor.color.linear(),
            roughness: floor.roughness as f32,
            eye: eye.as_vec2(),
            below: (shot.lens.eye.y - floor.height) as f32,
            stone_size: floor.stone_size as f32,
            fade: floor.fade as f32,
            view: DiagnosticView::code(shot.view, &[]),
        };
        commands.barrier(
            "backdrop.reuse-targets",
            "The backdrop overwrites colour and depth, which the frame before may still be using.",
            [color, depth]
                .map(|target| target.discard_for(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL)),
        );
        commands.dispatch("backdrop.draw", &self.pipeline, &[shot.frame_set, &self.set], &push, shot.lens.size);
    }
}

fn bind(pipeline: &Pipeline, Targets { color, depth }: &Targets) -> Result<DescriptorSet> {
    pipeline.set(1, &[("color", Descriptor::Storage(color.whole())), ("depth", Descriptor::Storage(depth.whole()))])
}
