//! Checks that a shader fits what surrounds it: the host's side of its pass, and the other stage of its pipeline.
//!
//! The host's structs, descriptor sets and constants were compiled against the built-in shader, so a replacement must
//! declare the same. It may use them otherwise, and the frame log then follows it.

use anyhow::{Context, Result, bail, ensure};

use crate::analysis::data_type::{DataType, ElementType, Member};
use crate::compiler::{Binding, BindingUse, DescriptorKind, Shader, ShaderStage, Varying};

/// Refuses a replacement that declares anything otherwise than the host expects.
pub(super) fn check_same_interface(built_in: &Shader, replacement: &Shader) -> Result<()> {
    let name = built_in.name;
    check_push_constants(built_in, replacement)
        .with_context(|| format!("the host fills the push constants of {name}"))?;
    check_bindings(built_in, replacement).with_context(|| format!("the host writes the descriptor sets of {name}"))?;
    check_constants(built_in, replacement)
        .with_context(|| format!("the host sets the specialization constants of {name}"))?;
    match built_in.stage {
        ShaderStage::Compute => check_workgroup(built_in, replacement),
        ShaderStage::Vertex => check_varyings(built_in.inputs, replacement.inputs)
            .with_context(|| format!("the host supplies the vertex attributes of {name}")),
        ShaderStage::Fragment => check_varyings(built_in.outputs, replacement.outputs)
            .with_context(|| format!("the host supplies the attachments of {name}")),
    }
}

/// Refuses replacements that have begun to use a set, or push constants, which their pass has no need to bind.
pub(super) fn check_pass_provides(built_in: &[&Shader], replacements: &[&Shader]) -> Result<()> {
    for shader in replacements {
        let name = shader.name;
        for binding in used_bindings(shader) {
            let set = binding.set;
            let is_bound = built_in.iter().any(|shader| used_bindings(shader).any(|used| used.set == set));
            ensure!(is_bound, "{name} now uses `{}`, and its pass does not bind set {set}", binding.name);
        }
        let are_given = built_in.iter().any(|built_in| built_in.push_bytes >= shader.push_bytes);
        ensure!(are_given, "{name} now reads push constants, and its pass gives none");
    }
    Ok(())
}

/// Refuses a fragment shader that does not fit its vertex shader. A pipeline of one stage always passes.
pub(in crate::gpu) fn check_stages(shaders: &[&Shader]) -> Result<()> {
    let [vertex, fragment] = shaders else { return Ok(()) };
    for input in fragment.inputs {
        ensure!(
            vertex.outputs.iter().any(|output| is_same_slot(output, input)),
            "{} reads {}, and {} has no such output",
            fragment.name,
            describe_varying(input),
            vertex.name
        );
    }
    for binding in fragment.bindings {
        if let Some(other) = binding_in_place_of(binding, vertex) {
            let Binding { name, set, index, .. } = binding;
            ensure!(
                other.name == *name && other.kind == binding.kind,
                "set {set}, binding {index} is {} in {}, and {} in {}",
                describe_binding(other),
                vertex.name,
                describe_binding(binding),
                fragment.name
            );
        }
    }
    Ok(())
}

fn used_bindings(shader: &Shader) -> impl Iterator<Item = &Binding> {
    shader.bindings.iter().filter(|binding| binding.usage != BindingUse::Unused)
}

fn check_push_constants(built_in: &Shader, replacement: &Shader) -> Result<()> {
    match (built_in.push_constants, replacement.push_constants) {
        (Some(expected), Some(found)) => check_element("the block", expected, found),
        (Some(expected), None) => bail!("`{}` is missing", expected.name),
        (None, Some(found)) => bail!("`{}` is new", found.name),
        (None, None) => Ok(()),
    }
}

fn check_bindings(built_in: &Shader, replacement: &Shader) -> Result<()> {
    for expected in built_in.bindings {
        let Binding { name, set, index, .. } = expected;
        let Some(found) = binding_in_place_of(expected, replacement) else {
            bail!("`{name}` is missing from set {set}, binding {index}");
        };
        ensure!(
            found.name == *name && found.kind == expected.kind && found.image_type == expected.image_type,
            "set {set}, binding {index} must be {}, and is {}",
            describe_binding(expected),
            describe_binding(found)
        );
        if let (Some(expected), Some(found)) = (expected.element, found.element) {
            check_element(&format!("`{name}`"), expected, found)?;
        }
        ensure!(found.min_bytes == expected.min_bytes, "the block of `{name}` has another size");
    }
    if let Some(new) = replacement.bindings.iter().find(|found| binding_in_place_of(found, built_in).is_none()) {
        bail!("`{}` is new, at set {}, binding {}", new.name, new.set, new.index);
    }
    Ok(())
}

