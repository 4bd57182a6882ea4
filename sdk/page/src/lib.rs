//! Recognises an element again on a changed page.
