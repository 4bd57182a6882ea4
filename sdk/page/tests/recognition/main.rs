//! What the matchers make of changed pages. In the markup, the attribute `it` marks the element.

#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod changes;
mod clues;
mod identity;
mod mutations;
mod tree;
