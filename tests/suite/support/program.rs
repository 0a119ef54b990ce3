//! The built program, run in a folder of its own.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Program {
    folder: TempDir,
    environment: Vec<(&'static str, OsString)>,
    /// Whether `render` and `sheet` get `--samples 1` if they are given no count, which keeps the tests quick.
    draws_one_sample: bool,
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Program {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), environment: Vec::new(), draws_one_sample: true }
    }

    /// Leaves the number of samples to the program.
    pub fn with_default_samples(self) -> Self {
        Self { draws_one_sample: false, ..self }
    }

    /// On `tests/driver/second_family.c`, with some of its quirks or with "".
    pub fn on_two_families(quirk: &str) -> Self {
        Self::new()
            .with("VK_ICD_FILENAMES", &DRIVER.manifest)
            .with("TEST_DRIVER_REAL", &DRIVER.lavapipe_library)
            .with("TEST_DRIVER_QUIRK", quirk)
    }

    /// With two devices: that of the test driver, with one of its quirks, and plain lavapipe's.
    pub fn on_two_devices(quirk: &str) -> Self {
        let manifests = std::env::join_paths([&DRIVER.manifest, &DRIVER.lavapipe_manifest]).unwrap();
        Self::on_two_families(quirk).with("VK_ICD_FILENAMES", manifests)
    }

    pub fn with(mut self, variable: &'static str, value: impl Into<OsString>) -> Self {
        self.environment.push((variable, value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.folder.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `arguments` are split at spaces. The program must turn on the layer's checks by itself.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spellglass"));
        command.args(arguments.split_whitespace()).current_dir(self.folder.path());
        let draws_stills = matches!(arguments.split_whitespace().next(), Some("render" | "sheet"));
        if self.draws_one_sample && draws_stills && !arguments.contains("--samples") {
            command.arg("--samples=1");
        }
        command.env_remove("VK_LAYER_ENABLES").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.envs(self.environment.iter().cloned());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(self.command(arguments).output().unwrap())
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.status, 0, "{arguments}: {run:#?}");
        run.out
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{arguments} --json"))).unwrap()
    }

    /// The run must end with `status` and an error that holds `words`.
    #[track_caller]
    pub fn refuse(&self, arguments: &str, status: i32, words: &str) {
        let run = self.run(arguments);
        assert!(run.status == status && run.err.contains(words) && run.out.is_empty(), "{arguments}: {run:#?}");
    }
}

impl Run {
    pub fn of(Output { status, stdout, stderr }: Output) -> Self {
        let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: status.code().unwrap_or_else(|| panic!("{status}: {err}")), out, err }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:#?}"))
    }
}

struct TestDriver {
    manifest: PathBuf,
    lavapipe_manifest: PathBuf,
    lavapipe_library: String,
}

static DRIVER: LazyLock<TestDriver> = LazyLock::new(build_driver);

fn build_driver() -> TestDriver {
    let mut manifests = fs::read_dir("/usr/share/vulkan/icd.d").unwrap().map(|entry| entry.unwrap().path());
    let is_lavapipe =
        |path: &PathBuf| path.to_string_lossy().contains("lvp_icd") && !path.to_string_lossy().contains("i686");
    let lavapipe_manifest = manifests.find(is_lavapipe).expect("lavapipe is installed");
    let lavapipe: Value = serde_json::from_slice(&fs::read(&lavapipe_manifest).unwrap()).unwrap();

    // A folder for each process, since a test runner may start several.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("driver-{}", std::process::id()));
    let (library, manifest) = (folder.join("second_family.so"), folder.join("second_family.json"));
    fs::create_dir_all(&folder).unwrap();
    let flags =
        ["-shared", "-fPIC", "-Wall", "-Wextra", "-Wconversion", "-Werror", "tests/driver/second_family.c", "-o"];
    assert!(Command::new("gcc").args(flags).arg(&library).status().unwrap().success());
    let description = json!({"file_format_version": "1.0.0", "ICD": {"library_path": library, "api_version": "1.3.0"}});
    fs::write(&manifest, description.to_string()).unwrap();
    let lavapipe_library = lavapipe["ICD"]["library_path"].as_str().unwrap().into();
    TestDriver { manifest, lavapipe_manifest, lavapipe_library }
}
