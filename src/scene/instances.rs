//! Many copies of one opaque object, each with some state of its own.

use glam::{DAffine3, DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::surfaces::controls;
use super::values::{Rotation, Scale};
use super::{Color, Span, Vector, limits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Instances {
    List(Vec<Instance>),
    Scatter(Scatter),
}

impl Instances {
    pub fn count(&self) -> usize {
        match self {
            Self::List(list) => list.len(),
            Self::Scatter(scatter) => scatter.count as usize,
        }
    }
}

controls! {
    /// It is placed in its object's coordinates.
    Instance {
        position: Vector = Vector::default() => "limits::coordinate",
        rotation: Rotation = Rotation::default() => "limits::angle",
        scale: Scale = Scale(DVec3::ONE) => "limits::instance_scale",
        /// Multiplies the material's colour.
        tint: Color = Color::WHITE,
        accent: bool = false,
        /// When debris starts to dissolve.
        removal: Option<f64> = None => "limits::seconds",
    }
}

impl Instance {
    pub fn transform(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.rotation.spun(0.0) * DMat3::from_diagonal(self.scale.0), self.position.0)
    }
}

controls! {
    /// Instances at random over another object's mesh, as it stands at time 0.
    Scatter {
        /// The index of that object.
        on: u32 = 0,
        count: u32 = 100 => "limits::instances",
        seed: u32 = 0,
        /// Small ones are the commonest.
        scale: Span = Span(1.0, 1.0) => "limits::length",
        /// Heights in the world.
        height: Span = Span(-1e9, 1e9) => "limits::coordinate",
        /// Degrees from level.
        slope: Span = Span(0.0, 60.0) => "limits::half_turn",
        /// They keep within `radius` of `around`.
        around: Vector = Vector::default() => "limits::coordinate",
        radius: f64 = 1e9 => "limits::length",
        /// Degrees that each may lean by.
        tilt: f64 = 0.0 => "limits::half_turn",
        /// Each takes a tint between white and this.
        tint: Color = Color::WHITE,
        /// The share that has an accent.
        accent: f64 = 0.0 => "limits::share",
        removal: Option<Span> = None => "limits::seconds",
    }
}
