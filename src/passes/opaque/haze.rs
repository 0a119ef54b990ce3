//! The air round planets, which is laid over the lit picture.

use std::rc::Rc;

use anyhow::Result;
use glam::{DAffine3, DVec3};

use super::screen::Screen;
use crate::gpu::blocks::HazePush;
use crate::gpu::{Access, Commands, Device, Layout, STORAGE_READ_WRITE, Stage, Variants, shaders};
use crate::passes::{RenderView, Targets, scene_constants};
use crate::world::{ObjectPose, World, air_depth};

pub(super) struct Haze {
    pipelines: Variants,
}

impl Haze {
    pub fn new(device: &Rc<Device>) -> Self {
        Self { pipelines: Variants::new(device, &shaders::OPAQUE_HAZE_COMP) }
    }

    /// Draws the air of each instance of those `objects` that have any. Two planets' air may overlap on the screen, so
    /// each is a pass of its own.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        screen: &Screen,
        world: &World,
        poses: &[ObjectPose],
        objects: &[usize],
    ) -> Result<()> {
        if view.diagnostic.is_some() {
            return Ok(());
        }
        let Targets { color, depth, .. } = view.targets;
        let loaded = &world.loaded;
        for &object in objects {
            let Some(air) = loaded.scene.objects[object].material.air() else { continue };
            let from_eye = DAffine3::from_translation(-view.camera.eye) * poses[object].placement;
            for instance in loaded.instances[object].iter() {
                let ball = from_eye * instance.transform * loaded.meshes[object].mesh.placement();
                let Some(pixels) = view.camera.project_box(ball, DVec3::splat(1.0 + air.height)) else { continue };
                commands.barrier(
                    "opaque.before-haze",
                    "The air ends at the scene's depth, and changes its colour in place.",
                    [
                        depth.next_use(
                            Stage::COMPUTE_SHADER,
                            Access::SHADER_SAMPLED_READ,
                            Layout::SHADER_READ_ONLY_OPTIMAL,
                        ),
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
                let pipeline = self.pipelines.get(&scene_constants(&loaded.scene))?;
                let sets = [view.lit_frame_set, &screen.haze_set];
                commands.dispatch("opaque.haze", pipeline, &sets, &push, pixels.end - pixels.start);
            }
        }
        Ok(())
    }
}
