//! The specialization constant that lets bodies of different kinds share a pipeline, and so a dispatch.
//! `glsl/transmissive/prevalence.glsl` has the shaders' side.

use crate::gpu::{ConstantType, ConstantValue};

/// How many of a scene's bodies have a trait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prevalence {
    None,
    Some,
    All,
}

impl Prevalence {
    pub fn among(objects: &[usize], has_trait: impl Fn(usize) -> bool) -> Self {
        match objects.iter().filter(|object| has_trait(**object)).count() {
            0 => Self::None,
            count if count < objects.len() => Self::Some,
            _ => Self::All,
        }
    }
}

impl ConstantValue for Prevalence {
    const TYPE: ConstantType = ConstantType::Integer;

    fn bits(self) -> u32 {
        self as u32
    }
}
