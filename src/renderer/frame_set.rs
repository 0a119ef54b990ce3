//! Descriptor set 0, which `glsl/lib/frame.glsl` declares.

use std::f32::consts::PI;
use std::rc::Rc;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::{DVec3, Mat3, Vec3};

use super::sky_schedule::Renewal;
use super::{Outdoors, Request};
use crate::gpu::blocks::{Frame, PointLight, Sunlight};
use crate::gpu::{
    Buffer, Descriptor, DescriptorSet, Device, FRAMES_IN_FLIGHT, Frames, Image, PerFrame, Sampler, per_frame, shaders,
};
use crate::passes::environment::EnvironmentMap;
use crate::passes::surface::Cascades;
use crate::passes::{Camera, PerView, per_view};
use crate::scene::{Flagstones, Floor, Light, Mirror, Scene, Sun, Time};

pub struct FrameSet {
    pub environment: EnvironmentMap,
    slots: PerView<Slot>,
    /// The passes that renew a sky's lighting work for an instant of their own, and so have their own uniforms.
    renewal_slots: PerFrame<Slot>,
}

struct Slot {
    uniforms: Buffer,
    set: DescriptorSet,
    /// These add the light maps. There is one for each of the clouds' two shadow maps.
    lit_sets: [DescriptorSet; 2],
}

/// The two forms of set 0 for the passes that renew the sky's lighting.
pub struct RenewalSets<'a> {
    pub frame_set: &'a DescriptorSet,
    pub lit_frame_set: &'a DescriptorSet,
}

impl FrameSet {
    pub fn new(
        device: &Rc<Device>,
        environment: EnvironmentMap,
        outdoors: Option<&Outdoors>,
        shadow_map: Option<&Image>,
    ) -> Result<Self> {
        // What a scene lacks is never read, but its binding must still name some image that is ready to be.
        let tables = outdoors.map_or([&environment.irradiance; 4], |Outdoors { atmosphere: air, .. }| {
            [&air.transmittance, &air.skylight, &air.sky_view, &air.aerial]
        });
        let shadows =
            outdoors.and_then(|at| at.clouds.as_ref()).map_or([tables[0]; 2], |at| at.shadows.maps.each_ref());
        let new_slot = |name: String| {
            let buffer = Buffer::uniform::<Frame>(device, &name)?;
            let set = |shadow: &Image| {
                let [transmittance, skylight, sky_view, aerial] =
                    tables.map(|table| Descriptor::Sampled(table.whole(), Sampler::Linear));
                let descriptors = [
                    ("frame", Descriptor::Buffer(buffer.whole())),
                    ("panorama", Descriptor::Sampled(environment.panorama.whole(), Sampler::Panorama)),
                    ("irradiance", Descriptor::Sampled(environment.irradiance.whole(), Sampler::Panorama)),
                    ("transmittance", transmittance),
                    ("skylight", skylight),
                    ("sky_view", sky_view),
                    ("aerial", aerial),
                    ("cloud_shadow", Descriptor::Sampled(shadow.whole(), Sampler::Linear)),
                    (
                        "sun_shadow",
                        Descriptor::Sampled(shadow_map.unwrap_or(&environment.irradiance).whole(), Sampler::Nearest),
                    ),
                ];
                DescriptorSet::new(device, &shaders::BACKDROP_DRAW_COMP, 0, &descriptors)
            };
            let lit_sets = [set(shadows[0])?, set(shadows[1])?];
            let uniforms_only = [("frame", Descriptor::Buffer(buffer.whole()))];
            let set = DescriptorSet::new(device, &shaders::POST_RESOLVE_COMP, 0, &uniforms_only)?;
            Ok(Slot { uniforms: buffer, set, lit_sets })
        };
        let slots = per_view(|slot| new_slot(format!("frame[{slot}]")))?;
        let renewal_slots = per_frame(|slot| new_slot(format!("sky.renewal[{slot}]")))?;
        Ok(Self { environment, slots, renewal_slots })
    }

