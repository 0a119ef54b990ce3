//! Copies a material's controls into the block that its shader declares.

use glam::Vec3;

use crate::scene::{Color, Vector};

/// A value of a scene file as a shader takes it.
pub trait Uniform {
    type Twin;

    fn twin(&self) -> Self::Twin;
}

macro_rules! uniforms {
    ($($type:ty => $twin:ty: $convert:expr;)*) => {$(
        impl Uniform for $type {
            type Twin = $twin;

            fn twin(&self) -> $twin {
                let convert: fn(Self) -> $twin = $convert;
                convert(*self)
            }
        }
    )*};
}

uniforms! {
    f64 => f32: |number| number as f32;
    f32 => f32: |number| number;
    bool => f32: f32::from;
    Vec3 => Vec3: |vector| vector;
    u32 => u32: |number| number;
    Color => Vec3: Color::linear;
    Vector => Vec3: |vector| vector.0.as_vec3();
}

/// `twin!(Block from controls { shared, fields; other: value })`.
macro_rules! twin {
    ($block:ident from $from:ident { $($field:ident),* $(; $($other:ident: $value:expr),*)? }) => {
        $crate::gpu::blocks::$block { $($field: $crate::passes::twin::Uniform::twin(&$from.$field),)* $($($other: $value,)*)? }
    };
}

pub(super) use twin;
