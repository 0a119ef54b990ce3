//! Keeps the renderer in step with the window, the switches and the open scene.

use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use glam::UVec2;

use super::Session;
use crate::renderer::Renderer;
use crate::usage::remark;
use crate::viewer::document::{Change, Document};
use crate::viewer::governor::scaled;
use crate::viewer::smoothing::Smoothing;

/// A paused picture that has been left alone for this long is drawn at full size, however slow that is.
const REST: Duration = Duration::from_millis(1500);

impl Session {
    /// Rebuilds whatever the window's size, the switches and the file no longer fit.
    pub(super) fn follow_controls(&mut self, window: UVec2) -> Result<()> {
        self.frames.barriers.mode = self.controls.barriers;
        let is_at_rest = self.controls.paused && self.last_input.elapsed() > REST;
        self.interface.percent =
            self.controls.render_scale.unwrap_or(if is_at_rest { 100 } else { self.governor.percent() });
        self.setup.size = scaled(window, if self.controls.wants_screenshot { 100 } else { self.interface.percent });
        if let Some(change) = self.controls.change.take() {
            self.make(change);
        } else if self.document.watch.has_changed() {
            self.make(Change::Reload);
        }
        if (self.frames.queue_mode, self.setup.quality) != (self.controls.queues, self.controls.quality) {
            self.show(self.document.clone())?;
        } else if self.renderer.size() != self.setup.size {
            self.renderer.resize(&mut self.frames, self.setup.size)?;
            self.start_afresh()?;
        }
        Ok(())
    }

    /// If the change fails, the scene stays as it was. The clock and the camera stay unless it is another scene.
    pub(super) fn make(&mut self, change: Change) {
        let (name, is_reload) = (self.document.loaded.name.clone(), matches!(change, Change::Reload));
        let is_of_file = is_reload || matches!(change, Change::Open(_));
        let made = self.document.after(change).and_then(|document| self.edit(document));
        let failure = made.err().map(|error| format!("{error:#}"));
        if !is_of_file {
            self.interface.inspector.refusal = failure;
        } else if let Some(failure) = failure {
            remark(format!("error: {failure}"));
            self.interface.fault = Some(failure);
        } else {
            let loaded = &self.document.loaded;
            let warnings = loaded.warnings.iter().cloned().chain(loaded.scene.warnings());
            let lines = is_reload
                .then(|| format!("reloaded {name}"))
                .into_iter()
                .chain(warnings.map(|it| format!("warning: {it}")));
            (self.interface.notice, self.interface.fault) = (lines.collect::<Vec<_>>().join("\n"), None);
        }
        let (controls, loaded) = (&mut self.controls, &self.document.loaded);
        controls.view.take_if(|view| !Renderer::views(&loaded.scene).contains(view));
        if loaded.name != name {
            (controls.seconds, controls.rig, controls.view, controls.mixer) = Default::default();
        }
    }

    /// An edit of the open scene keeps the renderer, and costs only what it changes.
    fn edit(&mut self, document: Document) -> Result<()> {
        if document.loaded.name != self.document.loaded.name {
            return self.show(document);
        }
        if let Err(error) = self.renderer.edit(&mut self.frames, document.loaded.clone()) {
            // A renderer that has failed half way through an edit cannot be used.
            self.show(self.document.clone())?;
            return Err(error);
        }
        self.has_warned &= Rc::ptr_eq(&document.loaded, &self.document.loaded);
        self.document = document;
        self.start_afresh()
    }

    fn show(&mut self, document: Document) -> Result<()> {
        (self.frames.queue_mode, self.setup.quality) = (self.controls.queues, self.controls.quality);
        self.renderer = self.setup.renderer(&mut self.frames, document.loaded.clone())?;
        self.has_warned &= Rc::ptr_eq(&document.loaded, &self.document.loaded);
        self.document = document;
        self.start_afresh()
    }

    fn start_afresh(&mut self) -> Result<()> {
        (self.smoothing, self.frames_at_this_size) = (Smoothing::default(), 0);
        self.overlay.show(self.renderer.display())
    }
}
