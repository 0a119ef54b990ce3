//! From a scene's clouds and a quality tier to what `glsl/clouds/density.glsl` takes.

use bytemuck::Zeroable;
use glam::{DVec2, DVec3, FloatExt, UVec2, Vec2, Vec3, Vec3Swizzles};

use super::bands::{gaps, merge, shell};
use crate::gpu::blocks::{CloudLayers, CloudModel};
use crate::gpu::{Constants, Workload};
use crate::scene::Quality;
use crate::scene::{CloudLayer, Clouds, Time};

pub struct Model {
    clouds: Clouds,
    /// All that does not move.
    pub fixed: CloudModel,
    /// The specialization constants.
    constants: [u32; 4],
}

impl Model {
    /// `has_occluders` if the scene holds anything but ground that a cloud could be behind.
    pub fn new(clouds: &Clouds, quality: Quality, has_occluders: bool) -> Self {
        let layers = with_controls(clouds);
        let active = || layers.iter().flatten();
        let range = |at: &Stratum| [at.lowest, at.layer.altitude + at.layer.height].map(|altitude| altitude as f32);
        let bands = merge(active().map(range));
        let band =
            |at: &Stratum| *bands.iter().rfind(|band| band[0] <= range(at)[0]).expect("every layer is in a band");
        let casting = merge(active().filter(|at| at.layer.shadow).map(|at| [at.layer.altitude as f32, range(at)[1]]));
        let lanes = |off: f32, value: &dyn Fn(&Stratum) -> f64| {
            layers.each_ref().map(|at| at.as_ref().map_or(off, |at| value(at) as f32))
        };
        // A layer that is switched off lies out of reach.
        const AWAY: f32 = 1e9;
        let tower = active().find(|at| at.anvil > 0.0);
        let extinction = clouds.scattering + clouds.absorption;
        let fixed = CloudModel {
            layers: CloudLayers {
                base: lanes(AWAY, &|at| at.layer.altitude),
                inverse_height: lanes(1.0, &|at| at.layer.height.recip()),
                density: lanes(0.0, &|at| at.layer.density * extinction),
                shape: lanes(0.0, &|at| at.layer.shape),
                detail: lanes(0.0, &|at| at.layer.detail),
                coverage_width: lanes(1.0, &|at| at.layer.coverage_width),
                inverse_width: lanes(1.0, &|at| at.layer.coverage_width.max(1e-4).recip()),
                exponent: lanes(1.0, &|at| at.layer.weather_exponent),
                bias: lanes(1.0, &|at| at.layer.bias),
                profile_exponential: lanes(0.0, &|at| at.layer.profile.exponential),
                profile_exponent: lanes(0.0, &|at| at.layer.profile.exponent),
                profile_linear: lanes(0.0, &|at| at.layer.profile.linear),
                profile_constant: lanes(0.0, &|at| at.layer.profile.constant),
                shadow: lanes(0.0, &|at| at.layer.shadow.into()),
                rain: lanes(0.0, &|at| at.rain),
                anvil: lanes(0.0, &|at| at.anvil),
                least_weather: lanes(0.0, &|at| at.least_weather(clouds.coverage)),
                band_low: lanes(AWAY, &|at| band(at)[0].into()),
                band_high: lanes(AWAY, &|at| band(at)[1].into()),
                wind_x: lanes(0.0, &|at| clouds.wind.0.x + at.layer.wind.0.x),
                wind_z: lanes(0.0, &|at| clouds.wind.0.z + at.layer.wind.0.z),
                ..CloudLayers::zeroed()
            },
            gap_low: Vec3::from(gaps(&bands).map(|gap| gap[0])),
            gap_high: Vec3::from(gaps(&bands).map(|gap| gap[1])),
            altitudes: Vec2::from(shell(&bands)),
            shadow_altitudes: Vec2::from(shell(&casting)),
            coverage: clouds.coverage as f32,
            weather_frequency: clouds.weather_size.recip() as f32,
            shape_frequency: clouds.shape_size.recip() as f32,
            detail_frequency: clouds.detail_size.recip() as f32,
            turbulence: clouds.turbulence as f32,
            anvil_reach: (clouds.wind.0.xz().normalize_or(DVec2::X)
                * tower.map_or(0.0, |at| at.anvil * at.layer.height))
            .as_vec2(),
            anvil_channel: [0, 1, 2, 3]
                .map(|channel| f32::from(tower.is_some_and(|at| at.layer.channel as u32 == channel))),
            albedo: (clouds.scattering / extinction.max(f64::MIN_POSITIVE)) as f32,
            least_step: clouds.step.unwrap_or(quality.pick([100.0, 50.0, 40.0, 20.0])) as f32,
            leap: clouds.leap as f32,
            farthest: quality.pick([100e3, 200e3, 200e3, 200e3]),
            least_transmittance: quality.pick([0.05, 0.01, 0.01, 0.01]),
            steps: clouds.steps.unwrap_or(quality.pick([200, 500, 500, 1000])),
            ..CloudModel::zeroed()
        };

        // In the order of their bits.
        let features = [
            ("detail", quality >= Quality::Medium),
            ("close detail", quality >= Quality::High),
            ("turbulence", quality >= Quality::High && clouds.turbulence > 0.0),
            ("shafts", quality >= Quality::High),
            ("local sun", quality >= Quality::High),
            ("bounce", quality >= Quality::Medium),
            ("rain", active().any(|at| at.rain > 0.0)),
            ("anvils", tower.is_some()),
            ("curves", active().any(|at| at.layer.weather_exponent != 1.0 || at.layer.profile.exponential != 0.0)),
            ("occluders", has_occluders),
        ];
        let constants = [
            layers.iter().rposition(Option::is_some).map_or(0, |last| last as u32 + 1),
            clouds.layers.iter().rfold(0, |bits, layer| bits << 2 | layer.channel as u32),
            features.iter().rfold(0, |bits, (_, is_on)| bits << 1 | u32::from(*is_on)),
            clouds.sun_steps.unwrap_or(quality.pick([1, 2, 4, 6])),
        ];
        Self { clouds: clouds.clone(), fixed, constants }
    }

