//! Descriptor set 0, which `glsl/lib/frame.glsl` declares.

use std::f32::consts::PI;
use std::rc::Rc;

use anyhow::Result;
use bytemuck::Zeroable;

use super::Sampling;
use crate::gpu::blocks::{Frame, PointLight};
use crate::gpu::{Buffer, Descriptor, DescriptorSet, Device, Frames, PerFrame, Sampler, per_frame, shaders};
use crate::passes::Lens;
use crate::passes::environment::EnvironmentMap;
use crate::scene::{Scene, Time};

pub struct FrameSet {
    environment: EnvironmentMap,
    slots: PerFrame<(Buffer, DescriptorSet)>,
}

impl FrameSet {
    pub fn new(device: &Rc<Device>, environment: EnvironmentMap) -> Result<Self> {
        let slots = per_frame(|slot| {
            let buffer = Buffer::uniform::<Frame>(device, &format!("frame[{slot}]"))?;
            let descriptors = [
                ("frame", Descriptor::Buffer(buffer.whole())),
                ("panorama", Descriptor::Sampled(environment.panorama.whole(), Sampler::Panorama)),
                ("irradiance", Descriptor::Sampled(environment.irradiance.whole(), Sampler::Panorama)),
            ];
            let set = DescriptorSet::new(device, &shaders::BACKDROP_DRAW_COMP, 0, &descriptors)?;
            Ok((buffer, set))
        })?;
        Ok(Self { environment, slots })
    }

    /// Writes this frame's uniforms, and returns the set that holds them.
    pub fn update(
        &mut self,
        frames: &mut Frames,
        scene: &Scene,
        time: Time,
        lens: &Lens,
        sampling: Sampling,
    ) -> &DescriptorSet {
        let (rotation, intensity) = scene.environment.placement(time);
        let mut frame = Frame {
            axes: lens.axes.as_mat3(),
            size: lens.size.as_vec2(),
            tan_half_fov: lens.tan_half_fov.as_vec2(),
            jitter: sampling.jitter(),
            pixel_angle: lens.pixel_angle() as f32,
            sample_angle: lens.pixel_angle() as f32 * sampling.footprint(),
            near: lens.near as f32,
            to_panorama: rotation.transpose().as_mat3(),
            panorama_scale: self.environment.scale * intensity as f32,
            panorama_texel_angle: PI / self.environment.panorama.extent().y as f32,
            light_count: 0,
            lights: Zeroable::zeroed(),
        };
        for spell in scene.spells.iter().filter(|spell| spell.clock(time) >= 0.0) {
            let clock = spell.clock(time);
            for light in spell.lights.iter().filter(|light| light.intensity.at(clock) > 0.0) {
                frame.lights[frame.light_count as usize] = PointLight {
                    position: (spell.anchor_position(light.anchor, time) + light.offset.0 - lens.eye).as_vec3(),
                    radius: light.radius as f32,
                    intensity: light.color.at(clock) * light.intensity.at(clock) as f32,
                };
                frame.light_count += 1;
            }
        }
        let (buffer, set) = &mut self.slots[frames.slot()];
        frames.write(buffer, &[frame]);
        set
    }
}
