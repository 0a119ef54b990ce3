//! Edits to the masks of a barrier, and the rules by which Vulkan forbids some.

use std::fmt;
use std::str::FromStr;

use super::log::{Barrier, Queue, Scope, Split, Usage, names_resource};
use super::masks::{ACCESS_NAMES, Access, Layout, STAGE_NAMES, Stage, expand_stages, vulkan_name};
use crate::usage::UsageError;

/// A new value for one of a barrier's four masks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mask {
    /// The stages that the barrier waits for.
    SrcStage(Stage),
    /// The writes that it makes available.
    SrcAccess(Access),
    /// The stages that it blocks.
    DstStage(Stage),
    /// The accesses to which it makes those writes visible.
    DstAccess(Access),
}

impl Mask {
    const FIELDS: [&str; 4] = ["src_stage", "src_access", "dst_stage", "dst_access"];

    /// The mask's name in `--edit-barrier`.
    pub fn field(self) -> &'static str {
        match self {
            Self::SrcStage(_) => "src_stage",
            Self::SrcAccess(_) => "src_access",
            Self::DstStage(_) => "dst_stage",
            Self::DstAccess(_) => "dst_access",
        }
    }

    fn parse(field: &str, bits: &str) -> Result<Self, UsageError> {
        Ok(match field {
            "src_stage" => Self::SrcStage(parse_stages(bits)?),
            "src_access" => Self::SrcAccess(parse_accesses(bits)?),
            "dst_stage" => Self::DstStage(parse_stages(bits)?),
            "dst_access" => Self::DstAccess(parse_accesses(bits)?),
            _ => return Err(UsageError::unknown("field of a barrier named", field, Self::FIELDS)),
        })
    }

    fn write_to(self, scope: &mut Scope) {
        match self {
            Self::SrcStage(stage) => scope.src.stage = stage,
            Self::SrcAccess(access) => scope.src.access = access,
            Self::DstStage(stage) => scope.dst.stage = stage,
            Self::DstAccess(access) => scope.dst.access = access,
        }
    }
}

/// A change to one mask of every barrier with a name. It is written `NAME:FIELD=MASK`, or `NAME:RESOURCE:FIELD=MASK`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BarrierEdit {
    /// The name of the barrier.
    pub barrier: String,
    /// The one resource whose scope changes. With `None`, all the barrier's scopes do.
    pub resource: Option<String>,
    /// The mask that changes, with its new bits.
    pub mask: Mask,
}

impl BarrierEdit {
    /// Whether the edit changes this scope of the barrier `name`.
    pub fn applies_to(&self, name: &str, scope: &Scope) -> bool {
        let resource = scope.region.name();
        self.barrier == name && self.resource.as_ref().is_none_or(|typed| names_resource(typed, resource))
    }

    /// The scopes of `barrier` after `edits`, or `None` if no edit applies to them. It refuses masks that Vulkan
    /// forbids on `queue`, and gives the rule.
    pub fn apply(edits: &[Self], barrier: &Barrier, queue: Queue) -> Result<Option<Vec<Scope>>, UsageError> {
        let name = barrier.name;
        let scopes = barrier.written_scopes();
        if !edits.iter().any(|edit| scopes.iter().any(|scope| edit.applies_to(name, scope))) {
            return Ok(None);
        }
        let mut edited = scopes.to_vec();
        for scope in &mut edited {
            for edit in edits {
                if edit.applies_to(name, scope) {
                    edit.mask.write_to(scope);
                }
            }
            if let Err(rule) = check_scope(scope, queue, barrier.split) {
                return Err(UsageError(format!("Vulkan forbids this edit of {name}, for {}: {rule}", scope.region)));
            }
        }
        Ok(Some(edited))
    }
}

impl FromStr for BarrierEdit {
    type Err = UsageError;

    fn from_str(text: &str) -> Result<Self, UsageError> {
        const FORM: &str = "expected NAME:FIELD=MASK, such as particles.simulate-to-read:dst_access=UNIFORM_READ";
        let (target, bits) = text.split_once('=').ok_or_else(|| UsageError(FORM.into()))?;
        let (barrier, field) = target.rsplit_once(':').ok_or_else(|| UsageError(FORM.into()))?;
        let mask = Mask::parse(field.trim(), bits)?;
        Ok(match barrier.split_once(':') {
            Some((name, resource)) => {
                Self { barrier: name.trim().into(), resource: Some(resource.trim().into()), mask }
            }
            None => Self { barrier: barrier.trim().into(), resource: None, mask },
        })
    }
}

