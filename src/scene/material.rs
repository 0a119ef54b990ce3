//! What objects are made of.

use std::fmt;
use std::sync::Arc;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::numbers::Numbers;
use super::presets::find_preset;
use super::surfaces::*;
use super::{Color, limits};
use crate::physics::optics::{CLEAR_MEDIA, Cauchy, Medium, STONES, Substance, extinction};

/// What an object is made of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Material {
    /// A cut stone, which is ray traced.
    Gem(Gem),
    /// Glass of any shape.
    Glass(Glass),
    /// An even surface.
    Lit(Lit),
    /// A polished metal. Loading puts a `Lit` in its place.
    Metal(Metal),
    /// Walnut wood.
    Walnut(Walnut),
    /// Ebony wood.
    Ebony(Ebony),
    /// Worn gold leaf.
    AntiqueGold(AntiqueGold),
    /// Lime plaster.
    Plaster(Plaster),
    /// The board that mounts a picture.
    MatBoard(MatBoard),
    /// A landscape in oils.
    Painting(Painting),
    /// Weathered granite.
    Stone(Stone),
    /// Bare earth, with mounds and cracks.
    Soil(Soil),
    /// Grass, rock and sand, by slope and height.
    Terrain(Terrain),
    /// Pieces that dissolve.
    Debris(Debris),
    /// Voxel blocks, with the tiles of an atlas.
    Blocks(Blocks),
    /// A rocky planet.
    Planet(Planet),
    /// A planet of banded clouds.
    GasGiant(GasGiant),
    /// Molten rock under a crust.
    Lava(Lava),
    /// A body of water, with waves and foam.
    Water(Water),
    /// A foil that diffracts light.
    Foil(Foil),
    /// Soap bubbles that drift through the bounds of the mesh.
    Bubbles(Bubbles),
    /// A clear, soft body.
    Jelly(Jelly),
    /// The mesh file's own materials. Loading puts them in its place, with an object for each.
    Own,
    /// One material of a mesh file. A scene file cannot name it.
    #[serde(skip)]
    Pbr(Arc<Pbr>),
}

/// The ways in which the renderer finds the surface that a pixel sees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Technique {
    /// All such objects are rasterised together, and shaded once a pixel.
    VisibilityBuffer,
    /// The object is rasterised by itself into depth layers, which its effect then shades.
    DepthLayers,
    /// Its effect traces rays against it in a compute shader.
    RayTraced,
}

impl Material {
    /// How the renderer draws it. The match has no wildcard, so the compiler asks for an arm for each new material.
    pub(crate) fn technique(&self) -> Technique {
        match self {
            Self::Lit(_)
            | Self::Metal(_)
            | Self::Walnut(_)
            | Self::Ebony(_)
            | Self::AntiqueGold(_)
            | Self::Plaster(_)
            | Self::MatBoard(_)
            | Self::Painting(_)
            | Self::Stone(_)
            | Self::Soil(_)
            | Self::Terrain(_)
            | Self::Debris(_)
            | Self::Blocks(_)
            | Self::Planet(_)
            | Self::GasGiant(_)
            | Self::Pbr(_)
            | Self::Own => Technique::VisibilityBuffer,
            Self::Glass(_) | Self::Lava(_) | Self::Water(_) | Self::Foil(_) => Technique::DepthLayers,
            Self::Gem(_) | Self::Bubbles(_) | Self::Jelly(_) => Technique::RayTraced,
        }
    }

    /// Whether it goes through the visibility buffer. The others are drawn one at a time, over what is behind them.
    pub fn uses_visibility_buffer(&self) -> bool {
        self.technique() == Technique::VisibilityBuffer
    }

    /// Whether the camera rasterises its mesh.
    pub(crate) fn is_rasterised(&self) -> bool {
        self.technique() != Technique::RayTraced
    }

    /// Whether it is drawn as opaque surfaces are, but over what is behind it.
    pub fn is_blended(&self) -> bool {
        matches!(self, Self::Pbr(pbr) if pbr.shows_what_is_behind)
    }

