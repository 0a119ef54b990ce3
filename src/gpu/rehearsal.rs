//! Finds the pipelines that frames will need, by going through the motions of recording them.
//!
//! An effect picks a specialization of its shader where it records the pass. So in a rehearsal that code runs, and each
//! pipeline starts to compile, but no pass or barrier is issued, logged or submitted, and the host writes no buffer.

use anyhow::Result;

use super::{Device, Frames, KeptPipelines};

impl Frames {
    /// Rehearses whatever `record` records. That takes its work for done, so it must record with effects that are
    /// thrown away afterwards.
    pub(crate) fn rehearse<T>(&mut self, record: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, KeptPipelines)> {
        let lab = self.lab.take();
        self.device.rehearsal.replace(Some(KeptPipelines::default()));
        let outcome = record(self);
        let pipelines = self.device.rehearsal.take().unwrap_or_default();
        self.lab = lab;
        Ok((outcome?, pipelines))
    }
}

impl Device {
    pub(crate) fn is_rehearsing(&self) -> bool {
        self.rehearsal.borrow().is_some()
    }
}
