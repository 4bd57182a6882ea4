//! Driving the browser: the server's own or, while a test is held at its failure, that test's.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::{Artifact, Target};

documents! {
    #[derive(Copy, Eq)]
    pub enum BrowserKind {
        Chrome,
        Firefox,
    }

    /// Starts a browser, or keeps the open one if it fits. What is absent comes from the configuration.
    #[derive(Default)]
    #[serde(default)]
    pub struct OpenBrowser {
        pub kind: Option<BrowserKind>,
        pub headless: Option<bool>,
        /// Width and height in CSS pixels.
        pub viewport: Option<[u32; 2]>,
        pub user_agent: Option<String>,
    }

    /// Answers `None` when no browser is open.
    pub struct DescribeBrowser {}

    /// Ends the server's browser, or lets a held test go on.
    #[derive(Default)]
    #[serde(default)]
    pub struct CloseBrowser {
        /// Leaves the server's own browser alone.
        pub held_only: bool,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct Closed {
        pub was_open: bool,
        /// The run whose held test was let go.
        pub released_run: Option<String>,
    }

    /// Tabs are named by the numbers of [`Tab::id`].
    pub enum ChangeTab {
        New,
        Switch(usize),
        /// Without a number, the current tab.
        Close(Option<usize>),
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct BrowserInfo {
        pub browser: String,
        pub browser_version: String,
        pub driver_version: Option<String>,
        /// Unknown for a held test's browser.
        pub headless: Option<bool>,
        pub remote: bool,
        /// Whether console and network capture is attached.
        pub bidi: bool,
        /// The run whose test this browser belongs to.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub held_run: Option<String>,
        pub viewport: Option<[u32; 2]>,
        pub user_agent: Option<String>,
        pub tabs: Vec<Tab>,
        /// How many entries each log holds.
        pub buffers: Option<LogCounts>,
        #[serde(flatten)]
        pub page: PageState,
        /// What the caller would not expect, such as a browser that was replaced.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub notes: Vec<String>,
    }

    pub struct Tab {
        pub id: usize,
        pub url: String,
        pub current: bool,
    }

    /// Opens a browser first if there is none.
    pub struct Navigate {
        pub to: Destination,
        #[serde(default)]
        pub timeout_ms: Option<u64>,
    }

    pub enum Destination {
        Url(String),
        Back,
        Forward,
        Reload,
    }

    /// The current tab, and what has happened since it was last reported.
    #[derive(Default)]
    #[serde(default)]
    pub struct PageState {
        pub url: String,
        /// Empty while a dialog is open.
        pub title: String,
        /// The HTTP status of a document that has just been loaded.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub http_status: Option<u16>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub loading: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub dialog: Option<Dialog>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub opened_tabs: Vec<usize>,
        /// Set when the current tab was closed or hung, and this one took its place.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub switched_to_tab: Option<usize>,
        /// Origins to which `allowed_origins` stopped a request.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub blocked_origins: Vec<String>,
        /// How many uncaught errors the page has thrown.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub new_errors: Option<usize>,
    }

    pub struct Dialog {
        /// `alert`, `confirm`, `prompt` or `beforeunload`; unknown without BiDi.
        pub kind: Option<String>,
        pub message: String,
    }

    /// Waits until the element can take the action, performs it, and waits for a navigation that it starts.
    pub struct Interact {
        pub action: Action,
        #[serde(default)]
        pub timeout_ms: Option<u64>,
    }

    pub enum Action {
        Click(Target),
        DoubleClick(Target),
        RightClick(Target),
        Hover(Target),
        Fill { target: Target, text: String },
        /// Key by key, after the present text. Without a target, into the focused element.
        Type { target: Option<Target>, text: String },
        /// One key or a chord, such as `Control+a`.
        Press { target: Option<Target>, keys: String },
        /// Options by value or by label.
        Select { target: Target, options: Vec<String> },
        Check { target: Target, checked: bool },
        /// `up`, `down`, `left`, `right`, `top`, `bottom` or pixels. Without it, the target comes into view.
        Scroll { target: Option<Target>, amount: Option<String> },
        Drag { target: Target, to: Target },
        /// Workspace paths. It needs the grant `workspace` as well.
        Upload { target: Target, paths: Vec<String> },
        AnswerDialog { accept: bool, text: Option<String> },
        Wait(Condition),
    }

    pub enum Condition {
        Present(Target),
        Visible(Target),
        Clickable(Target),
        /// Absent or hidden.
        Gone(Target),
        Text { target: Option<Target>, text: String },
        /// A part of the URL.
        Url(String),
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct Interaction {
        /// A short description of the element that took the action.
        pub element: Option<String>,
        /// Whether a filled field holds something other than the text, as after `maxlength` or a mask.
        pub altered: bool,
        pub page: PageState,
    }

    /// Fails with `browser.capture_unavailable` where there is no BiDi.
    #[derive(Default)]
    #[serde(default)]
    pub struct ReadLogs {
        /// Empties the logs after reading them.
        pub clear: bool,
    }

    /// Each log is oldest first. One sequence numbers the entries of all three.
    #[derive(Default)]
    #[serde(default)]
    pub struct Logs {
        pub console: Vec<Message>,
        pub errors: Vec<Message>,
        pub network: Vec<Exchange>,
        /// How many of the oldest entries each log has dropped.
        pub dropped: LogCounts,
        /// The number that the next entry will get.
        pub next_sequence: u64,
        /// What `next_sequence` was when the latest navigation of a tab began.
        pub navigation_sequence: u64,
    }

    #[derive(Default, Copy)]
    #[serde(default)]
    pub struct LogCounts {
        pub console: usize,
        pub errors: usize,
        pub network: usize,
    }

    /// A console message, or an uncaught error or rejection.
    #[derive(Default)]
    #[serde(default)]
    pub struct Message {
        pub sequence: u64,
        /// Since the browser was opened.
        pub at_ms: u64,
        /// `debug`, `info`, `warn` or `error`.
        pub level: String,
        pub text: String,
        /// `function url:line:column`, innermost first.
        pub stack: Vec<String>,
    }

    /// A request and its response. Each hop of a redirect is one.
    #[derive(Default)]
    #[serde(default)]
    pub struct Exchange {
        pub sequence: u64,
        pub at_ms: u64,
        pub method: String,
        pub url: String,
        /// `document`, `fetch`, `script`, `style`, `image`, `font`, `media` or `other`.
        pub kind: String,
        pub status: Option<u16>,
        /// The time so far while the request is pending.
        pub duration_ms: u64,
        pub pending: bool,
        /// Why no response came.
        pub failure: Option<String>,
        /// Credentials and cookies are masked.
        pub request_headers: BTreeMap<String, String>,
        pub response_headers: BTreeMap<String, String>,
    }

    /// The current document's load times, in milliseconds from the start of its navigation, and its size.
    pub struct ReadTiming {}

    pub struct Timing(pub Map<String, Value>);

    /// Makes the change, if any, and answers with what the area then holds for the current page.
    pub struct UseStorage {
        pub area: StorageArea,
        #[serde(default)]
        pub change: Option<StorageChange>,
    }

    #[derive(Copy, Eq)]
    pub enum StorageArea {
        Cookies,
        Local,
        Session,
    }

    pub enum StorageChange {
        Set(StorageItem),
        /// Without a name, everything.
        Clear { name: Option<String> },
    }

    /// A stored value. All fields but the first two are a cookie's, whose value is masked when read.
    #[derive(Default)]
    #[serde(default)]
    pub struct StorageItem {
        pub name: String,
        pub value: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub domain: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub path: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub secure: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub http_only: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub same_site: Option<String>,
        /// Seconds since 1970.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub expiry: Option<u64>,
    }

    /// Runs an expression or a function's body in the page. A target is its `arguments[0]`.
    pub struct RunScript {
        pub script: String,
        #[serde(default)]
        pub target: Option<Target>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct ScriptResult {
        pub value: Value,
        pub page: PageState,
    }

    /// Saves the page's state, a screenshot, its DOM and the logs in one folder.
    #[derive(Default)]
    #[serde(default)]
    pub struct SaveEvidence {
        /// Takes the screenshot of this element only.
        pub target: Option<Target>,
        pub full_page: bool,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct Bundle {
        pub folder: String,
        pub page: PageState,
        pub state: Option<Artifact>,
        pub screenshot: Option<Artifact>,
        pub dom: Option<Artifact>,
        /// The whole [`Page`](crate::page::Page), with frames and layout.
        pub tree: Option<Artifact>,
        pub console: Option<Artifact>,
        pub network: Option<Artifact>,
        /// What is missing, and why.
        pub unavailable: Vec<String>,
    }
}
