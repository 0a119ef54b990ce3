//! The walk through the frame: a card for each pass and each barrier.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use maud::{Markup, html};
use serde_json::Value;

use super::pictures::{self, THUMBNAIL_SIDE};
use crate::analysis::contents::{BufferContents, Contents, ImageContents};
use crate::analysis::explain::{host_step, operands, source_line};
use crate::analysis::log::{Barrier, Batch, Command, Event, Pass, Usage};
use crate::analysis::masks::vulkan_name;
use crate::analysis::timeline::{Step, Timeline};
use crate::assets::output::Picture;
use crate::gpu::Capture;
use crate::harness::{Omission, Survey};

const SHOWN_ELEMENTS: usize = 3;
const MAX_ELEMENT_CHARACTERS: usize = 400;

/// The ID of one run of a pass or a barrier. Runs count from 0.
pub fn step_anchor(name: &str, run: usize) -> String {
    format!("{name}-{run}")
}

pub fn shader_anchor(name: &str) -> String {
    format!("glsl/{name}")
}

/// For each name in turn, how often it has come before.
pub fn count_runs<'a>(names: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let mut runs = Vec::new();
    for name in names {
        let count = counts.entry(name).or_default();
        runs.push(*count);
        *count += 1;
    }
    runs
}

pub struct Walk<'a> {
    survey: &'a Survey,
    omissions: &'a BTreeMap<&'static str, Omission>,
    /// Which run of its name each of the frame's commands is.
    runs: Vec<usize>,
    /// The steps of the timed frame, by their anchors.
    timed: HashMap<String, &'a Step<'a>>,
}

impl<'a> Walk<'a> {
    pub fn new(survey: &'a Survey, timeline: &'a Timeline, omissions: &'a BTreeMap<&'static str, Omission>) -> Self {
        let runs = count_runs(survey.explanation.frame.commands().map(Command::name));
        let timed_runs = count_runs(timeline.steps.iter().map(Step::name));
        let timed = timeline.steps.iter().zip(timed_runs).map(|(step, run)| (step_anchor(step.name(), run), step));
        Self { survey, omissions, runs, timed: timed.collect() }
    }

    /// A link to the first run of each pass.
    pub fn contents(&self) -> Markup {
        let commands = self.survey.explanation.frame.commands().zip(&self.runs);
        html! {
            @for (command, &run) in commands {
                @if matches!(command, Command::Pass(_)) && run == 0 {
                    a href={ "#" (step_anchor(command.name(), 0)) } { (command.name()) }
                }
            }
        }
    }

    pub fn render(&self) -> Result<Markup> {
        let mut parts = Vec::new();
        let mut first = 0;
        let events = &self.survey.explanation.frame.events;
        let is_submit = |event: &Event| matches!(event, Event::Submit(_));
        for run in events.chunk_by(|before, after| !is_submit(before) && !is_submit(after)) {
            if let [Event::Submit(batch)] = run {
                parts.push(self.batch(batch, first)?);
                first += batch.commands.len();
            } else {
                parts.push(host_steps(run));
            }
        }
        Ok(html! {
            p.note {
                "Each pass shows what it wrote, scaled to be seen. Each barrier shows the worst that Vulkan allows "
                "without it. There a magenta chequerboard stands for undefined contents, and zeros do in buffers and "
                "in images of integers. The damage is as coarse as the audit, which tracks whole mip levels and ranges."
            }
            @for part in parts { (part) }
        })
    }

    /// `first` is the index in the frame of the batch's first command.
    fn batch(&self, batch: &Batch, first: usize) -> Result<Markup> {
        Ok(html! {
            div class={ "batch " (batch.queue.name()) } {
                h3 { (batch.name) small { "a submission to the " (batch.queue.name()) " queue" } }
                @for wait in &batch.waits {
                    p.semaphore { "Waits for " code { (wait.signal) } " at " code { (vulkan_name(wait.stage)) } }
                }
                @for (index, command) in (first..).zip(&batch.commands) {
                    @match command {
                        Command::Pass(pass) => (self.pass(pass, index)?),
                        Command::Barrier(barrier) => (self.barrier(barrier, index)?),
                    }
                }
                @for signal in &batch.signals { p.semaphore { "Signals " code { (signal.signal) } } }
            }
        })
    }

