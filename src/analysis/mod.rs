//! The frame log and everything that reads it. Nothing here needs a device.

pub mod audit;
pub mod baseline;
pub mod dot;
pub mod explain;
pub mod log;
pub mod masks;
pub mod precision;
pub mod profile;
pub mod proof;
pub mod stats;
pub mod timing;
pub mod trace;

#[cfg(test)]
mod fixtures;
