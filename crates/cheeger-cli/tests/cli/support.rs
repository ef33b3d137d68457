use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_cheeger");

/// Ids and class names that would run or load something if they were taken for markup.
pub const MARKUP: [&str; 3] =
    ["</script><img src=x onerror=alert(1)>", "<b>&amp;]]>", "'><!--{{7*7}}"];

/// A temporary folder in which commands run.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with `a&b.csv`, two triangles whose ids hold markup, and `known.csv`.
    pub fn with_markup() -> Self {
        let (folder, [a, b, c]) = (Self::new(), MARKUP);
        folder.write(
            "a&b.csv",
            format!("source,target\n{a},{b}\n{b},{c}\n{c},{a}\n{c},d\nd,e\ne,f\nf,d\n"),
        );
        folder.write("known.csv", format!("id,class\n{a},{a}\nf,{b}\n"));
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// The names of all files, hidden ones included.
    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Copies in the files of another folder.
    pub fn copy(&self, from: &Path, to: &str) {
        std::fs::create_dir_all(self.path(to)).unwrap();
        for entry in from.read_dir().unwrap().map(Result::unwrap).filter(|e| e.path().is_file()) {
            std::fs::copy(entry.path(), self.path(to).join(entry.file_name())).unwrap();
        }
    }

    /// The command with these arguments, which are split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Runs a command that must succeed, and gives its standard output.
    pub fn run(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Runs a command that must end with this status, and gives its message.
    pub fn fail(&self, line: &str, status: i32) -> String {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {message}");
        assert!(output.stdout.is_empty(), "{line}");
        message
    }
}
