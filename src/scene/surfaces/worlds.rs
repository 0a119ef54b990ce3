//! Planets. Lengths are shares of the radius.

use crate::scene::{Color, limits};

controls! {
    /// The air round a planet.
    Air {
        /// What it scatters, relative to its strongest channel.
        color: Color = Color(0x6ca4ff),
        /// The optical depth straight up, in that channel.
        depth: f64 = 0.22 => "limits::coefficient",
        height: f64 = 0.04 => "limits::edge",
    }
}

controls! {
    Planet {
        seed: u32 = 0,
        continent_scale: f64 = 1.25 => "limits::factor",
        /// About the share that is sea.
        ocean: f64 = 0.62 => "limits::share",
        mountains: f64 = 1.0 => "limits::coefficient",
        /// The height of the highest land.
        relief: f64 = 0.008 => "limits::flute_depth",
        bump: f64 = 3.5 => "limits::coefficient",
        /// From ice everywhere to ice nowhere.
        warmth: f64 = 0.5 => "limits::share",
        moisture: f64 = 0.5 => "limits::share",
        clouds: f64 = 0.42 => "limits::share",
        sea: Color = Color(0x0c2c5c),
        forest: Color = Color(0x28501c),
        desert: Color = Color(0xc4a470),
        rock: Color = Color(0x70604f),
        air: Option<Air> = Some(Air::default()),
    }
}

controls! {
    GasGiant {
        seed: u32 = 0,
        /// From pole to pole.
        bands: f64 = 11.0 => "limits::factor",
        turbulence: f64 = 1.0 => "limits::coefficient",
        storms: u32 = 7 => "limits::storms",
        /// Degrees a second at which the jets carry the clouds.
        jets: f64 = 0.6 => "limits::wind",
        zone: Color = Color(0xeadcc0),
        belt: Color = Color(0xa8764c),
        storm: Color = Color(0xd07448),
        pole: Color = Color(0x5c6878),
        roughness: f64 = 0.9 => "limits::share",
        /// How far light creeps past the terminator.
        wrap: f64 = 0.12 => "limits::share",
        air: Option<Air> = Some(Air { color: Color(0xb0c4ff), depth: 0.05, height: 0.025 }),
    }
}
