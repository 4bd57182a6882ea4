//! The `locate` tools, on a live page and on the pages that failing tests left.

mod live;
mod recorded;
