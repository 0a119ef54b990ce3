//! Particles that share an emitter, forces and a look.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Anchor, Blend, Emitter, EmitterShape, Facing, Forces, Parent, SpriteShape};
use crate::scene::{Color, Curve, Span, limits};

/// A span gives each particle its own value within it, and a curve runs from 0 at a particle's birth to 1 at its death.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Layer {
    pub name: String,
    /// Makes these particles the children of another layer's.
    pub parent: Option<Parent>,
    /// For each parent, if there is one.
    #[serde(deserialize_with = "limits::count")]
    pub count: Option<u32>,
    /// Births a second, in place of a count.
    #[serde(deserialize_with = "limits::rate")]
    pub rate: Option<f64>,
    /// Births are spread evenly over these times; one time makes a burst. For children, they count from the event.
    #[serde(deserialize_with = "limits::seconds")]
    pub birth: Span,
    /// Gathers the births into this many bursts, from the first time to the last.
    #[serde(deserialize_with = "limits::count")]
    pub bursts: Option<u32>,
    #[serde(deserialize_with = "limits::life")]
    pub life: Span,
    /// Each particle is born again as it dies.
    pub looping: bool,
    pub emitter: Emitter,
    pub forces: Forces,
    pub sprite: SpriteShape,
    pub blend: Blend,
    pub facing: Option<Facing>,
    /// The width in metres, which `growth` multiplies.
    #[serde(deserialize_with = "limits::spell_positive")]
    pub size: Span,
    /// The size is a share of the picture's height instead, the same at any distance.
    pub screen_sized: bool,
    #[serde(deserialize_with = "limits::positive_over_life")]
    pub growth: Curve<f64>,
    /// In widths.
    #[serde(deserialize_with = "limits::factor")]
    pub length: Option<f64>,
    /// A sprite is drawn out by the distance that it covers in this many seconds.
    #[serde(deserialize_with = "limits::share")]
    pub stretch: f64,
    /// An angle in degrees, which `turn` multiplies.
    #[serde(deserialize_with = "limits::spell_signed")]
    pub spin: Span,
    #[serde(deserialize_with = "limits::signed_over_life")]
    pub turn: Curve<f64>,
    /// The light that it gives.
    #[serde(deserialize_with = "limits::over_life")]
    pub color: Curve<Color>,
    #[serde(deserialize_with = "limits::positive_over_life")]
    pub intensity: Curve<f64>,
    #[serde(deserialize_with = "limits::share_over_life")]
    pub alpha: Curve<f64>,
    /// What it reflects of the environment, the sun and the spells' lights.
    pub albedo: Option<Color>,
}

checked!(Layer);

impl Default for Layer {
    fn default() -> Self {
        Self {
            name: String::new(),
            parent: None,
            count: None,
            rate: None,
            birth: Span(0.0, 0.0),
            bursts: None,
            life: Span(1.0, 1.0),
            looping: false,
            emitter: Emitter::default(),
            forces: Forces::default(),
            sprite: SpriteShape::Capsule,
            blend: Blend::Additive,
            facing: None,
            size: Span(0.05, 0.05),
            screen_sized: false,
            growth: Curve::constant(1.0),
            length: None,
            stretch: 0.0,
            spin: Span::default(),
            turn: Curve(vec![(0.0, 0.0), (1.0, 1.0)]),
            color: Curve::constant(Color::WHITE),
            intensity: Curve::constant(1.0),
            alpha: Curve(vec![(0.0, 1.0), (1.0, 0.0)]),
            albedo: None,
        }
    }
}

impl Layer {
    /// As it is written, or as the rate gives it.
    pub fn count(&self) -> u32 {
        let by_rate = self.rate.map(|rate| (rate * self.birth.length()).round().max(1.0) as u32);
        self.count.or(by_rate).unwrap_or(100)
    }

    /// The particles of one lobe, for each parent. A ribbon is whole in every lobe.
    pub fn brood(&self, lobe: usize) -> u64 {
        let (count, lobes) = (u64::from(self.count()), self.emitter.lobes.len().max(1) as u64);
        self.sprite.ribbon().map_or((count + lobes - 1 - lobe as u64) / lobes, |at| count * u64::from(at.strands))
    }

    /// How many particles in a row are joined.
    pub fn strand(&self) -> u32 {
        self.sprite.ribbon().map_or(1, |_| self.count())
    }

    /// In its last lobe.
    pub(super) fn last_birth(&self) -> f64 {
        self.birth.1 + self.emitter.lobes.iter().map(|lobe| lobe.delay).fold(0.0, f64::max)
    }

    /// About how many of its particles are alive together, at the most.
    pub fn share_alive(&self) -> f64 {
        if self.looping { 1.0 } else { (self.life.middle() / self.birth.length()).min(1.0) }
    }

    pub fn facing(&self) -> Facing {
        self.facing.unwrap_or(self.sprite.usual_facing())
    }

    pub fn length(&self) -> f64 {
        self.length.unwrap_or(self.sprite.usual_length())
    }

    /// Refuses each field that the others leave without a meaning.
    fn check(&self) -> Result<()> {
        use SpriteShape::{Capsule, Mist, Orb, Puff, Ribbon};
        let Self { emitter, sprite, .. } = self;
        ensure!(self.count.is_none() || self.rate.is_none(), "give a `count` or a `rate`, and not both");
        let has_window = self.birth.length() > 0.0;
        ensure!(self.rate.is_none() || has_window, "`rate` needs `birth` to be a span of time, such as (0, 1)");
        ensure!(self.bursts.is_none() || has_window, "`bursts` needs `birth` to be a span of time, such as (0, 1)");
        ensure!(self.count() as usize >= emitter.lobes.len(), "`count` is less than the number of `lobes`");
        ensure!(sprite.ribbon().is_none() || self.count() >= 2, "a Ribbon needs a `count` of 2 or more");
        if let EmitterShape::Cone { angle, hollow } = emitter.shape {
            ensure!(hollow <= angle, "the Cone's `hollow` is wider than its `angle`");
        }

        let can_stretch = matches!(sprite, Capsule | Puff | Mist) && self.facing() == Facing::Camera;
        ensure!(self.stretch == 0.0 || can_stretch, "only a Capsule, Puff or Mist that faces the camera can `stretch`");
        ensure!(self.stretch == 0.0 || self.spin == Span::default(), "a sprite can `stretch` or `spin`, and not both");
        let is_turned = self.facing.is_some() || self.length.is_some() || self.spin != Span::default();
        ensure!(
            !is_turned || !matches!(sprite, Orb | Ribbon(_)),
            "an Orb or a Ribbon has no `facing`, `length` or `spin`"
        );
        ensure!(
            self.albedo.is_none() || sprite.can_be_lit(),
            "only a Puff, Mist, Orb, Shard, Rock or Petal has an `albedo`"
        );

        ensure!(!emitter.attached || self.forces.floor.is_none(), "an `attached` layer cannot meet the `floor`");
        let is_placed = emitter.anchor != Anchor::Cast || emitter.attached;
        ensure!(self.parent.is_none() || !is_placed, "children start at their `parent`, so they have no `anchor`");
        ensure!(
            self.parent.is_none() || !self.looping,
            "children loop when their `parent` does, so leave out `looping`"
        );
        Ok(())
    }
}
