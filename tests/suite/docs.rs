//! The docs say what the program says.

use std::collections::BTreeSet;

use spellglass::scene::{Scene, catalogue};

use crate::support::Program;

fn pages() -> Vec<(String, String)> {
    let docs = std::fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path().display().to_string());
    let paths = docs.filter(|path| path.ends_with(".md")).chain(["README.md".into()]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

/// Line numbers move with every edit, so the tour leaves them out.
fn without_line_numbers(output: &str) -> String {
    let cut = |line: &str| line.split_once(".rs:").map_or(line.to_string(), |(head, _)| format!("{head}.rs"));
    output.lines().map(cut).collect::<Vec<_>>().join("\n")
}

/// Each `console` block of the tour and the README is a command and its real output, where a line of dots stands for
/// lines left out. The commands run on plain lavapipe, as a reader without a GPU would run them.
#[test]
fn the_tour_quotes_real_output() {
    let program = Program::new();
    let tour = std::fs::read_to_string("docs/frame-tour.md").unwrap();
    assert!(blocks(&tour, "console").len() >= 6);
    let readme = std::fs::read_to_string("README.md").unwrap();
    for block in [blocks(&tour, "console"), blocks(&readme, "console")].concat() {
        let (command, quoted) = block.split_once('\n').unwrap();
        let run = program.run(command.strip_prefix("$ spellglass ").unwrap());
        let output = without_line_numbers(&(run.err + &run.out));
        let mut rest = output.as_str();
        for excerpt in quoted.split("...\n").map(str::trim_end) {
            rest = rest
                .split_once(excerpt)
                .unwrap_or_else(|| panic!("{command} no longer prints\n{excerpt}\nIt prints\n{output}"))
                .1;
        }
    }
}

#[test]
fn every_scene_in_the_docs_parses() {
    let mut scenes = 0;
    for (path, page) in pages() {
        for source in blocks(&page, "ron") {
            Scene::parse(source, &path).unwrap_or_else(|error| panic!("{error}"));
            scenes += 1;
        }
    }
    assert!(scenes >= 2);
}

#[test]
fn the_reference_names_every_field_of_a_scene() {
    let scene = Scene::parse(include_str!("../data/scene-v1.ron"), "scene-v1.ron").unwrap();
    let outdoors = Scene::parse(include_str!("../data/sky-v1.ron"), "sky-v1.ron").unwrap();
    let built_in = catalogue().into_iter().map(|(_, scene)| scene);
    let scenes: Vec<_> = [scene, Scene::default(), outdoors].into_iter().chain(built_in).collect();
    let written = ron::ser::to_string_pretty(&scenes, Default::default()).unwrap();
    let docs: String = pages().into_iter().map(|(_, page)| page).collect();
    let fields: BTreeSet<_> = written.lines().filter_map(|line| Some(line.trim().split_once(": ")?.0)).collect();
    for field in fields {
        assert!(docs.contains(&format!("`{field}`")), "the docs leave out {field}");
    }
}