impl fmt::Display for BarrierEdit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:", self.barrier)?;
        if let Some(resource) = &self.resource {
            write!(f, "{resource}:")?;
        }
        let bits = match self.mask {
            Mask::SrcStage(stage) | Mask::DstStage(stage) => vulkan_name(stage),
            Mask::SrcAccess(access) | Mask::DstAccess(access) => vulkan_name(access),
        };
        write!(f, "{}={}", self.mask.field(), bits.replace(' ', ""))
    }
}

/// The names in a mask, which bars, commas or plus signs separate. Each may be spelt as in C, as in ash, or bare.
fn bit_names(bits: &str) -> impl Iterator<Item = String> {
    bits.split(['|', ',', '+']).map(|name| {
        let name = name.trim().to_uppercase();
        let name = name.rsplit("::").next().unwrap_or_default();
        let name = name.strip_prefix("VK_PIPELINE_STAGE_2_").unwrap_or(name);
        let name = name.strip_prefix("VK_ACCESS_2_").unwrap_or(name);
        name.strip_suffix("_BIT").unwrap_or(name).to_string()
    })
}

fn parse_stages(bits: &str) -> Result<Stage, UsageError> {
    let mut mask = Stage::NONE;
    for name in bit_names(bits) {
        if let Some(rule) = rule_for_disabled_stage(&name) {
            return Err(UsageError(format!("Vulkan forbids the stage {name} here: {rule}")));
        }
        mask |= find_bit(STAGE_NAMES, "pipeline stage", &name)?;
    }
    Ok(mask)
}

fn parse_accesses(bits: &str) -> Result<Access, UsageError> {
    let mut mask = Access::NONE;
    for name in bit_names(bits) {
        mask |= find_bit(ACCESS_NAMES, "access type", &name)?;
    }
    Ok(mask)
}

fn find_bit<Bit: Copy>(known: &[(&str, Bit)], kind: &str, name: &str) -> Result<Bit, UsageError> {
    match known.iter().find(|(known_name, _)| *known_name == name) {
        Some((_, bit)) => Ok(*bit),
        None => Err(UsageError::unknown(kind, name, known.iter().map(|(known_name, _)| known_name))),
    }
}

fn rule_for_disabled_stage(name: &str) -> Option<&'static str> {
    match name {
        "GEOMETRY_SHADER" => {
            Some("the feature geometryShader is not enabled (VUID-VkImageMemoryBarrier2-srcStageMask-03929)")
        }
        "TESSELLATION_CONTROL_SHADER" | "TESSELLATION_EVALUATION_SHADER" => {
            Some("the feature tessellationShader is not enabled (VUID-VkImageMemoryBarrier2-srcStageMask-03930)")
        }
        _ => None,
    }
}

/// A rule of the form "a mask with this access type needs one of these stages".
struct AccessRule {
    access: Access,
    stages: &'static [Stage],
    /// The number that ends the rule's valid usage ID (VUID). It is the same for buffers and images, and for both
    /// sides.
    number: &'static str,
}

const SHADER_STAGES: &[Stage] = &[Stage::VERTEX_SHADER, Stage::FRAGMENT_SHADER, Stage::COMPUTE_SHADER];
const DEPTH_STAGES: &[Stage] = &[Stage::EARLY_FRAGMENT_TESTS, Stage::LATE_FRAGMENT_TESTS];
const COLOR_STAGES: &[Stage] = &[Stage::COLOR_ATTACHMENT_OUTPUT];

