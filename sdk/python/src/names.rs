//! What the names in Python source stand for, as far as the text alone tells.

mod files;
mod resolve;
mod scopes;
mod strings;
mod term;

pub(crate) use files::Files;
pub(crate) use resolve::{Place, Value};
pub(crate) use scopes::{ScopeKind, Scopes};
pub(crate) use strings::Text;
pub(crate) use term::{Kind, Term};
