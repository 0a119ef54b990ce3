//! Layers whose particles are born of other layers' particles.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{Layer, Spell};
use crate::scene::limits;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parent {
    /// The name of a layer of the same spell.
    pub layer: String,
    #[serde(default)]
    pub on: Event,
    /// Only one parent in this many has children.
    #[serde(default = "one", deserialize_with = "limits::count")]
    pub every: u32,
}

fn one() -> u32 {
    1
}

/// When a parent has its children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    Birth,
    /// One after another, all through its life, which makes a trail.
    Life,
    /// When it first meets the floor.
    Landing,
    #[default]
    Death,
}

/// The indices of a layer's ancestors, the eldest first, and then its own.
pub struct Lineage<'a> {
    spell: &'a Spell,
    pub indices: Vec<usize>,
}

impl<'a> Lineage<'a> {
    pub(super) fn of(spell: &'a Spell, youngest: usize) -> Result<Self> {
        let mut indices = vec![youngest];
        while let Some(Parent { layer: name, on, .. }) = &spell.layers[indices[0]].parent {
            let child = spell.label(indices[0]);
            let mut named = spell.layers.iter().enumerate().filter(|(_, layer)| layer.name == *name);
            let (index, parent) = match (named.next(), named.next()) {
                (Some(found), None) => found,
                (None, _) => bail!("{child}: `parent` names {name:?}, and the spell has no such layer"),
                _ => bail!("{child}: `parent` names {name:?}, and the spell has several such layers"),
            };
            ensure!(!indices.contains(&index), "{child}: `parent` makes a cycle, since {name:?} descends from it");
            ensure!(
                !parent.emitter.attached,
                "{child}: `parent` names {name:?}, but an `attached` layer has no children"
            );
            ensure!(
                *on != Event::Landing || parent.forces.floor.is_some(),
                "{child}: its `parent` never lands, since {name:?} has no `floor` among its forces"
            );
            indices.insert(0, index);
        }
        let (label, most) = (spell.label(youngest), limits::GENERATIONS);
        ensure!(
            indices.len() <= most,
            "{label}: `parent` makes {} generations, and the limit is {most}",
            indices.len()
        );
        Ok(Self { spell, indices })
    }

    pub fn layers(&self) -> impl Iterator<Item = &'a Layer> {
        self.indices.iter().map(|index| &self.spell.layers[*index])
    }

    pub fn eldest(&self) -> &'a Layer {
        &self.spell.layers[self.indices[0]]
    }

    /// The longest time from the birth of the eldest to the death of the youngest.
    pub fn longest_span(&self) -> f64 {
        self.eldest().life.1 + self.layers().skip(1).map(|child| child.last_birth() + child.life.1).sum::<f64>()
    }

    /// A looping parent is born again while its children live on, so they need this many sets of slots.
    pub fn phases(&self) -> u64 {
        let overlaps = self.eldest().looping && self.indices.len() > 1;
        if overlaps { (self.longest_span() / self.eldest().life.0).ceil() as u64 + 1 } else { 1 }
    }

    /// How many ways there are to choose one lobe from each generation.
    pub fn branch_count(&self) -> usize {
        self.layers().fold(1, |ways, layer| ways.saturating_mul(layer.emitter.lobes.len().max(1)))
    }

    /// Those ways.
    pub fn branches(&self) -> impl Iterator<Item = Vec<usize>> {
        (0..self.branch_count()).map(|mut way| {
            let mut choose = |lobes: usize| {
                let lobe = way % lobes;
                way /= lobes;
                lobe
            };
            self.layers().map(|layer| choose(layer.emitter.lobes.len().max(1))).collect()
        })
    }

    /// The particles of each generation in one branch.
    pub fn populations(&self, branch: &[usize]) -> Vec<u64> {
        let descend = |parents: &mut u64, (layer, lobe): (&Layer, &usize)| {
            let every = layer.parent.as_ref().map_or(1, |parent| parent.every.into());
            *parents = parents.div_ceil(every).saturating_mul(layer.brood(*lobe));
            Some(*parents)
        };
        self.layers().zip(branch).scan(1, descend).collect()
    }

    /// The slots that the youngest take in one branch.
    pub fn slots(&self, branch: &[usize]) -> u64 {
        self.populations(branch)[branch.len() - 1].saturating_mul(self.phases())
    }
}
