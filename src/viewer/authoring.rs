//! Edits that take more than one field: adding, duplicating, removing, renaming and retiming the parts of a scene.

use std::sync::LazyLock;

use anyhow::Result;
use glam::DVec3;

use super::rounding::{round_to, scaled, shifted};
use super::selection::Selection;
use crate::scene::{Anchor, Layer, Light, Object, Scene, Span, Spell, Vector};

/// Times that a drag makes are rounded to this many seconds.
const TIME_PRECISION: f64 = 0.01;
/// A drag shortens a life no further than this, in seconds.
const MIN_LIFE: f64 = 0.02;

/// Objects, layers and a light that show something as soon as they are added. They are all in its one spell.
pub static STARTERS: LazyLock<Scene> =
    LazyLock::new(|| Scene::parse(include_str!("starters.ron"), "starters.ron").expect("a test parses it"));

pub fn add_object(scene: &mut Scene, starter: &Object, near: DVec3) -> Selection {
    let height = scene.floor.height() + starter.scale.0.y;
    let position = Vector(near.with_y(height).map(|coordinate| round_to(coordinate, 0.01)));
    scene.objects.push(Object { position, ..starter.clone() });
    Selection::Object(scene.objects.len() - 1)
}

/// Adds a layer to the spell at `index`, and moves its births to suit that spell's flight.
pub fn add_layer(scene: &mut Scene, index: usize, starter: &Layer) -> Selection {
    let spell = spell_or_new(scene, index);
    let from = STARTERS.spells[0].stage.travel;
    let to = spell.stage.travel;
    let retimed = |time: f64| match starter.emitter.anchor {
        Anchor::Cast => time,
        Anchor::Path => to.0 + (time - from.0) * to.length() / from.length(),
        Anchor::Target => to.1 + time - from.1,
    };
    let birth = map_span(starter.birth, |time| round_to(retimed(time).max(0.0), TIME_PRECISION));
    spell.layers.push(Layer { name: free_name(spell, &starter.name), birth, ..starter.clone() });
    Selection::Layer { spell: index, layer: spell.layers.len() - 1 }
}

pub fn add_light(scene: &mut Scene, index: usize, starter: &Light) -> Selection {
    let spell = spell_or_new(scene, index);
    spell.lights.push(starter.clone());
    Selection::Light { spell: index, light: spell.lights.len() - 1 }
}

fn spell_or_new(scene: &mut Scene, index: usize) -> &mut Spell {
    if scene.spells.is_empty() {
        scene.spells.push(Spell::default());
    }
    &mut scene.spells[index]
}

/// A name seeds its layer, and children find their parent by it. So each new layer gets one of its own.
fn free_name(spell: &Spell, wanted: &str) -> String {
    let is_free = |name: &String| spell.layers.iter().all(|layer| layer.name != *name);
    let stem = if wanted.is_empty() { "layer" } else { wanted };
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    std::iter::once(stem.into()).chain(numbered).find(is_free).expect("the numbers outlast the layers")
}

/// Returns the copy. A point of the stage has none.
pub fn duplicate(scene: &mut Scene, selection: Selection) -> Option<Selection> {
    match selection {
        // Other parts of a scene name objects by their indices, so the copy goes last.
        Selection::Object(index) => {
            scene.objects.push(scene.objects[index].clone());
            Some(Selection::Object(scene.objects.len() - 1))
        }
        Selection::Layer { spell: index, layer } => {
            let spell = &mut scene.spells[index];
            let original = &spell.layers[layer];
            let copy = Layer { name: free_name(spell, &original.name), ..original.clone() };
            spell.layers.insert(layer + 1, copy);
            Some(Selection::Layer { spell: index, layer: layer + 1 })
        }
        Selection::Light { spell, light } => {
            let original = scene.spells[spell].lights[light].clone();
            Some(add_light(scene, spell, &original))
        }
        Selection::Cast { .. } | Selection::Target { .. } => None,
    }
}