/// The binding that `shader` has at the set and index of `binding`.
fn binding_in_place_of<'a>(binding: &Binding, shader: &'a Shader) -> Option<&'a Binding> {
    shader.bindings.iter().find(|other| other.set == binding.set && other.index == binding.index)
}

fn describe_binding(binding: &Binding) -> String {
    let block = if binding.kind == DescriptorKind::UniformBuffer { "uniform block" } else { "storage block" };
    format!("the {} `{}`", binding.image_type.unwrap_or(block), binding.name)
}

/// `subject` names the thing that has this type.
fn check_element(subject: &str, expected: &ElementType, found: &ElementType) -> Result<()> {
    check_type(subject, &expected.ty, &found.ty)?;
    check_stride(subject, expected.stride, found.stride)
}

fn check_type(subject: &str, expected: &DataType, found: &DataType) -> Result<()> {
    ensure!(expected.to_string() == found.to_string(), "{subject} must be `{expected}`, and is `{found}`");
    match (expected, found) {
        (DataType::Struct { name, members }, DataType::Struct { members: found, .. }) => {
            check_members(name, members, found)
        }
        (DataType::Array { element, stride, .. }, DataType::Array { element: found, stride: found_stride, .. }) => {
            check_type(subject, element, found)?;
            check_stride(subject, *stride, *found_stride)
        }
        _ => {
            ensure!(expected == found, "{subject} has another layout");
            Ok(())
        }
    }
}

fn check_stride(subject: &str, expected: usize, found: usize) -> Result<()> {
    ensure!(expected == found, "each element of {subject} must take {expected} bytes, and takes {found}");
    Ok(())
}

fn check_members(parent: &str, expected: &[Member], found: &[Member]) -> Result<()> {
    let lacks = |members: &[Member], name: &str| members.iter().all(|member| member.name != name);
    let missing = expected.iter().find(|member| lacks(found, member.name));
    let new = found.iter().find(|member| lacks(expected, member.name));
    match (missing, new) {
        (Some(missing), Some(new)) => bail!("`{parent}.{}` is missing, and `{}` is new", missing.name, new.name),
        (Some(missing), None) => bail!("`{parent}.{}` is missing", missing.name),
        (None, Some(new)) => bail!("`{parent}.{}` is new", new.name),
        (None, None) => {}
    }
    for member in expected {
        let subject = format!("`{parent}.{}`", member.name);
        let found = found.iter().find(|found| found.name == member.name).expect("both have the same names");
        check_type(&subject, &member.ty, &found.ty)?;
        ensure!(
            member.offset == found.offset,
            "{subject} must be at offset {}, and is at {}",
            member.offset,
            found.offset
        );
    }
    Ok(())
}

fn check_constants(built_in: &Shader, replacement: &Shader) -> Result<()> {
    for expected in built_in.constants {
        let name = expected.name;
        let Some(found) = replacement.constants.iter().find(|found| found.name == name) else {
            bail!("`{name}` is missing");
        };
        ensure!(found.id == expected.id, "`{name}` must have constant_id {}, and has {}", expected.id, found.id);
        ensure!(found.kind == expected.kind, "`{name}` has another type");
    }
    if let Some(new) = replacement.constants.iter().find(|found| !built_in.constants.contains(found)) {
        bail!("`{}` is new", new.name);
    }
    Ok(())
}

/// The host divides a dispatch by whatever size the workgroup has. But it sends buffers as one row of workgroups, and
/// a long one fits Vulkan's limit of 65,535 only at the built-in size.
fn check_workgroup(built_in: &Shader, replacement: &Shader) -> Result<()> {
    let [width, height] = built_in.build.workgroup;
    ensure!(
        height > 1 || replacement.build.workgroup[0] >= width,
        "the local_size_x of {} must be at least {width}, or a long buffer would need too many workgroups",
        built_in.name
    );
    Ok(())
}

fn check_varyings(expected: &[Varying], found: &[Varying]) -> Result<()> {
    let lacks = |varyings: &[Varying], varying| !varyings.iter().any(|other| is_same_slot(other, varying));
    if let Some(missing) = expected.iter().find(|varying| lacks(found, varying)) {
        bail!("{} is missing", describe_varying(missing));
    }
    if let Some(new) = found.iter().find(|varying| lacks(expected, varying)) {
        bail!("{} is new", describe_varying(new));
    }
    Ok(())
}

