//! `spellglass report`, as a browser sees it.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::Program;

/// The document that headless Chromium builds from a page, written out again.
fn document(program: &Program, page: &str) -> String {
    // The sandbox cannot start for root, which is who a container runs the tests as.
    let output = Command::new("chromium")
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"])
        .arg(format!("--user-data-dir={}", program.path("browser").display()))
        .arg(program.path(page))
        .output()
        .expect("tools/setup --checks installs chromium");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The values of all the attributes that start so.
fn values<'a>(document: &'a str, start: &str) -> Vec<&'a str> {
    document.split(start).skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

#[test]
fn a_report_stands_alone_and_keeps_text_as_text() {
    let program = Program::new();
    let scene = "<b>&amp;.ron";
    program.write(
        scene,
        r#"Scene(about: "</p><script>x</script><img src=//x>", duration: 0.5, spells: [(layers: [(life: 3)])])"#,
    );
    let flags = format!("{scene} --size 32x18 --quality low --queues emulated");
    program.write("before.json", program.succeed(&format!("profile {flags} --frames 6 --json")));
    program.succeed(&format!("report {flags} --baseline before.json --set picture.bloom=0.5 -o frame.html"));
    let document = document(&program, "frame.html");

    assert!(document.contains("<h1>&lt;b&gt;&amp;amp;.ron</h1>") && document.contains("&lt;script&gt;x"));
    assert!(!document.contains("<script") && !document.contains("<link"));
    let pictures = values(&document, " src=\"");
    assert!(pictures.len() > 12 && pictures.iter().all(|url| url.starts_with("data:image/")));

    let anchors: BTreeSet<_> = values(&document, " id=\"").into_iter().collect();
    for link in values(&document, " href=\"") {
        assert!(anchors.contains(link.strip_prefix('#').unwrap()), "{link} leads nowhere");
    }
    let steps = program.json(&format!("explain {flags} --time 0.2"))["steps"].clone();
    for step in steps.as_array().unwrap().iter().filter(|step| step["kind"] != "submit") {
        assert!(anchors.contains(&*format!("{}-0", step["name"].as_str().unwrap())), "{step}");
    }
    // The last pass of the frame has its bar on the timeline.
    assert!(document.contains("title=\"readback.copy: "));
    for words in ["The picture without particles.acquire", "unmatched ownership", "Before and after", "void main()"] {
        assert!(document.contains(words), "the page lacks {words}");
    }
}

#[test]
fn a_report_replaces_no_input_and_is_a_web_page() {
    let program = Program::new();
    program.refuse("report fireball -o frame.png", 2, ".html");
    program
        .write("before.html", program.succeed("profile fireball --size 16x9 --quality low --time 0 --frames 1 --json"));
    let run = program.run("report fireball --baseline before.html -o before.html");
    assert!(run.status != 0 && program.read("before.html").starts_with(b"{"), "{run:#?}");
}