pub fn remove(scene: &mut Scene, selection: Selection) -> Result<()> {
    match selection {
        Selection::Object(index) => scene.remove_object(index)?,
        Selection::Layer { spell, layer } => _ = scene.spells[spell].layers.remove(layer),
        Selection::Light { spell, light } => _ = scene.spells[spell].lights.remove(light),
        Selection::Cast { .. } | Selection::Target { .. } => {}
    }
    Ok(())
}

/// Renames a layer, also where its children name it.
pub fn rename_layer(spell: &mut Spell, layer: usize, name: &str) {
    let old_name = std::mem::replace(&mut spell.layers[layer].name, name.into());
    for parent in spell.layers.iter_mut().filter_map(|layer| layer.parent.as_mut()) {
        if parent.layer == old_name {
            parent.layer = name.into();
        }
    }
}

/// The part of a layer's bar on the timeline that is dragged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grip {
    WholeBar,
    FirstBirth,
    LastBirth,
    LastDeath,
}

/// Moves that part of the layer's times by `seconds`, as far as it can go.
pub fn retime(layer: &mut Layer, grip: Grip, seconds: f64) {
    let Span(first, last) = layer.birth;
    let later = |time: f64, seconds: f64| shifted(time, seconds, TIME_PRECISION).max(0.0);
    match grip {
        Grip::WholeBar => {
            // Both ends move by one amount, so the window keeps its length. The last rounding only drops binary noise.
            let shift = later(first, seconds) - first;
            layer.birth = map_span(layer.birth, |time| shifted(time, shift, 1e-9));
        }
        Grip::FirstBirth => layer.birth.0 = later(first, seconds).min(last),
        Grip::LastBirth => layer.birth.1 = later(last, seconds).max(first),
        Grip::LastDeath => {
            let factor = later(layer.life.1, seconds).max(MIN_LIFE) / layer.life.1;
            layer.life = map_span(layer.life, |life| scaled(life, factor).max(MIN_LIFE));
        }
    }
}

pub fn map_span(span: Span, map: impl Fn(f64) -> f64) -> Span {
    Span(map(span.0), map(span.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_starter_can_be_added_twice_to_any_stage_and_breaks_no_rule_of_authoring() {
        let mut scene = Scene::parse("Scene(spells: [(stage: (travel: (2, 4)))])", "test").unwrap();
        let layers = &STARTERS.spells[0].layers;
        for starter in layers.iter().chain(layers) {
            add_layer(&mut scene, 0, starter);
        }
        let birth_of = |name: &str| scene.layers().find(|(_, layer)| layer.name == name).unwrap().1.birth;
        assert_eq!([birth_of("trail"), birth_of("sparks-2")], [Span(2.0, 4.0), Span(4.0, 4.1)]);
        assert_eq!(scene.warnings(), [""; 0]);
    }

    #[test]
    fn retiming_keeps_the_length_of_a_window_and_stops_at_zero() {
        let retimed = |grip, seconds| {
            let mut layer = Layer { birth: Span(0.1, 0.325), life: Span(1.0, 2.0), ..Layer::default() };
            retime(&mut layer, grip, seconds);
            [layer.birth, layer.life]
        };
        assert_eq!(retimed(Grip::WholeBar, 0.2012), [Span(0.3, 0.525), Span(1.0, 2.0)]);
        assert_eq!(retimed(Grip::WholeBar, -5.0)[0], Span(0.0, 0.225));
        assert_eq!(retimed(Grip::LastBirth, -5.0)[0], Span(0.1, 0.1));
        assert_eq!(retimed(Grip::LastDeath, -1.0)[1], Span(0.5, 1.0));
    }

    #[test]
    fn children_follow_a_parent_that_is_renamed() {
        let source = r#"Scene(spells: [(layers: [(name: "a"), (parent: (layer: "a"))])])"#;
        let mut scene = Scene::parse(source, "test").unwrap();
        rename_layer(&mut scene.spells[0], 0, "b");
        assert_eq!(scene, Scene::parse(&source.replace("\"a\"", "\"b\""), "test").unwrap());
    }
}
