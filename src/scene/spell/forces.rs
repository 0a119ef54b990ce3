//! What moves a particle after its launch. Curves run over its life.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Anchor;
use crate::scene::{Curve, Vector, limits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Forces {
    #[serde(deserialize_with = "limits::spell_signed")]
    pub gravity: Vector,
    /// An acceleration upwards, which can fade as a particle cools.
    #[serde(deserialize_with = "limits::signed_over_life")]
    pub buoyancy: Curve<f64>,
    /// The share of its velocity that a particle loses in a second.
    #[serde(deserialize_with = "limits::spell_positive")]
    pub drag: f64,
    /// The acceleration by curl noise.
    #[serde(deserialize_with = "limits::spell_positive")]
    pub curl: f64,
    #[serde(deserialize_with = "limits::spell_positive")]
    pub curl_frequency: f64,
    pub vortex: Option<Vortex>,
    pub attractor: Option<Attractor>,
    pub floor: Option<Collision>,
}

impl Default for Forces {
    fn default() -> Self {
        Self {
            gravity: Vector::default(),
            buoyancy: Curve::constant(0.0),
            drag: 0.0,
            curl: 0.0,
            curl_frequency: 1.0,
            vortex: None,
            attractor: None,
            floor: None,
        }
    }
}

/// Carries particles round an axis, whatever else they do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Vortex {
    /// Left out, it is the emitter's.
    pub anchor: Option<Anchor>,
    #[serde(deserialize_with = "limits::spell_signed")]
    pub offset: Vector,
    #[serde(deserialize_with = "limits::direction")]
    pub axis: Vector,
    /// Degrees a second, near the axis.
    #[serde(deserialize_with = "limits::signed_over_life")]
    pub spin: Curve<f64>,
    /// Here the spin has fallen to half.
    #[serde(deserialize_with = "limits::factor")]
    pub radius: f64,
}

impl Default for Vortex {
    fn default() -> Self {
        let (axis, spin) = (Vector(DVec3::Y), Curve::constant(360.0));
        Self { anchor: None, offset: Vector::default(), axis, spin, radius: 2.0 }
    }
}

/// Pulls towards a point, equally from any distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Attractor {
    /// Left out, it is the emitter's.
    pub anchor: Option<Anchor>,
    #[serde(deserialize_with = "limits::spell_signed")]
    pub offset: Vector,
    /// The acceleration. Below zero it repels.
    #[serde(deserialize_with = "limits::signed_over_life")]
    pub pull: Curve<f64>,
    /// Within this the pull fades to nothing.
    #[serde(deserialize_with = "limits::factor")]
    pub radius: f64,
    /// Particles die on coming within the radius.
    pub kill: bool,
}

impl Default for Attractor {
    fn default() -> Self {
        Self { anchor: None, offset: Vector::default(), pull: Curve::constant(10.0), radius: 0.2, kill: false }
    }
}

/// Collision with the scene's floor, or with the plane y = 0 if it has none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Collision {
    /// The coefficient of restitution.
    #[serde(deserialize_with = "limits::share")]
    pub bounce: f64,
    /// Coulomb's coefficient.
    #[serde(deserialize_with = "limits::coefficient")]
    pub friction: f64,
    /// Particles die on landing.
    pub kill: bool,
}

impl Default for Collision {
    fn default() -> Self {
        Self { bounce: 0.3, friction: 0.4, kill: false }
    }
}
