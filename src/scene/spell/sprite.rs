//! What a particle is drawn as.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::scene::{Curve, Vector, limits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum SpriteShape {
    /// A round spark, drawn out along its velocity.
    Capsule,
    /// A billow that noise wears away. Its hollows run ahead on the colour ramp, so fire cools to smoke unevenly.
    Puff,
    /// A veil of thin, curling strands.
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
    /// Whether it has a surface for light to fall on.
    pub(super) fn can_be_lit(&self) -> bool {
        matches!(self, Self::Puff | Self::Mist | Self::Orb | Self::Shard | Self::Rock | Self::Petal)
    }

    pub fn ribbon(&self) -> Option<&Ribbon> {
        if let Self::Ribbon(ribbon) = self { Some(ribbon) } else { None }
    }

    pub(super) fn usual_facing(&self) -> Facing {
        match self {
            Self::Shockwave => Facing::Up,
            Self::Shard | Self::Petal => Facing::Velocity,
            Self::Rock => Facing::Tumble,
            _ => Facing::Camera,
        }
    }

    pub(super) fn usual_length(&self) -> f64 {
        match self {
            Self::Shard => 4.0,
            Self::Petal => 2.2,
            _ => 1.0,
        }
    }
}

/// The particles of a strand share their random choices, and its `radius` runs from one end to the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ribbon {
    /// Each has the layer's `count` of particles.
    #[serde(deserialize_with = "limits::count")]
    pub strands: u32,
    /// How far a strand zigzags from its line, along each axis.
    #[serde(deserialize_with = "limits::spell_positive")]
    pub jag: Vector,
    /// Multiplies the width, from the first particle of a strand to the last.
    #[serde(deserialize_with = "limits::positive_over_life")]
    pub taper: Curve<f64>,
    /// From a smooth beam to a bundle of frayed threads.
    #[serde(deserialize_with = "limits::share")]
    pub fray: f64,
}

impl Default for Ribbon {
    fn default() -> Self {
        Self { strands: 1, jag: Vector(DVec3::ZERO), taper: Curve::constant(1.0), fray: 0.0 }
    }
}

/// Where a flat sprite's face looks, and where the others point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Facing {
    Camera,
    Up,
    /// Along the emitter's axis.
    Axis,
    Velocity,
    /// Each its own way, turning end over end.
    Tumble,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blend {
    /// Adds light.
    Additive,
    /// Hides what was drawn before it.
    Alpha,
    /// Hides what is behind it, whatever the order of layers. It crumbles as its alpha falls.
    Solid,
    /// Bends the picture as hot air does, by its `intensity`.
    Distort,
}
