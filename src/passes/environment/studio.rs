//! A studio, as `glsl/environment/studio.comp` takes it.

use bytemuck::Zeroable;
use glam::{DMat3, DVec2, UVec2};

use crate::assets::PanoramaImage;
use crate::gpu::blocks::{StudioLamp, StudioRig};
use crate::scene::{LampShape, Studio};

/// Fine enough to put several texels across the narrowest lamp's soft edge.
pub fn resolution(studio: &Studio) -> UVec2 {
    const TEXELS_ACROSS_A_LAMP: f64 = 40.0;
    let narrowest = studio.lamps.iter().map(|lamp| lamp.width.min(lamp.height)).fold(f64::MAX, f64::min);
    let height = ((TEXELS_ACROSS_A_LAMP * 180.0 / narrowest) as u32).clamp(256, 1024).next_power_of_two();
    UVec2::new(2 * height, height)
}

/// The rig, with every radiance divided by the scale that is returned with it.
pub fn rig(studio: &Studio) -> (StudioRig, f32) {
    let scale = PanoramaImage::scale_for(studio.lamps.iter().map(|lamp| lamp.intensity as f32).sum());
    let [zenith, horizon, nadir] = [studio.zenith, studio.horizon, studio.nadir].map(|color| color.linear() / scale);
    let mut rig = StudioRig { zenith, horizon, nadir, lamp_count: studio.lamps.len() as u32, ..StudioRig::zeroed() };
    for (slot, lamp) in rig.lamps.iter_mut().zip(&studio.lamps) {
        let axes =
            DMat3::from_rotation_y(lamp.azimuth.to_radians()) * DMat3::from_rotation_x(-lamp.elevation.to_radians());
        *slot = StudioLamp {
            axes: axes.as_mat3(),
            half_size: DVec2::new(lamp.width, lamp.height).map(|degrees| (degrees.to_radians() / 2.0).tan()).as_vec2(),
            radiance: lamp.color.linear() * lamp.intensity as f32 / scale,
            is_spot: u32::from(lamp.shape == LampShape::Spot),
        };
    }
    (rig, scale)
}
