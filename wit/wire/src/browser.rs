//! Driving the browser.

documents! {
    pub struct Navigate {
        pub url: String,
    }

    pub struct PageState {
        pub url: String,
        pub title: String,
    }
}
