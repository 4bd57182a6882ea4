//! The programs that a run or a browser session would use, found without running project code.

use crate::Fault;

documents! {
    pub struct DescribeToolchain {}

    #[derive(Default)]
    pub struct Toolchain {
        pub interpreter: Option<Interpreter>,
        /// Why there is no interpreter.
        pub problem: Option<Fault>,
        /// The interpreter's packages, by their `dist-info` names.
        pub packages: Vec<Package>,
        /// False when the interpreter's folders of packages were not found, so that `packages` says nothing.
        #[serde(default)]
        pub packages_known: bool,
        /// `linux`, `macos` or `windows`.
        #[serde(default)]
        pub system: String,
        pub programs: Vec<Program>,
        /// The workspace path in which pytest starts.
        pub project_dir: String,
    }

    pub struct Interpreter {
        /// A workspace path when it is inside one.
        pub path: String,
        pub version: Option<String>,
        /// Why this one was chosen.
        pub reason: String,
        /// The environments that were not chosen, each with its reason.
        #[serde(default)]
        pub passed_over: Vec<String>,
    }

    pub struct Package {
        pub name: String,
        pub version: String,
    }

    /// A browser or driver.
    pub struct Program {
        /// `chrome`, `chromedriver`, `firefox` or `geckodriver`.
        pub name: String,
        pub path: Option<String>,
        pub version: Option<String>,
    }
}
