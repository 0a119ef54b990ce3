//! Keeps the device's barrier lab in step with the controls.

use anyhow::Result;

use super::Session;
use crate::analysis::audit::Audit;
use crate::analysis::edit::BarrierEdit;
use crate::analysis::log::{Command, FrameLog};
use crate::gpu::{BarrierPolicy, FRAMES_IN_FLIGHT};
use crate::renderer::Request;
use crate::viewer::lab::{Breakage, Capturer, FrameKey};

/// The worst case gives a read what overtook it in the frame before, so its damage is complete only after these frames.
const FRAMES_BEFORE_CAPTURE: u32 = 2;

/// A broken barrier leaves hazards for the frames after it, such as an image in the wrong layout. So that those are not
/// blamed on the next experiment, this many frames run with every barrier in place between the two.
const HEALING_FRAMES: u32 = FRAMES_IN_FLIGHT as u32;

impl Session {
    /// Opens or closes the lab, and hands it the broken barriers. Returns whether the renderer must be made anew.
    pub(super) fn follow_lab(&mut self) -> Result<bool> {
        let lab = &mut self.controls.lab;
        // Frames are slower in the lab, so it stays open only while it can be seen at work.
        if !self.controls.frame_panel_open && lab.breakage().is_empty() {
            lab.close();
        }

        let opens_or_closes = lab.is_open() != self.frames.is_lab_open();
        if opens_or_closes {
            self.capturer = Capturer::default();
            if lab.is_open() { self.frames.open_lab() } else { self.frames.close_lab() }
        }

        let running = &self.frames.barriers;
        let is_as_wanted = running.dropped == lab.breakage().dropped && running.edits == lab.breakage().edits;
        if running.breaks_barriers() && !is_as_wanted {
            self.healing_frames = HEALING_FRAMES;
        }
        let is_healing = self.healing_frames > 0;
        let breakage = if is_healing { &Breakage::default() } else { lab.breakage() };
        let policy = BarrierPolicy {
            mode: self.controls.barriers,
            dropped: breakage.dropped.clone(),
            edits: breakage.edits.clone(),
            worst_case: lab.is_open() && !is_healing && (self.setup.worst_case || !breakage.is_empty()),
            ..self.frames.barriers
        };
        let old_policy = std::mem::replace(&mut self.frames.barriers, policy);
        let has_new_breakage = old_policy.dropped != breakage.dropped || old_policy.edits != breakage.edits;
        // The auditor replays the renderer's first frames, which must have the masks of the present ones.
        let has_new_masks_in_lab = lab.is_open() && old_policy.mode != self.controls.barriers;
        // A barrier that was really left out may have left an image in any layout.
        let has_lasting_damage = self.has_baked_damage || !lab.is_open();
        if opens_or_closes || has_new_masks_in_lab || (has_new_breakage && has_lasting_damage) {
            return Ok(true);
        }

        if has_new_breakage {
            // This wipes out old damage. It also runs the steps that a paused frame leaves out, such as the simulation,
            // so that their barriers' damage shows at once.
            self.renderer.forget_history();
            self.frames.forget_takes();
            self.auditor.restart();
            self.restart_picture()?;
        }
        Ok(false)
    }

    pub(super) fn prepare_lab_frame(&mut self, request: &Request) -> Result<()> {
        if !self.frames.is_lab_open() {
            return Ok(());
        }
        self.frames.begin_take();
        if self.frames_since_change >= FRAMES_BEFORE_CAPTURE {
            let wanted = self.controls.lab.inspected.filter(|_| self.controls.frame_panel_open);
            self.capturer.before_frame(&mut self.frames, wanted, frame_key(request))?;
        }
        // A paused frame neither simulates nor renews the sky, unless the renderer has forgotten their results.
        if self.controls.paused && self.capturer.has_just_missed_its_pass() {
            self.renderer.forget_history();
        }
        Ok(())
    }

    pub(super) fn collect_captures(&mut self, request: &Request) -> Result<()> {
        self.capturer.after_frame(&mut self.frames, frame_key(request))
    }

    /// Only after the first frame is it known whether the barriers that the command line names exist.
    pub(super) fn check_first_frame(&mut self, logs: &[FrameLog]) -> Result<()> {
        self.setup.announce_experiment(logs)?;
        if self.setup.breaks_barriers() {
            // Without `--worst-case` there is no live audit, so the panel shows what these logs give.
            self.auditor.audited.findings = Audit::run(logs, &[]);
        }
        // A forbidden edit has been refused by now. From here on, one must not close the window.
        self.frames.barriers.skips_forbidden_edits = true;
        Ok(())
    }

    /// Takes the logs since the frame before. The last is that of the frame that was drawn.
    pub(super) fn audit_lab_frame(&mut self, logs: &[FrameLog]) {
        let mut findings = self.frames.take_findings();
        if self.healing_frames > 0 {
            self.healing_frames -= 1;
            findings.clear();
        }
        if !self.frames.is_lab_open() {
            return;
        }
        self.auditor.add_frame(logs, &findings, self.controls.lab.breakage());
        let Some((drawn, loading)) = logs.split_last() else { return };
        let mut loading_barriers = loading.iter().flat_map(FrameLog::barriers);
        self.has_baked_damage |= loading_barriers.any(|barrier| barrier.dropped || barrier.unedited.is_some());
        self.withdraw_forbidden_edits(drawn);
    }

    /// The panel checks an edit against the frame that it shows. Vulkan may still forbid it in another, such as once
    /// its barrier has moved to the compute queue. The recorder has then skipped the edit, and the user is told why.
    fn withdraw_forbidden_edits(&mut self, log: &FrameLog) {
        for batch in log.batches() {
            for command in &batch.commands {
                let Command::Barrier(barrier) = command else { continue };
                let edits = &self.controls.lab.breakage().edits;
                if let Err(rule) = BarrierEdit::apply(edits, barrier, batch.queue) {
                    self.controls.lab.set_edits(barrier.name, Vec::new());
                    self.gui.panels.messages.notify(format!("The edit was undone. {rule}"));
                }
            }
        }
    }
}

fn frame_key(request: &Request) -> FrameKey {
    FrameKey { time: request.time, pose: request.pose, muted: request.muted, view: request.view, bloom: request.bloom }
}