    pub fn march_constants(&self) -> Constants {
        named(self.constants)
    }

    pub fn environment_constants(&self) -> Constants {
        named(self.coarse_constants())
    }

    /// For the panorama and the shadows, whose texels are too wide for the first four features.
    fn coarse_constants(&self) -> [u32; 4] {
        let [layers, channels, features, sun_steps] = self.constants;
        [layers, channels, features & !0b1111, sun_steps.min(2)]
    }

    /// For the shadows, which also leave out the layers that cast none.
    pub fn shadow_constants(&self) -> Constants {
        let ([_, channels, features, _], casts) = (self.coarse_constants(), self.fixed.layers.shadow);
        named([casts.iter().rposition(|casts| *casts > 0.0).map_or(0, |last| last as u32 + 1), channels, features, 1])
    }

    /// A dispatch that marches one ray in each invocation. A sample reads about four fields, and so does each step
    /// from it towards the sun.
    pub fn march_workload(&self, rays: UVec2) -> Workload {
        let [.., sun_steps] = self.constants;
        Workload { invocations: rays, steps_each: 4 * u64::from(self.fixed.steps) * u64::from(1 + sun_steps) }
    }

    /// How far the air has carried the clouds.
    pub fn drift(&self, time: Time) -> DVec3 {
        (self.clouds.offset.0 + self.clouds.wind.0 * time.seconds()).with_y(0.0)
    }