    /// Whether it is the skin that a glTF file's glass is given for its labels and the like.
    pub(crate) fn covers_glass(&self) -> bool {
        matches!(self, Self::Pbr(pbr) if pbr.covers_glass)
    }

    /// Whether it bends or mirrors the scene round it.
    pub fn refracts(&self) -> bool {
        matches!(self, Self::Gem(_) | Self::Glass(_) | Self::Water(_) | Self::Jelly(_))
    }

    /// Whether it is a body that light passes through, and that bends it.
    pub(crate) fn is_clear(&self) -> bool {
        matches!(self, Self::Gem(_) | Self::Glass(_) | Self::Jelly(_))
    }

    /// Whether it finds what is round it by rays through the BVHs, and not in the picture alone.
    pub(crate) fn traces_the_scene(&self) -> bool {
        self.is_clear() && !matches!(self, Self::Glass(Glass { method: GlassMethod::ImageSpace, .. }))
    }

    /// Whether nothing shows through it.
    pub fn hides_what_is_behind(&self) -> bool {
        self.uses_visibility_buffer() && !self.is_blended()
    }

    /// A planet's atmosphere, if it has one.
    pub fn air(&self) -> Option<&Air> {
        if let Self::Planet(Planet { air, .. }) | Self::GasGiant(GasGiant { air, .. }) = self {
            air.as_ref()
        } else {
            None
        }
    }

    /// Whether it blocks the sun in the shadow map by default. A planet shades itself by facing away. A gem sends the
    /// sun elsewhere, but glass may be a pane that lets it through.
    pub fn casts_shadows(&self) -> bool {
        match self {
            Self::Planet(_) | Self::GasGiant(_) => false,
            Self::Gem(_) | Self::Foil(_) => true,
            _ => self.hides_what_is_behind(),
        }
    }
}

/// A clear material: the fields that all have, its default preset, and its own fields.
/// The quality sets the budgets that are left out.
macro_rules! dielectric {
    ($(#[$about:meta])* $name:ident, $preset:literal, $($(#[$note:meta])* $field:ident: $type:ty,)*) => {
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            /// The substance that gives the index and the dispersion, and the colour if `tint` is white.
            pub preset: Preset,
            /// The index at 587.56 nm, in place of the preset's.
            #[serde(deserialize_with = "limits::ior")]
            pub ior: Option<f64>,
            /// The Abbe number. The lower it is, the stronger the dispersion.
            #[serde(deserialize_with = "limits::abbe")]
            pub abbe: Abbe,
            /// The colour that is left of white light after `tint_depth` metres.
            pub tint: Color,
            /// In metres.
            #[serde(deserialize_with = "limits::length")]
            pub tint_depth: f64,
            /// How many wavelengths are traced.
            #[serde(deserialize_with = "limits::wavelengths")]
            pub wavelengths: Option<u32>,
            $($(#[$note])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    preset: Preset::try_from($preset.to_string()).expect("the catalogue has it"),
                    ior: None,
                    abbe: Abbe::OfPreset,
                    tint: Color::WHITE,
                    tint_depth: 1.0,
                    wavelengths: None,
                    $($field: Default::default(),)*
                }
            }
        }

        impl $name {
            /// Gives a body with no tint of its own the preset's colour, over a depth of `width` metres. A ruby is then
            /// as red at five millimetres as at a metre.
            pub(crate) fn with_preset_color(&self, width: f64) -> Self {
                let Preset(substance) = self.preset;
                let color = Color(substance.color);
                if self.tint != Color::WHITE || color == Color::WHITE {
                    return self.clone();
                }
                Self { tint: color, tint_depth: width, ..self.clone() }
            }

            /// Its dispersion law and its absorption.
            pub fn medium(&self) -> Medium {
                let Preset(substance) = self.preset;
                let abbe = if let Abbe::Given(abbe) = self.abbe { abbe } else { Some(substance.abbe) };
                Medium {
                    law: Cauchy::fit(self.ior.unwrap_or(substance.index), abbe),
                    extinction: extinction(self.tint.linear(), self.tint_depth),
                }
            }
        }
    };
}

