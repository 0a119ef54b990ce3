//! `spellglass shader-cost`.

use std::collections::BTreeMap;
use std::io::Write;
use std::str::FromStr;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::args::{COMPILER_HELP, DEFAULT_SIZE, Drawing};
use super::report::{self, Outcome};
use crate::analysis::shader_cost::{ShaderCost, WorstCosts};
use crate::gpu::{DriverCompiler, shaders};
use crate::harness::make_pipelines;
use crate::scene::BUILT_IN;
use crate::usage::UsageError;

#[derive(Args)]
pub(super) struct ShaderCosts {
    /// Built-in names, .ron files or mesh files [default: every built-in scene]
    #[arg(value_name = "SCENE")]
    scenes: Vec<String>,
    #[arg(long, value_name = "DEVICE", help = COMPILER_HELP)]
    compiler: Option<String>,
    /// Exits with 1 if a shader spills more registers. With a shader's name, it is for that one alone
    #[arg(long, value_name = "[SHADER=]N")]
    max_spills: Vec<SpillBudget>,
    /// Exits with 1 if a shader uses more scratch memory
    #[arg(long, value_name = "BYTES")]
    max_scratch: Option<u64>,
    /// Prints JSON, with each variant of each shader
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    drawing: Drawing,
}

#[derive(Clone)]
struct SpillBudget {
    /// A path below `glsl/`. Without one, the budget is for each shader that has none of its own.
    shader: Option<String>,
    spills: u64,
}

impl FromStr for SpillBudget {
    type Err = UsageError;

    fn from_str(text: &str) -> Result<Self, UsageError> {
        let (shader, number) = text.split_once('=').map_or((None, text), |(shader, number)| (Some(shader), number));
        let known = shaders::ALL.iter().map(|shader| shader.name());
        if let Some(name) = shader
            && !known.clone().any(|known| known == name)
        {
            return Err(UsageError::unknown("shader", name, known));
        }
        let spills =
            number.parse().map_err(|_| UsageError("expected a count, such as 8 or gem/trace.comp=8".into()))?;
        Ok(Self { shader: shader.map(String::from), spills })
    }
}

impl ShaderCosts {
    pub fn run(&self, out: &mut impl Write) -> Result<Outcome> {
        let built_in = BUILT_IN.iter().map(|(name, _)| name.to_string()).collect();
        let scenes = if self.scenes.is_empty() { &built_in } else { &self.scenes };
        let setup = self.drawing.setup(DEFAULT_SIZE);
        let mut frames = setup.open()?;
        let compiler = DriverCompiler::open(&frames.device, self.compiler.as_deref())?;
        for scene in scenes {
            let loaded = self.drawing.load(scene)?;
            let span = self.drawing.span(&loaded.scene);
            make_pipelines(&mut frames, &setup, loaded, span)?;
        }

        let recipes = frames.device.recipes();
        let bar = report::progress(recipes.len() as u64, "pipelines");
        let mut costs = Vec::new();
        for recipe in &recipes {
            costs.extend(compiler.costs(recipe)?);
            bar.inc(1);
        }
        bar.finish_and_clear();
        costs.sort_by(|a, b| a.shader.cmp(&b.shader).then_with(|| a.variant.cmp(&b.variant)));
        costs.dedup();

        let findings: Vec<String> = costs.iter().flat_map(|cost| self.findings(cost)).collect();
        if self.json {
            report::json(out, &json!({"compiler": compiler.name(), "shaders": costs, "findings": findings}))?;
        } else {
            writeln!(out, "{} pipelines, compiled for {}", recipes.len(), compiler.name())?;
            print_table(out, &costs)?;
            for finding in &findings {
                writeln!(out, "{finding}")?;
            }
        }
        Ok(if findings.is_empty() { Outcome::Clean } else { Outcome::Findings })
    }

    /// A sentence for each budget that a shader breaks. One that the driver gives no figure for is not taken as kept.
    fn findings(&self, cost: &ShaderCost) -> impl Iterator<Item = String> {
        let budget_for = |shader: Option<&String>| self.max_spills.iter().rfind(|it| it.shader.as_ref() == shader);
        let max_spills = budget_for(Some(&cost.shader)).or(budget_for(None)).map(|budget| budget.spills);
        let check = |what: &str, figure: Option<u64>, budget: Option<u64>| {
            let budget = budget?;
            let problem = match figure {
                Some(figure) if figure <= budget => return None,
                Some(figure) => format!("has {figure} {what}, and may have {budget}"),
                None => format!("has {what} that this driver does not report"),
            };
            Some(format!("{} {problem} ({})", cost.shader, cost.variant))
        };
        let spills = check("spills", cost.spills, max_spills);
        spills.into_iter().chain(check("bytes of scratch memory", cost.scratch_bytes, self.max_scratch))
    }
}

/// One row for each shader, with the worst of its variants. The longest shader comes first.
fn print_table(out: &mut impl Write, costs: &[ShaderCost]) -> Result<()> {
    let mut by_shader: BTreeMap<&str, Vec<&ShaderCost>> = BTreeMap::new();
    for cost in costs {
        by_shader.entry(&cost.shader).or_default().push(cost);
    }
    let mut shaders = Vec::from_iter(by_shader.into_values());
    shaders.sort_by_key(|variants| std::cmp::Reverse(WorstCosts::of(variants.iter().copied()).instructions));
    let mut rows = Vec::new();
    for variants in shaders {
        let mut row = vec![variants[0].shader.clone(), variants.len().to_string()];
        row.extend(WorstCosts::of(variants).cells());
        rows.push(row);
    }
    report::table(out, &[&["the worst of a shader's", "variants"][..], &WorstCosts::HEADINGS].concat(), 1, rows)
}
