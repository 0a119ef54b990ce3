//! Each program in `examples/` is right as it stands, and shows both the finding and a wrong result when it is broken.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::Run;

/// Each example, and the finding that its mistake causes.
const LESSONS: [[&str; 2]; 6] = [
    ["attachment_to_sample", "on canvas: "],
    ["compute_to_compute", "on squares: odd.square, then odd.subtract"],
    ["indirect_arguments", "on arguments: divisors.list, then divisors.square"],
    ["ping_pong", "on pong: pascal.step, then pascal.step"],
    ["post_effect", "on color: "],
    ["queue_hand_over", "on powers: "],
];

fn run(example: &str, flags: &str) -> Run {
    let path = Path::new(env!("CARGO_BIN_EXE_spellglass")).with_file_name("examples").join(example);
    let output = Command::new(path).args(flags.split_whitespace()).output();
    Run::of(output.expect("the examples are built. `cargo test` builds them, but not with `--test`"))
}

/// Both runs are under the layer, which must have nothing to say: the broken one has no undefined behaviour.
fn check(example: &str, flags: &str) {
    let whole = run(example, &format!("--validate {flags}"));
    assert!(whole.status == 0 && whole.out.contains(": 0 audit findings, 0 layer messages"), "{whole:#?}");
    assert!(whole.out.ends_with("The result is right.\n") && whole.out.contains(" ms  "), "{whole:#?}");

    let [_, finding] = LESSONS.iter().find(|[name, _]| *name == example).unwrap();
    let broken = run(example, &format!("--validate --broken {flags}"));
    let has_finding = broken.out.lines().any(|line| line.starts_with("audit: ") && line.contains(finding));
    assert!(broken.status == 1 && has_finding && broken.out.contains(" 0 layer messages"), "{broken:#?}");
    assert!(broken.out.ends_with("The result is WRONG.\n"), "{broken:#?}");
}

#[test]
fn the_small_lessons_are_right_and_break() {
    for [example, _] in LESSONS {
        if example != "post_effect" {
            check(example, "");
        }
    }
}

#[test]
fn the_post_effect_is_right_and_breaks() {
    // Compiling the shaders of the showcase's clouds, objects and spell would take nearly all of the test's time.
    check("post_effect", "--size 32x18 --quality low --set clouds=None --set objects=[] --set spells=[]");
}

#[test]
fn every_example_is_run_here_and_is_in_the_manual() {
    let page = fs::read_to_string("docs/own-shaders.md").unwrap();
    assert_eq!(fs::read_dir("examples").unwrap().count(), LESSONS.len());
    for [example, _] in LESSONS {
        assert!(page.contains(&format!("(../examples/{example}.rs)")), "the manual leaves out {example}");
    }
}
