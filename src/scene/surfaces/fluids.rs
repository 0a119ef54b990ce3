//! Lava and water, whose surfaces are found by marching from the mesh's.

use glam::DVec3;

use crate::scene::{Color, Vector, limits};

controls! {
    /// Banks of rock that reach up to the mesh, with rivers between them.
    Lava {
        seed: u32 = 0,
        /// Magnifies it all.
        size: f64 = 1.0 => "limits::factor",
        /// From the top of the banks to the rivers.
        depth: f64 = 0.7 => "limits::factor",
        /// About the share that is molten.
        molten: f64 = 0.45 => "limits::share",
        /// How much of that has skinned over.
        crust: f64 = 0.6 => "limits::share",
        /// In metres a second, along the object's own axes.
        flow: Vector = Vector(DVec3::new(0.03, 0.0, 0.11)) => "limits::wind",
        /// Of the hottest melt, in kelvins.
        temperature: f64 = 1500.0 => "limits::kelvins",
        emission: f64 = 6.0 => "limits::intensity",
        rock: Color = Color(0x504a46),
        roughness: f64 = 0.75 => "limits::share",
        grain: f64 = 1.0 => "limits::coefficient",
        glow: f64 = 1.0 => "limits::coefficient",
        embers: f64 = 1.0 => "limits::coefficient",
        /// The extinction of its fumes, per metre.
        fog: f64 = 0.02 => "limits::coefficient",
    }
}

controls! {
    /// Five Gerstner waves round the top of the mesh.
    Water {
        /// Of the longest wave, in metres.
        wavelength: f64 = 9.0 => "limits::factor",
        /// At 1 the crests come to a point where all five meet.
        steepness: f64 = 0.5 => "limits::share",
        /// Where the waves run to, in degrees from +Z towards +X.
        heading: f64 = 0.0 => "limits::angle",
        ripples: f64 = 1.0 => "limits::coefficient",
        ior: f64 = 1.333 => "limits::ior",
        /// Per metre, in red, green and blue.
        absorption: Vector = Vector(DVec3::new(0.2, 0.06, 0.02)) => "limits::coefficient",
        /// Per metre.
        scattering: f64 = 0.06 => "limits::coefficient",
        foam: f64 = 1.0 => "limits::coefficient",
    }
}
