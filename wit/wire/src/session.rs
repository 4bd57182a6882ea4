//! What every tool may do during its call.

documents! {
    /// A line for the server's log on stderr.
    pub struct Log {
        pub message: String,
    }

    /// Tells the client how far a long call has come.
    pub struct Progress {
        pub message: String,
    }
}
