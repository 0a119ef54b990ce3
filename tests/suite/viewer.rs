//! The viewer, in a real window under Xvfb, always with `--validate`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbImage;
use spellglass::scene::BUILT_IN;

use crate::barriers::barriers_in;
use crate::support::{Program, Run};

/// A process that ends with the test, even one that fails.
struct Owned(Option<Child>);

impl Drop for Owned {
    fn drop(&mut self) {
        self.0.iter_mut().for_each(|child| _ = child.kill().and_then(|()| child.wait()));
    }
}

struct Display {
    name: String,
    _server: Owned,
}

impl Display {
    fn start() -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp", "-noreset"];
        let mut server = Owned(Some(
            Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).spawn().expect("Xvfb is installed"),
        ));
        let mut number = String::new();
        BufReader::new(server.0.as_mut().unwrap().stdout.take().unwrap()).read_line(&mut number).unwrap();
        Self { name: format!(":{}", number.trim()), _server: server }
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool").args(arguments.split_whitespace()).env("DISPLAY", &self.name).output();
        String::from_utf8(output.expect("xdotool is installed").stdout).unwrap().trim().into()
    }
}

fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn key_of(scene: &str) -> usize {
    BUILT_IN.iter().position(|(name, _)| *name == scene).unwrap() + 1
}

struct Viewer {
    process: Owned,
    program: Program,
    display: Display,
    window: String,
}

impl Viewer {
    fn open(arguments: &str) -> Self {
        let display = Display::start();
        let program = Program::on_two_families("").with("DISPLAY", &display.name);
        let mut command = program.command(&format!("view --validate {arguments}"));
        let process = Owned(Some(command.stdout(Stdio::piped()).spawn().unwrap()));
        let window = eventually("the first frame", || {
            Some(display.xdotool("search --name .-.spellglass")).filter(|id| !id.is_empty())
        });
        display.xdotool(&format!("windowfocus --sync {window}"));
        Self { process, program, display, window }
    }

    /// Presses keys, and waits until the title shows that a frame has followed them.
    fn press(&self, keys: &str, title: &str) {
        self.display.xdotool(&format!("key {keys}"));
        let expected = format!("{title} - spellglass");
        eventually(&expected, || {
            (self.display.xdotool(&format!("getwindowname {}", self.window)) == expected).then_some(())
        });
    }

    fn screenshot(&self) -> RgbImage {
        let before = self.program.files();
        self.display.xdotool("key s");
        let is_new = |name: &String| name.ends_with(".png") && !before.contains(name);
        let name = eventually("a screenshot", || self.program.files().into_iter().find(is_new));
        image::open(self.program.path(&name)).unwrap().into_rgb8()
    }

    /// Makes a gesture and returns the next picture. A frame passes between its parts, as it would for a hand.
    fn after(&self, gesture: &[&str]) -> RgbImage {
        for part in gesture {
            self.display.xdotool(part);
            self.screenshot();
        }
        self.screenshot()
    }

    fn quit(mut self) {
        self.display.xdotool("key Escape");
        let run = Run::of(self.process.0.take().unwrap().wait_with_output().unwrap());
        assert!(run.status == 0 && run.out.contains("0 audit findings, 0 layer messages"), "{run:#?}");
    }
}

#[test]
fn keys_a_drag_a_zoom_and_a_resize_reach_the_picture() {
    let viewer = Viewer::open("--size 320x200 --quality low");
    viewer.press("p", "fireball, paused");
    viewer.press(&format!("h {}", key_of("diamond")), "diamond, paused");
    viewer.press("v", "diamond, normal, paused");
    let covered = |picture: &RgbImage| picture.pixels().filter(|pixel| pixel.0 != [0; 3]).count();
    let paused = viewer.screenshot();
    assert!(paused.dimensions() == (320, 200) && covered(&paused) > 2000 && viewer.screenshot() == paused);

    let orbited = viewer.after(&["mousemove 160 100", "mousedown 1", "mousemove 190 120", "mouseup 1"]);
    let panned = viewer.after(&["mousedown 3", "mousemove 170 110", "mouseup 3"]);
    assert!(orbited != paused && panned != orbited);
    assert!(viewer.after(&["key r"]) == paused);
    assert!(covered(&viewer.after(&["click --repeat 4 5"])) < covered(&paused));

    viewer.display.xdotool(&format!("windowsize {} 401 233", viewer.window));
    eventually("the new size", || (viewer.screenshot().dimensions() == (401, 233)).then_some(()));
    viewer.press(&format!("{} space", key_of("fireball")), "fireball");
    viewer.quit();
}

#[test]
fn the_frame_panels_switches_keep_the_frame_valid() {
    let viewer = Viewer::open("--size 1000x400 --time 0.3 --set floor=None");
    viewer.press("p f", "fireball, paused");
    for (x, switch) in [(515, "one queue"), (768, "immediate"), (350, "full barriers")] {
        viewer.after(&[&format!("mousemove {x} 101"), "click 1"]);
        eventually(switch, || {
            viewer.display.xdotool(&format!("getwindowname {}", viewer.window)).contains(switch).then_some(())
        });
    }
    viewer.quit();
}

#[test]
fn each_of_the_viewers_own_barriers_is_needed() {
    let display = Display::start();
    let program = Program::new().with("DISPLAY", &display.name);
    let names = barriers_in("src/passes/overlay");
    assert!(names.len() >= 3);
    for name in names {
        let run = program.run(&format!("view --validate --size 96x54 --frames 4 --drop-barrier {name}"));
        assert!(run.status == 1 && run.out.contains("audit: ") && run.out.contains("layer: "), "{name}: {run:#?}");
    }
}