    /// Each field is moved and never made again, so nothing boils.
    pub fn at(&self, time: Time, eye: DVec3) -> CloudModel {
        const TURBULENCE_TILES: f64 = 20.0;
        let (clouds, mut model) = (&self.clouds, self.fixed);
        let place = |wind: DVec3, size: f64| (eye.with_y(0.0) - self.drift(time) - wind * time.seconds()) / size;
        for (lane, layer) in clouds.layers.iter().enumerate() {
            let drift = (-layer.wind.0 * time.seconds() / clouds.weather_size).as_vec3();
            (model.layers.drift_u[lane], model.layers.drift_v[lane]) = (drift.x, drift.z);
        }
        model.weather_offset = place(DVec3::ZERO, clouds.weather_size).xz().as_vec2();
        model.shape_offset = place(clouds.shape_wind.0, clouds.shape_size).fract_gl().as_vec3();
        model.detail_offset = place(clouds.detail_wind.0, clouds.detail_size).fract_gl().as_vec3();
        model.turbulence_offset =
            place(clouds.turbulence_wind.0, clouds.weather_size / TURBULENCE_TILES).xz().fract_gl().as_vec2();
        model
    }

    /// Estimates of the share of the sky that is hidden, and of the share of sunlight that clouds spread about.
    pub fn gloom(&self) -> (f32, f32) {
        let casts = self.fixed.shadow_altitudes.x < self.fixed.shadow_altitudes.y;
        let hidden = if casts { (1.5 * self.clouds.coverage - 0.15).clamp(0.0, 0.85) } else { 0.0 };
        (hidden as f32, (0.7 * hidden * (1.0 - 0.8 * hidden) * (1.0 - 0.8 * self.clouds.precipitation)) as f32)
    }
}

fn named([layers, channels, features, sun_steps]: [u32; 4]) -> Constants {
    Constants::default()
        .with("LAYERS", layers)
        .with("CHANNELS", channels)
        .with("FEATURES", features)
        .offering("SUN_STEPS", sun_steps)
}

/// A layer that is switched on, after the controls for all the clouds have had their say.
struct Stratum {
    layer: CloudLayer,
    /// The extinction of its rain.
    rain: f64,
    anvil: f64,
    /// The ground, if it rains.
    lowest: f64,
}

/// The type works on the layers that cast shadows. Anvils and rain belong to the tallest of those.
fn with_controls(clouds: &Clouds) -> [Option<Stratum>; 4] {
    const CLOUDBURST_PER_M: f64 = 1.5e-3;
    let is_on = |layer: &&CloudLayer| layer.is_on();
    let tallest =
        clouds.layers.iter().filter(is_on).filter(|at| at.shadow).max_by(|a, b| a.height.total_cmp(&b.height));
    std::array::from_fn(|lane| {
        let given = clouds.layers.get(lane).filter(is_on)?;
        let (mut layer, is_tallest) = (*given, tallest.is_some_and(|tallest| std::ptr::eq(tallest, given)));
        layer.height = clouds.height_of(given);
        if layer.shadow {
            layer.shape *= 0.4.lerp(1.0, clouds.cloud_type);
            layer.density *= 1.0 + clouds.precipitation;
        }
        let rains = is_tallest && clouds.precipitation > 0.0 && clouds.coverage > 0.0;
        let (rain, lowest) = if rains { (CLOUDBURST_PER_M * clouds.precipitation, 0.0) } else { (0.0, layer.altitude) };
        Some(Stratum { layer, rain, lowest, anvil: if is_tallest { clouds.anvil_bias } else { 0.0 } })
    })
}

impl Stratum {
    /// `cover_at` solved for where its density starts, at the height where that is soonest.
    fn least_weather(&self, coverage: f64) -> f64 {
        const EVERYWHERE: f64 = -9.0;
        let local = 1.0 - coverage / (1.0 - self.layer.coverage_width).max(1e-6);
        let least = if local > 0.0 { local.powf(self.layer.weather_exponent.recip()) } else { EVERYWHERE };
        if self.rain > 0.0 { least.min(0.45) } else { least }
    }
}
