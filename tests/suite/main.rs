//! Tests that need a driver. They run under the validation layer, and fail where either is missing.

mod support;

mod barriers;
mod clouds;
mod combinations;
mod commands;
mod docs;
mod drivers;
mod edits;
mod emitters;
mod files;
mod fluids;
mod forces;
mod forge;
mod gems;
mod glass;
mod gltf;
mod golden;
mod lab;
mod layering;
mod lighting;
mod materials;
mod models;
mod mutations;
mod outputs;
mod particles;
mod picture;
mod profiling;
mod report;
mod scale;
mod seeing;
mod shaders;
mod sky;
mod sprites;
mod viewer;
mod waves;
