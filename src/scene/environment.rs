//! What surrounds the objects: the light from afar, and the floor.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::values::Rotation;
use super::{Color, Curve, Time, limits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Environment {
    Image(Panorama),
    Studio(Studio),
    Sky(Sky),
}

impl Environment {
    /// How it is turned at `time`, and how bright it is.
    pub fn placement(&self, time: Time) -> (DMat3, f64) {
        match self {
            Self::Image(Panorama { rotation, spin, intensity, .. })
            | Self::Studio(Studio { rotation, spin, intensity, .. }) => {
                (rotation.spun(spin * time.seconds()), *intensity)
            }
            Self::Sky(sky) => (DMat3::IDENTITY, sky.intensity),
        }
    }
}

/// The Earth's atmosphere, over land at height zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sky {
    /// Over the scene's clock.
    #[serde(deserialize_with = "limits::elevation")]
    pub sun_elevation: Curve<f64>,
    #[serde(deserialize_with = "limits::angle")]
    pub sun_azimuth: Curve<f64>,
    /// The aerosols, where 1 is the clearest day.
    #[serde(deserialize_with = "limits::haze")]
    pub haze: f64,
    pub ground: Color,
    #[serde(deserialize_with = "limits::sky_intensity")]
    pub intensity: f64,
}

impl Default for Sky {
    fn default() -> Self {
        let (sun_elevation, sun_azimuth) = (Curve::constant(40.0), Curve::constant(70.0));
        Self { sun_elevation, sun_azimuth, haze: 7.0, ground: Color(0x5c6448), intensity: 1.0 }
    }
}

impl Sky {
    pub fn sun_moves(&self) -> bool {
        self.sun_elevation.0.len() > 1 || self.sun_azimuth.0.len() > 1
    }

    /// The direction towards it.
    pub fn sun(&self, time: Time) -> DVec3 {
        super::sun::direction([&self.sun_elevation, &self.sun_azimuth], time)
    }
}

/// A latitude-longitude `.hdr` or `.exr` file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Panorama {
    pub path: PathBuf,
    #[serde(default, deserialize_with = "limits::angle")]
    pub rotation: Rotation,
    #[serde(default, deserialize_with = "limits::angle")]
    pub spin: f64,
    #[serde(default = "one", deserialize_with = "limits::intensity")]
    pub intensity: f64,
}

fn one() -> f64 {
    1.0
}

impl Panorama {
    pub fn new(path: PathBuf) -> Self {
        Self { path, rotation: Rotation::default(), spin: 0.0, intensity: 1.0 }
    }
}

/// Lamps in front of a vertical gradient.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Studio {
    pub zenith: Color,
    pub horizon: Color,
    pub nadir: Color,
    pub lamps: Vec<Lamp>,
    #[serde(deserialize_with = "limits::angle")]
    pub rotation: Rotation,
    #[serde(deserialize_with = "limits::angle")]
    pub spin: f64,
    #[serde(deserialize_with = "limits::intensity")]
    pub intensity: f64,
}

checked!(Studio);

impl Default for Studio {
    fn default() -> Self {
        Self {
            zenith: Color(0x787c86),
            horizon: Color(0x2c2f38),
            nadir: Color(0x14161c),
            lamps: jewellers_lamps(),
            rotation: Rotation::default(),
            spin: 0.0,
            intensity: 1.0,
        }
    }
}

impl Studio {
    fn check(&self) -> Result<()> {
        ensure!(self.lamps.len() <= limits::LAMPS, "a studio takes at most {} lamps", limits::LAMPS);
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lamp {
    pub shape: LampShape,
    /// Degrees from +Z towards +X.
    #[serde(deserialize_with = "limits::angle")]
    pub azimuth: f64,
    #[serde(deserialize_with = "limits::elevation")]
    pub elevation: f64,
    #[serde(deserialize_with = "limits::lamp_size")]
    pub width: f64,
    #[serde(deserialize_with = "limits::lamp_size")]
    pub height: f64,
    pub color: Color,
    #[serde(deserialize_with = "limits::intensity")]
    pub intensity: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LampShape {
    /// A rectangle with a crisp edge, brightest in the middle.
    Softbox,
    /// A pool of light with no edge.
    Spot,
}

impl Default for Lamp {
    fn default() -> Self {
        let (shape, color) = (LampShape::Softbox, Color::WHITE);
        Self { shape, azimuth: 0.0, elevation: 45.0, width: 30.0, height: 30.0, color, intensity: 4.0 }
    }
}

/// Broad sources give a stone brilliance, the dark between them gives it contrast, and small
/// hard ones give it fire, since a spectrum shows only where the source is narrower than its spread.
fn jewellers_lamps() -> Vec<Lamp> {
    let softbox = |(azimuth, elevation, width, height, color, intensity)| Lamp {
        shape: LampShape::Softbox,
        azimuth,
        elevation,
        width,
        height,
        color: Color(color),
        intensity,
    };
    let softboxes = [
        (-50.0, 48.0, 44.0, 34.0, 0xfffaf2, 3.2),
        (62.0, 38.0, 22.0, 46.0, 0xeef4ff, 2.4),
        (170.0, 58.0, 50.0, 22.0, 0xffffff, 1.6),
        (10.0, 76.0, 30.0, 14.0, 0xffffff, 3.0),
        (-115.0, 20.0, 10.0, 44.0, 0xe6efff, 3.5),
        (122.0, 18.0, 10.0, 40.0, 0xfff1e0, 3.0),
        (-8.0, 8.0, 60.0, 12.0, 0xffffff, 1.2),
    ];
    // Spaced by the golden angle, so that no two line up in a stone's symmetry.
    let spots = (0..28).map(|index| Lamp {
        shape: LampShape::Spot,
        azimuth: (f64::from(index) * 137.5 + 25.0) % 360.0,
        elevation: (0.15 + 0.029 * f64::from(index)).asin().to_degrees().round(),
        width: 2.0,
        height: 2.0,
        color: Color::WHITE,
        intensity: 40.0,
    });
    softboxes.into_iter().map(softbox).chain(spots).collect()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Floor {
    None,
    Flagstones(Flagstones),
    Mirror(Mirror),
}

impl Floor {
    /// Zero if there is none.
    pub fn height(&self) -> f64 {
        match self {
            Self::None => 0.0,
            Self::Flagstones(Flagstones { height, .. }) | Self::Mirror(Mirror { height, .. }) => *height,
        }
    }
}

/// An endless polished plane. By default it is black acrylic, as under a product photograph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mirror {
    #[serde(deserialize_with = "limits::coordinate")]
    pub height: f64,
    /// What it reflects from straight above.
    pub color: Color,
}

impl Default for Mirror {
    fn default() -> Self {
        Self { height: 0.0, color: Color(0x383838) }
    }
}

/// An endless paved plane, lit by the environment and by spells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Flagstones {
    #[serde(deserialize_with = "limits::coordinate")]
    pub height: f64,
    pub color: Color,
    #[serde(deserialize_with = "limits::share")]
    pub roughness: f64,
    #[serde(deserialize_with = "limits::length")]
    pub stone_size: f64,
    /// The distance at which the floor has mostly faded into the horizon.
    #[serde(deserialize_with = "limits::length")]
    pub fade: f64,
}

impl Default for Flagstones {
    fn default() -> Self {
        Self { height: 0.0, color: Color(0x77736e), roughness: 0.5, stone_size: 0.8, fade: 30.0 }
    }
}
