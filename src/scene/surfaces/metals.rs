//! Polished metals, by name.

use serde::{Deserialize, Serialize};

use super::Lit;
use crate::scene::presets::find_preset;
use crate::scene::{Color, limits};

controls! {
    /// A bare metal from the catalogue.
    Metal {
        /// The metal that gives the colour.
        preset: MetalPreset = MetalPreset::ALL[0],
        /// The surface's roughness, from a mirror at 0 to matt at 1.
        roughness: f64 = 0.08 => "limits::share",
    }
}

impl Metal {
    /// The even surface that it is drawn as.
    pub fn lit(&self) -> Lit {
        Lit { color: self.preset.reflectance, roughness: self.roughness, metalness: 1.0, ..Lit::default() }
    }
}

/// An entry of the catalogue of metals, by its name in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(into = "&str")]
pub struct MetalPreset {
    /// The name that a scene's `preset` gives.
    pub name: &'static str,
    /// The reflectance at normal incidence, which is known as F0.
    reflectance: Color,
}

impl MetalPreset {
    /// The catalogue. The pure metals have their measured reflectances. Rose gold and brass are typical alloys, and
    /// white gold is the rhodium that it is plated with.
    pub const ALL: [Self; 12] = [
        Self { name: "gold", reflectance: Color(0xffdb98) },
        Self { name: "rose-gold", reflectance: Color(0xf8d3b9) },
        Self { name: "white-gold", reflectance: Color(0xe7e3e0) },
        Self { name: "silver", reflectance: Color(0xfcfaf5) },
        Self { name: "platinum", reflectance: Color(0xd6d1c9) },
        Self { name: "copper", reflectance: Color(0xfad1c2) },
        Self { name: "brass", reflectance: Color(0xf5e4ae) },
        Self { name: "chrome", reflectance: Color(0xc4c5c4) },
        Self { name: "aluminium", reflectance: Color(0xf5f6f6) },
        Self { name: "nickel", reflectance: Color(0xd4cdc0) },
        Self { name: "titanium", reflectance: Color(0xc2bbb3) },
        Self { name: "iron", reflectance: Color(0xc5c7c8) },
    ];
}

impl<'de> Deserialize<'de> for MetalPreset {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        find_preset(&String::deserialize(deserializer)?, Self::ALL, |metal| metal.name)
            .map_err(serde::de::Error::custom)
    }
}

impl From<MetalPreset> for &str {
    fn from(preset: MetalPreset) -> Self {
        preset.name
    }
}
