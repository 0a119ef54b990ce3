//! Volumetric clouds. `docs/sky.md` is the reference.

use anyhow::{Result, ensure};
use glam::{DVec3, FloatExt};
use serde::{Deserialize, Serialize};

use super::{Vector, limits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Clouds {
    #[serde(deserialize_with = "limits::share")]
    pub coverage: f64,
    /// From flat stratus at 0 to cumulus at 1.
    #[serde(deserialize_with = "limits::share")]
    pub cloud_type: f64,
    #[serde(deserialize_with = "limits::share")]
    pub precipitation: f64,
    #[serde(deserialize_with = "limits::share")]
    pub anvil_bias: f64,
    pub layers: Vec<CloudLayer>,

    /// Carries everything. Only its level part counts.
    #[serde(deserialize_with = "limits::wind")]
    pub wind: Vector,
    /// Each field's own motion through that air.
    #[serde(deserialize_with = "limits::wind")]
    pub shape_wind: Vector,
    #[serde(deserialize_with = "limits::wind")]
    pub detail_wind: Vector,
    #[serde(deserialize_with = "limits::wind")]
    pub turbulence_wind: Vector,
    /// Where the weather stands at time 0.
    #[serde(deserialize_with = "limits::coordinate")]
    pub offset: Vector,

    /// The distances at which the fields repeat.
    #[serde(deserialize_with = "limits::tile")]
    pub weather_size: f64,
    #[serde(deserialize_with = "limits::tile")]
    pub shape_size: f64,
    #[serde(deserialize_with = "limits::tile")]
    pub detail_size: f64,
    #[serde(deserialize_with = "limits::altitude")]
    pub turbulence: f64,
    #[serde(deserialize_with = "limits::coefficient")]
    pub scattering: f64,
    #[serde(deserialize_with = "limits::coefficient")]
    pub absorption: f64,

    /// The quality sets the budgets that are left out.
    #[serde(deserialize_with = "limits::cloud_steps")]
    pub steps: Option<u32>,
    #[serde(deserialize_with = "limits::sun_steps")]
    pub sun_steps: Option<u32>,
    #[serde(deserialize_with = "limits::cloud_step")]
    pub step: Option<f64>,
    /// The farthest that one step may go through clear weather.
    #[serde(deserialize_with = "limits::altitude")]
    pub leap: f64,

    pub full_resolution: bool,
    #[serde(deserialize_with = "limits::history_weight")]
    pub history_weight: f64,
    /// The share by which the distance to a surface may change before the history there is dropped.
    #[serde(deserialize_with = "limits::share")]
    pub disocclusion: f64,
    pub shadows: CloudShadows,
}

checked!(Clouds);

impl Default for Clouds {
    fn default() -> Self {
        let low = CloudLayer::default();
        let middle =
            CloudLayer { channel: Channel::G, altitude: 1000.0, height: 1200.0, wind: Vector(DVec3::X), ..low };
        let high = CloudLayer {
            channel: Channel::B,
            altitude: 7500.0,
            height: 500.0,
            density: 0.003,
            shape: 0.4,
            detail: 0.0,
            coverage_width: 0.5,
            shadow: false,
            wind: Vector(DVec3::new(12.0, 0.0, -5.0)),
            ..low
        };
        Self {
            coverage: 0.3,
            cloud_type: 1.0,
            precipitation: 0.0,
            anvil_bias: 0.0,
            layers: vec![low, middle, high],
            wind: Vector(DVec3::new(8.0, 0.0, 3.0)),
            shape_wind: Vector(DVec3::Y * 1.5),
            detail_wind: Vector(DVec3::Y * 2.0),
            turbulence_wind: Vector::default(),
            offset: Vector::default(),
            weather_size: 100e3,
            shape_size: 1.0 / 0.0003,
            detail_size: 1.0 / 0.006,
            turbulence: 350.0,
            scattering: 1.0,
            absorption: 0.0,
            steps: None,
            sun_steps: None,
            step: None,
            leap: 4000.0,
            full_resolution: false,
            history_weight: 0.9,
            disocclusion: 0.25,
            shadows: CloudShadows::default(),
        }
    }
}

impl Clouds {
    /// Whether any layer reaches into these altitudes.
    pub fn lie_between(&self, low: f64, high: f64) -> bool {
        let mut layers = self.layers.iter().filter(|layer| layer.is_on());
        layers.any(|layer| layer.altitude < high && layer.altitude + self.height_of(layer) > low)
    }

    /// The height at which a layer is drawn. `cloud_type` flattens those that cast shadows.
    pub fn height_of(&self, layer: &CloudLayer) -> f64 {
        if layer.shadow { layer.height * 0.25.lerp(1.0, self.cloud_type) } else { layer.height }
    }

    fn check(&self) -> Result<()> {
        ensure!(self.layers.len() <= 4, "clouds take at most 4 layers");
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CloudLayer {
    pub channel: Channel,
    #[serde(deserialize_with = "limits::altitude")]
    pub altitude: f64,
    #[serde(deserialize_with = "limits::altitude")]
    pub height: f64,
    /// Per metre.
    #[serde(deserialize_with = "limits::share")]
    pub density: f64,
    /// How much each field wears it away.
    #[serde(deserialize_with = "limits::share")]
    pub shape: f64,
    #[serde(deserialize_with = "limits::share")]
    pub detail: f64,
    #[serde(deserialize_with = "limits::share")]
    pub coverage_width: f64,
    #[serde(deserialize_with = "limits::exponent")]
    pub weather_exponent: f64,
    /// Below 1, it is widest low down.
    #[serde(deserialize_with = "limits::exponent")]
    pub bias: f64,
    pub profile: DensityProfile,
    /// Its own, beside that of all the clouds.
    #[serde(deserialize_with = "limits::wind")]
    pub wind: Vector,
    pub shadow: bool,
}

impl CloudLayer {
    /// A layer that is under a metre high, or has no density, is switched off.
    pub fn is_on(&self) -> bool {
        self.height >= 1.0 && self.density > 0.0
    }
}

impl Default for CloudLayer {
    fn default() -> Self {
        Self {
            channel: Channel::R,
            altitude: 750.0,
            height: 650.0,
            density: 0.2,
            shape: 1.0,
            detail: 1.0,
            coverage_width: 0.6,
            weather_exponent: 1.0,
            bias: 0.35,
            profile: DensityProfile::default(),
            wind: Vector::default(),
            shadow: true,
        }
    }
}

/// Of the weather: small cells, large cells, streaks, and an unbroken sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Channel {
    R,
    G,
    B,
    A,
}

/// exponential × e^(exponent × h) + linear × h + constant, where h runs from 0 at the base to 1 at the top.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DensityProfile {
    #[serde(deserialize_with = "limits::profile_term")]
    pub exponential: f64,
    #[serde(deserialize_with = "limits::profile_term")]
    pub exponent: f64,
    #[serde(deserialize_with = "limits::profile_term")]
    pub linear: f64,
    #[serde(deserialize_with = "limits::profile_term")]
    pub constant: f64,
}

impl Default for DensityProfile {
    fn default() -> Self {
        Self { exponential: 0.0, exponent: 0.0, linear: 0.75, constant: 0.25 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CloudShadows {
    /// The side of the widest cascade.
    #[serde(deserialize_with = "limits::tile")]
    pub extent: f64,
    #[serde(deserialize_with = "limits::shadow_resolution")]
    pub resolution: Option<u32>,
    /// Times a second. The sky's tables and the panorama keep the same pace.
    #[serde(deserialize_with = "limits::update_rate")]
    pub update_rate: Option<f64>,
}

impl Default for CloudShadows {
    fn default() -> Self {
        Self { extent: 160e3, resolution: None, update_rate: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clouds_lie_only_where_a_layer_is_drawn() {
        let layer = CloudLayer { altitude: 1000.0, height: 400.0, ..CloudLayer::default() };
        let of = |layer, cloud_type| Clouds { layers: vec![layer], cloud_type, ..Clouds::default() };
        assert!(of(layer, 1.0).lie_between(1200.0, 2000.0));
        assert!(of(layer, 0.0).lie_between(1090.0, 2000.0));
        assert!(!of(layer, 0.0).lie_between(1110.0, 2000.0));
        assert!(!of(CloudLayer { height: 0.5, ..layer }, 1.0).lie_between(0.0, 2000.0));
        assert!(!of(CloudLayer { density: 0.0, ..layer }, 1.0).lie_between(0.0, 2000.0));
    }
}
