//! Specialization constants, by their names in GLSL. They are checked against the SPIR-V when a pipeline is made.

use super::{ConstantType, Shader};

/// A value that a specialization constant can be given.
pub trait ConstantValue: Copy {
    /// The type that the shader must declare it with.
    const TYPE: ConstantType;

    /// The value as Vulkan takes it.
    fn bits(self) -> u32;
}

impl ConstantValue for bool {
    const TYPE: ConstantType = ConstantType::Bool;

    fn bits(self) -> u32 {
        self.into()
    }
}

impl ConstantValue for u32 {
    const TYPE: ConstantType = ConstantType::Integer;

    fn bits(self) -> u32 {
        self
    }
}

impl ConstantValue for f32 {
    const TYPE: ConstantType = ConstantType::Float;

    fn bits(self) -> u32 {
        self.to_bits()
    }
}

/// The values for a pipeline's specialization constants. Each constant that its shaders declare must have one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Constants(Vec<Given>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Given {
    name: &'static str,
    kind: ConstantType,
    value: u32,
    must_be_declared: bool,
    may_change: bool,
}

/// One constant as Vulkan takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Resolved {
    pub id: u32,
    pub value: u32,
}

impl Constants {
    /// Sets a constant that one of the pipeline's shaders must declare.
    pub fn with<T: ConstantValue>(self, name: &'static str, value: T) -> Self {
        self.set(Given { name, kind: T::TYPE, value: value.bits(), must_be_declared: true, may_change: false })
    }

    /// Sets a constant of a shared include, which a shader is free not to declare.
    pub fn offering<T: ConstantValue>(self, name: &'static str, value: T) -> Self {
        self.set(Given { name, kind: T::TYPE, value: value.bits(), must_be_declared: false, may_change: false })
    }

    /// Sets a flag that may have the other value in a later frame. [`super::Variants`] makes both pipelines at once.
    pub(crate) fn changing(self, name: &'static str, value: bool) -> Self {
        self.set(Given { name, kind: bool::TYPE, value: value.bits(), must_be_declared: true, may_change: true })
    }

    /// A copy for each changing flag, in which that has its other value.
    pub(super) fn alternatives(&self) -> impl Iterator<Item = Self> {
        let changing = self.0.iter().filter(|given| given.may_change);
        changing.map(|given| self.clone().set(Given { value: given.value ^ 1, ..given.clone() }))
    }

    /// Offers each constant of `others` in that way.
    pub fn offering_all(self, others: &Self) -> Self {
        others.0.iter().fold(self, |constants, given| constants.set(Given { must_be_declared: false, ..given.clone() }))
    }

    fn set(mut self, given: Given) -> Self {
        self.0.retain(|earlier| earlier.name != given.name);
        self.0.push(given);
        self
    }

    /// Matches the values to the constants of each shader. Panics if one is missing, spare or of another type.
    pub(super) fn resolve(&self, shaders: &[&'static Shader]) -> Vec<Vec<Resolved>> {
        for given in self.0.iter().filter(|given| given.must_be_declared) {
            let mut declared = shaders.iter().flat_map(|shader| shader.constants);
            assert!(declared.any(|it| it.name == given.name), "{} declares no {}", shaders[0].name, given.name);
        }
        shaders.iter().map(|shader| self.resolve_for(shader)).collect()
    }

    fn resolve_for(&self, shader: &Shader) -> Vec<Resolved> {
        let mut resolved = Vec::new();
        for declared in shader.constants {
            let given = self.0.iter().find(|given| given.name == declared.name);
            let given = given.unwrap_or_else(|| panic!("{} needs a value for {}", shader.name, declared.name));
            assert_eq!(given.kind, declared.kind, "the type of {} in {}", declared.name, shader.name);
            resolved.push(Resolved { id: declared.id, value: given.value });
        }
        resolved
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::shaders::WORLD_DOWNSAMPLE_COMP;

    #[test]
    fn a_name_finds_its_id_and_an_offer_may_go_unused() {
        let constants = Constants::default().offering("HAS_SKY", true).with("IS_COLOR", true);
        assert_eq!(constants.resolve(&[&WORLD_DOWNSAMPLE_COMP]), [[Resolved { id: 0, value: 1 }]]);
    }

    #[test]
    #[should_panic(expected = "needs a value for IS_COLOR")]
    fn a_missing_constant_is_refused() {
        Constants::default().resolve(&[&WORLD_DOWNSAMPLE_COMP]);
    }

    #[test]
    #[should_panic(expected = "declares no IS_COLOUR")]
    fn a_misspelt_constant_is_refused() {
        Constants::default().with("IS_COLOUR", true).resolve(&[&WORLD_DOWNSAMPLE_COMP]);
    }

    #[test]
    #[should_panic(expected = "the type of IS_COLOR")]
    fn a_constant_of_another_type_is_refused() {
        Constants::default().with("IS_COLOR", 1u32).resolve(&[&WORLD_DOWNSAMPLE_COMP]);
    }
}
