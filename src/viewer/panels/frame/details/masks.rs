//! A barrier's scopes, with a menu for each mask.
//!
//! To move an access to another stage takes two edits, and Vulkan forbids the masks in between. So forbidden masks stay
//! in the menus, with the rule that they break, while the frames go on with the last masks that were allowed.

use std::ops::{BitAnd, BitXor};

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Button, Label, PopupCloseBehavior, RichText, ScrollArea, Ui};

use super::show_callout;
use crate::analysis::edit::{BarrierEdit, Mask};
use crate::analysis::log::{Barrier, Command, Scope};
use crate::analysis::masks::{ACCESS_NAMES, STAGE_NAMES, vulkan_name};
use crate::viewer::lab::{Breakage, LabControls};
use crate::viewer::panels::frame::step::{Run, base_name, is_overlay};
use crate::viewer::panels::style;

/// The names of the masks are padded to this width, in points, so that their values line up.
const NAME_WIDTH: f32 = 62.0;
const MENU_SIZE: egui::Vec2 = egui::vec2(270.0, 230.0);

#[derive(Default)]
pub struct MaskEditor {
    refused: Option<Refused>,
}

/// Edits that Vulkan forbids.
struct Refused {
    barrier: &'static str,
    /// The resource whose mask was changed last, under which the rule is shown.
    resource: String,
    edits: Vec<BarrierEdit>,
    rule: String,
    /// What was broken when the edits were refused. Any other change to that discards them.
    breakage: Breakage,
}

/// One line of a mask's menu.
struct Bit {
    name: &'static str,
    is_set: bool,
    /// The mask with this bit flipped.
    flipped: Mask,
}

impl MaskEditor {
    /// `barrier` is one of `runs`. An edit applies to all of them.
    pub fn show(&mut self, ui: &mut Ui, barrier: &Barrier, runs: &[Run], lab: &mut LabControls) {
        self.refused.take_if(|refused| refused.barrier != barrier.name || refused.breakage != *lab.breakage());
        let edits: Vec<BarrierEdit> = match &self.refused {
            Some(refused) => refused.edits.clone(),
            None => lab.breakage().edits.iter().filter(|edit| edit.barrier == barrier.name).cloned().collect(),
        };
        let can_edit = !lab.breakage().is_dropped(barrier.name) && !runs.iter().any(|run| is_overlay(run.batch));

        for (index, group) in group_scopes(barrier.written_scopes()).iter().enumerate() {
            let scope = group[0];
            ui.add_space(6.0);
            match group.len() {
                1 => ui.strong(scope.region.to_string()),
                count => ui.strong(format!("{} ({count} ranges)", base_name(&scope.region))),
            };
            let refused = self.refused.as_ref().filter(|refused| refused.resource == base_name(&scope.region));
            let rule = refused.map(|refused| refused.rule.as_str());
            let chosen = ui.push_id(index, |ui| show_scope(ui, barrier.name, scope, &edits, can_edit, rule)).inner;
            show_refusal(ui, rule);
            if let Some(mask) = chosen {
                self.try_edits(with_mask(&edits, barrier.name, scope, mask), barrier.name, scope, runs, lab);
            }
        }

        if !edits.is_empty() {
            ui.add_space(4.0);
            if ui.button("restore the masks").clicked() {
                self.refused = None;
                lab.set_edits(barrier.name, Vec::new());
            }
        }
    }

    fn try_edits(
        &mut self,
        edits: Vec<BarrierEdit>,
        name: &'static str,
        scope: &Scope,
        runs: &[Run],
        lab: &mut LabControls,
    ) {
        for run in runs {
            let Command::Barrier(barrier) = run.command else { continue };
            if let Err(rule) = BarrierEdit::apply(&edits, barrier, run.batch.queue) {
                let resource = base_name(&scope.region).into();
                let breakage = lab.breakage().clone();
                self.refused = Some(Refused { barrier: name, resource, edits, rule: rule.to_string(), breakage });
                return;
            }
        }
        self.refused = None;
        lab.set_edits(name, edits);
    }
}

/// Scopes that differ only in their range, or in their side of a ping-pong pair, are shown as one.
fn group_scopes(scopes: &[Scope]) -> Vec<Vec<&Scope>> {
    let mut groups: Vec<Vec<&Scope>> = Vec::new();
    for scope in scopes {
        let is_alike = |other: &Scope| {
            base_name(&other.region) == base_name(&scope.region) && other.src == scope.src && other.dst == scope.dst
        };
        match groups.iter_mut().find(|group| is_alike(group[0])) {
            Some(group) => group.push(scope),
            None => groups.push(vec![scope]),
        }
    }
    groups
}

