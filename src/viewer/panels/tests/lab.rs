//! The lab's panels, with made-up results in place of a device's.

use ash::vk::Format;
use glam::UVec3;

use super::*;
use crate::analysis::audit::Audit;
use crate::analysis::contents::{Contents, ImageContents, Level};
use crate::analysis::fixtures::{frame, image};
use crate::analysis::log::{Pass, PipelineId, ResourceAccess};
use crate::analysis::texels::TexelLayout;
use crate::gpu::Capture;
use crate::viewer::lab::{Cover, PassRun};

const BARRIER: &str = "particles.simulate-to-read";

impl Window {
    fn flags(&self) -> String {
        self.controls.lab.breakage().flags().join(" ")
    }

    /// Opens the menu of a mask, flips some bits, and closes it. The menu is painted last.
    fn flip(&mut self, field: &str, bits: &[&str]) {
        self.click(self.find(field).left_center() + vec2(90.0, 0.0));
        for bit in bits {
            let line = self.painted().into_iter().rfind(|painted| painted.text == *bit).expect("the bit is in sight");
            self.click(line.rect.center());
        }
        self.click_text("a device");
    }
}

#[test]
fn unticking_a_barrier_opens_the_lab_and_the_banner_tells_the_finding_until_all_is_restored() {
    let mut window = Window::with_frame_panel();
    window.click(window.find(BARRIER).left_center() - vec2(12.0, 0.0));
    assert!(window.controls.lab.is_open());
    assert_eq!(window.flags(), "--drop-barrier particles.simulate-to-read");

    let state = buffer("state");
    let commands = [pass("particles.simulate", &state, WRITE), pass("particles.draw", &state, READ)];
    window.audited.findings = Audit::run(&frame([graphics(1, commands)]), &[]);
    window.settle();
    assert!(window.shows("particles.draw (hazard)") && window.shows("how to mend it"));
    window.assert_nothing_is_covered();

    window.controls.panels_hidden = true;
    window.settle();
    assert!(window.shows("damaged on purpose") && window.shows("read after write on state"));
    window.click_text("restore all");
    assert!(window.flags().is_empty() && !window.shows("on purpose"));
}

#[test]
fn a_covered_barrier_names_its_cover_and_offers_to_drop_that_too() {
    let mut window = Window::with_frame_panel();
    window.click_text(BARRIER);
    assert!(!window.controls.lab.is_open(), "reading about a barrier needs no lab");
    window.click_text("in place");
    let covers = vec![Cover { barrier: BARRIER, by: vec!["other"] }];
    window.audited = Audited { findings: Vec::new(), covers, is_settled: true };
    window.settle();
    assert!(window.shows("no damage so far") && window.shows("because its work is also done by other"));
    window.click_text("untick those too");
    assert_eq!(window.controls.lab.breakage().dropped, [BARRIER, "other"]);
}

#[test]
fn a_forbidden_mask_is_refused_with_its_rule_until_a_second_edit_makes_it_valid() {
    let mut window = Window::with_frame_panel();
    window.click_text(BARRIER);
    window.flip("dst_access", &["INDIRECT_COMMAND_READ"]);
    assert!(window.shows("dstAccessMask-03900") && window.flags().is_empty());

    window.flip("dst_stage", &["DRAW_INDIRECT"]);
    assert!(!window.shows("VUID") && window.controls.lab.is_open());
    assert!(window.flags().contains(":state:dst_stage=DRAW_INDIRECT|COMPUTE_SHADER"), "{}", window.flags());

    window.flip("dst_access", &["INDIRECT_COMMAND_READ"]);
    assert_eq!(window.controls.lab.breakage().edits.len(), 1, "a mask that is as written needs no edit");
    window.click_text("restore the masks");
    assert!(window.flags().is_empty());
}

/// A pass that wrote an image of two levels and two layers. Each texel holds its number, and its level.
fn inspection(target: PassRun) -> Inspection {
    let format = Format::R32G32_UINT;
    let level = |mip: u32| {
        let size = UVec3::new(4 >> mip, 2 >> mip, 2);
        let texels: Vec<[u32; 2]> = (0..size.element_product()).map(|number| [number, mip]).collect();
        Level { mip, size, layout: TexelLayout::of(format), bytes: bytemuck::cast_slice(&texels).to_vec() }
    };
    let contents = Contents::Image(ImageContents { format, mips: 2, levels: vec![level(0), level(1)] });
    let placeholder =
        ResourceAccess { is_placeholder: true, ..ResourceAccess::new("sun_shadow", &image("spare"), READ) };
    let accesses = [ResourceAccess::new("data", &image("color"), WRITE), placeholder];
    let pass =
        Pass::new(target.name, None, 0).with_call(accesses).with_pipeline(PipelineId(0), &["particles/draw.frag"]);
    let written = vec![Capture { resource: "color".into(), frame: 1, accessed: None, contents }];
    Inspection { target, frame: 1, time: Time::default(), pass, read: Vec::new(), written }
}

#[test]
fn a_pass_shows_the_raw_values_under_the_pointer_in_the_chosen_mip_and_layer() {
    let mut window = Window::with_frame_panel();
    window.click_text("particles.draw");
    assert!(window.controls.lab.is_open());
    window.inspection = window.controls.lab.inspected.map(inspection);
    window.settle();
    window.click_text("color");
    assert!(window.shows("glsl/particles/draw.frag") && window.shows("no sun_shadow: spare stands in"));
    window.assert_nothing_is_covered();

    let bottom_left = window.find("point at a texel").left_top() + vec2(10.0, -20.0);
    let values = |window: &mut Window| {
        window.run(vec![Event::PointerMoved(bottom_left)]);
        window.settle();
        window.painted().into_iter().find(|painted| painted.text.starts_with("0,")).unwrap().text
    };
    let step_up = |window: &mut Window, index: usize| {
        let button = window.painted().into_iter().filter(|painted| painted.text == ">").nth(index).unwrap();
        window.click(button.rect.center());
    };
    assert_eq!(values(&mut window), "0,1: 4 0");
    step_up(&mut window, 1);
    assert_eq!(values(&mut window), "0,1: 12 0");
    step_up(&mut window, 0);
    assert_eq!(values(&mut window), "0,0: 2 1");

    window.click_text("enlarge");
    assert!(window.shows("color after particles.draw"));
    window.click_text("closed");
    window.click_text("post.tone-map");
    assert!(!window.controls.lab.is_open(), "a lab that the user has closed stays closed");
}
