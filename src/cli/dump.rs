//! `spellglass dump`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::{Args, ValueEnum};
use exr::prelude::{AnyChannel, FlatSamples};
use serde_json::json;

use super::args::{DEFAULT_SIZE, Drawing, SCENE_HELP};
use crate::analysis::contents::{BufferContents, Contents, ImageContents, Plane};
use crate::analysis::log::{FrameLog, Pass};
use crate::analysis::texels::Component;
use crate::assets::exr_encoder::encode_channels;
use crate::assets::extension;
use crate::assets::output::Picture;
use crate::assets::write::{check_outputs, write_file};
use crate::gpu::{Capture, CaptureRequest, Moment, Selection};
use crate::harness::Offscreen;
use crate::renderer::Request;
use crate::usage::{UsageError, remark};

const NOTHING_BECAUSE: &str = "nothing has written it since it was made, or since a barrier discarded it";

#[derive(Args)]
pub(super) struct Dump {
    #[arg(help = SCENE_HELP)]
    scene: String,
    /// Takes the resource as this pass leaves it; `spellglass explain` names the passes
    #[arg(long, value_name = "PASS", required_unless_present = "before")]
    after: Option<String>,
    /// Takes the resource as this pass finds it
    #[arg(long, value_name = "PASS", conflicts_with = "after")]
    before: Option<String>,
    /// Which run of the pass in the frame, from 0 [default: the last]
    #[arg(long, value_name = "N")]
    run: Option<usize>,
    /// An image or a buffer, or one of the pass's bindings [default: the first that the pass writes]
    #[arg(long, value_name = "NAME")]
    resource: Option<String>,
    /// For an image, an .exr of raw values or a .png that is scaled to be seen. For a buffer, a .json
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The image's mip level [default: the first that the pass accesses]
    #[arg(long, value_name = "N")]
    mip: Option<u32>,
    /// The layer of an array, or the slice of a volume
    #[arg(long, value_name = "N", default_value = "0", visible_alias = "slice")]
    layer: u32,
    /// Takes one channel alone
    #[arg(long, ignore_case = true)]
    channel: Option<ChannelName>,
    #[command(flatten)]
    drawing: Drawing,
}

#[derive(Clone, Copy, ValueEnum)]
enum ChannelName {
    R,
    G,
    B,
    A,
}

impl Dump {
    pub fn run(&self) -> Result<()> {
        if !["exr", "png", "json"].contains(&&*extension(&self.output)) {
            return Err(self.wrong_extension("an image goes in an .exr or a .png, and a buffer in a .json"));
        }
        let capture = self.capture()?;
        let name = &capture.resource;
        match &capture.contents {
            Contents::Image(image) => self.save_image(&capture, image),
            Contents::Buffer(buffer) => self.save_buffer(name, buffer),
            Contents::Nothing => bail!("{name} holds nothing yet {}: {NOTHING_BECAUSE}", self.when()),
        }
    }

    fn request(&self) -> CaptureRequest {
        CaptureRequest {
            pass: self.pass().into(),
            run: self.run,
            moment: if self.after.is_some() { Moment::After } else { Moment::Before },
            resources: self.resource.clone().map_or(Selection::Written, Selection::Named),
        }
    }

    fn pass(&self) -> &str {
        self.after.as_ref().or(self.before.as_ref()).expect("clap requires one of the two")
    }

    fn when(&self) -> String {
        format!("{} {}", if self.after.is_some() { "after" } else { "before" }, self.pass())
    }

    /// Draws the frame that `explain` prints, with the lab open.
    fn capture(&self) -> Result<Capture> {
        let loaded = self.drawing.load(&self.scene)?;
        check_outputs([&self.output], &loaded.inputs)?;
        let setup = self.drawing.setup(DEFAULT_SIZE);
        let mut frames = setup.open()?;
        frames.keep_logs = true;
        frames.open_lab();
        frames.capture(self.request());
        let mut offscreen = Offscreen::with_frames(frames, &setup, loaded)?;
        offscreen.steady_picture(Request::at(self.drawing.start()))?;
        let last_frame = offscreen.frames.log().number;
        let captured = offscreen.frames.take_captures()?.remove(0).into_iter().next();
        let logs = offscreen.frames.take_logs();
        setup.announce_experiment(&logs)?;

        let Some(capture) = captured else { return Err(self.explain_miss(&logs, offscreen.frames.resource_names())) };
        if capture.frame != last_frame {
            remark(format!("This is from an earlier frame, the last that ran {}.", self.pass()));
        }
        Ok(capture)
    }

