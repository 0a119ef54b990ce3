//! What a particle is drawn as.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::scene::{Curve, Vector, limits};

/// The shape that a particle is drawn as.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum SpriteShape {
    /// A round spark, drawn out along its velocity.
    Capsule,
    /// A billow that noise wears away. Its hollows run ahead on the colour ramp, so fire cools to smoke unevenly.
    Puff,
    /// Thin, curling sheets of mist.
    Mist,
    /// A soft point of light.
    Glow,
    /// A star of thin rays.
    Flare,
    /// A clean hoop.
    Ring,
    /// A ragged front, with streaks that trail inwards.
    Shockwave,
    /// A circle of runes round a star.
    Sigil,
    /// A ball, which glows at its rim.
    Orb,
    /// A faceted crystal.
    Shard,
    /// A rough stone, which glows in its cracks.
    Rock,
    /// A curved blade that grows from the particle.
    Petal,
    /// A band through one particle after another.
    Ribbon(Ribbon),
}

impl SpriteShape {
    /// Whether the shape has a surface for light to fall on.
    pub(super) fn can_be_lit(&self) -> bool {
        matches!(self, Self::Puff | Self::Mist | Self::Orb | Self::Shard | Self::Rock | Self::Petal)
    }

    /// The ribbon's parameters, if the shape is a ribbon.
    pub fn ribbon(&self) -> Option<&Ribbon> {
        if let Self::Ribbon(ribbon) = self { Some(ribbon) } else { None }
    }

    /// Which way the shape faces if its layer does not say.
    pub(super) fn usual_facing(&self) -> Facing {
        match self {
            Self::Shockwave => Facing::Up,
            Self::Shard | Self::Petal => Facing::Velocity,
            Self::Rock => Facing::Tumble,
            _ => Facing::Camera,
        }
    }

    /// The shape's length in widths, if its layer does not say.
    pub(super) fn usual_length(&self) -> f64 {
        match self {
            Self::Shard => 4.0,
            Self::Petal => 2.2,
            _ => 1.0,
        }
    }
}

/// A band through one particle after another. The particles of a strand share their random choices, and the emitter's
/// `radius` runs from one end of the strand to the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ribbon {
    /// The number of strands. Each has the layer's `count` of particles.
    #[serde(deserialize_with = "limits::count")]
    pub strands: u32,
    /// How far a strand zigzags from its line along each axis, in metres.
    #[serde(deserialize_with = "limits::spell_positive")]
    pub jag: Vector,
    /// A factor on the width, as a curve from 0 at the first particle of a strand to 1 at the last.
    #[serde(deserialize_with = "limits::positive_over_life")]
    pub taper: Curve<f64>,
    /// The ribbon's look, from a smooth beam at 0 to a bundle of loose threads at 1.
    #[serde(deserialize_with = "limits::share")]
    pub fray: f64,
}

impl Default for Ribbon {
    fn default() -> Self {
        Self { strands: 1, jag: Vector(DVec3::ZERO), taper: Curve::constant(1.0), fray: 0.0 }
    }
}

/// The direction that a flat sprite faces, or that a solid one points in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Facing {
    /// The sprite turns towards the camera, as a billboard does.
    Camera,
    /// The sprite faces or points up.
    Up,
    /// The sprite faces or points along the emitter's axis.
    Axis,
    /// The sprite faces or points along its velocity.
    Velocity,
    /// Each sprite has its own direction, and turns end over end.
    Tumble,
}

/// How a sprite is combined with what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blend {
    /// The sprite adds its light, and hides nothing.
    Additive,
    /// The sprite hides what was drawn before it, as much as its alpha says.
    Alpha,
    /// The sprite hides what is behind it, whatever the order of the layers. It crumbles as its alpha falls.
    Solid,
    /// The sprite bends the picture as hot air does, as much as its `intensity` says.
    Distort,
}
