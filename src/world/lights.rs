//! The light table: the point lights that the scene's spells give. `glsl/lib/frame.glsl` declares it.

use anyhow::Result;
use bytemuck::Zeroable;
use glam::DVec3;

use super::{PerView, per_view};
use crate::gpu::blocks::PointLight;
use crate::gpu::{Buffer, Descriptor, Frames};
use crate::scene::{Scene, Time};

/// Every lit pixel loops over the table, so it holds only the lights that are brightest at the camera.
const MAX_SHINING_LIGHTS: usize = 16;

type Rows = [PointLight; MAX_SHINING_LIGHTS];

pub(crate) struct LightTable {
    buffers: PerView<Buffer>,
}

impl LightTable {
    pub fn new(frames: &Frames) -> Result<Self> {
        let buffer = |slot| Buffer::uniform::<Rows>(&frames.device, &format!("world.lights[{slot}]"));
        Ok(Self { buffers: per_view(buffer)? })
    }

    pub fn descriptor(&self, slot: usize) -> Descriptor<'_> {
        Descriptor::Buffer(self.buffers[slot].whole())
    }

    /// Writes the table of the view in `slot`, with positions relative to its `eye`. Returns the number of lights.
    pub fn write(&mut self, frames: &mut Frames, slot: usize, scene: &Scene, time: Time, eye: DVec3) -> u32 {
        let lights = brightest_first(scene, time, eye);
        let count = lights.len().min(MAX_SHINING_LIGHTS);
        let mut rows = Rows::zeroed();
        rows[..count].copy_from_slice(&lights[..count]);
        frames.write(&mut self.buffers[slot], &rows);
        count as u32
    }
}

/// The lights that are on, by how much of each reaches the camera.
fn brightest_first(scene: &Scene, time: Time, eye: DVec3) -> Vec<PointLight> {
    let mut lights = Vec::new();
    for spell in &scene.spells {
        for flight in spell.flights().iter().filter(|flight| flight.start <= time.seconds()) {
            let since_cast = time.seconds() - flight.start;
            lights.extend(spell.lights.iter().map(|light| PointLight {
                position: (flight.position(light.anchor, time) + light.offset.0 - eye).as_vec3(),
                radius: light.radius as f32,
                intensity: light.color.at(since_cast) * light.intensity.at(since_cast) as f32,
            }));
        }
    }
    let strength = |light: &PointLight| light.intensity.max_element() / (light.position.length_squared() + 1.0);
    lights.retain(|light| strength(light) > 0.0);
    lights.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    lights
}
