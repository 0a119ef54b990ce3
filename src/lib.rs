//! A Vulkan renderer whose barriers are written by hand and checked by machine.
//!
//! Modules are listed from the top down: each imports only those below it.

pub mod cli;
pub mod viewer;

pub mod renderer;

pub mod passes;

pub mod gpu;

pub mod analysis;

pub mod assets;
pub mod scene;

pub mod geometry;
pub mod physics;

pub mod usage;
