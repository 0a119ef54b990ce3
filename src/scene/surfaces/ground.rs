//! Soil, moss, blocks, terrain and what lies on it. Scales are frequencies, in cycles a metre.

use std::path::PathBuf;

use crate::scene::{Color, limits};

controls! {
    Soil {
        seed: u32 = 0,
        /// A folder of maps as ambientCG names them. Left out, a stand-in set is made.
        textures: Option<PathBuf> = None,
        texture_scale: f64 = 0.35 => "limits::factor",
        tint: Color = Color::WHITE,
        normal_strength: f64 = 1.0 => "limits::coefficient",
        mound_scale: f64 = 0.12 => "limits::factor",
        mound_depth: f64 = 0.55 => "limits::spell_positive",
        mound_coverage: f64 = 1.0 => "limits::share",
        mound_edge: f64 = 0.15 => "limits::edge",
        relief_scale: f64 = 0.7 => "limits::factor",
        relief: f64 = 0.6 => "limits::share",
        /// The mounds fall to nothing over this many metres at the rim.
        taper: f64 = 2.0 => "limits::factor",
        macro_normal: f64 = 0.7 => "limits::share",
        tone_scale: f64 = 0.08 => "limits::factor",
        tone: f64 = 0.28 => "limits::share",
        moisture_scale: f64 = 0.18 => "limits::factor",
        moisture: f64 = 0.35 => "limits::share",
        wet_darkening: f64 = 0.5 => "limits::share",
        wet_roughness: f64 = 0.35 => "limits::share",
        cracks: f64 = 0.75 => "limits::share",
        crack_scale: f64 = 0.9 => "limits::factor",
        crack_width: f64 = 0.06 => "limits::edge",
        crack_depth: f64 = 0.7 => "limits::coefficient",
        moss: Option<GroundMoss> = None,
    }
}

/// The same controls, with the defaults for the ground or for a model.
macro_rules! moss {
    ($(#[$about:meta])* $name:ident: $coverage:literal, $scale:literal, $edge:literal, $thickness:literal, $upward:literal,
     $texture_scale:literal, $relief:literal, $relief_scale:literal) => {
        controls! {
            $(#[$about])*
            $name {
                seed: u32 = 0,
                textures: Option<PathBuf> = None,
                texture_scale: f64 = $texture_scale => "limits::factor",
                tint: Color = Color::WHITE,
                coverage: f64 = $coverage => "limits::share",
                patch_scale: f64 = $scale => "limits::factor",
                patch_edge: f64 = $edge => "limits::edge",
                /// In metres of the world, under any scale.
                thickness: f64 = $thickness => "limits::spell_positive",
                /// It grows where the normal points up by more than this.
                upward: f64 = $upward => "limits::signed_share",
                relief: f64 = $relief => "limits::share",
                relief_scale: f64 = $relief_scale => "limits::factor",
                roughness: f64 = 1.0 => "limits::share",
                normal_strength: f64 = 1.0 => "limits::coefficient",
                occlusion: f64 = 1.0 => "limits::share",
            }
        }
    };
}

moss!(GroundMoss: 0.55, 0.14, 0.14, 0.14, -1.0, 0.35, 0.7, 0.9);
moss!(
    /// It settles on the upward faces of any opaque object.
    Moss: 0.7, 0.9, 0.15, 0.05, 0.35, 2.0, 0.5, 3.0
);

impl From<GroundMoss> for Moss {
    fn from(ground: GroundMoss) -> Self {
        macro_rules! moved {
            ($($field:ident),*) => { Self { $($field: ground.$field),* } };
        }
        moved!(
            seed,
            textures,
            texture_scale,
            tint,
            coverage,
            patch_scale,
            patch_edge,
            thickness,
            upward,
            relief,
            relief_scale,
            roughness,
            normal_strength,
            occlusion
        )
    }
}

controls! {
    /// Tiles from an atlas, one to a metre.
    Blocks {
        /// An image of twelve square tiles in a row. Left out, one is made.
        atlas: Option<PathBuf> = None,
        roughness: f64 = 0.9 => "limits::share",
        metalness: f64 = 0.0 => "limits::share",
        occlusion: f64 = 1.0 => "limits::share",
        /// The radiance of the night sky.
        starlight: f64 = 0.004 => "limits::intensity",
    }
}

controls! {
    /// Grass where it is level and soil where it is steep, with a beach that the water wets.
    Terrain {
        seed: u32 = 0,
        grass: Color = Color(0x587630),
        soil: Color = Color(0x8a7458),
        sand: Color = Color(0xd8c49a),
        grass_roughness: f64 = 0.85 => "limits::share",
        soil_roughness: f64 = 0.9 => "limits::share",
        metalness: f64 = 0.2 => "limits::share",
        bump: f64 = 1.0 => "limits::coefficient",
        grain: f64 = 1.0 => "limits::factor",
        /// A height in the world. The next two count from it.
        water_level: f64 = 0.0 => "limits::coordinate",
        beach: f64 = 1.0 => "limits::spell_positive",
        wet_height: f64 = 0.45 => "limits::factor",
        wet_darkening: f64 = 0.5 => "limits::share",
        /// What the wet takes off the roughness.
        wet_smoothing: f64 = 0.65 => "limits::share",
    }
}

controls! {
    /// Pieces that each dissolve at their own instance's `removal`.
    Debris {
        color: Color = Color(0x4f5a66),
        /// For the instances that have an `accent`.
        accent: Color = Color(0xf07020),
        roughness: f64 = 0.45 => "limits::share",
        /// The glow of its own colour at its outline.
        rim: f64 = 0.6 => "limits::intensity",
        /// In seconds.
        dissolve: f64 = 1.5 => "limits::duration",
        dissolve_scale: f64 = 6.0 => "limits::factor",
        /// Each piece forms again, and goes again this many seconds after it last went.
        period: Option<f64> = None => "limits::duration",
    }
}
