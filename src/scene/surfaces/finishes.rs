//! Made things: paint, wood, gilding and plaster.

use crate::scene::{Color, limits};

controls! {
    /// An even surface, such as paint, plastic or bare metal.
    Lit {
        color: Color = Color(0xcccccc),
        roughness: f64 = 0.5 => "limits::share",
        metalness: f64 = 0.0 => "limits::share",
        clearcoat: f64 = 0.0 => "limits::share",
        clearcoat_roughness: f64 = 0.1 => "limits::share",
        /// The radiance that it gives off, in its own colour.
        emission: f64 = 0.0 => "limits::intensity",
    }
}

/// The same controls, with the defaults of one finish.
macro_rules! finish {
    ($(#[$about:meta])* $name:ident: $color:literal, $roughness:literal, $metalness:literal, $coat:literal, $coat_roughness:literal, $bump:literal) => {
        controls! {
            $(#[$about])*
            $name {
                color: Color = Color($color),
                roughness: f64 = $roughness => "limits::share",
                metalness: f64 = $metalness => "limits::share",
                clearcoat: f64 = $coat => "limits::share",
                clearcoat_roughness: f64 = $coat_roughness => "limits::share",
                /// The depth of the grain's relief.
                bump: f64 = $bump => "limits::share",
                /// Magnifies the grain.
                grain: f64 = 1.0 => "limits::factor",
                seed: u32 = 0,
            }
        }
    };
}

finish!(Walnut: 0x6b4429, 0.42, 0.04, 0.62, 0.28, 0.022);
finish!(Ebony: 0x2a201b, 0.4, 0.03, 0.7, 0.24, 0.018);
finish!(
    /// Gold leaf over red bole, worn on its ridges and dull in its hollows.
    AntiqueGold: 0xf2c66d, 0.24, 0.78, 0.24, 0.2, 0.012
);
finish!(Plaster: 0xd9d2c5, 0.95, 0.0, 0.0, 0.3, 0.02);
finish!(MatBoard: 0xeee8da, 0.92, 0.0, 0.0, 0.3, 0.006);
finish!(Stone: 0x8a857c, 0.8, 0.0, 0.0, 0.3, 0.03);

controls! {
    /// A landscape in oils, across the width and the height of the mesh.
    Painting {
        seed: u32 = 0,
        sky: Color = Color(0x5f8fb8),
        glow: Color = Color(0xf8c878),
        land: Color = Color(0x3c5a30),
        /// The width of a brush stroke, in metres.
        stroke: f64 = 0.008 => "limits::factor",
    }
}
