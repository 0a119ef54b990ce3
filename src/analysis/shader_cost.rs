//! What a driver's compiler makes of a shader, by `VK_KHR_pipeline_executable_properties`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

// The extension leaves the names of the statistics to each driver. These are AMD's, then NVIDIA's or Intel's.
const REGISTERS: &[&str] = &["VGPRs", "Register Count"];
const SPILLS: &[&str] = &["Spilled SGPRs", "Spilled VGPRs", "Spill Count"];
const SCRATCH_BYTES: &[&str] = &["Scratch size", "Local Memory Size", "Scratch Memory Size"];
const INSTRUCTIONS: &[&str] = &["Instructions", "Instruction Count"];

/// One compiled shader of one pipeline. A figure is `None` if the driver does not give it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShaderCost {
    /// The shader's path below `glsl/`.
    pub shader: String,
    /// The pipeline's specialization constants, which tell the variants of a shader apart.
    pub variant: String,
    /// The registers of one invocation. The more it has, the fewer invocations can hide each other's waits for memory.
    pub registers: Option<u64>,
    /// The values for which no register was left. AMD's compiler keeps scalar ones in the lanes of a vector register.
    pub spills: Option<u64>,
    /// The private memory for spills and for arrays with a varying index. It is as slow as any other device memory.
    pub scratch_bytes: Option<u64>,
    /// The instructions in the code, however often each runs.
    pub instructions: Option<u64>,
    /// All that the driver reports, under its own names.
    pub statistics: BTreeMap<String, f64>,
}

impl ShaderCost {
    pub(crate) fn new(shader: &str, variant: String, statistics: BTreeMap<String, f64>) -> Self {
        let sum = |names: &[&str]| {
            let named = statistics.iter().filter(|(name, _)| names.iter().any(|it| it.eq_ignore_ascii_case(name)));
            // NVIDIA's driver sets a bit above the low 32 in its size of local memory.
            named.map(|(_, &value)| value as u64 & u64::from(u32::MAX)).reduce(|sum, value| sum + value)
        };
        Self {
            shader: shader.into(),
            variant,
            registers: sum(REGISTERS),
            spills: sum(SPILLS),
            scratch_bytes: sum(SCRATCH_BYTES),
            instructions: sum(INSTRUCTIONS),
            statistics,
        }
    }
}

/// The greatest of each figure among several shaders.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WorstCosts {
    pub registers: Option<u64>,
    pub spills: Option<u64>,
    pub scratch_bytes: Option<u64>,
    pub instructions: Option<u64>,
}

impl WorstCosts {
    /// The headings of [`Self::cells`].
    pub const HEADINGS: [&str; 4] = ["registers", "spills", "scratch bytes", "instructions"];

    pub fn of<'a>(costs: impl IntoIterator<Item = &'a ShaderCost>) -> Self {
        let mut worst = Self::default();
        for cost in costs {
            worst.registers = worst.registers.max(cost.registers);
            worst.spills = worst.spills.max(cost.spills);
            worst.scratch_bytes = worst.scratch_bytes.max(cost.scratch_bytes);
            worst.instructions = worst.instructions.max(cost.instructions);
        }
        worst
    }

    /// The figures for a table, with a dash for one that the driver does not give.
    pub fn cells(self) -> [String; 4] {
        let figures = [self.registers, self.spills, self.scratch_bytes, self.instructions];
        figures.map(|figure| figure.map_or("-".into(), |figure| figure.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(statistics: &[(&str, f64)]) -> ShaderCost {
        ShaderCost::new("shader", String::new(), statistics.iter().map(|&(name, value)| (name.into(), value)).collect())
    }

    #[test]
    fn each_driver_has_its_own_names_and_what_it_leaves_out_is_unknown() {
        let amd = cost(&[("VGPRs", 64.0), ("SGPRs", 128.0), ("Spilled SGPRs", 30.0), ("Spilled VGPRs", 2.0)]);
        let nvidia = cost(&[("Register Count", 168.0), ("Local Memory Size", 68_719_476_752.0)]);
        assert_eq!([amd.registers, amd.spills, amd.scratch_bytes], [Some(64), Some(32), None]);
        assert_eq!([nvidia.registers, nvidia.spills, nvidia.scratch_bytes], [Some(168), None, Some(16)]);
        let worst = WorstCosts { registers: Some(168), spills: Some(32), scratch_bytes: Some(16), instructions: None };
        assert_eq!(WorstCosts::of([&amd, &nvidia]), worst);
    }
}