    /// Writes the uniforms of a shot, and returns its slot.
    pub fn update(
        &mut self,
        frames: &mut Frames,
        (scene, outdoors, cascades): (&Scene, Option<&Outdoors>, Option<&Cascades>),
        request: &Request,
        lens: &Camera,
        is_reflection: bool,
    ) -> usize {
        let &Request { time, sampling, .. } = request;
        let (floor_color, floor_fade) = match scene.floor {
            Floor::None => (Vec3::ZERO, 0.0),
            Floor::Flagstones(Flagstones { color, fade, .. }) => (color.linear(), fade as f32),
            Floor::Mirror(Mirror { color, .. }) => (color.linear(), 0.0),
        };
        let floor_y = (scene.floor.height() - lens.eye.y) as f32;
        let sunward = scene.sunward(time).unwrap_or(DVec3::Y).as_vec3();
        let mut sun = Sunlight {
            axes: Mat3::from_cols(Vec3::ZERO, Vec3::ZERO, sunward),
            irradiance: scene.sun.as_ref().map_or(Vec3::ZERO, Sun::light),
            ..Zeroable::zeroed()
        };
        cascades.iter().for_each(|cascades| cascades.describe(&mut sun, lens.eye));
        let mut frame = Frame {
            axes: lens.axes.as_mat3(),
            size: lens.size.as_vec2(),
            tan_half_fov: lens.tan_half_fov.as_vec2(),
            jitter: sampling.jitter(),
            pixel_angle: lens.pixel_angle() as f32,
            sample_angle: lens.pixel_angle() as f32 * sampling.footprint(),
            near: lens.near as f32,
            floor_y,
            floor_color,
            floor_fade,
            lowest_seen: if is_reflection { floor_y } else { f32::MIN },
            sun,
            stars: scene.stars as f32,
            ..self.environment_uniforms(scene, outdoors, time, lens.eye)
        };
        for (slot, light) in frame.lights.iter_mut().zip(brightest_first(scene, time, lens.eye)) {
            *slot = light;
            frame.light_count += 1;
        }
        let slot = frames.slot() + FRAMES_IN_FLIGHT * usize::from(is_reflection);
        frames.write(&mut self.slots[slot].uniforms, &[frame]);
        slot
    }

    pub fn set(&self, slot: usize) -> &DescriptorSet {
        &self.slots[slot].set
    }

    pub fn lit_set(&self, slot: usize, shadow_side: usize) -> &DescriptorSet {
        &self.slots[slot].lit_sets[shadow_side]
    }

    /// Writes the uniforms of a renewal. They hold nothing of the frame that happens to make it.
    pub fn update_for_renewal(&mut self, frames: &mut Frames, scene: &Scene, outdoors: &Outdoors, renewal: Renewal) {
        let uniforms = self.environment_uniforms(scene, Some(outdoors), renewal.time, renewal.eye);
        frames.write(&mut self.renewal_slots[frames.slot()].uniforms, &[uniforms]);
    }

    pub fn renewal_sets(&self, frame_slot: usize, shadow_side: usize) -> RenewalSets<'_> {
        let slot = &self.renewal_slots[frame_slot];
        RenewalSets { frame_set: &slot.set, lit_frame_set: &slot.lit_sets[shadow_side] }
    }

    /// The uniforms that describe the environment map and the sky. All others are zero.
    fn environment_uniforms(&self, scene: &Scene, outdoors: Option<&Outdoors>, time: Time, eye: DVec3) -> Frame {
        let (rotation, intensity) = scene.environment.placement(time);
        Frame {
            to_panorama: rotation.transpose().as_mat3(),
            panorama_scale: self.environment.scale * intensity as f32,
            panorama_texel_angle: PI / self.environment.panorama.extent().y as f32,
            sky: outdoors.map_or(Zeroable::zeroed(), |outdoors| outdoors.daylight(time, eye)),
            ..Zeroable::zeroed()
        }
    }
}

/// The spells' lights that are on, by how much of each reaches the camera. A frame has room for the first few.
fn brightest_first(scene: &Scene, time: Time, eye: DVec3) -> Vec<PointLight> {
    let mut lights = Vec::new();
    for spell in &scene.spells {
        for flight in spell.flights().iter().filter(|flight| flight.start <= time.seconds()) {
            let clock = time.seconds() - flight.start;
            lights.extend(spell.lights.iter().map(|light: &Light| PointLight {
                position: (flight.position(light.anchor, time) + light.offset.0 - eye).as_vec3(),
                radius: light.radius as f32,
                intensity: light.color.at(clock) * light.intensity.at(clock) as f32,
            }));
        }
    }
    let strength = |light: &PointLight| light.intensity.max_element() / (light.position.length_squared() + 1.0);
    lights.retain(|light| strength(light) > 0.0);
    lights.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    lights
}