    fn pass(&self, pass: &Pass, index: usize) -> Result<Markup> {
        let run = self.runs[index];
        let anchor = step_anchor(pass.name, run);
        let timed = self.timed.get(&anchor);
        let written = self.survey.written.get(pass.name).and_then(|runs| runs.get(run));
        Ok(html! {
            article.pass id=(anchor) {
                h4 {
                    (pass.name)
                    small {
                        @if let Some([width, height]) = pass.extent { span { (width) "×" (height) } }
                        @if pass.calls.len() > 1 { span { (pass.calls.len()) " calls" } }
                        @if let Some(ms) = timed.and_then(|step| step.ms()) { span { (format!("{ms:.3} ms")) } }
                        @for shader in &pass.shaders {
                            a href={ "#" (shader_anchor(shader)) } { "glsl/" (shader) }
                        }
                    }
                }
                (self.hazards(index, pass.name))
                div.results { @for capture in written.into_iter().flatten() { (result(capture)?) } }
                details {
                    summary { "What it reads and writes" }
                    pre { (operands(pass).join("\n")) }
                }
            }
        })
    }

    fn barrier(&self, barrier: &Barrier, index: usize) -> Result<Markup> {
        let run = self.runs[index];
        let omission = self.omissions.get(barrier.name).filter(|_| run == 0);
        Ok(html! {
            article.barrier.broken[barrier.dropped || barrier.unedited.is_some()] id=(step_anchor(barrier.name, run)) {
                div {
                    h4 {
                        (barrier.name)
                        @if let Some(half) = barrier.half() { " " (half.action()) }
                        @if barrier.dropped { mark { "dropped" } } @else if barrier.unedited.is_some() { mark { "edited" } }
                        small { span { (source_line(barrier)) } }
                    }
                    @if let Some(half) = barrier.half() { p { (half.explanation()) } }
                    // A barrier that repeats says the same each time, but its resources and its masks may differ.
                    @if run == 0 {
                        p { (barrier.why) }
                        (scopes(barrier))
                    } @else {
                        details {
                            summary { "As " a href={ "#" (step_anchor(barrier.name, 0)) } { "before" } ", on " (resources(barrier)) }
                            (scopes(barrier))
                        }
                    }
                    @if let Some(omission) = omission { p.without { (consequence(omission)) } }
                    (self.hazards(index, barrier.name))
                }
                @if let Some(Omission::Damages { picture, changed_share, .. }) = omission {
                    (damage(barrier, picture, *changed_share)?)
                }
            }
        })
    }

    fn hazards(&self, index: usize, name: &str) -> Markup {
        html! {
            @for hazard in self.survey.explanation.hazards_at(index, name) {
                p.hazard {
                    strong { "Hazard: " } (hazard.finding.headline()) ". At worst, " (hazard.damage) "."
                    br; "Mend: " code { (hazard.finding.mend()) }
                }
            }
        }
    }
}

fn host_steps(events: &[Event]) -> Markup {
    let steps: Vec<String> = events.iter().map(host_step).collect();
    html! {
        details.host {
            summary { "The host: " (steps[0]) @if steps.len() > 1 { ", and " (steps.len() - 1) " more" } }
            pre { (steps.join("\n")) }
        }
    }
}

fn resources(barrier: &Barrier) -> String {
    Vec::from_iter(barrier.scopes.iter().map(|scope| scope.region.to_string())).join(", ")
}

