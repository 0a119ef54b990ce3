//! The cloud layers as they are drawn, once the controls for all the clouds have been applied to each.

use bytemuck::Zeroable;
use glam::FloatExt;

use super::bands::{Altitudes, Bands};
use crate::gpu::blocks::CloudLayers;
use crate::scene::{CloudLayer, Clouds};

/// Shaders keep each layer in one component of a `vec4`.
const MAX_LAYERS: usize = 4;

/// A layer that is switched on.
pub(super) struct ActiveLayer {
    /// Its index among the scene's layers, which is also its component in the shaders' vectors.
    pub index: usize,
    /// The scene's layer, after the cloud type and the precipitation have changed it.
    pub layer: CloudLayer,
    /// The extinction per metre of the rain under it, or zero.
    pub rain_extinction: f64,
    /// How far its top spreads into an anvil, as a share of its height.
    pub anvil: f64,
}

impl ActiveLayer {
    /// The cloud type applies to the layers that cast shadows. Anvils and rain belong to the tallest of those.
    pub fn all(clouds: &Clouds) -> Vec<Self> {
        const CLOUDBURST_EXTINCTION_PER_M: f64 = 1.5e-3;
        let indices: Vec<_> = (0..clouds.layers.len()).filter(|&index| clouds.layers[index].is_on()).collect();
        let casters = indices.iter().copied().filter(|&index| clouds.layers[index].shadow);
        let tallest = casters.max_by(|&a, &b| clouds.layers[a].height.total_cmp(&clouds.layers[b].height));

        let mut active_layers = Vec::new();
        for index in indices {
            let mut layer = clouds.layers[index];
            layer.height = clouds.height_of(&layer);
            if layer.shadow {
                layer.shape *= 0.4.lerp(1.0, clouds.cloud_type);
                layer.density *= 1.0 + clouds.precipitation;
            }
            let mut active = Self { index, layer, rain_extinction: 0.0, anvil: 0.0 };
            if tallest == Some(index) {
                active.anvil = clouds.anvil_bias;
                if clouds.coverage > 0.0 {
                    active.rain_extinction = CLOUDBURST_EXTINCTION_PER_M * clouds.precipitation;
                }
            }
            active_layers.push(active);
        }
        active_layers
    }

    pub fn has_rain(&self) -> bool {
        self.rain_extinction > 0.0
    }

    pub fn has_anvil(&self) -> bool {
        self.anvil > 0.0
    }

    /// The altitudes of its cloud.
    pub fn cloud_altitudes(&self) -> Altitudes {
        Altitudes { low: self.layer.altitude as f32, high: (self.layer.altitude + self.layer.height) as f32 }
    }

    /// The altitudes that rays must march. Rain takes them down to the ground.
    pub fn marched_altitudes(&self) -> Altitudes {
        let cloud = self.cloud_altitudes();
        if self.has_rain() { Altitudes { low: 0.0, ..cloud } } else { cloud }
    }

    /// The weather value below which the layer has no cloud at any height. This solves `coverage_at` of
    /// `glsl/clouds/density.glsl` for where the density starts, at the height where the layer is widest.
    fn min_weather(&self, coverage: f64) -> f64 {
        // These two are as in `glsl/clouds/model.glsl`.
        const LOWEST_WEATHER: f64 = -9.0;
        const MIN_RAIN_WEATHER: f64 = 0.45;
        let threshold = 1.0 - coverage / (1.0 - self.layer.coverage_width).max(1e-6);
        let for_cloud =
            if threshold > 0.0 { threshold.powf(self.layer.weather_exponent.recip()) } else { LOWEST_WEATHER };
        if self.has_rain() { for_cloud.min(MIN_RAIN_WEATHER) } else { for_cloud }
    }
}

/// Transposes the layers into the shaders' vectors. The drift of their weather is left for each frame to fill in.
pub(super) fn layer_uniforms(clouds: &Clouds, active_layers: &[ActiveLayer], bands: &Bands) -> CloudLayers {
    // A layer that is switched off lies out of reach, and has values that are safe to divide by and to raise to.
    const OUT_OF_REACH: [f32; MAX_LAYERS] = [1e9; MAX_LAYERS];
    const ONES: [f32; MAX_LAYERS] = [1.0; MAX_LAYERS];
    let mut uniforms = CloudLayers {
        base: OUT_OF_REACH,
        band_low: OUT_OF_REACH,
        band_high: OUT_OF_REACH,
        inverse_height: ONES,
        coverage_width: ONES,
        inverse_coverage_width: ONES,
        weather_exponent: ONES,
        bias: ONES,
        ..CloudLayers::zeroed()
    };
    for active in active_layers {
        let ActiveLayer { index, ref layer, .. } = *active;
        let band = bands.containing(active.marched_altitudes());
        let wind = clouds.wind.0 + layer.wind.0;
        uniforms.base[index] = layer.altitude as f32;
        uniforms.inverse_height[index] = layer.height.recip() as f32;
        uniforms.extinction[index] = (layer.density * (clouds.scattering + clouds.absorption)) as f32;
        uniforms.shape_amount[index] = layer.shape as f32;
        uniforms.detail_amount[index] = layer.detail as f32;
        uniforms.coverage_width[index] = layer.coverage_width as f32;
        uniforms.inverse_coverage_width[index] = layer.coverage_width.max(1e-4).recip() as f32;
        uniforms.weather_exponent[index] = layer.weather_exponent as f32;
        uniforms.bias[index] = layer.bias as f32;
        uniforms.profile_exponential[index] = layer.profile.exponential as f32;
        uniforms.profile_exponent[index] = layer.profile.exponent as f32;
        uniforms.profile_linear[index] = layer.profile.linear as f32;
        uniforms.profile_constant[index] = layer.profile.constant as f32;
        uniforms.casts_shadow[index] = layer.shadow.into();
        uniforms.rain_extinction[index] = active.rain_extinction as f32;
        uniforms.anvil[index] = active.anvil as f32;
        uniforms.min_weather[index] = active.min_weather(clouds.coverage) as f32;
        uniforms.band_low[index] = band.low;
        uniforms.band_high[index] = band.high;
        uniforms.wind_x[index] = wind.x as f32;
        uniforms.wind_z[index] = wind.z as f32;
    }
    uniforms
}
