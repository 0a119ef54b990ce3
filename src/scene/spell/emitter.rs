//! Where particles start, and how fast.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::Anchor;
use crate::scene::{Span, Vector, limits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Emitter {
    pub shape: EmitterShape,
    pub anchor: Anchor,
    /// On the path, a particle is born where the projectile is at that particle's own birth time.
    /// Without this, the particles are laid in order from one end of the path to the other.
    pub follow: bool,
    /// The particles move with the anchor for all their life.
    pub attached: bool,
    #[serde(deserialize_with = "limits::spell_signed")]
    pub offset: Vector,
    /// The axis of the shape. Left out, it is the direction of travel, or of a parent's motion.
    #[serde(deserialize_with = "limits::direction")]
    pub direction: Option<Vector>,
    /// How far out a particle starts.
    #[serde(deserialize_with = "limits::spell_positive")]
    pub radius: Span,
    /// Negative speeds gather inwards.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub speed: Span,
    /// The share of the anchor's velocity, or the parent's, that a particle starts with.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub inherit: f64,
    /// Curl noise added to the launch velocity, in metres a second, which breaks a shell into billows.
    #[serde(deserialize_with = "limits::spell_positive")]
    pub turbulence: f64,
    /// The particles go round the axis in order, this many times, and not at random.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub winding: Option<f64>,
    /// The layer's particles are shared among these. Empty, there is one.
    pub lobes: Vec<Lobe>,
}

checked!(Emitter);

impl Default for Emitter {
    fn default() -> Self {
        Self {
            shape: EmitterShape::Point,
            anchor: Anchor::Cast,
            follow: true,
            attached: false,
            offset: Vector::default(),
            direction: None,
            radius: Span::default(),
            speed: Span::default(),
            inherit: 0.0,
            turbulence: 0.0,
            winding: None,
            lobes: Vec::new(),
        }
    }
}

impl Emitter {
    fn check(&self) -> Result<()> {
        ensure!(
            self.follow || (self.anchor == Anchor::Path && !self.attached),
            "`follow: false` lays particles along the whole path, so it needs `anchor: Path` and no `attached`"
        );
        let is_filled = matches!(self.shape, EmitterShape::Sphere | EmitterShape::Disc { .. });
        ensure!(!is_filled || self.radius.1 > 0.0, "a Sphere or a Disc needs a `radius`");
        Ok(())
    }

    /// At least one.
    pub fn lobes(&self) -> Vec<Lobe> {
        if self.lobes.is_empty() { vec![Lobe::default()] } else { self.lobes.clone() }
    }
}

/// Where a shape has an `angle`, particles leave within that many degrees of the axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum EmitterShape {
    /// In all directions.
    Point,
    /// As from a point, but they fill the volume evenly.
    Sphere,
    Cone {
        #[serde(deserialize_with = "limits::half_turn")]
        angle: f64,
        /// None leave nearer to the axis than this.
        #[serde(default, deserialize_with = "limits::half_turn")]
        hollow: f64,
    },
    /// At right angles to the axis.
    Ring,
    /// Evenly from a disc across the axis.
    Disc {
        #[serde(default, deserialize_with = "limits::half_turn")]
        angle: f64,
    },
    /// Evenly from a box on the world's axes.
    Box {
        #[serde(deserialize_with = "limits::spell_positive")]
        size: Vector,
        #[serde(default, deserialize_with = "limits::half_turn")]
        angle: f64,
    },
    /// In order along a line from the emitter.
    Line {
        #[serde(deserialize_with = "limits::spell_signed")]
        to: Vector,
        #[serde(default, deserialize_with = "limits::half_turn")]
        angle: f64,
    },
}

/// A copy of the emitter, set apart in place and time. Several make a burst lopsided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lobe {
    /// Added to the emitter's.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub offset: Vector,
    /// In place of the emitter's.
    #[serde(deserialize_with = "limits::direction")]
    pub direction: Option<Vector>,
    #[serde(deserialize_with = "limits::seconds")]
    pub delay: f64,
    /// Multiplies the radius, the speed and the size.
    #[serde(deserialize_with = "limits::factor")]
    pub scale: f64,
}

impl Default for Lobe {
    fn default() -> Self {
        Self { offset: Vector::default(), direction: None, delay: 0.0, scale: 1.0 }
    }
}