    /// Says why nothing was captured.
    fn explain_miss(&self, logs: &[FrameLog], resources: Vec<String>) -> anyhow::Error {
        let is_the_pass = |pass: &&Pass| pass.name == self.pass();
        let runs = logs.iter().map(|log| log.passes().filter(is_the_pass).count()).max().unwrap_or(0);
        if runs == 0 {
            let known: BTreeSet<_> = logs.iter().flat_map(FrameLog::passes).map(|pass| pass.name).collect();
            return UsageError::unknown("pass in these frames named", self.pass(), known).into();
        }
        if self.run.is_some_and(|run| run >= runs) {
            return UsageError(format!("the runs of {} in a frame are numbered 0 to {}", self.pass(), runs - 1)).into();
        }
        match &self.resource {
            Some(name) if resources.contains(name) => {
                anyhow!("{name} holds nothing yet {}: it is made later", self.when())
            }
            Some(name) => UsageError::unknown("resource named", name, BTreeSet::from_iter(resources)).into(),
            None => UsageError(format!("{} writes nothing in this frame, so name a --resource", self.pass())).into(),
        }
    }

    fn wrong_extension(&self, advice: &str) -> anyhow::Error {
        UsageError(format!("cannot write a dump to {}: {advice}", self.output.display())).into()
    }

    /// Each element has a line of its own, so that a million of them can still be searched and compared.
    fn save_buffer(&self, name: &str, buffer: &BufferContents) -> Result<()> {
        if extension(&self.output) != "json" {
            return Err(self.wrong_extension(&format!("{name} is a buffer, which goes in a .json")));
        }
        let ranges = json!(buffer.describe_ranges());
        let elements = Vec::from_iter(buffer.elements().map(|element| element.to_string())).join(",\n");
        let text =
            format!("{{\"resource\": {},\n\"ranges\": {ranges},\n\"elements\": [\n{elements}\n]}}\n", json!(name));
        write_file(&self.output, text.as_bytes())?;
        remark(format!("{name} {}: {} elements", self.when(), buffer.count()));
        Ok(())
    }

    fn save_image(&self, capture: &Capture, image: &ImageContents) -> Result<()> {
        let name = &capture.resource;
        let accessed_mip = capture.accessed.as_ref().map(|mips| mips.start as u32);
        let mip = self.mip.or(accessed_mip).unwrap_or(image.levels[0].mip);
        let plane = self.choose_plane(name, image, mip)?;
        let channel = self.channel.map(|channel| channel as usize);
        if channel.is_some_and(|channel| channel >= plane.layout.channels) {
            return Err(UsageError(format!("{name} is {:?}, which has no such channel", image.format)).into());
        }

        let mut summary = format!("{name} {}: {}x{}, {:?}", self.when(), plane.size.x, plane.size.y, image.format);
        if image.mips > 1 {
            summary += &format!(", mip {mip} of {}", image.mips);
        }
        if image.levels[0].size.z > 1 {
            summary += &format!(", layer {} of {}", self.layer, image.levels[0].size.z);
        }
        match &*extension(&self.output) {
            "exr" => write_file(&self.output, &encode_raw(plane, channel)?)?,
            "png" => {
                let preview = plane.preview(channel);
                summary += &format!("; black to white is {}", preview.scale);
                Picture::Display(preview.size, preview.pixels).save(&self.output)?;
            }
            _ => return Err(self.wrong_extension(&format!("{name} is an image, which goes in an .exr or a .png"))),
        }
        remark(summary);
        Ok(())
    }

    fn choose_plane<'a>(&self, name: &str, image: &'a ImageContents, mip: u32) -> Result<Plane<'a>> {
        if mip >= image.mips {
            return Err(UsageError(format!("the mip levels of {name} are numbered 0 to {}", image.mips - 1)).into());
        }
        let Some(level) = image.level(mip) else {
            bail!("mip {mip} of {name} holds nothing yet {}: {NOTHING_BECAUSE}", self.when());
        };
        let no_such_layer = || UsageError(format!("the layers of {name} are numbered 0 to {}", level.size.z - 1));
        Ok(level.plane(self.layer).ok_or_else(no_such_layer)?)
    }
}

/// An OpenEXR file with the format's own channels. Integers stay integers, since a float would round them.
fn encode_raw(plane: Plane, only: Option<usize>) -> Result<Vec<u8>> {
    let mut channels = Vec::new();
    for (index, name) in ["R", "G", "B", "A"].into_iter().enumerate().take(plane.layout.channels) {
        if only.is_none_or(|only| only == index) {
            let values = plane.channel(index).into_iter();
            channels.push(match plane.layout.component {
                Component::Integer => {
                    AnyChannel::new(name, FlatSamples::U32(values.map(|value| value as u32).collect()))
                }
                _ => AnyChannel::new(name, FlatSamples::F32(values.map(|value| value as f32).collect())),
            });
        }
    }
    encode_channels(plane.size, channels, None)
}
