//! Turns a layer's looks into specialization constants, and into the push constants of `glsl/particles/style.glsl`.

use glam::{DVec3, UVec2, Vec3};

use super::batches::{DrawBatch, DrawContext};
use super::ranges::EmitterRange;
use super::views::VIEWS;
use crate::gpu::Constants;
use crate::gpu::blocks::SpritePush;
use crate::passes::DiagnosticView;
use crate::scene::{Blend, Facing, SpriteShape, Time};

/// These are the bits of `flags` in `style.glsl`.
const IS_SCREEN_SIZED: u32 = 1;
const TAKES_SURFACE_COLOR: u32 = 2;
const IS_AMONG_SMOKE: u32 = 4;
/// The `quadrant` of a draw that is not cut into four.
pub(super) const WHOLE_PICTURE: u32 = 4;

/// The part of a layer's looks that is compiled into its pipelines. `glsl/particles/varyings.glsl` has the numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SpriteVariant {
    shape: u32,
    quads: u32,
    facing: u32,
    is_lit: bool,
    is_solid: bool,
    is_tinted: bool,
}

impl SpriteVariant {
    pub fn of(range: &EmitterRange) -> Self {
        let layer = &range.layer;
        let shape = match layer.sprite {
            SpriteShape::Capsule => 0,
            SpriteShape::Puff => 1,
            SpriteShape::Mist => 2,
            SpriteShape::Glow => 3,
            SpriteShape::Flare => 4,
            SpriteShape::Ring => 5,
            SpriteShape::Shockwave => 6,
            SpriteShape::Sigil => 7,
            SpriteShape::Orb => 8,
            SpriteShape::Shard => 9,
            SpriteShape::Rock => 10,
            SpriteShape::Petal => 11,
            SpriteShape::Ribbon(_) => 12,
        };
        // These must agree with `grid_size` in `meshes.glsl`.
        let quads = match layer.sprite {
            SpriteShape::Shard => 6 * 3,
            SpriteShape::Rock => 8 * 5,
            SpriteShape::Petal => 4 * 12,
            _ => 1,
        };
        let facing = match layer.facing() {
            Facing::Camera => 0,
            Facing::Up | Facing::Axis => 1,
            Facing::Velocity => 2,
            Facing::Tumble => 3,
        };
        Self {
            shape,
            quads,
            facing,
            is_lit: layer.albedo.is_some(),
            is_solid: layer.blend == Blend::Solid,
            is_tinted: range.is_tinted(),
        }
    }

    /// Adds its own constants to those that all the variants share.
    pub fn constants(self, shared: Constants) -> Constants {
        shared
            .with("IS_TINTED", self.is_tinted)
            .with("SHAPE", self.shape)
            .with("FACING", self.facing)
            .with("IS_LIT", self.is_lit)
            .with("IS_SOLID", self.is_solid)
    }

    pub fn vertex_count(self) -> u32 {
        6 * self.quads
    }
}

/// The push constants that draw a batch into an image of `target_size`.
pub(super) fn push_constants(batch: &DrawBatch, context: &DrawContext, target_size: UVec2) -> SpritePush {
    let view = context.view;
    let range = &batch.range;
    let layer = &range.layer;
    let emitter_axis = match range.lobe.direction.or(layer.emitter.direction) {
        Some(direction) => direction.0.normalize_or(DVec3::Y),
        None => range.flight.heading(range.anchor(), view.time),
    };
    let flag = |bit: u32, is_set: bool| if is_set { bit } else { 0 };
    let step_before = Time::from_seconds(view.time.seconds() - Time::from_ticks(1).seconds());
    let origin_step = range.origin(view.time) - range.origin(step_before);
    SpritePush {
        slots: UVec2::new(batch.slots.start, batch.slots.end),
        stride: batch.stride,
        origin: (range.origin(view.time) - view.camera.eye).as_vec3(),
        axis: if layer.facing() == Facing::Up { Vec3::Y } else { emitter_axis.as_vec3() },
        size: range.lobe.scale as f32 * layer.size.to_vec2(),
        flags: flag(IS_SCREEN_SIZED, layer.screen_sized)
            | flag(TAKES_SURFACE_COLOR, range.is_tinted())
            | flag(IS_AMONG_SMOKE, context.is_among_smoke),
        spin: layer.spin.to_vec2().map(f32::to_radians),
        elongation: layer.length() as f32,
        stretch: layer.stretch as f32,
        albedo: layer.albedo.map_or(Vec3::ZERO, |albedo| albedo.linear()),
        strand_length: layer.strand(),
        fray: layer.sprite.ribbon().map_or(0.0, |ribbon| ribbon.fray as f32),
        blend: layer.blend as u32,
        layer: range.layer_index as u32,
        diagnostic: DiagnosticView::code(view.diagnostic, VIEWS),
        pixels_per_texel: view.camera.size.as_vec2() / target_size.as_vec2(),
        radiance_per_count: 1.0,
        smoke_tile: 0,
        quadrant: WHOLE_PICTURE,
        origin_velocity: (origin_step / Time::from_ticks(1).seconds()).as_vec3(),
    }
}
