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

    /// Solves `coverage_at` of `glsl/clouds/density.glsl` for the weather at which cloud can start. Where the noise is
    /// sure to erode it, the density must first pass `eroded_density`.
    fn clearance(&self, coverage: f64, eroded_density: f64) -> Clearance {
        // These two are as in `glsl/clouds/model.glsl`.
        const LOWEST_WEATHER: f64 = -9.0;
        const MIN_RAIN_WEATHER: f64 = 0.45;
        let layer = &self.layer;
        let weather_share = (1.0 - layer.coverage_width).max(1e-6);
        let narrowing = coverage / weather_share;
        let min_weather = 1.0 - narrowing + eroded_density * layer.detail * layer.coverage_width / weather_share;

        // Rain, an anvil and an exponent each change how the weather that is needed follows the height.
        let is_plain = !self.has_rain() && !self.has_anvil() && layer.weather_exponent == 1.0;
        if is_plain {
            // Negative weather gives the same cloud as none, which matters once none is enough.
            let weather_floor = if min_weather > 0.0 { LOWEST_WEATHER } else { 0.0 };
            return Clearance { min_weather, narrowing, weather_floor };
        }
        let for_cloud =
            if min_weather > 0.0 { min_weather.powf(layer.weather_exponent.recip()) } else { LOWEST_WEATHER };
        let min_weather = if self.has_rain() { for_cloud.min(MIN_RAIN_WEATHER) } else { for_cloud };
        Clearance { min_weather, narrowing: 0.0, weather_floor: LOWEST_WEATHER }
    }

    /// The height fraction at which the height scale, 1 - (2 fraction^bias - 1)^2, has its peak.
    fn widest_fraction(&self) -> f64 {
        0.5f64.powf(self.layer.bias.recip())
    }

    /// The steepest that the height scale falls above its peak, per unit of height fraction.
    fn max_narrowing_slope(&self) -> f64 {
        let bias = self.layer.bias;
        // In terms of x = fraction^bias, the slope is 4 bias (2 x - 1) x^(1 - 1 / bias). It is greatest at this x.
        let steepest = if bias < 1.0 / 3.0 { (1.0 - bias) / (2.0 - 4.0 * bias) } else { 1.0 };
        4.0 * bias * (2.0 * steepest - 1.0) * steepest.powf(1.0 - bias.recip())
    }
}

/// The fields of the same names in `CloudLayers` of `glsl/clouds/model.glsl`, for one layer.
struct Clearance {
    min_weather: f64,
    narrowing: f64,
    weather_floor: f64,
}

/// Transposes the layers into the shaders' vectors. The drift of their weather is left for each frame to fill in.
pub(super) fn layer_uniforms(
    clouds: &Clouds,
    active_layers: &[ActiveLayer],
    bands: &Bands,
    has_detail: bool,
) -> CloudLayers {
    // Without the detail noise, `medium_at` of `glsl/clouds/density.glsl` erodes at least this much everywhere.
    let eroded_density = if has_detail { 0.0 } else { 0.056 };
    // A layer that is switched off lies out of reach, and has values that are safe to divide by and to raise to.
    const OUT_OF_REACH: [f32; MAX_LAYERS] = [1e9; MAX_LAYERS];
    const ONES: [f32; MAX_LAYERS] = [1.0; MAX_LAYERS];
    let mut uniforms = CloudLayers {
        base: OUT_OF_REACH,
        lowest: OUT_OF_REACH,
        highest: OUT_OF_REACH,
        band_start: OUT_OF_REACH,
        inverse_height: ONES,
        coverage_width: ONES,
        inverse_coverage_width: ONES,
        weather_exponent: ONES,
        bias: ONES,
        ..CloudLayers::zeroed()
    };
    for active in active_layers {
        let ActiveLayer { index, ref layer, .. } = *active;
        let altitudes = active.marched_altitudes();
        let clearance = active.clearance(clouds.coverage, eroded_density);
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
        uniforms.min_weather[index] = clearance.min_weather as f32;
        uniforms.narrowing[index] = clearance.narrowing as f32;
        uniforms.weather_floor[index] = clearance.weather_floor as f32;
        uniforms.widest_fraction[index] = active.widest_fraction() as f32;
        uniforms.narrowing_per_metre[index] =
            (clearance.narrowing * active.max_narrowing_slope() / layer.height) as f32;
        uniforms.lowest[index] = altitudes.low;
        uniforms.highest[index] = altitudes.high;
        uniforms.band_start[index] = bands.start_of(bands.index_of(altitudes));
        uniforms.wind_x[index] = wind.x as f32;
        uniforms.wind_z[index] = wind.z as f32;
    }
    uniforms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_narrowing_slope_is_that_of_the_height_scale_where_it_falls_fastest() {
        for bias in [0.1, 0.25, 0.35, 1.0, 3.0] {
            let clouds = Clouds { layers: vec![CloudLayer { bias, ..CloudLayer::default() }], ..Clouds::default() };
            let active = &ActiveLayer::all(&clouds)[0];
            let scale = |step: i32| 1.0 - (2.0 * (f64::from(step) / 1e5).powf(bias) - 1.0).powi(2);
            let steepest = (0..100_000).map(|step| 1e5 * (scale(step) - scale(step + 1))).fold(0.0, f64::max);
            assert!((steepest / active.max_narrowing_slope() - 1.0).abs() < 1e-3, "{bias}: {steepest}");
        }
    }
}