/// Shows the rows of one scope as it is after `edits`. Returns the mask that the user chose in this frame.
fn show_scope(
    ui: &mut Ui,
    barrier: &str,
    scope: &Scope,
    edits: &[BarrierEdit],
    can_edit: bool,
    rule: Option<&str>,
) -> Option<Mask> {
    let mut chosen = None;
    ui.spacing_mut().item_spacing.y = 2.0;
    for written in written_masks(scope) {
        let mask = edited_mask(edits, barrier, scope, written);
        let color = if mask == written { style::TEXT } else { style::ERROR };
        let button = Button::new(RichText::new(bit_names(mask)).monospace().color(color)).wrap();
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        show_row(ui, mask.field(), |ui| {
            if !can_edit {
                ui.disable();
            }
            let (response, _) = MenuButton::from_button(button).config(config).ui(ui, |ui| {
                chosen = chosen.or(show_menu(ui, mask, rule));
            });
            if mask != written {
                response.on_hover_text(format!("It is written as {}.", bit_names(written)));
            }
        });
    }
    if scope.changes_layout() {
        let layouts = format!("{:?} to {:?}", scope.src.layout, scope.dst.layout);
        show_row(ui, "layout", |ui| {
            ui.add(Label::new(RichText::new(layouts).monospace()).wrap());
        });
    }
    if let Some(transfer) = scope.transfer {
        show_row(ui, "ownership", |ui| {
            ui.monospace(format!("{} to {}", transfer.from.name(), transfer.to.name()));
        });
    }
    chosen
}

fn show_row(ui: &mut Ui, name: &str, show_value: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        let name_width = ui.weak(name).rect.width();
        ui.add_space((NAME_WIDTH - name_width).max(0.0));
        show_value(ui);
    });
}

fn show_menu(ui: &mut Ui, mask: Mask, rule: Option<&str>) -> Option<Mask> {
    let mut chosen = None;
    ui.set_width(MENU_SIZE.x);
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::vertical().max_height(MENU_SIZE.y).auto_shrink([false, true]).show(ui, |ui| {
        for mut bit in bits_of(mask) {
            if ui.checkbox(&mut bit.is_set, RichText::new(bit.name).monospace()).changed() {
                chosen = Some(bit.flipped);
            }
        }
    });
    // The menu hides the rule that is shown under the scope.
    show_refusal(ui, rule);
    chosen
}

fn show_refusal(ui: &mut Ui, rule: Option<&str>) {
    let Some(rule) = rule else { return };
    show_callout(ui, style::ERROR_FILL, |ui| {
        ui.add(Label::new(RichText::new(rule).color(style::ERROR)).wrap());
    });
}

fn written_masks(scope: &Scope) -> [Mask; 4] {
    [
        Mask::SrcStage(scope.src.stage),
        Mask::SrcAccess(scope.src.access),
        Mask::DstStage(scope.dst.stage),
        Mask::DstAccess(scope.dst.access),
    ]
}

/// What `edits` make of the mask that `scope` has as `written`. The last edit that applies wins.
fn edited_mask(edits: &[BarrierEdit], barrier: &str, scope: &Scope, written: Mask) -> Mask {
    let last = edits.iter().rfind(|edit| edit.applies_to(barrier, scope) && edit.mask.field() == written.field());
    last.map_or(written, |edit| edit.mask)
}

/// The edits after one mask of `scope` is set. A mask that is set back to what is written needs no edit.
fn with_mask(edits: &[BarrierEdit], barrier: &str, scope: &Scope, mask: Mask) -> Vec<BarrierEdit> {
    let resource = Some(base_name(&scope.region).to_string());
    let mut edits = edits.to_vec();
    edits.retain(|edit| edit.resource != resource || edit.mask.field() != mask.field());
    // An edit from the command line may cover all of the barrier's resources, and then it has to be overruled.
    let has_mask = written_masks(scope).into_iter().any(|written| edited_mask(&edits, barrier, scope, written) == mask);
    if !has_mask {
        edits.push(BarrierEdit { barrier: barrier.into(), resource, mask });
    }
    edits
}

fn bit_names(mask: Mask) -> String {
    match mask {
        Mask::SrcStage(stage) | Mask::DstStage(stage) => vulkan_name(stage),
        Mask::SrcAccess(access) | Mask::DstAccess(access) => vulkan_name(access),
    }
}

fn bits_of(mask: Mask) -> Vec<Bit> {
    match mask {
        Mask::SrcStage(stage) => list_bits(STAGE_NAMES, stage, Mask::SrcStage),
        Mask::SrcAccess(access) => list_bits(ACCESS_NAMES, access, Mask::SrcAccess),
        Mask::DstStage(stage) => list_bits(STAGE_NAMES, stage, Mask::DstStage),
        Mask::DstAccess(access) => list_bits(ACCESS_NAMES, access, Mask::DstAccess),
    }
}

fn list_bits<Flags>(names: &[(&'static str, Flags)], flags: Flags, to_mask: fn(Flags) -> Mask) -> Vec<Bit>
where
    Flags: Copy + PartialEq + BitAnd<Output = Flags> + BitXor<Output = Flags>,
{
    let mut bits: Vec<Bit> = Vec::new();
    for &(name, bit) in names {
        let flipped = to_mask(flags ^ bit);
        // `NONE` is no bit, and some bits have two names.
        if flipped != to_mask(flags) && !bits.iter().any(|listed| listed.flipped == flipped) {
            bits.push(Bit { name, is_set: flags & bit == bit, flipped });
        }
    }
    bits
}