/// These come from the valid usage of `VkBufferMemoryBarrier2` and `VkImageMemoryBarrier2` in the specification.
const ACCESS_RULES: &[AccessRule] = &[
    AccessRule { access: Access::INDIRECT_COMMAND_READ, stages: &[Stage::DRAW_INDIRECT], number: "03900" },
    AccessRule { access: Access::INDEX_READ, stages: &[Stage::INDEX_INPUT], number: "03901" },
    AccessRule { access: Access::VERTEX_ATTRIBUTE_READ, stages: &[Stage::VERTEX_ATTRIBUTE_INPUT], number: "03902" },
    AccessRule { access: Access::INPUT_ATTACHMENT_READ, stages: &[Stage::FRAGMENT_SHADER], number: "03903" },
    AccessRule { access: Access::UNIFORM_READ, stages: SHADER_STAGES, number: "03904" },
    AccessRule { access: Access::SHADER_SAMPLED_READ, stages: SHADER_STAGES, number: "03905" },
    AccessRule { access: Access::SHADER_STORAGE_READ, stages: SHADER_STAGES, number: "03906" },
    AccessRule { access: Access::SHADER_STORAGE_WRITE, stages: SHADER_STAGES, number: "03907" },
    AccessRule { access: Access::SHADER_READ, stages: SHADER_STAGES, number: "03908" },
    AccessRule { access: Access::SHADER_WRITE, stages: SHADER_STAGES, number: "03909" },
    AccessRule { access: Access::COLOR_ATTACHMENT_READ, stages: COLOR_STAGES, number: "03910" },
    AccessRule { access: Access::COLOR_ATTACHMENT_WRITE, stages: COLOR_STAGES, number: "03911" },
    AccessRule { access: Access::DEPTH_STENCIL_ATTACHMENT_READ, stages: DEPTH_STAGES, number: "03912" },
    AccessRule { access: Access::DEPTH_STENCIL_ATTACHMENT_WRITE, stages: DEPTH_STAGES, number: "03913" },
    AccessRule { access: Access::TRANSFER_READ, stages: &[Stage::COPY, Stage::BLIT, Stage::RESOLVE], number: "03914" },
    AccessRule {
        access: Access::TRANSFER_WRITE,
        stages: &[Stage::COPY, Stage::BLIT, Stage::RESOLVE, Stage::CLEAR],
        number: "03915",
    },
    AccessRule { access: Access::HOST_READ, stages: &[Stage::HOST], number: "03916" },
    AccessRule { access: Access::HOST_WRITE, stages: &[Stage::HOST], number: "03917" },
];

/// The stages that a queue without graphics has.
const COMPUTE_QUEUE_STAGES: &[Stage] = &[
    Stage::TOP_OF_PIPE,
    Stage::DRAW_INDIRECT,
    Stage::COMPUTE_SHADER,
    Stage::ALL_TRANSFER,
    Stage::COPY,
    Stage::BLIT,
    Stage::RESOLVE,
    Stage::CLEAR,
    Stage::BOTTOM_OF_PIPE,
    Stage::HOST,
    Stage::ALL_COMMANDS,
];

/// Returns the first rule that a scope breaks, in words and by its valid usage ID.
fn check_scope(scope: &Scope, queue: Queue, split: Option<Split>) -> Result<(), String> {
    let structure = if scope.region.is_image() { "VkImageMemoryBarrier2" } else { "VkBufferMemoryBarrier2" };
    check_accesses(scope.src, "src", structure)?;
    check_accesses(scope.dst, "dst", structure)?;
    if queue == Queue::Compute {
        check_compute_queue(scope.src.stage, "srcStageMask-03849")?;
        check_compute_queue(scope.dst.stage, "dstStageMask-03850")?;
    }

    if split.is_some() && (scope.src.stage | scope.dst.stage).contains(Stage::HOST) {
        let rule = if scope.src.stage.contains(Stage::HOST) { "srcStageMask-09391" } else { "dstStageMask-09392" };
        return Err(format!("a split barrier cannot name the stage HOST (VUID-vkCmdSetEvent2-{rule})"));
    }
    if scope.transfer.is_some() && (scope.src.stage | scope.dst.stage).contains(Stage::HOST) {
        let number = if scope.region.is_image() { "03854" } else { "03851" };
        return Err(format!(
            "an ownership transfer cannot name the stage HOST (VUID-{structure}-srcStageMask-{number})"
        ));
    }
    let keeps_contents = scope.src.layout != Layout::UNDEFINED;
    if scope.src.stage.contains(Stage::HOST) && scope.changes_layout() && keeps_contents {
        return Err(format!(
            "the host cannot have used an image in the layout {:?} (VUID-{structure}-srcStageMask-03855)",
            scope.src.layout
        ));
    }
    Ok(())
}

fn check_accesses(masks: Usage, side: &str, structure: &str) -> Result<(), String> {
    let stages = expand_stages(masks.stage);
    for rule in ACCESS_RULES.iter().filter(|rule| masks.access.contains(rule.access)) {
        if !rule.stages.iter().any(|stage| stages.contains(*stage)) {
            let allowed: Vec<_> = rule.stages.iter().map(vulkan_name).collect();
            return Err(format!(
                "{side}_access has {:?}, so {side}_stage must include {}, and it is {} \
                 (VUID-{structure}-{side}AccessMask-{}). Edit both masks to move the access to another stage",
                rule.access,
                allowed.join(" or "),
                vulkan_name(masks.stage),
                rule.number
            ));
        }
    }
    Ok(())
}

