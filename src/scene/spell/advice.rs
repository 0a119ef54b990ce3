//! Mistakes of authoring that can be read from the file. `docs/spell-authoring.md` explains each rule.

use std::f64::consts::PI;

use super::{Anchor, Blend, EmitterShape, Layer, Spell, SpriteShape};

/// Curves are judged at this many ages.
const AGES: usize = 100;

impl Spell {
    /// Each warning names its layer and field.
    pub fn warnings(&self) -> Vec<String> {
        let rules = [white_ramp, dark_ramp, saturating_alpha, cancelled_gravity];
        let layers = self.layers.iter().enumerate().filter(|(_, layer)| layer.blend != Blend::Distort);
        let broken = layers.flat_map(|(index, layer)| rules.iter().filter_map(move |rule| Some((index, rule(layer)?))));
        broken.map(|(index, warning)| format!("{}: {warning}", self.label(index))).collect()
    }
}

fn ages() -> impl Iterator<Item = f64> {
    (0..AGES).map(|index| (index as f64 + 0.5) / AGES as f64)
}

fn white_ramp(layer: &Layer) -> Option<String> {
    // About "#f0f0f0". Any dimmer, a sprite is grey.
    const WHITE: f32 = 0.87;
    let is_white = |age: f64| layer.color.at(age).min_element() >= WHITE && layer.intensity.at(age) >= 1.0;
    let held = ages().filter(|age| is_white(*age)).count() * 100 / AGES;
    if held >= 25 {
        Some(format!("`color` holds white for {held} % of a life, which clips the core. Keep white for the ignition"))
    } else {
        is_white(1.0).then(|| "`color` ends in white, and every particle gets there together. End on a hue".into())
    }
}

fn dark_ramp(layer: &Layer) -> Option<String> {
    // About "#303030".
    const DARK: f32 = 0.03;
    let is_lost = |age: &f64| layer.color.at(*age).max_element() < DARK && layer.alpha.at(*age) > 0.0;
    let lost = ages().filter(is_lost).count() * 100 / AGES;
    (layer.blend == Blend::Additive && layer.albedo.is_none() && lost >= 25).then(|| {
        format!("`color` is nearly black for {lost} % of a life, and black adds nothing. Smoke needs `blend: Alpha`")
    })
}

/// Sprites of alpha a that lie n deep let (1 - a)^n through. Once the nearest few hide all the rest, a cloud is
/// a flat blot.
fn saturating_alpha(layer: &Layer) -> Option<String> {
    const MIN_DEPTH: f64 = 30.0;
    const MIN_THROUGH: f64 = 1e-3;
    // The share of its square that a shape covers.
    let fill = match layer.sprite {
        SpriteShape::Capsule | SpriteShape::Orb => 0.5,
        SpriteShape::Puff => 0.35,
        SpriteShape::Mist => 0.15,
        _ => return None,
    };
    let (Layer { emitter, forces, .. }, life) = (layer, layer.life.middle());
    let lobes = emitter.lobes.len().max(1) as f64;
    let alive = f64::from(layer.count()) * layer.share_alive();

    // How far the cloud has spread by the middle of a life.
    let coasting = (life / 2.0).min(forces.drag.recip());
    let push = (forces.gravity.0.y + forces.buoyancy.mean()).abs() + forces.curl;
    let speed = emitter.speed.0.abs().max(emitter.speed.1.abs()) + emitter.turbulence + push * coasting / 2.0;
    let extent = match emitter.shape {
        EmitterShape::Box { size: extent, .. } | EmitterShape::Line { to: extent, .. } => extent.0.length() / 2.0,
        _ => 0.0,
    };
    let width = layer.size.middle() * layer.growth.mean();
    let radius = emitter.radius.1 + extent + speed * coasting + width / 2.0;
    let depth = alive / lobes * fill * width * width / (PI * radius * radius);

    // A trail is spread along a path that a layer alone does not know.
    let is_trail = emitter.anchor == Anchor::Path && !emitter.attached;
    let alpha = layer.alpha.mean();
    let saturates = depth >= MIN_DEPTH && (1.0 - alpha).powf(depth) < MIN_THROUGH;
    (layer.blend == Blend::Alpha && !is_trail && saturates).then(|| {
        let enough = 1.0 - 0.05f64.powf(depth.recip());
        format!(
            "`alpha` will saturate: about {depth:.0} sprites overlap at {alpha:.2}. Try fewer, or about {enough:.3}"
        )
    })
}

fn cancelled_gravity(layer: &Layer) -> Option<String> {
    const MIN_SHARE: f64 = 0.15;
    let (forces, life) = (&layer.forces, layer.life.middle());
    let acceleration = forces.gravity.0.with_y(forces.gravity.0.y + forces.buoyancy.mean()).length();
    // The distance fallen against drag, over that fallen without.
    let x = forces.drag * life;
    let share = 2.0 * (x - 1.0 + (-x).exp()) / (x * x);
    (acceleration > 0.0 && x > 1.0 && share < MIN_SHARE).then(|| {
        let (speed, percent) = (acceleration / forces.drag, 100.0 * share);
        format!("`drag` holds gravity and buoyancy to {speed:.2} m/s, and {percent:.0} % of their effect. Lower it")
    })
}

#[cfg(test)]
mod tests {
    use crate::scene::{BUILT_IN, Scene};

    fn warnings(fields: &str) -> Vec<String> {
        let source = format!("Scene(spells: [(layers: [(name: \"it\", {fields})])])");
        Scene::parse(&source, "test").unwrap().spells[0].warnings()
    }

    #[test]
    fn each_rule_warns_of_its_mistake_and_not_of_the_remedy() {
        let smoke = r##"color: "#202020", sprite: Puff, blend: Alpha, size: 1, count: 400, emitter: (speed: 0.3)"##;
        let debris = r##"color: "#ff8000", forces: (gravity: (0, -9.8, 0)"##;
        let cases = [
            (
                r##"color: [(0.3, "#ffffff"), (1, "#ff4000")]"##,
                "holds white",
                r##"color: [(0, "#ffffff"), (0.2, "#ff4000")]"##,
            ),
            (
                r##"color: [(0, "#4080ff"), (1, "#ffffff")]"##,
                "ends in white",
                r##"color: [(0, "#4080ff"), (1, "#a0d0ff")]"##,
            ),
            (
                r##"color: [(0, "#ff8000"), (0.3, "#101010")]"##,
                "nearly black",
                r##"blend: Alpha, count: 9, color: "#101010""##,
            ),
            (&format!("{smoke}, alpha: 0.19"), "`alpha` will saturate", &format!("{smoke}, alpha: 0.04")),
            (&format!("{debris}, drag: 15)"), "`drag` holds", &format!("{debris}, drag: 2)")),
        ];
        for (mistake, words, remedy) in cases {
            let found = warnings(mistake);
            assert!(
                found.len() == 1 && found[0].starts_with("layer \"it\": ") && found[0].contains(words),
                "{found:?}"
            );
            assert_eq!(warnings(remedy), [""; 0], "{remedy}");
        }
    }

    #[test]
    fn the_built_in_spells_keep_the_rules() {
        for (name, source) in BUILT_IN {
            let spells = Scene::parse(source, name).unwrap().spells;
            assert_eq!(spells.iter().flat_map(|spell| spell.warnings()).collect::<Vec<_>>(), [""; 0], "{name}");
        }
    }
}