fn scopes(barrier: &Barrier) -> Markup {
    let side = |usage: Usage, shows_layout: bool| {
        html! {
            span.stage { (vulkan_name(usage.stage)) }
            span { (vulkan_name(usage.access)) }
            @if shows_layout { span.layout { (vulkan_name(usage.layout)) } }
        }
    };
    html! {
        table.scopes {
            tr { th { "Resource" } th { "Source: stage, access, layout" } th { "Destination" } }
            @for scope in &barrier.scopes {
                tr {
                    td {
                        (scope.region)
                        @if let Some(transfer) = scope.transfer {
                            span.layout { (transfer.from.name()) " → " (transfer.to.name()) }
                        }
                    }
                    td { (side(scope.src, scope.region.is_image())) }
                    td { (side(scope.dst, scope.region.is_image())) }
                }
            }
        }
    }
}

/// What the audit says of the frame without a barrier.
fn consequence(omission: &Omission) -> Markup {
    html! {
        strong { "Without it: " }
        @match omission {
            Omission::Damages { finding, .. } => { (finding.headline()) "." }
            Omission::Covered(by) => {
                "nothing breaks here. An execution dependency holds for all memory, so its work is also done by "
                (by.join(", ")) "."
            }
            Omission::Harmless => {
                "nothing breaks here, but other frames need it. " code { "spellglass validate --prove" } " finds one."
            }
        }
    }
}

fn damage(barrier: &Barrier, picture: &Picture, changed_share: f64) -> Result<Markup> {
    Ok(html! {
        figure {
            (pictures::of_picture(picture, THUMBNAIL_SIDE, &format!("The picture without {}", barrier.name))?)
            figcaption {
                @if changed_share == 0.0 {
                    "Without it, this picture happens to survive"
                } @else {
                    "Without it, " (format!("{:.1}", 100.0 * changed_share)) " % of the pixels change"
                }
            }
        }
    })
}

/// What a pass has left in one resource.
fn result(capture: &Capture) -> Result<Markup> {
    match &capture.contents {
        Contents::Image(image) => image_result(capture, image),
        Contents::Buffer(buffer) => Ok(buffer_result(capture, buffer)),
        Contents::Nothing => Ok(html! {}),
    }
}

fn image_result(capture: &Capture, image: &ImageContents) -> Result<Markup> {
    let mip = capture.accessed.as_ref().map_or(0, |mips| mips.start as u32);
    let Some(level) = image.level(mip) else { return Ok(html! {}) };
    let preview = level.plane(0).expect("an image has a layer").preview(None);
    Ok(html! {
        figure {
            (pictures::of_pixels(preview.size, &preview.pixels, THUMBNAIL_SIDE, &capture.resource)?)
            figcaption {
                strong { (capture.resource) @if image.mips > 1 { " (mip " (mip) ")" } }
                span { (level.size.x) "×" (level.size.y) " " (vulkan_name(image.format)) }
                span { "Black to white: " (preview.scale) }
            }
        }
    })
}

/// Unused slots hold zeros, and say little, so the first elements that hold something else are shown.
fn buffer_result(capture: &Capture, buffer: &BufferContents) -> Markup {
    let used = buffer.elements().enumerate().filter(|(_, element)| !is_zero(element));
    let lines: Vec<String> =
        used.take(SHOWN_ELEMENTS).map(|(index, element)| format!("[{index}] {}", brief(&element))).collect();
    html! {
        figure.buffer {
            pre { @if lines.is_empty() { "All are zero." } @else { (lines.join("\n")) } }
            figcaption { strong { (capture.resource) } span { (buffer.count()) " elements" } }
        }
    }
}

fn is_zero(value: &Value) -> bool {
    match value {
        Value::Array(values) => values.iter().all(is_zero),
        Value::Object(fields) => fields.values().all(is_zero),
        _ => value.as_f64() == Some(0.0),
    }
}

/// A value with three decimals to a float, cut to a few lines.
fn brief(value: &Value) -> String {
    let text = match value {
        Value::Array(values) => format!("({})", Vec::from_iter(values.iter().map(brief)).join(", ")),
        Value::Object(fields) => {
            Vec::from_iter(fields.iter().map(|(name, value)| format!("{name}: {}", brief(value)))).join(", ")
        }
        Value::Number(number) if number.is_f64() => format!("{:.3}", number.as_f64().unwrap_or_default()),
        _ => value.to_string(),
    };
    match text.char_indices().nth(MAX_ELEMENT_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
