//! The frame log and everything that reads it. Nothing here needs a device.
//!
//! The recorder writes the [`log`], and the [`audit`] checks it by the rules in [`masks`]. The timestamps of a frame
//! become its [`timing`], which the [`timeline`] pairs with its log. Those of many frames become a profile.

pub mod audit;
pub mod contents;
pub mod data_type;
pub mod edit;
pub mod explain;
pub mod log;
pub mod masks;
pub mod texels;
pub mod timeline;
pub mod timing;

pub(crate) mod baseline;
pub(crate) mod dot;
pub(crate) mod experiment;
pub(crate) mod focus;
pub(crate) mod gate;
pub(crate) mod overlap;
pub(crate) mod precision;
pub(crate) mod profile;
pub(crate) mod proof;
pub(crate) mod shader_cost;
pub(crate) mod stats;
pub(crate) mod summary;
pub(crate) mod trace;
pub(crate) mod waiting;
pub(crate) mod window;

mod decode;
mod dependencies;
#[cfg(test)]
pub(crate) mod fixtures;
mod renamed_passes;
#[cfg(test)]
mod simulated_machine;
