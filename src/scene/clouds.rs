//! Volumetric clouds. `docs/sky.md` is the reference.

use anyhow::{Result, ensure};
use glam::{DVec3, FloatExt};
use serde::{Deserialize, Serialize};

use super::{Vector, limits};

/// Volumetric clouds. A weather map says where each layer has cloud. Shape noise erodes that into masses, and detail
/// noise erodes their edges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Clouds {
    /// How much cloud there is, from 0 to 1. It lowers the threshold that the weather map must pass.
    #[serde(deserialize_with = "limits::share")]
    pub coverage: f64,
    /// The form of the layers that cast shadows, from flat stratus at 0 to cumulus at 1.
    #[serde(deserialize_with = "limits::share")]
    pub cloud_type: f64,
    /// Thickens the layers that cast shadows, and makes rain fall from the tallest. It runs from 0 to 1.
    #[serde(deserialize_with = "limits::share")]
    pub precipitation: f64,
    /// How far the top of the tallest layer spreads downwind, as a share of its own height.
    #[serde(deserialize_with = "limits::share")]
    pub anvil_bias: f64,
    /// The layers of cloud. There may be four, and they may overlap.
    pub layers: Vec<CloudLayer>,

    /// The wind that carries all the clouds, in metres a second. Only its level part counts.
    #[serde(deserialize_with = "limits::wind")]
    pub wind: Vector,
    /// The shape noise's own motion through that air, in metres a second.
    #[serde(deserialize_with = "limits::wind")]
    pub shape_wind: Vector,
    /// The detail noise's own motion through that air, in metres a second.
    #[serde(deserialize_with = "limits::wind")]
    pub detail_wind: Vector,
    /// The turbulence's own motion through that air, in metres a second.
    #[serde(deserialize_with = "limits::wind")]
    pub turbulence_wind: Vector,
    /// Where the weather map stands at time 0, in metres. Move it to choose the clouds in view.
    #[serde(deserialize_with = "limits::coordinate")]
    pub offset: Vector,

    /// The distance at which the weather map repeats, in metres.
    #[serde(deserialize_with = "limits::tile")]
    pub weather_size: f64,
    /// The distance at which the shape noise repeats, in metres.
    #[serde(deserialize_with = "limits::tile")]
    pub shape_size: f64,
    /// The distance at which the detail noise repeats, in metres.
    #[serde(deserialize_with = "limits::tile")]
    pub detail_size: f64,
    /// How far curl noise tears the clouds' bases aside, in metres.
    #[serde(deserialize_with = "limits::altitude")]
    pub turbulence: f64,
    /// The factor that turns a layer's density into its scattering coefficient.
    #[serde(deserialize_with = "limits::coefficient")]
    pub scattering: f64,
    /// The factor that turns a layer's density into its absorption coefficient.
    #[serde(deserialize_with = "limits::coefficient")]
    pub absorption: f64,

    /// The greatest number of steps along a view ray. Left out, the quality sets it.
    #[serde(deserialize_with = "limits::cloud_steps")]
    pub steps: Option<u32>,
    /// The number of steps towards the sun from each lit sample. Left out, the quality sets it.
    #[serde(deserialize_with = "limits::sun_steps")]
    pub sun_steps: Option<u32>,
    /// The base length of a step along a view ray, in metres. Steps grow with distance. Left out, the quality sets it.
    #[serde(deserialize_with = "limits::cloud_step")]
    pub step: Option<f64>,
    /// The longest step through clear weather, in metres. At 0, clear weather is marched like the rest.
    #[serde(deserialize_with = "limits::altitude")]
    pub leap: f64,

    /// Whether every pixel is marched in every frame. Otherwise one in each 4 × 4 is, and the rest are reprojected.
    pub full_resolution: bool,
    /// The weight of earlier frames in the temporal blend. A higher one is smoother, and slower to follow change.
    #[serde(deserialize_with = "limits::history_weight")]
    pub history_weight: f64,
    /// The share by which the distance to a surface may change before the history there is dropped.
    #[serde(deserialize_with = "limits::share")]
    pub disocclusion: f64,
    /// The shadows that the clouds cast.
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
    /// Whether any layer reaches into the range between these altitudes, in metres.
    pub fn lie_between(&self, low: f64, high: f64) -> bool {
        let mut layers = self.layers.iter().filter(|layer| layer.is_on());
        layers.any(|layer| layer.altitude < high && layer.altitude + self.height_of(layer) > low)
    }

    /// A layer's depth as it is drawn, in metres. `cloud_type` flattens the layers that cast shadows.
    pub fn height_of(&self, layer: &CloudLayer) -> f64 {
        if layer.shadow { layer.height * 0.25.lerp(1.0, self.cloud_type) } else { layer.height }
    }

    fn check(&self) -> Result<()> {
        ensure!(self.layers.len() <= 4, "clouds take at most 4 layers");
        Ok(())
    }
}

