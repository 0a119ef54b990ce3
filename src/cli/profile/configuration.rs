//! The flags of `profile` that say how a scene is drawn and timed. `--versus` can change any of them.

use std::rc::Rc;

use clap::{Args, Command, ValueEnum};

use crate::analysis::window::Window;
use crate::assets::LoadedScene;
use crate::cli::args::{COMPILER_HELP, DEFAULT_SIZE, Drawing};
use crate::gpu::Timing;
use crate::harness::Job;
use crate::scene::{Override, Scene};
use crate::usage::UsageError;

#[derive(Args)]
pub(super) struct Configuration {
    /// Puts a full barrier on both sides of each pass, so that none overlap
    #[arg(long)]
    isolate: bool,
    /// Whether passes are timed at all; turn it off to see what timing costs
    #[arg(long, default_value = "on")]
    timestamps: Switch,
    #[arg(long, value_name = "DEVICE", help = COMPILER_HELP)]
    compiler: Option<String>,
    #[command(flatten)]
    pub drawing: Drawing,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Switch {
    #[value(alias = "true")]
    On,
    #[value(alias = "false")]
    Off,
}

impl Configuration {
    /// Draws as `drawing` says, and times as `profile` does by default.
    pub fn of(drawing: Drawing) -> Self {
        Self { isolate: false, timestamps: Switch::On, compiler: None, drawing }
    }

    pub fn job(&self, loaded: Rc<LoadedScene>, window: Window) -> Job {
        let timestamps = self.timestamps == Switch::On;
        let timing = Timing { host: true, timestamps, isolate: self.isolate, statistics: false };
        let mut options = self.drawing.describe();
        if self.isolate {
            options.push("isolate".into());
        }
        if !timestamps {
            options.push("timestamps=off".into());
        }
        Job {
            setup: self.drawing.setup(DEFAULT_SIZE),
            loaded,
            timing,
            window,
            options,
            compiler: self.compiler.clone(),
        }
    }

    /// The command-line argument that makes one change of `--versus` to a run of `scene`.
    pub fn flag_for(change: &str, scene: &Scene) -> Result<String, UsageError> {
        let change = change.trim_start_matches("--");
        let (key, value) = change.split_once('=').map_or((change, None), |(key, value)| (key, Some(value)));
        let command = Self::augment_args(Command::new("profile"));
        let flag = command.get_arguments().find(|flag| flag.get_long() == Some(key));
        // A word such as `environment` is both a flag and a field. It is the field if the value suits that.
        let suits_a_field = change.parse::<Override>().is_ok_and(|assignment| assignment.apply(scene).is_ok());
        let takes_a_value = flag.filter(|_| !suits_a_field).map(|flag| flag.get_action().takes_values());

        let refuse = |problem: String| Err(UsageError(format!("--versus {change}: {problem}")));
        match (takes_a_value, value) {
            (None, Some(_)) => Ok(format!("--set={change}")),
            (Some(true), Some(_)) => Ok(format!("--{change}")),
            (Some(false), None) => Ok(format!("--{key}")),
            (Some(false), Some(value)) if Switch::from_str(value, true) == Ok(Switch::On) => Ok(format!("--{key}")),
            (Some(false), Some(_)) => refuse(format!("it can only turn a switch on, as in --versus {key}")),
            (None | Some(true), None) => refuse("expected KEY=VALUE, such as size=640x360 or picture.bloom=0".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_a_flag_or_else_a_field() {
        let flag = |change| Configuration::flag_for(change, &Scene::default()).map_err(|error| error.0);
        assert_eq!(flag("size=64x36").unwrap(), "--size=64x36");
        assert_eq!(flag("drop-barrier=a.b").unwrap(), "--drop-barrier=a.b");
        assert_eq!(flag("isolate").unwrap(), "--isolate");
        assert_eq!(flag("isolate=on").unwrap(), "--isolate");
        assert_eq!(flag("picture.bloom=0").unwrap(), "--set=picture.bloom=0");
        assert_eq!(flag("environment=Sky()").unwrap(), "--set=environment=Sky()");
        assert_eq!(flag("environment=studio.hdr").unwrap(), "--environment=studio.hdr");
        assert_eq!(flag("frames=3").unwrap(), "--set=frames=3");
        assert!(flag("isolate=off").unwrap_err().contains("only turn a switch on"));
        assert!(flag("size").unwrap_err().contains("expected KEY=VALUE"));
    }
}
