//! The one light that casts shadows.

use glam::{DVec3, Vec3};

use super::surfaces::controls;
use super::{Color, Curve, Environment, Scene, Time, limits};

controls! {
    /// For a studio or a panorama. A `Sky` has its own.
    Sun {
        /// Both run over the scene's clock.
        elevation: Curve<f64> = Curve::constant(40.0) => "limits::elevation",
        azimuth: Curve<f64> = Curve::constant(70.0) => "limits::angle",
        color: Color = Color::WHITE,
        /// On a surface that faces it.
        irradiance: f64 = 3.0 => "limits::intensity",
    }
}

controls! {
    /// The sun's shadows, in four cascades.
    Shadows {
        /// From the camera. Left out, they reach as far as the objects do.
        distance: Option<f64> = None => "limits::length",
        /// Of each cascade. Left out, it follows the quality and the size of the picture.
        resolution: Option<u32> = None => "limits::shadow_resolution",
    }
}

/// The direction towards something at these degrees of elevation and azimuth.
pub(super) fn direction(angles: [&Curve<f64>; 2], time: Time) -> DVec3 {
    let [elevation, azimuth] = angles.map(|angle| angle.at(time.seconds()).to_radians());
    DVec3::Z.rotate_x(-elevation).rotate_y(azimuth)
}

impl Sun {
    pub fn light(&self) -> Vec3 {
        self.color.linear() * self.irradiance as f32
    }
}

impl Scene {
    /// The direction towards the sun, if there is one.
    pub fn sunward(&self, time: Time) -> Option<DVec3> {
        match &self.environment {
            Environment::Sky(sky) => Some(sky.sun(time)),
            _ => self.sun.as_ref().map(|sun| direction([&sun.elevation, &sun.azimuth], time)),
        }
    }

    pub fn casts_shadows(&self) -> bool {
        self.shadows.is_some()
            && self.sunward(Time::default()).is_some()
            && self.objects.iter().any(|it| it.casts_shadow())
    }
}
