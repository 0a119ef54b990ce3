//! What stage and access masks stand for, by the Synchronization chapter of the Vulkan specification.

pub use ash::vk::{AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

/// Joins flags in a constant, where ash's `|` cannot be used.
macro_rules! union {
    ($mask:ident: $($flag:ident)|+) => { $mask::from_raw(0 $(| $mask::$flag.as_raw())+) };
}

/// Pairs each flag with its name.
macro_rules! named {
    ($mask:ident: $($flag:ident),+) => { &[$((stringify!($flag), $mask::$flag)),+] };
}

/// The stages that a barrier may name with the features that the renderer enables.
pub const STAGE_NAMES: &[(&str, Stage)] = named!(Stage: NONE, TOP_OF_PIPE, DRAW_INDIRECT, INDEX_INPUT,
    VERTEX_ATTRIBUTE_INPUT, VERTEX_INPUT, VERTEX_SHADER, PRE_RASTERIZATION_SHADERS, EARLY_FRAGMENT_TESTS,
    FRAGMENT_SHADER, LATE_FRAGMENT_TESTS, COLOR_ATTACHMENT_OUTPUT, COMPUTE_SHADER, COPY, BLIT, RESOLVE, CLEAR,
    ALL_TRANSFER, TRANSFER, BOTTOM_OF_PIPE, HOST, ALL_GRAPHICS, ALL_COMMANDS);

/// The access types of those stages.
pub const ACCESS_NAMES: &[(&str, Access)] = named!(Access: NONE, INDIRECT_COMMAND_READ, INDEX_READ,
    VERTEX_ATTRIBUTE_READ, UNIFORM_READ, INPUT_ATTACHMENT_READ, SHADER_SAMPLED_READ, SHADER_STORAGE_READ,
    SHADER_STORAGE_WRITE, SHADER_READ, SHADER_WRITE, COLOR_ATTACHMENT_READ, COLOR_ATTACHMENT_WRITE,
    DEPTH_STENCIL_ATTACHMENT_READ, DEPTH_STENCIL_ATTACHMENT_WRITE, TRANSFER_READ, TRANSFER_WRITE, HOST_READ, HOST_WRITE,
    MEMORY_READ, MEMORY_WRITE);

/// The accesses of a shader that both loads and stores, or that uses atomics.
pub const STORAGE_READ_WRITE: Access = union!(Access: SHADER_STORAGE_READ | SHADER_STORAGE_WRITE);

/// The two stages of the depth test. The driver chooses which of them accesses a depth attachment.
pub const FRAGMENT_TESTS: Stage = union!(Stage: EARLY_FRAGMENT_TESTS | LATE_FRAGMENT_TESTS);

/// Every access type that writes.
pub(crate) const WRITES: Access = union!(Access: SHADER_STORAGE_WRITE | SHADER_WRITE | COLOR_ATTACHMENT_WRITE
    | DEPTH_STENCIL_ATTACHMENT_WRITE | TRANSFER_WRITE | HOST_WRITE | MEMORY_WRITE);

const READS: Access = union!(Access: INDIRECT_COMMAND_READ | INDEX_READ | VERTEX_ATTRIBUTE_READ | UNIFORM_READ
    | SHADER_SAMPLED_READ | SHADER_STORAGE_READ | COLOR_ATTACHMENT_READ | DEPTH_STENCIL_ATTACHMENT_READ
    | TRANSFER_READ | HOST_READ);

const GRAPHICS_STAGES: Stage = union!(Stage: DRAW_INDIRECT | INDEX_INPUT | VERTEX_ATTRIBUTE_INPUT | VERTEX_SHADER
    | EARLY_FRAGMENT_TESTS | FRAGMENT_SHADER | LATE_FRAGMENT_TESTS | COLOR_ATTACHMENT_OUTPUT);

const TRANSFER_STAGES: Stage = union!(Stage: COPY | BLIT | RESOLVE | CLEAR);

/// Every stage of a queue. The `ALL_COMMANDS` bit stays in it, as the stage of the operations that
/// barriers perform themselves: layout transitions and ownership transfers.
pub(super) const EVERY_STAGE: Stage = Stage::from_raw(
    GRAPHICS_STAGES.as_raw() | TRANSFER_STAGES.as_raw() | union!(Stage: COMPUTE_SHADER | ALL_COMMANDS).as_raw(),
);

/// The stages of the compute pipeline and of the graphics pipeline, each in logical order.
const PIPELINES: [&[Stage]; 2] = [
    &[Stage::DRAW_INDIRECT, Stage::COMPUTE_SHADER],
    &[
        Stage::DRAW_INDIRECT,
        Stage::INDEX_INPUT,
        Stage::VERTEX_ATTRIBUTE_INPUT,
        Stage::VERTEX_SHADER,
        Stage::EARLY_FRAGMENT_TESTS,
        Stage::FRAGMENT_SHADER,
        Stage::LATE_FRAGMENT_TESTS,
        Stage::COLOR_ATTACHMENT_OUTPUT,
    ],
];

/// The single stages that a mask names, with shorthands such as `ALL_GRAPHICS` written out.
/// An access scope holds these stages and no others: it does not extend to logically earlier or later ones.
pub(super) fn expand_stages(mask: Stage) -> Stage {
    let shorthands = [
        (Stage::ALL_COMMANDS, EVERY_STAGE),
        (Stage::ALL_GRAPHICS, GRAPHICS_STAGES),
        (Stage::ALL_TRANSFER, TRANSFER_STAGES),
        (Stage::VERTEX_INPUT, Stage::INDEX_INPUT | Stage::VERTEX_ATTRIBUTE_INPUT),
        (Stage::PRE_RASTERIZATION_SHADERS, Stage::VERTEX_SHADER),
    ];
    let mut stages = mask & (EVERY_STAGE | Stage::HOST);
    for (shorthand, meaning) in shorthands {
        if mask.contains(shorthand) {
            stages |= meaning;
        }
    }
    stages
}

/// The single access types that a mask names, with shorthands such as `MEMORY_READ` written out.
pub(super) fn expand_accesses(mask: Access) -> Access {
    let shorthands = [
        (Access::MEMORY_READ, READS),
        (Access::MEMORY_WRITE, WRITES),
        (Access::SHADER_READ, Access::SHADER_SAMPLED_READ | Access::SHADER_STORAGE_READ),
        (Access::SHADER_WRITE, Access::SHADER_STORAGE_WRITE),
    ];
    let mut accesses = mask;
    for (shorthand, meaning) in shorthands {
        if mask.contains(shorthand) {
            accesses |= meaning;
        }
    }
    accesses
}

/// The first synchronization scope of a source stage mask: its stages and all that are logically earlier.
pub(super) fn first_sync_scope(src: Stage) -> Stage {
    if src.contains(Stage::BOTTOM_OF_PIPE) {
        return EVERY_STAGE;
    }
    let named = expand_stages(src);
    let mut scope = named;
    for pipeline in PIPELINES {
        if let Some(latest) = pipeline.iter().rposition(|&stage| named.contains(stage)) {
            scope |= union_of(&pipeline[..latest]);
        }
    }
    scope
}

/// The second synchronization scope of a destination stage mask: its stages and all that are logically later.
pub(super) fn second_sync_scope(dst: Stage) -> Stage {
    if dst.contains(Stage::TOP_OF_PIPE) {
        return EVERY_STAGE;
    }
    let named = expand_stages(dst);
    let mut scope = named;
    for pipeline in PIPELINES {
        if let Some(earliest) = pipeline.iter().position(|&stage| named.contains(stage)) {
            scope |= union_of(&pipeline[earliest..]);
        }
    }
    scope
}

fn union_of(stages: &[Stage]) -> Stage {
    stages.iter().fold(Stage::NONE, |union, &stage| union | stage)
}

/// A mask or a layout as Vulkan spells it, such as `COMPUTE_SHADER | FRAGMENT_SHADER`.
pub fn vulkan_name(mask: impl std::fmt::Debug) -> String {
    let text = format!("{mask:?}");
    if text.is_empty() { "NONE".into() } else { text }
}
