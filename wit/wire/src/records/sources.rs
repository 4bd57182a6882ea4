//! The sources that a run saw.

use std::collections::BTreeMap;

documents! {
    /// The sources at the start of a run or, without one, as they are now.
    pub struct ListSources {
        pub run_id: Option<String>,
    }

    pub struct Sources {
        pub sources_id: String,
        /// From workspace path to the SHA-256 of the content.
        pub files: BTreeMap<String, String>,
    }

    pub struct ReadSource {
        pub sha256: String,
    }

    pub struct SourceContent {
        /// The exact bytes, never redacted. Absent for a denied or oversized file, known by hash alone.
        pub base64: Option<String>,
    }
}
