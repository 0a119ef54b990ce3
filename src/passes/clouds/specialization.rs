//! The specialization constants of `glsl/clouds/model.glsl`, which says what each does. A feature that the quality
//! tier leaves out, or that the scene does not use, is not compiled.

use super::bands::Bands;
use super::layers::ActiveLayer;
use crate::gpu::Constants;
use crate::scene::{Clouds, Quality};

#[derive(Clone, Copy)]
pub(super) struct Specialization {
    /// This counts up to the last layer that is switched on.
    layer_count: u32,
    /// This counts up to the last layer that casts a shadow.
    shadow_layer_count: u32,
    weather_channels: u32,
    weather_reads: u32,
    pub sun_steps: u32,
    pub has_detail: bool,
    has_close_detail: bool,
    has_turbulence: bool,
    has_light_shafts: bool,
    has_local_sunlight: bool,
    has_ambient_occlusion: bool,
    has_rain: bool,
    has_anvils: bool,
    has_exponents: bool,
    pub has_occluders: bool,
}

impl Specialization {
    pub fn new(clouds: &Clouds, layers: &[ActiveLayer], bands: &Bands, quality: Quality, has_occluders: bool) -> Self {
        let mut weather_channels = 0;
        for (index, layer) in clouds.layers.iter().enumerate() {
            weather_channels |= (layer.channel as u32) << (2 * index);
        }
        // The first layer of each band takes the first read, the second the next, and so on.
        let mut weather_reads = 0;
        let mut reads_in_band = [0; 4];
        for active in layers {
            let reads = &mut reads_in_band[bands.index_of(active.marched_altitudes())];
            weather_reads |= *reads << (2 * active.index);
            *reads += 1;
        }
        let count_through = |last: Option<&ActiveLayer>| last.map_or(0, |last| last.index as u32 + 1);
        let has_exponents =
            |active: &ActiveLayer| active.layer.weather_exponent != 1.0 || active.layer.profile.exponential != 0.0;
        Self {
            layer_count: count_through(layers.last()),
            shadow_layer_count: count_through(layers.iter().rfind(|active| active.layer.shadow)),
            weather_channels,
            weather_reads,
            sun_steps: clouds.sun_steps.unwrap_or(quality.pick([1, 2, 4, 6])),
            has_detail: quality >= Quality::Medium,
            has_close_detail: quality >= Quality::High,
            has_turbulence: quality >= Quality::High && clouds.turbulence > 0.0,
            has_light_shafts: quality >= Quality::High,
            has_local_sunlight: quality >= Quality::High,
            has_ambient_occlusion: quality >= Quality::Medium,
            has_rain: layers.iter().any(ActiveLayer::has_rain),
            has_anvils: layers.iter().any(ActiveLayer::has_anvil),
            has_exponents: layers.iter().any(has_exponents),
            has_occluders,
        }
    }

    /// The variant for the environment map, whose texels are too wide to show fine features.
    pub fn coarse(self) -> Self {
        Self {
            has_detail: false,
            has_close_detail: false,
            has_turbulence: false,
            has_light_shafts: false,
            sun_steps: self.sun_steps.min(2),
            ..self
        }
    }

    /// The variant for the shadow map. It is coarse too, and leaves out the rain and the layers that cast no shadow.
    /// Its rays leap from one band into the next, and so need every layer's weather everywhere.
    pub fn for_shadows(self) -> Self {
        Self { layer_count: self.shadow_layer_count, has_rain: false, sun_steps: 1, ..self.coarse().with_all_weather() }
    }

    /// The variant that reads the weather map for each layer, even outside that layer's band.
    pub fn with_all_weather(self) -> Self {
        Self { weather_reads: 0b11_10_01_00, ..self }
    }

    pub fn constants(self) -> Constants {
        Constants::default()
            .offering("LAYER_COUNT", self.layer_count)
            .offering("WEATHER_CHANNELS", self.weather_channels)
            .offering("WEATHER_READS", self.weather_reads)
            .offering("SUN_STEPS", self.sun_steps)
            .offering("HAS_DETAIL", self.has_detail)
            .offering("HAS_CLOSE_DETAIL", self.has_close_detail)
            .offering("HAS_TURBULENCE", self.has_turbulence)
            .offering("HAS_LIGHT_SHAFTS", self.has_light_shafts)
            .offering("HAS_LOCAL_SUNLIGHT", self.has_local_sunlight)
            .offering("HAS_AMBIENT_OCCLUSION", self.has_ambient_occlusion)
            .offering("HAS_RAIN", self.has_rain)
            .offering("HAS_ANVILS", self.has_anvils)
            .offering("HAS_EXPONENTS", self.has_exponents)
            .offering("HAS_OCCLUDERS", self.has_occluders)
    }
}