dielectric! {
    /// A closed, faceted stone.
    Gem, "diamond",
    /// The most facets that a path meets inside the stone.
    #[serde(deserialize_with = "limits::bounces")]
    bounces: Option<u32>,
    /// The most neighbouring wavelengths that share one sequence of facets.
    #[serde(deserialize_with = "limits::wavelengths_per_path")]
    wavelengths_per_path: Option<u32>,
}

dielectric! {
    /// A body of any shape, closed or not.
    Glass, "N-BK7",
    /// From polished at 0 to frosted at 1.
    #[serde(deserialize_with = "limits::share")]
    roughness: f64,
    /// Stretches of path that are followed inside the body.
    #[serde(deserialize_with = "limits::segments")]
    segments: Option<u32>,
    /// How its surfaces and its surroundings are found.
    method: GlassMethod,
}

/// How rays find the surfaces of a glass body, and what lies round it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum GlassMethod {
    /// Rays start in image space, and go to the BVHs where the depth layers and the picture cannot answer.
    #[default]
    Auto,
    /// Only the depth layers and the picture so far are used.
    ImageSpace,
    /// Every surface after the first comes from the BVHs.
    Traced,
}

/// An entry of the catalogue, by its name in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub struct Preset(pub Substance);

impl TryFrom<String> for Preset {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        find_preset(&name, CLEAR_MEDIA.into_iter().chain(STONES), |substance| substance.name).map(Self)
    }
}

impl From<Preset> for &str {
    fn from(preset: Preset) -> Self {
        preset.0.name
    }
}

/// A number, `None` for no dispersion, or `()` for the preset's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Abbe {
    /// The preset gives it.
    OfPreset,
    /// The scene gives it, or turns dispersion off.
    Given(Option<f64>),
}

impl Numbers for Abbe {
    fn numbers(&self) -> Vec<f64> {
        if let Self::Given(abbe) = self { abbe.numbers() } else { Vec::new() }
    }
}

impl Serialize for Abbe {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Self::Given(abbe) = self { abbe.serialize(serializer) } else { serializer.serialize_unit() }
    }
}

impl<'de> Deserialize<'de> for Abbe {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(AbbeVisitor)
    }
}

struct AbbeVisitor;

impl<'de> Visitor<'de> for AbbeVisitor {
    type Value = Abbe;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an Abbe number, or None")
    }

    fn visit_none<E: Error>(self) -> Result<Abbe, E> {
        Ok(Abbe::Given(None))
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Abbe, D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_unit<E: Error>(self) -> Result<Abbe, E> {
        Ok(Abbe::OfPreset)
    }

    fn visit_f64<E: Error>(self, abbe: f64) -> Result<Abbe, E> {
        Ok(Abbe::Given(Some(abbe)))
    }

    fn visit_u64<E: Error>(self, abbe: u64) -> Result<Abbe, E> {
        self.visit_f64(abbe as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::physics::optics::{C_LINE_NM, D_LINE_NM, F_LINE_NM};
    use crate::scene::Scene;

    /// The index and the Abbe number.
    fn optics(fields: &str) -> [f64; 2] {
        let scene = Scene::parse(&format!("Scene(objects: [(material: Glass({fields}))])"), "test").unwrap();
        let Material::Glass(glass) = &scene.objects[0].material else { panic!() };
        let [f, d, c] = [F_LINE_NM, D_LINE_NM, C_LINE_NM].map(|nm| glass.medium().law.index(nm));
        [(d * 1e5).round() / 1e5, ((d - 1.0) / (f - c) * 100.0).round() / 100.0]
    }

    #[test]
    fn a_preset_fills_in_what_is_not_given() {
        assert_eq!(optics(""), [1.5168, 64.17]);
        assert_eq!(optics(r#"preset: "sf11""#), [1.78472, 25.76]);
        assert_eq!(optics(r#"ior: 1.7, preset: "SF11""#), [1.7, 25.76]);
        assert_eq!(optics(r#"preset: "F2", abbe: 20"#), [1.62004, 20.0]);
        assert_eq!(optics(r#"preset: "F2", abbe: None"#), [1.62004, f64::INFINITY]);
    }
}