/// Vulkan matches inputs and outputs by location, and never by name.
fn is_same_slot(first: &Varying, second: &Varying) -> bool {
    first.location == second.location && first.ty == second.ty
}

fn describe_varying(Varying { name, location, ty }: &Varying) -> String {
    format!("`{ty} {name}` at location {location}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compiler::{self, Driver, SourceFile};

    const COMPUTE: &str = "#version 460
        layout(local_size_x = 64) in;
        layout(constant_id = 0) const uint STEPS = 1;
        struct Spark { vec2 place; float age; float life; };
        layout(set = 0, binding = 0) buffer Sparks { Spark sparks[]; };
        layout(set = 0, binding = 1, r32ui) uniform uimage2D counts;
        layout(set = 1, binding = 0) uniform sampler2D noise;
        layout(push_constant) uniform Push { float gain; float bias; } push;
        void main() { sparks[0].age = 1.0; imageAtomicAdd(counts, ivec2(0), STEPS); }";

    fn compile(name: &str, text: &str) -> Shader {
        let file = SourceFile { name: name.into(), path: name.into(), text: text.into() };
        compiler::compile(file, Driver::Gpu, &|_| bail!("no includes")).unwrap()
    }

    #[test]
    fn an_image_that_only_atomics_touch_is_used() {
        let uses: Vec<_> = compile("a.comp", COMPUTE).bindings.iter().map(|binding| binding.usage).collect();
        assert_eq!(uses, [BindingUse::ReadWrite, BindingUse::ReadWrite, BindingUse::Unused]);
    }

    #[test]
    fn each_change_that_the_host_would_miss_is_refused_by_name() {
        let built_in = compile("a.comp", COMPUTE);
        let check = |from: &str, to: &str| {
            assert!(COMPUTE.contains(from), "{from}");
            let replacement = compile("a.comp", &COMPUTE.replace(from, to));
            check_same_interface(&built_in, &replacement)
                .and_then(|()| check_pass_provides(&[&built_in], &[&replacement]))
        };
        check("buffer Sparks", "writeonly buffer Sparks").unwrap();
        check("local_size_x = 64", "local_size_x = 128").unwrap();
        for [from, to, words] in [
            ["float bias;", "float bias; float more;", "`Push.more` is new"],
            ["float bias;", "", "`Push.bias` is missing"],
            ["float bias;", "float offset;", "`Push.bias` is missing, and `offset` is new"],
            ["float bias;", "int bias;", "`Push.bias` must be `float`, and is `int`"],
            ["float age; float life;", "float life; float age;", "`Spark.age` must be at offset 8, and is at 12"],
            ["sparks[];", "sparks[4];", "`sparks` must be `Spark`, and is `Spark[4]`"],
            [
                "r32ui",
                "rgba8ui) uniform uimage2D other; layout(set = 2, binding = 0, r32ui",
                "the rgba8ui image2D `other`",
            ],
            ["sampler2D", "sampler3D", "must be the sampler2D `noise`, and is the sampler3D `noise`"],
            ["set = 1, binding = 0", "set = 1, binding = 1", "`noise` is missing from set 1, binding 0"],
            ["void main", "layout(binding = 5) uniform sampler2D extra; void main", "`extra` is new"],
            ["STEPS", "COUNT", "`STEPS` is missing"],
            ["constant_id = 0", "constant_id = 3", "`STEPS` must have constant_id 0"],
            ["void main", "layout(constant_id = 1) const bool FAST = true; void main", "`FAST` is new"],
            ["local_size_x = 64", "local_size_x = 1", "at least 64"],
            ["= 1.0", "= textureLod(noise, vec2(0), 0).r", "now uses `noise`, and its pass does not bind set 1"],
            ["= 1.0", "= push.gain", "now reads push constants"],
        ] {
            let error = format!("{:#}", check(from, to).unwrap_err());
            assert!(error.contains(words), "{to}: {error}");
        }
    }

    #[test]
    fn a_fragment_shader_may_read_only_what_its_vertex_shader_writes() {
        let vertex = compile("a.vert", "#version 460\nlayout(location = 0) out vec2 uv; void main() { uv = vec2(0); }");
        let fragment = |input: &str| compile("a.frag", &format!("#version 460\n{input}; void main() {{}}"));
        check_stages(&[&vertex, &fragment("layout(location = 0) in vec2 place")]).unwrap();
        let error = check_stages(&[&vertex, &fragment("layout(location = 1) in vec2 uv")]).unwrap_err();
        assert_eq!(error.to_string(), "a.frag reads `vec2 uv` at location 1, and a.vert has no such output");
    }
}
