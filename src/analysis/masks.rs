//! What stage and access masks stand for, by the Synchronization chapter of the Vulkan specification.

pub use ash::vk::{AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

macro_rules! union {
    ($mask:ident: $($flag:ident)|+) => { $mask::from_raw(0 $(| $mask::$flag.as_raw())+) };
}

pub const STORAGE_READ_WRITE: Access = union!(Access: SHADER_STORAGE_READ | SHADER_STORAGE_WRITE);

/// A depth attachment is touched in either stage, as the driver sees fit.
pub const FRAGMENT_TESTS: Stage = union!(Stage: EARLY_FRAGMENT_TESTS | LATE_FRAGMENT_TESTS);

pub const WRITES: Access = union!(Access: SHADER_STORAGE_WRITE | SHADER_WRITE | COLOR_ATTACHMENT_WRITE
    | DEPTH_STENCIL_ATTACHMENT_WRITE | TRANSFER_WRITE | HOST_WRITE | MEMORY_WRITE);

const READS: Access = union!(Access: INDIRECT_COMMAND_READ | INDEX_READ | VERTEX_ATTRIBUTE_READ | UNIFORM_READ
    | SHADER_SAMPLED_READ | SHADER_STORAGE_READ | COLOR_ATTACHMENT_READ | DEPTH_STENCIL_ATTACHMENT_READ
    | TRANSFER_READ | HOST_READ);

const GRAPHICS: Stage = union!(Stage: DRAW_INDIRECT | INDEX_INPUT | VERTEX_ATTRIBUTE_INPUT | VERTEX_SHADER
    | EARLY_FRAGMENT_TESTS | FRAGMENT_SHADER | LATE_FRAGMENT_TESTS | COLOR_ATTACHMENT_OUTPUT);

const TRANSFER: Stage = union!(Stage: COPY | BLIT | RESOLVE | CLEAR);

/// Every stage of a queue. The `ALL_COMMANDS` bit stays in it, as the stage of the operations that
/// barriers perform themselves: layout transitions and ownership transfers.
pub const EVERY_STAGE: Stage =
    Stage::from_raw(GRAPHICS.as_raw() | TRANSFER.as_raw() | union!(Stage: COMPUTE_SHADER | ALL_COMMANDS).as_raw());

/// The stages of each kind of pipeline, in logical order.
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

/// The single stages that a mask names. Access scopes hold these stages and no others.
pub fn named_stages(mask: Stage) -> Stage {
    let groups = [
        (Stage::ALL_COMMANDS, EVERY_STAGE),
        (Stage::ALL_GRAPHICS, GRAPHICS),
        (Stage::ALL_TRANSFER, TRANSFER),
        (Stage::VERTEX_INPUT, Stage::INDEX_INPUT | Stage::VERTEX_ATTRIBUTE_INPUT),
        (Stage::PRE_RASTERIZATION_SHADERS, Stage::VERTEX_SHADER),
    ];
    let singles = mask & (EVERY_STAGE | Stage::HOST);
    groups.iter().filter(|(group, _)| mask.contains(*group)).fold(singles, |all, (_, members)| all | *members)
}

/// The single accesses that a mask names.
pub fn named_accesses(mask: Access) -> Access {
    let groups = [
        (Access::MEMORY_READ, READS),
        (Access::MEMORY_WRITE, WRITES),
        (Access::SHADER_READ, Access::SHADER_SAMPLED_READ | Access::SHADER_STORAGE_READ),
        (Access::SHADER_WRITE, Access::SHADER_STORAGE_WRITE),
    ];
    groups.iter().filter(|(group, _)| mask.contains(*group)).fold(mask, |all, (_, members)| all | *members)
}

/// What a source mask waits for: its stages and those logically before them.
pub fn first_scope(mask: Stage) -> Stage {
    if mask.contains(Stage::BOTTOM_OF_PIPE) {
        return EVERY_STAGE;
    }
    let named = named_stages(mask);
    let earlier = |order: &&'static [Stage]| order.iter().rev().skip_while(move |stage| !named.contains(**stage));
    PIPELINES.iter().flat_map(earlier).fold(named, |all, stage| all | *stage)
}

/// What a destination mask holds back: its stages and those logically after them.
pub fn second_scope(mask: Stage) -> Stage {
    if mask.contains(Stage::TOP_OF_PIPE) {
        return EVERY_STAGE;
    }
    let named = named_stages(mask);
    let later = |order: &&'static [Stage]| order.iter().skip_while(move |stage| !named.contains(**stage));
    PIPELINES.iter().flat_map(later).fold(named, |all, stage| all | *stage)
}

/// A mask as Vulkan spells it, such as `COMPUTE_SHADER | FRAGMENT_SHADER`.
pub fn spell(mask: impl std::fmt::Debug) -> String {
    let text = format!("{mask:?}");
    if text.is_empty() { "NONE".into() } else { text }
}
