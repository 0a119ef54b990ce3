//! A Vulkan renderer whose barriers are written by hand and checked by machine.
//!
//! ```
//! use spellglass::assets::SceneSource;
//! use spellglass::assets::output::PictureKind;
//! use spellglass::renderer::{Offscreen, Request, Setup};
//! use spellglass::scene::Time;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("diamond.png");
//! let scene = SceneSource::named("diamond").load()?;
//! let mut offscreen = Offscreen::new(&Setup::new((320, 180).into()), scene.into())?;
//! let picture = offscreen.still(Request::at(Time::from_seconds(1.5)), 4, PictureKind::Display)?;
//! picture.save(&path)?;
//! # assert_eq!(image::image_dimensions(&path)?, (320, 180));
//! # anyhow::Ok(())
//! ```
//!
//! Modules are listed from the top down: each imports only those below it.

#![deny(missing_docs)]
// All printing goes through `usage`, which escapes control characters and outlives a closed pipe.
#![cfg_attr(not(test), deny(clippy::print_stdout, clippy::print_stderr))]

// The API takes the vectors of one and the plain data of the other, so a user needs the same versions.
pub use {bytemuck, glam};

pub mod cli;
pub mod viewer;

pub mod harness;

pub mod renderer;

mod passes;

mod world;

pub mod gpu;

mod compiler;

pub mod analysis;

pub mod assets;
pub mod scene;

pub mod geometry;
pub mod physics;

pub mod usage;
