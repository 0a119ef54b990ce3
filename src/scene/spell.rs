//! Spells: layers of particles and lights, staged from a caster to a target.

use anyhow::{Result, ensure};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Color, Curve, Span, Time, Vector, limits};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spell {
    /// When on the scene's clock the spell's own clock starts.
    #[serde(deserialize_with = "limits::seconds")]
    pub start: f64,
    pub seed: u32,
    pub stage: Staging,
    /// Drawn in this order.
    pub layers: Vec<Layer>,
    pub lights: Vec<Light>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Staging {
    #[serde(deserialize_with = "limits::coordinate")]
    pub cast: Vector,
    #[serde(deserialize_with = "limits::coordinate")]
    pub target: Vector,
    /// The times of launch and arrival.
    #[serde(deserialize_with = "limits::seconds")]
    pub travel: Span,
    /// How far the path rises above the straight line.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub arc: f64,
}

checked!(Staging);

impl Default for Staging {
    fn default() -> Self {
        Self { cast: Vector(DVec3::ZERO), target: Vector(DVec3::X * 5.0), travel: Span(0.5, 1.0), arc: 0.0 }
    }
}

impl Staging {
    fn check(&self) -> Result<()> {
        ensure!(
            self.travel.1 - self.travel.0 >= 1e-3,
            "`travel` needs a launch time and a later arrival, such as (0.5, 1)"
        );
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Anchor {
    #[default]
    Cast,
    /// The projectile, which waits at the caster until launch and stays at the target after arrival.
    Path,
    Target,
}

impl Anchor {
    /// The shares of the path between which the anchor moves.
    pub fn progress(self) -> Span {
        match self {
            Self::Cast => Span(0.0, 0.0),
            Self::Path => Span(0.0, 1.0),
            Self::Target => Span(1.0, 1.0),
        }
    }
}

/// Particles that share an emitter, forces and a look. A span gives each particle its own value
/// within it, and a curve runs from 0 at a particle's birth to 1 at its death.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Layer {
    pub name: String,
    #[serde(deserialize_with = "limits::count")]
    pub count: u32,
    /// Births are spread evenly over these times; one time makes a burst.
    #[serde(deserialize_with = "limits::seconds")]
    pub birth: Span,
    #[serde(deserialize_with = "limits::life")]
    pub life: Span,
    /// Each particle is born again as it dies.
    pub looping: bool,
    pub emitter: Emitter,
    pub forces: Forces,
    pub sprite: SpriteShape,
    pub blend: Blend,
    /// The width in metres, which `growth` multiplies.
    #[serde(deserialize_with = "limits::spell_positive")]
    pub size: Span,
    #[serde(deserialize_with = "limits::spell_positive")]
    pub growth: Curve<f64>,
    /// A sprite is drawn out by the distance that it covers in this many seconds.
    #[serde(deserialize_with = "limits::share")]
    pub stretch: f64,
    pub color: Curve<Color>,
    #[serde(deserialize_with = "limits::spell_positive")]
    pub intensity: Curve<f64>,
    #[serde(deserialize_with = "limits::share")]
    pub alpha: Curve<f64>,
}

checked!(Layer);

impl Default for Layer {
    fn default() -> Self {
        Self {
            name: String::new(),
            count: 100,
            birth: Span(0.0, 0.0),
            life: Span(1.0, 1.0),
            looping: false,
            emitter: Emitter::default(),
            forces: Forces::default(),
            sprite: SpriteShape::Capsule,
            blend: Blend::Additive,
            size: Span(0.05, 0.05),
            growth: Curve::constant(1.0),
            stretch: 0.0,
            color: Curve::constant(Color::WHITE),
            intensity: Curve::constant(1.0),
            alpha: Curve(vec![(0.0, 1.0), (1.0, 0.0)]),
        }
    }
}

impl Layer {
    fn check(&self) -> Result<()> {
        let fits = |field: &str, mut places: Vec<f64>| {
            places.retain(|place| !(0.0..=1.0).contains(place));
            ensure!(places.is_empty(), "`{field}` has a key at {}, but a life runs from 0 to 1", places[0]);
            Ok(())
        };
        fits("color", self.color.0.iter().map(|key| key.0).collect())?;
        for (field, curve) in [("growth", &self.growth), ("intensity", &self.intensity), ("alpha", &self.alpha)] {
            fits(field, curve.0.iter().map(|key| key.0).collect())?;
        }
        ensure!(self.emitter.direction != Some(Vector::default()), "the emitter's `direction` has no length");
        let can_stretch = matches!(self.sprite, SpriteShape::Capsule | SpriteShape::Puff);
        ensure!(self.stretch == 0.0 || can_stretch, "only a Capsule or a Puff can `stretch`");
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Emitter {
    pub shape: EmitterShape,
    /// Where a particle is born: the anchor as it stands at that particle's own birth time.
    pub anchor: Anchor,
    /// The particles move with the anchor for all their life.
    pub attached: bool,
    #[serde(deserialize_with = "limits::spell_signed")]
    pub offset: Vector,
    /// The axis of the shape; left out, it is the direction of travel.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub direction: Option<Vector>,
    /// How far out along its own direction a particle starts.
    #[serde(deserialize_with = "limits::spell_positive")]
    pub radius: Span,
    /// Negative speeds gather inwards.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub speed: Span,
    /// The share of the anchor's velocity that a particle starts with.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub inherit: f64,
    /// Curl noise added to the launch velocity, in metres a second, which breaks a shell into billows.
    #[serde(deserialize_with = "limits::spell_positive")]
    pub turbulence: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum EmitterShape {
    /// In all directions.
    #[default]
    Point,
    /// Within `angle` degrees of the axis.
    Cone {
        #[serde(deserialize_with = "limits::half_turn")]
        angle: f64,
    },
    /// At right angles to the axis.
    Ring,
}

/// The acceleration is `gravity + curl * noise(curl_frequency * position) - drag * velocity`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Forces {
    #[serde(deserialize_with = "limits::spell_signed")]
    pub gravity: Vector,
    #[serde(deserialize_with = "limits::spell_positive")]
    pub drag: f64,
    #[serde(deserialize_with = "limits::spell_positive")]
    pub curl: f64,
    #[serde(deserialize_with = "limits::spell_positive")]
    pub curl_frequency: f64,
}

impl Default for Forces {
    fn default() -> Self {
        Self { gravity: Vector::default(), drag: 0.0, curl: 0.0, curl_frequency: 1.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SpriteShape {
    /// A round spark, drawn out along its velocity.
    Capsule,
    /// A billow that noise wears away. Its hollows run ahead on the colour ramp, so fire cools to smoke unevenly.
    Puff,
    /// A soft point of light.
    Glow,
    /// A ring that lies level.
    Shockwave,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blend {
    Additive,
    Alpha,
}

/// A point light that falls on the floor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Light {
    pub anchor: Anchor,
    #[serde(deserialize_with = "limits::spell_signed")]
    pub offset: Vector,
    #[serde(deserialize_with = "limits::length")]
    pub radius: f64,
    /// Both curves run over the spell's clock, in seconds.
    pub color: Curve<Color>,
    #[serde(deserialize_with = "limits::intensity")]
    pub intensity: Curve<f64>,
}

impl Default for Light {
    fn default() -> Self {
        let (color, intensity) = (Curve::constant(Color::WHITE), Curve::constant(10.0));
        Self { anchor: Anchor::Path, offset: Vector::default(), radius: 0.3, color, intensity }
    }
}

impl Spell {
    pub fn clock(&self, time: Time) -> f64 {
        time.seconds() - self.start
    }

    pub fn anchor_position(&self, anchor: Anchor, time: Time) -> DVec3 {
        let (Staging { cast, target, travel: Span(launch, arrival), arc }, Span(least, most)) =
            (&self.stage, anchor.progress());
        let share = ((self.clock(time) - launch) / (arrival - launch)).clamp(least, most);
        cast.0.lerp(target.0, share) + DVec3::Y * (4.0 * arc * share * (1.0 - share))
    }
}
