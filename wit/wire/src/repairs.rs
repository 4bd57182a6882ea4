//! Repairs and their verdicts.

documents! {
    pub struct OpenRepair {
        pub run_id: String,
        pub test_id: String,
    }

    pub struct Repair {
        pub repair_id: String,
    }
}
