//! The layers of every spell in a scene, laid end to end in the particle buffers.

use std::ops::Range;

use glam::{DVec3, Vec2};

use crate::gpu::blocks::ParticleLayer;
use crate::scene::{Anchor, EmitterShape, Layer, Scene, Spell, Time};

/// Descriptors must start on 256 bytes on some devices, which is this many `vec4`.
const SLOT_ALIGNMENT: usize = 16;
/// Texels along a baked curve.
pub const CURVE_LENGTH: usize = 256;

pub struct PlacedLayer {
    pub layer: Layer,
    pub slots: Range<usize>,
    /// The spell, without its layers.
    spell: Spell,
    seed: u32,
}

pub fn place(scene: &Scene) -> Vec<PlacedLayer> {
    let (mut placed, mut first) = (Vec::new(), 0);
    for spell in &scene.spells {
        for layer in &spell.layers {
            // A named layer keeps its random numbers when others are added or moved.
            let twins = spell
                .layers
                .iter()
                .take_while(|other| !std::ptr::eq(*other, layer))
                .filter(|other| other.name == layer.name);
            let salt = spell.seed.to_le_bytes().into_iter().chain([twins.count() as u8]);
            let slots = first..first + layer.count as usize;
            first = slots.end.next_multiple_of(SLOT_ALIGNMENT);
            let spell = Spell { layers: Vec::new(), ..spell.clone() };
            placed.push(PlacedLayer {
                layer: layer.clone(),
                slots,
                spell,
                seed: fnv1a(layer.name.bytes().chain(salt)),
            });
        }
    }
    placed
}

/// The Fowler-Noll-Vo hash. The standard library's may change between releases, and every spell would with it.
fn fnv1a(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl PlacedLayer {
    /// Whether any of its particles can be alive between two moments.
    pub fn is_alive_during(&self, from: Time, to: Time) -> bool {
        let Layer { birth, life, looping, .. } = &self.layer;
        self.spell.clock(to) >= birth.0 && (*looping || self.spell.clock(from) <= birth.1 + life.1)
    }

    /// The point in the world that its positions count from.
    pub fn origin(&self, time: Time) -> DVec3 {
        let emitter = &self.layer.emitter;
        self.spell.anchor_position(if emitter.attached { emitter.anchor } else { Anchor::Cast }, time)
    }

    pub fn constants(&self) -> ParticleLayer {
        let (Layer { emitter, forces, .. }, stage, start) = (&self.layer, &self.spell.stage, self.spell.start as f32);
        ParticleLayer {
            count: self.layer.count,
            seed: self.seed,
            birth: self.layer.birth.to_vec2() + start,
            life: self.layer.life.to_vec2(),
            looping: self.layer.looping.into(),
            to_target: (stage.target.0 - stage.cast.0).as_vec3(),
            arc: stage.arc as f32,
            travel: stage.travel.to_vec2() + start,
            progress: emitter.anchor.progress().to_vec2(),
            attached: emitter.attached.into(),
            offset: emitter.offset.0.as_vec3(),
            axis: emitter.direction.unwrap_or_default().0.normalize_or_zero().as_vec3(),
            cosine: match emitter.shape {
                EmitterShape::Point => Vec2::new(-1.0, 1.0),
                EmitterShape::Cone { angle } => Vec2::new(angle.to_radians().cos() as f32, 1.0),
                EmitterShape::Ring => Vec2::ZERO,
            },
            radius: emitter.radius.to_vec2(),
            speed: emitter.speed.to_vec2(),
            inherit: emitter.inherit as f32,
            turbulence: emitter.turbulence as f32,
            gravity: forces.gravity.0.as_vec3(),
            drag: forces.drag as f32,
            curl: forces.curl as f32,
            curl_frequency: forces.curl_frequency as f32,
        }
    }

    /// Its two rows of the curve texture: radiance and alpha, then growth.
    pub fn baked_curves(&self) -> impl Iterator<Item = [f32; 4]> {
        let Layer { color, intensity, alpha, growth, .. } = &self.layer;
        let ages = || (0..CURVE_LENGTH).map(|texel| texel as f64 / (CURVE_LENGTH - 1) as f64);
        let radiance = ages().map(|age| (color.at(age) * intensity.at(age) as f32).extend(alpha.at(age) as f32).into());
        radiance.chain(ages().map(|age| [growth.at(age) as f32; 4]))
    }
}
