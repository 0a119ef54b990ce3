//! Spells: layers of particles and lights, staged from a caster to a target. `docs/spells.md` is the reference.

mod advice;
mod emitter;
mod forces;
mod layer;
mod lineage;
mod sprite;
mod stage;

use anyhow::Result;
pub use emitter::{Emitter, EmitterShape, Lobe};
pub use forces::{Attractor, Collision, Forces, Vortex};
use glam::DVec3;
pub use layer::Layer;
pub use lineage::{Event, Lineage, Parent};
use serde::{Deserialize, Serialize};
pub use sprite::{Blend, Facing, Ribbon, SpriteShape};
pub use stage::{Anchor, Flight, Round, Staging};

use super::{Color, Curve, Span, Time, Vector, limits};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Spell {
    /// When on the scene's clock the spell's own clock starts. Before 0, it is under way in the first frame.
    #[serde(deserialize_with = "limits::start")]
    pub start: f64,
    pub seed: u32,
    pub stage: Staging,
    /// The whole spell is cast once for each round. Empty, it is cast once.
    pub volley: Vec<Round>,
    /// Drawn in this order.
    pub layers: Vec<Layer>,
    pub lights: Vec<Light>,
}

checked!(Spell);

impl Spell {
    pub fn flights(&self) -> Vec<Flight> {
        let once = [Round::default()];
        let rounds = if self.volley.is_empty() { &once[..] } else { &self.volley };
        rounds.iter().map(|round| Flight::new(self.start, &self.stage, round)).collect()
    }

    /// The mean place of its layers' emitters.
    pub fn middle(&self, time: Time) -> DVec3 {
        let flight = Flight::new(self.start, &self.stage, &Round::default());
        let emitters = self.lineages().map(|lineage| &lineage.eldest().emitter);
        let places = emitters.map(|emitter| flight.position(emitter.anchor, time) + emitter.offset.0);
        places.sum::<DVec3>() / self.layers.len().max(1) as f64
    }

    /// A layer's own name, or else its place in the list.
    pub fn name(&self, index: usize) -> String {
        Some(self.layers[index].name.clone()).filter(|name| !name.is_empty()).unwrap_or(format!("layers[{index}]"))
    }

    /// How a message names a layer.
    pub(super) fn label(&self, index: usize) -> String {
        if self.layers[index].name.is_empty() { self.name(index) } else { format!("layer {:?}", self.name(index)) }
    }

    /// How many layers before this one have its name.
    pub fn twins(&self, index: usize) -> usize {
        self.layers[..index].iter().filter(|other| other.name == self.layers[index].name).count()
    }

    /// On the scene's clock, from before the first of a layer's births to after the last of its deaths.
    pub fn active(&self, index: usize) -> Span {
        let (lineage, delays) = (self.lineage(index), self.volley.iter().map(|round| round.delay));
        let (first, last) = (delays.clone().reduce(f64::min).unwrap_or(0.0), delays.fold(0.0, f64::max));
        let eldest = lineage.eldest();
        let end = if eldest.looping { f64::INFINITY } else { last + eldest.last_birth() + lineage.longest_span() };
        Span(first + eldest.birth.0, end) + self.start
    }

    fn lineage(&self, index: usize) -> Lineage<'_> {
        Lineage::of(self, index).expect("the spell was checked")
    }

    /// One for each layer.
    pub fn lineages(&self) -> impl Iterator<Item = Lineage<'_>> {
        (0..self.layers.len()).map(|index| self.lineage(index))
    }

    pub(super) fn check(&self) -> Result<()> {
        limits::check_total("spell", "layers", self.layers.len(), limits::LAYERS)?;
        (0..self.layers.len()).try_for_each(|index| Lineage::of(self, index).map(drop))
    }
}

/// A point light that falls on the floor, on opaque objects, and on layers that have an `albedo`.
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
