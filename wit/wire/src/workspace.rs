//! The workspace's folders and files.
//!
//! A workspace path has forward slashes and is relative to the first root. In any other root it
//! starts with that root's `prefix`, such as `@api/`.

documents! {
    pub struct ListRoots {}

    pub struct Root {
        /// The folder's name, made unique.
        pub name: String,
        /// Empty for the first root, else `@name/`.
        pub prefix: String,
        /// Where `std::fs` finds the folder inside the sandbox.
        pub mount: String,
    }

    /// Checks a path from a caller: its form, containment, the deny list, and that it exists.
    pub struct ResolvePath {
        pub path: String,
    }

    pub struct Resolved {
        /// The normal form of the workspace path, which is `.` for the first root itself.
        pub path: String,
        /// The same file for `std::fs` inside the sandbox.
        pub sandbox_path: String,
        pub is_directory: bool,
        pub size: u64,
    }

    /// Lists files within the configured scan limits.
    #[derive(Default)]
    pub struct Scan {
        /// A folder; every root when absent.
        pub path: Option<String>,
    }

    /// Workspace paths, sorted. Ignored folders and environments are not entered.
    #[derive(Default)]
    pub struct Listing {
        /// Regular files, and links to regular files inside the workspace.
        pub files: Vec<String>,
        /// Folders that hold a `pyvenv.cfg` or a `conda-meta`.
        pub environments: Vec<String>,
        pub skipped: Vec<Skipped>,
        /// How many entries the deny list hid. Their names are not told.
        pub denied: u32,
        /// The setting that cut the scan short.
        pub limit_reached: Option<String>,
    }

    /// Masks the secrets in a file's whole text, so that any part of it can then be shown safely.
    pub struct RedactText {
        pub path: String,
        pub text: String,
    }

    pub struct Skipped {
        pub path: String,
        pub is_directory: bool,
        pub reason: String,
    }
}
