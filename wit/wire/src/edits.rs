//! Changing the source files of an open repair, and changing them back.

use crate::Locator;

documents! {
    /// Replaces all of these files or none.
    ///
    /// Each must be a source of the run named, and changed since by this broker alone.
    pub struct ReplaceSources {
        pub repair_id: String,
        /// The run whose failure of the repair's test is the evidence for the edit.
        pub run_id: String,
        /// The locator that the edit puts in place, for the record.
        pub locator: Locator,
        pub files: Vec<Replacement>,
    }

    pub struct Replacement {
        pub path: String,
        /// The content that the edit was computed from.
        pub expected_sha256: String,
        pub base64: String,
    }

    /// Undoes every edit of a repair, and answers with the paths that it rewrote.
    pub struct RevertEdits {
        pub repair_id: String,
    }
}
