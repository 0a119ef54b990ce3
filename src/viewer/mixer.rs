//! Which layers are muted, and which are soloed.

use std::collections::BTreeSet;

use crate::renderer::Muted;
use crate::scene::{Scene, Span};

/// A spell's index, a layer's name, and how many before it have that name. It outlasts most edits of the file.
pub type LayerKey = (usize, String, usize);

#[derive(Default)]
pub struct Mixer {
    pub muted: BTreeSet<LayerKey>,
    pub soloed: BTreeSet<LayerKey>,
}

/// Every layer of the scene, with the time in which it can be seen.
pub fn tracks(scene: &Scene) -> impl Iterator<Item = (LayerKey, Span)> {
    scene.spells.iter().enumerate().flat_map(|(number, spell)| {
        (0..spell.layers.len()).map(move |index| ((number, spell.name(index), spell.twins(index)), spell.active(index)))
    })
}

impl Mixer {
    /// While any layer is soloed, only those are drawn.
    pub fn left_out(&self, scene: &Scene) -> Muted {
        if self.muted.is_empty() && self.soloed.is_empty() {
            return Muted::default();
        }
        let keys: Vec<_> = tracks(scene).map(|(key, _)| key).collect();
        let has_solo = keys.iter().any(|key| self.soloed.contains(key));
        let is_out = |key| if has_solo { !self.soloed.contains(key) } else { self.muted.contains(key) };
        (0..keys.len()).filter(|index| is_out(&keys[*index])).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solo_overrules_mute_and_both_follow_a_layer_that_moves() {
        let scene = |names: &[&str]| {
            let layers: String = names.iter().map(|name| format!("(name: {name:?}),")).collect();
            Scene::parse(&format!("Scene(spells: [(layers: [{layers}])])"), "test").unwrap()
        };
        let mut mixer = Mixer::default();
        mixer.muted.insert((0, "b".into(), 0));
        assert_eq!(mixer.left_out(&scene(&["a", "b", "b"])), [1].into_iter().collect());
        assert_eq!(mixer.left_out(&scene(&["new", "a", "b"])), [2].into_iter().collect());
        mixer.soloed.insert((0, "b".into(), 0));
        assert_eq!(mixer.left_out(&scene(&["a", "b", "c"])), [0, 2].into_iter().collect());
        assert_eq!(mixer.left_out(&scene(&["a", "c"])), Muted::default());
    }
}