fn check_compute_queue(mask: Stage, rule: &str) -> Result<(), String> {
    let foreign = COMPUTE_QUEUE_STAGES.iter().fold(mask, |rest, stage| rest & !*stage);
    if foreign.is_empty() {
        return Ok(());
    }
    Err(format!("the barrier is on the compute queue, which has no {foreign:?} (VUID-vkCmdPipelineBarrier2-{rule})"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixtures::*;
    use crate::analysis::log::Command;

    fn edited(edits: &[&str], queue: Queue) -> Result<Option<Vec<Scope>>, String> {
        let scope = |name| Scope { region: buffer(name), src: WRITE, dst: READ, transfer: None };
        let edits: Vec<BarrierEdit> = edits.iter().map(|text| text.parse().unwrap()).collect();
        let Command::Barrier(barrier) = barrier_of("b", vec![scope("state[0]"), scope("other")]) else {
            unreachable!()
        };
        BarrierEdit::apply(&edits, &barrier, queue).map_err(|error| error.0)
    }

    #[test]
    fn a_split_barrier_cannot_reach_the_host() {
        let [Command::Barrier(set), _] = split_barrier("b", 0, &buffer("data"), WRITE, EXECUTE) else { unreachable!() };
        let refusal = BarrierEdit::apply(&["b:dst_stage=HOST".parse().unwrap()], &set, Queue::Graphics).unwrap_err();
        assert!(refusal.0.contains("vkCmdSetEvent2-dstStageMask-09392"), "{refusal}");
    }

    #[test]
    fn a_mask_may_be_spelt_as_in_c_or_in_rust() {
        let plain: BarrierEdit = "b:dst_stage=VERTEX_SHADER|COPY".parse().unwrap();
        assert_eq!(plain.mask, Mask::DstStage(Stage::VERTEX_SHADER | Stage::COPY));
        assert_eq!(plain.to_string().parse::<BarrierEdit>().unwrap(), plain);
        for bits in ["VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT | Stage::COPY", "vertex_shader, copy"] {
            assert_eq!(format!("b:dst_stage={bits}").parse::<BarrierEdit>().unwrap(), plain);
        }
    }

    #[test]
    fn a_slip_lists_the_nearest_names() {
        let refusal = |text: &str| text.parse::<BarrierEdit>().unwrap_err().0;
        assert!(refusal("b:dst_acess=NONE").contains("nearest are dst_access"));
        assert!(refusal("b:dst_stage=COMPUTE").contains("nearest are COMPUTE_SHADER"));
        assert!(refusal("b:dst_access=UNIFORM").contains("nearest are UNIFORM_READ"));
        assert!(refusal("b:dst_stage=GEOMETRY_SHADER").contains("geometryShader"));
        assert!(refusal("b").contains("NAME:FIELD=MASK"));
    }

    #[test]
    fn an_edit_changes_every_scope_or_the_one_that_it_names() {
        let all = edited(&["b:dst_access=UNIFORM_READ"], Queue::Graphics).unwrap().unwrap();
        assert_eq!([all[0].dst.access, all[1].dst.access], [Access::UNIFORM_READ; 2]);
        let one = edited(&["b:state:dst_access=UNIFORM_READ"], Queue::Graphics).unwrap().unwrap();
        assert_eq!([one[0].dst.access, one[1].dst.access], [Access::UNIFORM_READ, READ.access]);
        assert_eq!(edited(&["c:dst_access=NONE"], Queue::Graphics), Ok(None));
    }

    #[test]
    fn forbidden_masks_are_refused_with_their_rule() {
        let to_copy = "b:dst_stage=COPY";
        assert!(edited(&[to_copy], Queue::Graphics).unwrap_err().contains("dstAccessMask-03906"));
        assert!(edited(&[to_copy, "b:dst_access=TRANSFER_READ"], Queue::Compute).is_ok());
        assert!(edited(&["b:src_stage=NONE"], Queue::Graphics).unwrap_err().contains("srcAccessMask-03907"));
        assert!(edited(&["b:dst_stage=ALL_GRAPHICS"], Queue::Graphics).is_ok());
        assert!(edited(&["b:dst_stage=FRAGMENT_SHADER"], Queue::Compute).unwrap_err().contains("03850"));
    }
}
