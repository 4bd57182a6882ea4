//! Recognises an element again on a changed page, or says that it is gone.
//!
//! A [`Tree`] reads a captured page. [`rank`] compares its elements with the [`Fingerprint`] of an element
//! seen earlier; [`rank_by_clues`] has only the words of a broken locator to go by. Nothing here does I/O,
//! and the same input always gives the same answer.
//!
//! ```
//! use genxevo_page::{Fingerprint, Scope, Tree, Verdict, rank, sketch};
//!
//! let before = sketch::page(r#"<button id="save">Save</button><button id="cancel">Cancel</button>"#);
//! let after = sketch::page(r#"<button id="abort">Cancel</button><button id="store">Save</button>"#);
//! let (before, after) = (Tree::new(&before), Tree::new(&after));
//! let save = before.elements().find(|&node| before.attribute(node, "id") == Some("save")).unwrap();
//!
//! let ranking = rank(&after, &Fingerprint::of(&before, save), &Scope::default());
//! assert_eq!(ranking.verdict, Verdict::Found);
//! assert_eq!(after.describe(ranking.candidates[0].node), r#"button#store "Save""#);
//! ```

mod aria;
mod clues;
mod fingerprint;
mod identity;
pub mod matcher;
mod ranking;
mod rows;
pub mod sketch;
pub mod stability;
mod tree;
mod vocabulary;
mod words;

pub use aria::TEST_ID_ATTRIBUTES;
pub use clues::{Action, Clues, demanded_texts, looks_gone, rank_by_clues};
pub use fingerprint::{Fingerprint, Traits};
pub use identity::{Comparison, Identity, fits_clues, same_element};
pub use matcher::rank;
pub use ranking::{Candidate, Ranking, Scope, Verdict};
pub use rows::Row;
pub use tree::Tree;
