//! Keeps the renderer in step with the window, the switches and the open scene.

use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use glam::UVec2;

use super::Session;
use crate::renderer::Renderer;
use crate::usage::remark;
use crate::viewer::document::{Change, Document};
use crate::viewer::dynamic_resolution::scaled;
use crate::viewer::history::History;
use crate::viewer::lab::Auditor;
use crate::viewer::taa_control::TaaControl;

/// A paused picture that has been left alone for this long is drawn at full size, however slow that is.
const IDLE_TIME: Duration = Duration::from_millis(1500);

impl Session {
    /// Brings the renderer up to date with the size of the swapchain's images, the controls and the scene's file.
    pub(super) fn follow_controls(&mut self, full_size: UVec2) -> Result<()> {
        self.scale_percent = self.choose_scale();
        self.setup.size =
            if self.controls.wants_screenshot { full_size } else { scaled(full_size, self.scale_percent) };

        if let Some(change) = self.controls.change.take() {
            self.apply_change(change);
        } else if self.document.watch.has_changed() {
            self.apply_change(Change::Reload);
        }
        self.follow_shaders();

        let needs_new_renderer = self.follow_lab()?;
        let has_new_queues = self.frames.queue_mode != self.controls.queues;
        let has_new_quality = self.setup.quality != self.controls.quality;
        if needs_new_renderer || has_new_queues || has_new_quality {
            self.rebuild_renderer(self.document.clone())?;
        } else if self.renderer.size() != self.setup.size {
            self.renderer.resize(&mut self.frames, self.setup.size)?;
            self.restart_picture()?;
        }
        Ok(())
    }

    /// The render scale for this frame, in per cent of the window's sides.
    fn choose_scale(&self) -> u32 {
        let is_idle = self.controls.paused && self.last_input.elapsed() > IDLE_TIME;
        match self.controls.render_scale {
            Some(fixed) => fixed,
            None if is_idle => 100,
            None => self.dynamic_resolution.percent(),
        }
    }

    /// Changes the scene, and tells the user how that went. If it fails, the scene stays as it was.
    pub(super) fn apply_change(&mut self, change: Change) {
        let previous_name = self.document.loaded.name.clone();
        match change {
            Change::Edit { .. } | Change::Remove(_) | Change::Undo | Change::Redo => {
                let outcome = self.change_document(change);
                self.gui.panels.messages.report_edit(outcome);
            }
            Change::Open(_) | Change::NewSpell => {
                let outcome = self.change_document(change);
                self.report_file(outcome, None);
            }
            Change::Reload => {
                let outcome = self.change_document(change);
                self.report_file(outcome, Some(format!("reloaded {previous_name}")));
            }
        }

        let loaded = &self.document.loaded;
        if loaded.name != previous_name {
            self.controls.reset_for_new_scene();
            self.history = History::default();
        }
        self.controls.follow_scene(&loaded.written);
        // An edit may have removed the effect whose diagnostic view was shown.
        self.controls.view.take_if(|view| !Renderer::views(&loaded.scene).contains(view));
    }

    /// Shows why a file could not be read, or else `headline` and the scene's warnings.
    fn report_file(&mut self, outcome: Result<()>, headline: Option<String>) {
        if let Err(error) = outcome {
            remark(format!("error: {error:#}"));
            self.gui.panels.messages.file_error = Some(format!("{error:#}"));
            return;
        }
        self.want_thumbnail_if_outdated();
        let loaded = &self.document.loaded;
        let warnings = [loaded.warnings.clone(), loaded.scene.warnings()].concat();
        self.gui.panels.messages.report_load(headline, &warnings);
        self.gui.panels.messages.file_error = None;
    }

    fn change_document(&mut self, change: Change) -> Result<()> {
        let document = self.document.after(change)?;
        let is_same_scene = document.loaded.name == self.document.loaded.name;
        if is_same_scene { self.edit_renderer(document) } else { self.rebuild_renderer(document) }
    }

    /// Keeps the renderer for another version of the open scene, so that the edit costs only what it changes.
    fn edit_renderer(&mut self, document: Document) -> Result<()> {
        if let Err(error) = self.renderer.edit(&mut self.frames, document.loaded.clone()) {
            // A renderer that has failed half way through an edit cannot be used.
            self.rebuild_renderer(self.document.clone())?;
            return Err(error);
        }
        // The edit may have added an effect, with views of its own.
        self.renderer.prepare_views(&mut self.frames)?;
        self.set_document(document)
    }

    /// Makes a new renderer for `document`, with the queues and the quality that are chosen now.
    pub(super) fn rebuild_renderer(&mut self, document: Document) -> Result<()> {
        self.frames.queue_mode = self.controls.queues;
        self.setup.quality = self.controls.quality;
        self.renderer = self.setup.renderer(&mut self.frames, document.loaded.clone())?;
        self.renderer.prepare_views(&mut self.frames)?;
        self.frames.forget_takes();
        self.auditor = Auditor::default();
        self.has_baked_damage = false;
        self.set_document(document)
    }

    /// Makes `document` the open one, once the renderer has taken its scene.
    fn set_document(&mut self, document: Document) -> Result<()> {
        let has_changed = !Rc::ptr_eq(&document.loaded, &self.document.loaded);
        if has_changed {
            self.has_warned_of_edits = false;
        }
        self.document = document;
        self.scene_version += 1;
        self.restart_picture()
    }

    /// Drops the TAA history, and points the overlay at the renderer's picture, which may be a new image.
    pub(super) fn restart_picture(&mut self) -> Result<()> {
        self.taa = TaaControl::default();
        self.frames_since_change = 0;
        self.capturer.invalidate();
        self.overlay.show(self.renderer.display())
    }
}
