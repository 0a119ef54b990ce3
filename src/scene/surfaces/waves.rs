//! Foil, soap film and jelly. `docs/optics.md` is the reference.

use std::path::PathBuf;

use glam::DVec3;

use crate::physics::bubbles::Blower;
use crate::physics::jelly::Gel;
use crate::scene::{Color, Span, Vector, limits};

controls! {
    /// The lamp that foil diffracts: a tube, far enough off to have one direction from the whole card.
    Strip {
        /// From the card's centre, along the world's axes.
        centre: Vector = Vector(DVec3::new(-1.95, 3.75, 5.35)) => "limits::coordinate",
        axis: Vector = Vector(DVec3::new(0.94, -0.26, 0.0)) => "limits::coordinate",
        half_length: f64 = 4.9 => "limits::length",
        /// Intensity for each metre of its length.
        power: f64 = 128.0 => "limits::intensity",
        temperature: f64 = 5250.0 => "limits::lamp_kelvins",
    }
}

controls! {
    /// A backing, a print and embossed foil, on the side of the mesh that faces +Z.
    Foil {
        /// Left out, a print is generated.
        art: Option<PathBuf> = None,
        /// The light that the print gives off.
        glow: f64 = 0.82 => "limits::intensity",
        backing: Color = Color(0x14141c),
        seed: u32 = 0,
        /// Between grooves, in nanometres.
        pitch: f64 = 1180.0 => "limits::pitch",
        /// Their height, in nanometres.
        relief: f64 = 86.0 => "limits::groove_relief",
        /// Degrees from the card's width.
        groove_angle: f64 = 0.0 => "limits::angle",
        /// In micrometres.
        coherence: f64 = 14.5 => "limits::coherence",
        /// The scatter of the grooves' direction, in radians.
        disorder: f64 = 0.013 => "limits::disorder",
        /// The strengths of the three kinds of grating.
        base: f64 = 0.018 => "limits::coefficient",
        stripes: f64 = 1.0 => "limits::coefficient",
        stars: f64 = 1.1 => "limits::coefficient",
        strip: Strip = Strip::default(),
    }
}

controls! {
    /// Soap bubbles that drift through the box round the mesh.
    Bubbles {
        seed: u32 = 0,
        count: u32 = 20 => "limits::bubbles",
        radius: Span = Span(0.015, 0.06) => "limits::bubble_radius",
        /// When it is blown, in nanometres.
        thickness: Span = Span(380.0, 720.0) => "limits::film_thickness",
        ior: f64 = 1.333 => "limits::film_ior",
        /// In newtons a metre.
        surface_tension: f64 = 0.03 => "limits::surface_tension",
        /// In seconds.
        life: Span = Span(6.0, 14.0) => "limits::life",
        /// The seconds in which the top loses most of its water.
        drainage: f64 = 9.0 => "limits::duration",
        /// The kelvins by which the air inside is warmer.
        warmth: f64 = 8.0 => "limits::warmth",
        wind: Vector = Vector(DVec3::new(0.12, 0.0, 0.0)) => "limits::breeze",
        gusts: f64 = 0.06 => "limits::breeze",
    }
}

controls! {
    /// A soft, clear body, which falls from where its object stands at time 0.
    Jelly {
        /// In pascals. Left out, it suits the body's height.
        shear_modulus: Option<f64> = None => "limits::modulus",
        /// In kilograms a cubic metre.
        density: f64 = 1050.0 => "limits::density",
        /// The rate at which a wobble dies away, per second.
        damping: f64 = 1.2 => "limits::damping",
        friction: f64 = 0.8 => "limits::coefficient",
        gravity: f64 = 9.81 => "limits::damping",
        /// The height that it lands on. Left out, that is the scene's floor, or a level face above the floor.
        floor: Option<f64> = None => "limits::coordinate",
        ior: f64 = 1.36 => "limits::film_ior",
        abbe: f64 = 45.0 => "limits::abbe",
        /// The colour that is left of white light after `tint_depth`, which is the body's height if it is left out.
        tint: Color = Color(0xfc5868),
        tint_depth: Option<f64> = None => "limits::length",
        /// The share of light that it scatters over that depth.
        cloudiness: f64 = 0.06 => "limits::share",
    }
}

impl Bubbles {
    pub fn blower(&self) -> Blower {
        let &Self { seed, count, surface_tension, warmth, gusts, .. } = self;
        let [radius, thickness_nm, life] = [self.radius, self.thickness, self.life].map(|Span(from, to)| (from, to));
        Blower { seed, count, radius, thickness_nm, life, surface_tension, warmth, wind: self.wind.0, gusts }
    }
}

impl Jelly {
    pub fn gel(&self, floor: f64) -> Gel {
        let &Self { shear_modulus, density, damping, friction, gravity, .. } = self;
        Gel { shear_modulus, density, damping, friction, gravity, floor }
    }

    /// The pressure under a column of it.
    pub fn weight(&self, height: f64) -> f64 {
        self.density * self.gravity * height
    }
}
