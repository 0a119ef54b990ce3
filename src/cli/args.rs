//! The flags that every command which draws takes.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use clap::{Args, ValueEnum};
use glam::UVec2;

use crate::assets::{LoadedScene, SceneSource};
use crate::gpu::{BarrierMode, QueueMode};
use crate::renderer::Setup;
use crate::scene::{Material, Override, Quality, Scene, Span, Time, limits};

pub const SCENE_HELP: &str = "A built-in name, a .ron file, or a mesh file";
pub const HD: UVec2 = UVec2::new(1280, 720);
const LONGEST_SIDE: u32 = 8192;

macro_rules! material_names {
    ($($name:ident),*) => {
        #[derive(Clone, Copy, ValueEnum)]
        enum MaterialName {
            /// Those of a glTF file
            Own,
            $($name),*
        }

        impl MaterialName {
            fn material(self) -> Material {
                match self {
                    Self::Own => Material::Own,
                    $(Self::$name => Material::$name(Default::default())),*
                }
            }
        }
    };
}

material_names!(
    Gem,
    Glass,
    Lit,
    Walnut,
    Ebony,
    AntiqueGold,
    Plaster,
    MatBoard,
    Painting,
    Stone,
    Soil,
    Terrain,
    Debris,
    Blocks,
    Planet,
    GasGiant,
    Lava,
    Water,
    Foil,
    Bubbles,
    Jelly
);

#[derive(Args, Clone)]
#[command(next_help_heading = "Drawing")]
pub struct Drawing {
    /// In pixels [default: 1280x720; 480x270 for sheet and measure; 160x90 for validate]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<UVec2>,
    /// Where the clock starts, in seconds
    #[arg(long, value_name = "T", value_parser = parse_time)]
    pub time: Option<Time>,
    /// Sets the budgets that the scene leaves open [default: high]
    #[arg(long)]
    pub quality: Option<Quality>,
    /// Changes one field of the scene, such as objects.0.material.ior=1.77
    #[arg(long = "set", value_name = "PATH=VALUE")]
    pub overrides: Vec<Override>,
    /// Draws every object in this material
    #[arg(long)]
    material: Option<MaterialName>,
    /// Lights the scene with this .hdr or .exr panorama
    #[arg(long, value_name = "FILE")]
    environment: Option<PathBuf>,
    /// An index or part of a name from `spellglass devices` [default: the best]
    #[arg(long)]
    device: Option<String>,
    /// Which queues to use
    #[arg(long, default_value = "auto")]
    pub queues: QueueMode,
    /// Which masks the barriers get
    #[arg(long, default_value = "precise")]
    pub barriers: BarrierMode,
    /// Leaves a barrier out, which is undefined behaviour
    #[arg(long = "drop-barrier", value_name = "NAME")]
    dropped: Vec<String>,
    /// Runs frames with dropped barriers even on a hardware GPU
    #[arg(long)]
    submit_dropped: bool,
}

impl Drawing {
    pub fn source(&self, scene: &str) -> SceneSource {
        SceneSource {
            name: scene.into(),
            material: self.material.map(MaterialName::material),
            environment: self.environment.clone(),
            overrides: self.overrides.clone(),
        }
    }

    pub fn load(&self, scene: &str) -> Result<Rc<LoadedScene>> {
        self.source(scene).load().inspect(LoadedScene::print_warnings).map(Rc::new)
    }

    pub fn setup(&self, default_size: UVec2) -> Setup {
        Setup {
            size: self.size.unwrap_or(default_size),
            quality: self.quality.unwrap_or_default(),
            device: self.device.clone(),
            queues: self.queues,
            barriers: self.barriers,
            dropped: self.dropped.clone(),
            submit_dropped: self.submit_dropped,
            validation: None,
        }
    }

    pub fn start(&self) -> Time {
        self.time.unwrap_or_default()
    }

    /// The rest of a scene from the start. One that has no `duration`, or is past it, is given three seconds.
    pub fn span(&self, scene: &Scene) -> Span {
        let start = self.start().seconds();
        Span(start, scene.duration.filter(|end| *end > start).unwrap_or(start + 3.0))
    }

    /// The flags that change a frame and that a report has no field of its own for.
    pub fn describe(&self) -> Vec<String> {
        let mut options: Vec<_> = self.overrides.iter().map(Override::to_string).collect();
        options.extend(self.material.map(|material| format!("material={}", word(material))));
        options.extend(self.environment.iter().map(|path| format!("environment={}", path.display())));
        options.extend((self.queues != QueueMode::default()).then(|| format!("queues={}", word(self.queues))));
        options.extend((self.barriers != BarrierMode::default()).then(|| format!("barriers={}", word(self.barriers))));
        options.extend(self.dropped.iter().map(|name| format!("drop-barrier={name}")));
        options
    }
}

/// A choice as the command line spells it.
pub fn word(choice: impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some(UVec2::new(width.parse().ok()?, height.parse().ok()?)));
    let fits = |size: &UVec2| size.min_element() >= 1 && size.max_element() <= LONGEST_SIDE;
    sides.filter(fits).ok_or(format!("expected a size such as 1280x720, with sides from 1 to {LONGEST_SIDE}"))
}

pub fn parse_time(text: &str) -> Result<Time, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..=limits::SECONDS).contains(seconds));
    seconds.map(Time::from_seconds).ok_or(format!("expected seconds, from 0 to {}", limits::SECONDS))
}
