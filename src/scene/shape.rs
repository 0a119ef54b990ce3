//! Where an object's triangles come from.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::limits;
use super::surfaces::controls;
pub use crate::geometry::frames::Moulding;

/// Generated shapes reach about one metre from the origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MeshSource {
    File(PathBuf),
    Brilliant(Brilliant),
    Emerald,
    Princess,
    Star,
    Cube,
    Sphere,
    Prism,
    Lathe(Lathe),
    Plane(Plane),
    Globe(Globe),
    Boulder(Boulder),
    Island(Island),
    Frame(Frame),
    Voxels(Voxels),
    Card(Card),
    Flower(Flower),
}

controls! {
    /// It faces +Z, and has round corners.
    Card {
        width: f64 = 4.3 => "limits::factor",
        height: f64 = 6.45 => "limits::factor",
        thickness: f64 = 0.065 => "limits::factor",
    }
}

controls! {
    /// As turned out of a jelly mould. It stands on the origin.
    Flower {
        petals: u32 = 6 => "limits::petals",
    }
}

controls! {
    /// Level, and two metres on a side.
    Plane {
        /// Along a side.
        cells: u32 = 1 => "limits::cells",
    }
}

controls! {
    /// A sphere whose triangles are all of about one size.
    Globe {
        /// Along a quarter of its equator.
        cells: u32 = 64 => "limits::voxels",
    }
}

controls! {
    Boulder {
        seed: u32 = 0,
        cells: u32 = 16 => "limits::voxels",
    }
}

controls! {
    Island {
        seed: u32 = 0,
        cells: u32 = 160 => "limits::cells",
    }
}

controls! {
    /// A picture frame that faces +Z.
    Frame {
        /// Of the opening.
        width: f64 = 0.6 => "limits::factor",
        height: f64 = 0.8 => "limits::factor",
        /// The width of the moulding.
        rail: f64 = 0.1 => "limits::factor",
        moulding: Moulding = Moulding::Ogee,
    }
}

controls! {
    /// A landscape in blocks of one metre.
    Voxels {
        seed: u32 = 0,
        size: u32 = 96 => "limits::voxels",
        height: u32 = 36 => "limits::voxels",
    }
}

impl fmt::Display for MeshSource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => write!(f, "the mesh {}", path.display()),
            Self::Lathe(_) => f.write_str("the lathed shape"),
            shape => write!(f, "{shape:?}"),
        }
    }
}

/// The defaults are the proportions of Tolkowsky 1919, "Diamond Design".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Brilliant {
    /// Corner to corner, as a share of the diameter.
    #[serde(deserialize_with = "limits::table")]
    pub table: f64,
    #[serde(deserialize_with = "limits::crown")]
    pub crown: f64,
    #[serde(deserialize_with = "limits::pavilion")]
    pub pavilion: f64,
}

impl Default for Brilliant {
    fn default() -> Self {
        Self { table: 0.53, crown: 34.5, pavilion: 40.75 }
    }
}

/// A profile turned round the vertical.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Lathe {
    /// Pairs of radius and height, whose corners are rounded off.
    #[serde(deserialize_with = "limits::coordinate")]
    pub profile: Vec<(f64, f64)>,
    #[serde(deserialize_with = "limits::flutes")]
    pub flutes: u32,
    /// As a share of the radius.
    #[serde(deserialize_with = "limits::flute_depth")]
    pub flute_depth: f64,
    /// Degrees that the flutes turn by, from the lowest point to the highest.
    #[serde(deserialize_with = "limits::twist")]
    pub twist: f64,
}

checked!(Lathe);

impl Default for Lathe {
    fn default() -> Self {
        let profile = vec![(0.0, -1.0), (0.75, -1.0), (0.75, 0.0), (0.3, 1.0), (0.0, 1.0)];
        Self { profile, flutes: 0, flute_depth: 0.1, twist: 0.0 }
    }
}

impl Lathe {
    fn check(&self) -> Result<()> {
        const MOST: usize = limits::PROFILE_POINTS;
        ensure!((2..=MOST).contains(&self.profile.len()), "a profile takes from 2 to {MOST} points");
        ensure!(self.profile.iter().all(|point| point.0 >= 0.0), "a profile's radii cannot be negative");
        Ok(())
    }
}