/// One layer of cloud, which is a shell round the planet.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CloudLayer {
    /// The channel of the weather map that says where this layer has cloud.
    pub channel: Channel,
    /// The height of the layer's base above the ground, in metres.
    #[serde(deserialize_with = "limits::altitude")]
    pub altitude: f64,
    /// The layer's depth from its base to its top, in metres. Under one metre, the layer is off.
    #[serde(deserialize_with = "limits::altitude")]
    pub height: f64,
    /// The cloud's extinction, per metre. At 0, the layer is off.
    #[serde(deserialize_with = "limits::share")]
    pub density: f64,
    /// How much the shape noise erodes the layer, from 0 to 1.
    #[serde(deserialize_with = "limits::share")]
    pub shape: f64,
    /// How much the detail noise erodes the layer, from 0 to 1.
    #[serde(deserialize_with = "limits::share")]
    pub detail: f64,
    /// How softly the weather map passes the coverage threshold, from 0 to 1.
    #[serde(deserialize_with = "limits::share")]
    pub coverage_width: f64,
    /// The power that the weather map is raised to, which sets its contrast.
    #[serde(deserialize_with = "limits::exponent")]
    pub weather_exponent: f64,
    /// Where in the layer's height a cloud is widest. Below 1, it is widest low down.
    #[serde(deserialize_with = "limits::exponent")]
    pub bias: f64,
    /// How the density changes from the base to the top.
    pub profile: DensityProfile,
    /// The motion of this layer's weather, in metres a second. It adds to the wind of all the clouds.
    #[serde(deserialize_with = "limits::wind")]
    pub wind: Vector,
    /// Whether the layer casts shadows.
    pub shadow: bool,
}

impl CloudLayer {
    /// Whether the layer is drawn. One that is under a metre deep, or has no density, is not.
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

/// A channel of the weather map. Each holds another pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Channel {
    /// The red channel holds small cells.
    R,
    /// The green channel holds large cells.
    G,
    /// The blue channel holds streaks.
    B,
    /// The alpha channel holds an unbroken sheet.
    A,
}

/// A factor on a layer's density: exponential × e^(exponent × h) + linear × h + constant, where h runs from 0 at the
/// base to 1 at the top.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DensityProfile {
    /// The weight of the exponential term.
    #[serde(deserialize_with = "limits::profile_term")]
    pub exponential: f64,
    /// How fast the exponential term grows with height. A negative one makes it fall.
    #[serde(deserialize_with = "limits::profile_term")]
    pub exponent: f64,
    /// The weight of the term that is proportional to height.
    #[serde(deserialize_with = "limits::profile_term")]
    pub linear: f64,
    /// The term that is the same at every height.
    #[serde(deserialize_with = "limits::profile_term")]
    pub constant: f64,
}

impl Default for DensityProfile {
    fn default() -> Self {
        Self { exponential: 0.0, exponent: 0.0, linear: 0.75, constant: 0.25 }
    }
}

/// The clouds' cascaded shadow map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CloudShadows {
    /// The side of the widest cascade, in metres. It grows when the camera is high up.
    #[serde(deserialize_with = "limits::tile")]
    pub extent: f64,
    /// The side of each cascade, in texels. Left out, it follows the quality and the size of the picture.
    #[serde(deserialize_with = "limits::shadow_resolution")]
    pub resolution: Option<u32>,
    /// How many times a second the map is renewed. The sky's LUTs and its environment map keep the same pace. Left out,
    /// the quality sets it.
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
