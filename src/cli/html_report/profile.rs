//! The profile: the time of each frame and of each pass, where the frames wait, and how a baseline compares.

use maud::{Markup, html};

use super::chart::Axis;
use crate::analysis::gate::{Change, Comparison};
use crate::analysis::profile::{FrameProfile, PassProfile, Profile};
use crate::analysis::shader_cost::WorstCosts;
use crate::cli::profile::Results;

const LISTED_ROWS: usize = 8;

pub fn render(results: &Results) -> Markup {
    let profile = &results.profile;
    let [width, height] = profile.subject.size;
    html! {
        p.note {
            (profile.frame_count()) " frames at " (width) "×" (height) " take " (ms(profile.wall_ms.mean)) " ms on average. "
            "The passes are timed by " (profile.method) ". "
            @for sentence in &profile.unmeasured { (sentence) " " }
        }
        @if let Some(comparison) = &results.baseline { (against_baseline(comparison)) }
        h3 { "Each frame" }
        (frames(profile, results.before.as_ref()))
        h3 { "Each pass" small { "its whole time, over the number of frames" } }
        (passes(profile))
        h3 { "Waiting" }
        (waiting(profile))
        (shaders(profile))
    }
}

fn ms(ms: f64) -> String {
    format!("{ms:.3}")
}

fn measured(time_ms: Option<f64>) -> String {
    time_ms.map_or("not measured".into(), ms)
}

/// A column for each frame. A baseline of the same frames is a dash across each column.
fn frames(profile: &Profile, before: Option<&Profile>) -> Markup {
    let earlier = |frame: &FrameProfile| before?.frames.iter().find(|earlier| earlier.time == frame.time);
    let all_frames = profile.frames.iter().chain(profile.frames.iter().filter_map(earlier));
    let highest_ms = all_frames.map(|frame| frame.wall_ms).fold(f64::MIN_POSITIVE, f64::max);
    let percent = |frame: &FrameProfile| 100.0 * frame.wall_ms / highest_ms;
    let worst = &profile.worst_frame;
    html! {
        div.chart {
            small { (ms(highest_ms)) " ms" @if profile.frames.iter().any(|it| earlier(it).is_some()) { ". A dash is the baseline" } }
            div.columns {
                @for frame in &profile.frames {
                    div.worst[frame.time == worst.time] title=(format!("at {:.2} s: {:.3} ms", frame.time, frame.wall_ms)) {
                        b style=(format!("height:{:.2}%", percent(frame))) {}
                        @if let Some(earlier) = earlier(frame) { i style=(format!("bottom:{:.2}%", percent(earlier))) {} }
                    }
                }
            }
            div.ends {
                @for frame in profile.frames.first().into_iter().chain(profile.frames.last()) {
                    small { (format!("{:.2} s", frame.time)) }
                }
            }
        }
        p.note {
            "The worst frame is at " (format!("{:.2}", worst.time)) " s, and takes " (ms(worst.wall_ms)) " ms. "
            @for cause in &worst.causes {
                "There " (cause.name) " takes " (ms(cause.ms)) " ms, and usually " (ms(cause.usual_ms)) ". "
            }
        }
    }
}

fn passes(profile: &Profile) -> Markup {
    let Some(longest_ms) = profile.passes.iter().filter_map(|pass| pass.ms_per_frame).reduce(f64::max) else {
        return html! { p.note { "This device has no timestamps." } };
    };
    let axis = Axis::new(0.0..longest_ms);
    let figure = |time_ms: Option<f64>| match time_ms {
        Some(time_ms) => format!("{} ms, {:2.0} %", ms(time_ms), 100.0 * profile.share(time_ms)),
        None => measured(None),
    };
    let runs = |pass: &PassProfile| match pass.runs < profile.frame_count() {
        true => format!("in {} of {} frames", pass.runs, profile.frame_count()),
        false => String::new(),
    };
    html! {
        div.chart.with-figures {
            (axis.marks())
            @for effect in profile.effects() {
                div.row.effect { span.label { (effect.name) } div.track {} span.figure { (figure(effect.ms_per_frame)) } }
                @for pass in effect.passes {
                    div.row {
                        span.label { (pass.name) }
                        div.track {
                            @let style = axis.place(&(0.0..pass.ms_per_frame.unwrap_or(0.0)));
                            span class={ "bar critical " (pass.queue.name()) } style=(style) {}
                        }
                        span.figure { small { (runs(pass)) } (figure(pass.ms_per_frame)) }
                    }
                }
            }
        }
    }
}

