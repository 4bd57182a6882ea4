//! Starting and ending pytest runs.

documents! {
    /// Starts a run and answers at once. The host validates every field.
    #[derive(Default)]
    #[serde(default)]
    pub struct StartRun {
        /// Node ids or workspace paths.
        pub selection: Vec<String>,
        pub keyword: Option<String>,
        pub marker: Option<String>,
        /// How many times each test runs.
        pub repeat: Option<u32>,
        pub workers: Option<u32>,
        pub hold_on_failure: bool,
        pub timeout_seconds: Option<u64>,
    }

    /// Ends a run and its whole process tree.
    pub struct CancelRun {
        pub run_id: String,
    }
}
