//! A band is one lobe of one layer in one round of a spell. The bands lie end to end in the particle buffers.

use std::ops::Range;
use std::rc::Rc;

use glam::DVec3;

use super::constants;
use crate::gpu::blocks::ParticleBand;
use crate::scene::{Anchor, Flight, Layer, Lobe, Scene, Span, Time};

/// Descriptors must start on 256 bytes on some devices, which is this many `vec4`.
const SLOT_ALIGNMENT: usize = 16;

pub struct Band {
    pub layer: Rc<Layer>,
    /// Counted through all the spells of the scene.
    pub layer_index: usize,
    pub spell_index: usize,
    pub lobe: Lobe,
    pub flight: Flight,
    /// Its share of the buffers.
    pub slots: Range<usize>,
    pub constants: ParticleBand,
    /// That of the eldest generation, near which all of them are.
    pub anchor: Anchor,
}

/// Within a layer's bands, the rounds come in order, and within a round the lobes.
pub fn place(scene: &Scene) -> Vec<Band> {
    let (mut bands, mut first) = (Vec::new(), 0);
    let lineages = scene.spells.iter().enumerate().flat_map(|spell| spell.1.lineages().map(move |it| (spell, it)));
    for (layer_index, ((spell_index, spell), lineage)) in lineages.enumerate() {
        let layer = Rc::new(lineage.layers().last().expect("a lineage has a layer").clone());
        for (round, flight) in spell.flights().into_iter().enumerate() {
            for branch in lineage.branches() {
                let slots = first..first + lineage.slots(&branch) as usize;
                first = slots.end.next_multiple_of(SLOT_ALIGNMENT);
                bands.push(Band {
                    lobe: layer.emitter.lobes().swap_remove(branch[branch.len() - 1]),
                    constants: constants::band(scene, spell, &lineage, &branch, (round, &flight)),
                    anchor: lineage.eldest().emitter.anchor,
                    layer: layer.clone(),
                    layer_index,
                    spell_index,
                    flight,
                    slots,
                });
            }
        }
    }
    bands
}

impl Band {
    /// The slots, counted from its first, that can be in use at some time between two moments.
    /// Births go in the order of the slots, so they are one range.
    pub fn live(&self, from: Time, to: Time) -> Range<u32> {
        let ParticleBand { looping, span, youngest, lineage, .. } = &self.constants;
        let eldest = &lineage[0].births;
        let window = Span(eldest.window.x.into(), eldest.window.y.into());
        // The shaders' clock is less exact than this one.
        let slack = 1e-6 * to.seconds().abs();
        let born = Span(from.seconds() - f64::from(*span) - slack, to.seconds() + slack);
        if born.1 < window.0 || (*looping == 0 && born.0 > window.1) {
            return 0..0;
        }
        let strands_grow_together = eldest.bursts == 0 && eldest.strand > 1 && eldest.strand < eldest.brood;
        if *looping != 0 || window.length() == 0.0 || strands_grow_together {
            return 0..self.slots.len() as u32;
        }

        let [low, high] = [born.0, born.1].map(|time| ((time - window.0) / window.length()).clamp(0.0, 1.0));
        let [low, high] = match f64::from(eldest.bursts) {
            0.0 => [low, high],
            bursts => [(low * (bursts - 1.0)).floor() / bursts, ((high * (bursts - 1.0)).floor() + 1.0) / bursts],
        };
        let brood = f64::from(eldest.brood);
        let eldest = ((low * brood) as u32).saturating_sub(1)..((high * brood) as u32 + 2).min(eldest.brood);
        lineage[1..=*youngest as usize].iter().map(|child| child.births).fold(eldest, |parents, child| {
            parents.start / child.every * child.brood..parents.end.div_ceil(child.every) * child.brood
        })
    }

    /// The point in the world that its positions count from.
    pub fn origin(&self, time: Time) -> DVec3 {
        self.flight.position(if self.layer.emitter.attached { self.anchor } else { Anchor::Cast }, time)
    }

    pub fn seed(&self) -> u32 {
        self.constants.lineage[self.constants.youngest as usize].seed
    }
}