fn waiting(profile: &Profile) -> Markup {
    let waiting = &profile.waiting;
    let gaps: Vec<_> = waiting.gaps.iter().filter(|gap| gap.ms_per_frame.is_some()).take(LISTED_ROWS).collect();
    html! {
        @if let Some(path_ms) = waiting.critical_path_ms {
            p.note {
                "The critical path through the passes' dependencies is " (ms(path_ms)) " ms, or "
                (format!("{:.0}", 100.0 * profile.share(path_ms))) " % of their time."
            }
        }
        table.numbers {
            tr { th { "Queue, in ms a frame" } th { "Busy" } th { "Idle" } th { "Overlapped" } }
            @for queue in &waiting.queues {
                tr {
                    td { (queue.name.name()) }
                    @for time_ms in [queue.busy_ms, queue.idle_ms, queue.overlapped_ms] { td { (measured(time_ms)) } }
                }
            }
        }
        @if !gaps.is_empty() {
            table.numbers {
                tr { th { "The longest gaps between passes" } th { "ms a frame" } }
                @for gap in gaps { tr { td { (gap.kind) " " code { (gap.name) } } td { (measured(gap.ms_per_frame)) } } }
            }
        }
        @if !waiting.could_overlap.is_empty() {
            table.numbers {
                tr { th { "Passes that could overlap" } th { "ms a frame at stake" } }
                @for overlap in waiting.could_overlap.iter().take(LISTED_ROWS) {
                    @let pair = &overlap.pair;
                    tr {
                        td { code { (pair.first) } " and " code { (pair.second) } small { ", stopped by " (pair.obstacle()) } }
                        td { (measured(overlap.ms_per_frame)) }
                    }
                }
            }
        }
    }
}

fn shaders(profile: &Profile) -> Markup {
    let compiled: Vec<_> = profile.passes_by_cost().into_iter().filter(|pass| !pass.shaders.is_empty()).collect();
    html! {
        @if !compiled.is_empty() {
            h3 { "Shader cost" small { "the greatest among each pass's shaders" } }
            table.numbers {
                tr { th { "Pass" } @for heading in WorstCosts::HEADINGS { th { (heading) } } }
                @for pass in compiled {
                    tr { td { code { (pass.name) } } @for cell in WorstCosts::of(&pass.shaders).cells() { td { (cell) } } }
                }
            }
        }
    }
}

/// Two bars for the frame and for each pass, and the counts of work that have changed.
fn against_baseline(comparison: &Comparison) -> Markup {
    let longer_ms = |change: &Change| change.before_ms.max(change.after_ms);
    let mut changes = Vec::from_iter(&comparison.changes);
    changes.sort_by(|a, b| longer_ms(b).total_cmp(&longer_ms(a)));
    let axis = Axis::new(0.0..changes.first().map_or(0.0, |change| longer_ms(change)));
    let work: Vec<_> = comparison.work.iter().filter(|change| change.before != change.after).collect();
    html! {
        h3 { "Before and after" small { "the baseline is the grey bar of each pair" } }
        p.hazard[comparison.regressed()].note[!comparison.regressed()] {
            @if comparison.regressed() { strong { "The gate fails." } } @else { "The gate passes." }
            " It allows a time to grow by " (comparison.threshold_percent) " % and by its noise. "
            @for sentence in &comparison.skipped { (sentence) " " }
        }
        div.chart.with-figures {
            (axis.marks())
            @for change in changes {
                div.row.pair.regressed[change.regressed] {
                    span.label { (change.name) }
                    div.track {
                        span.bar.before style=(axis.place(&(0.0..change.before_ms))) {}
                        span.bar.after style=(axis.place(&(0.0..change.after_ms))) {}
                    }
                    span.figure {
                        small { (ms(change.before_ms)) " → " (ms(change.after_ms)) " ms" }
                        (format!("{:+4.0} %", 100.0 * (change.after_ms / change.before_ms - 1.0)))
                    }
                }
            }
        }
        @if !work.is_empty() {
            table.numbers {
                tr { th { "Work that has changed" } th { "Before" } th { "After" } }
                @for change in work {
                    tr.regressed[change.regressed] {
                        td { (change.name) } @for count in [change.before, change.after] { td { ((10.0 * count).round() / 10.0) } }
                    }
                }
            }
        }
    }
}
