//! From a layer in a scene file to what `glsl/particles/style.glsl` is told of it.

use glam::{DVec3, UVec2, Vec2, Vec3};

use super::VIEWS;
use super::plan::Stroke;
use crate::gpu::Constants;
use crate::gpu::blocks::SpritePush;
use crate::passes::{DiagnosticView, RenderView};
use crate::scene::{Blend, Facing, Layer, SpriteShape};

/// Texels along a baked curve.
pub const CURVE_LENGTH: usize = 256;

/// What of a layer is settled in its pipeline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Look {
    shape: u32,
    /// `grid_size` in `meshes.glsl` counts the same.
    quads: u32,
    facing: u32,
    is_lit: bool,
    pub is_solid: bool,
}

impl Look {
    pub fn of(layer: &Layer) -> Self {
        let (shape, quads) = match layer.sprite {
            SpriteShape::Capsule => (0, 1),
            SpriteShape::Puff => (1, 1),
            SpriteShape::Mist => (2, 1),
            SpriteShape::Glow => (3, 1),
            SpriteShape::Flare => (4, 1),
            SpriteShape::Ring => (5, 1),
            SpriteShape::Shockwave => (6, 1),
            SpriteShape::Sigil => (7, 1),
            SpriteShape::Orb => (8, 1),
            SpriteShape::Shard => (9, 6 * 3),
            SpriteShape::Rock => (10, 8 * 5),
            SpriteShape::Petal => (11, 4 * 12),
            SpriteShape::Ribbon(_) => (12, 1),
        };
        let facing = match layer.facing() {
            Facing::Camera => 0,
            Facing::Up | Facing::Axis => 1,
            Facing::Velocity => 2,
            Facing::Tumble => 3,
        };
        Self { shape, quads, facing, is_lit: layer.albedo.is_some(), is_solid: layer.blend == Blend::Solid }
    }

    pub fn constants(self) -> Constants {
        Constants::default()
            .with("SHAPE", self.shape)
            .with("FACING", self.facing)
            .with("IS_LIT", self.is_lit)
            .with("IS_SOLID", self.is_solid)
    }

    pub fn vertices(self) -> u32 {
        6 * self.quads
    }
}

/// For a target of `size` texels.
pub fn style(Stroke { band, slots, stride, .. }: &Stroke, shot: &RenderView, size: UVec2) -> SpritePush {
    let layer = &*band.layer;
    let axis = band.lobe.direction.or(layer.emitter.direction).map(|axis| axis.0.normalize_or(DVec3::Y));
    let axis = axis.unwrap_or_else(|| band.flight.heading(band.anchor, shot.time));
    SpritePush {
        slots: UVec2::new(slots.start, slots.end),
        stride: *stride,
        origin: (band.origin(shot.time) - shot.camera.eye).as_vec3(),
        axis: if layer.facing() == Facing::Up { Vec3::Y } else { axis.as_vec3() },
        size: band.lobe.scale as f32 * layer.size.to_vec2(),
        is_screen_sized: layer.screen_sized.into(),
        spin: Vec2::map(layer.spin.to_vec2(), f32::to_radians),
        elongation: layer.length() as f32,
        stretch: layer.stretch as f32,
        albedo: layer.albedo.map_or(Vec3::ZERO, |albedo| albedo.linear()),
        strand: layer.strand(),
        fray: layer.sprite.ribbon().map_or(0.0, |ribbon| ribbon.fray as f32),
        blend: layer.blend as u32,
        layer: band.layer_index as u32,
        view: DiagnosticView::code(shot.diagnostic, VIEWS),
        texel: shot.camera.size.as_vec2() / size.as_vec2(),
        unit: 1.0,
    }
}

/// A layer's two rows of the curve texture.
pub fn baked_curves(layer: &Layer) -> impl Iterator<Item = [f32; 4]> {
    let Layer { color, intensity, alpha, growth, turn, sprite, .. } = layer;
    let ages = || (0..CURVE_LENGTH).map(|texel| texel as f64 / (CURVE_LENGTH - 1) as f64);
    let paint = |age| (color.at(age) * intensity.at(age) as f32).extend(alpha.at(age) as f32).into();
    let taper = |along| sprite.ribbon().map_or(1.0, |ribbon| ribbon.taper.at(along));
    let form = move |age| [growth.at(age), turn.at(age), taper(age), 0.0].map(|factor| factor as f32);
    ages().map(paint).chain(ages().map(form))
}
