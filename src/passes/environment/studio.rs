//! Paints a studio's gradient and lamps into the environment map, with `glsl/environment/studio.comp`.

use std::rc::Rc;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::{DMat3, DVec2, UVec2};

use crate::assets::PanoramaImage;
use crate::gpu::bake::bake;
use crate::gpu::blocks::{StudioLamp, StudioRig};
use crate::gpu::{
    Buffer, Commands, Descriptor, DescriptorSet, Device, ImageView, PerFrame, Pipeline, Workload, per_frame, shaders,
};
use crate::scene::{Lamp, LampShape, Studio};

pub(super) struct StudioPainter {
    pipeline: Pipeline,
    /// One edit may still be painting when the next is made, so each frame in flight has its own uniforms.
    rigs: PerFrame<RigUniforms>,
}

struct RigUniforms {
    buffer: Buffer,
    set: DescriptorSet,
}

impl StudioPainter {
    pub fn new(device: &Rc<Device>, target: &ImageView) -> Result<Self> {
        let pipeline = Pipeline::compute(device, &shaders::ENVIRONMENT_STUDIO_COMP)?;
        let rigs = per_frame(|slot| {
            let buffer = Buffer::uniform::<StudioRig>(device, &format!("environment.rig[{slot}]"))?;
            let descriptors = [("rig", Descriptor::Buffer(buffer.whole())), ("baked", Descriptor::Storage(target))];
            let set = pipeline.set(1, &descriptors)?;
            Ok(RigUniforms { buffer, set })
        })?;
        Ok(Self { pipeline, rigs })
    }

    /// Paints into `target`, the image that [`Self::new`] was given. Returns the scale from its texels to radiance.
    pub fn paint(&mut self, commands: &mut Commands, studio: &Studio, target: &ImageView) -> f32 {
        let scale = PanoramaImage::scale_for(studio.lamps.iter().map(|lamp| lamp.intensity as f32).sum());
        let rig = &mut self.rigs[commands.frames.slot()];
        commands.frames.write(&mut rig.buffer, &[rig_uniforms(studio, scale)]);
        let workload = Workload { invocations: target.extent, steps_each: 4 * (1 + studio.lamps.len() as u64) };
        bake(commands, "environment.studio", &self.pipeline, &[&rig.set], &(), target, workload);
        scale
    }
}

/// A size that is fine enough to put several texels across the soft edge of the narrowest lamp.
pub(super) fn resolution(studio: &Studio) -> UVec2 {
    const TEXELS_ACROSS_A_LAMP: f64 = 40.0;
    let narrowest_degrees = studio.lamps.iter().map(|lamp| lamp.width.min(lamp.height)).fold(f64::MAX, f64::min);
    let height = ((TEXELS_ACROSS_A_LAMP * 180.0 / narrowest_degrees) as u32).clamp(256, 1024).next_power_of_two();
    UVec2::new(2 * height, height)
}

/// Whether two studios differ at most in their rotation, spin and intensity, none of which is painted.
pub(super) fn paints_alike(first: &Studio, second: &Studio) -> bool {
    *first == Studio { rotation: first.rotation, spin: first.spin, intensity: first.intensity, ..second.clone() }
}

/// Every radiance in the result is divided by `scale`.
fn rig_uniforms(studio: &Studio, scale: f32) -> StudioRig {
    let mut rig = StudioRig {
        zenith: studio.zenith.linear() / scale,
        horizon: studio.horizon.linear() / scale,
        nadir: studio.nadir.linear() / scale,
        lamp_count: studio.lamps.len() as u32,
        ..StudioRig::zeroed()
    };
    for (slot, lamp) in rig.lamps.iter_mut().zip(&studio.lamps) {
        *slot = lamp_uniforms(lamp, scale);
    }
    rig
}

fn lamp_uniforms(lamp: &Lamp, scale: f32) -> StudioLamp {
    let turn = DMat3::from_rotation_y(lamp.azimuth.to_radians());
    let tilt = DMat3::from_rotation_x(-lamp.elevation.to_radians());
    StudioLamp {
        axes: (turn * tilt).as_mat3(),
        half_size: DVec2::new(lamp.width, lamp.height).map(|degrees| (degrees.to_radians() / 2.0).tan()).as_vec2(),
        radiance: lamp.color.linear() * lamp.intensity as f32 / scale,
        is_spot: u32::from(lamp.shape == LampShape::Spot),
    }
}
