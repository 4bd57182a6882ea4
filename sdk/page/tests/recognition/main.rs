//! What the matchers make of changed pages. In the markup, the attribute `it` marks the element.

mod changes;
mod clues;
mod identity;
mod mutations;
mod tree;
