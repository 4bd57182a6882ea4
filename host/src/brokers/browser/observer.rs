//! What BiDi's events say about tabs, navigations and dialogs, and the verdict on each paused request.

use std::collections::{BTreeSet, HashMap};

use genxevo_wire::{browser::Dialog, text::clip};
use serde_json::{Value, json};
use url::Url;

use super::{logbook::Logbook, origins::Origins};

pub const EVENTS: [&str; 5] = [
    "browsingContext",
    "log.entryAdded",
    "network.beforeRequestSent",
    "network.responseCompleted",
    "network.fetchError",
];

/// What the connection must do about an event.
pub enum Observed {
    Noted,
    Dialog,
    Respond(&'static str, Value),
}

/// The latest navigation of one tab.
#[derive(Default)]
pub struct Navigation {
    pub id: String,
    /// True until the new document has replaced the old one, or never will.
    pub pending: bool,
    pub status: Option<u16>,
    /// The URL at which the policy stopped it.
    pub blocked: Option<String>,
}

pub struct Observer {
    origins: Origins,
    pub logbook: Logbook,
    tabs: HashMap<String, Navigation>,
    dialogs: Vec<(String, Dialog)>,
    pub opened_tabs: Vec<String>,
    pub blocked_origins: BTreeSet<String>,
}

impl Observer {
    pub fn new(origins: Origins) -> Self {
        Self {
            origins,
            logbook: Logbook::new(),
            tabs: HashMap::new(),
            dialogs: Vec::new(),
            opened_tabs: Vec::new(),
            blocked_origins: BTreeSet::new(),
        }
    }

    /// The oldest open dialog and its context. One in any tab counts, because it can block its opener too.
    pub fn dialog(&self) -> Option<(String, Dialog)> {
        self.dialogs.first().cloned()
    }

    pub fn forget_dialog(&mut self, context: &str) {
        self.dialogs.retain(|(owner, _)| owner != context);
    }

    pub fn add_tab(&mut self, tab: &str) {
        self.tabs.entry(tab.to_owned()).or_default();
    }

    /// `None` once the tab has been closed.
    pub fn navigation(&mut self, tab: &str) -> Option<&mut Navigation> {
        self.tabs.get_mut(tab)
    }

    pub fn observe(&mut self, event: &str, parameters: &Value) -> Observed {
        let context = parameters["context"].as_str().unwrap_or_default();
        match event.split_once('.').map_or(event, |(_, name)| name) {
            "entryAdded" => self.logbook.add_message(parameters),
            "beforeRequestSent" => return self.request_begins(context, parameters),
            "responseCompleted" | "fetchError" => self.request_ends(context, parameters),
            "contextCreated" if !parameters["parent"].is_string() && !self.tabs.contains_key(context) => {
                self.add_tab(context);
                self.opened_tabs.push(context.to_owned());
            }
            "contextDestroyed" => {
                self.tabs.remove(context);
                self.opened_tabs.retain(|tab| tab != context);
                self.forget_dialog(context);
            }
            "navigationStarted" => self.navigation_begins(context, parameters),
            "navigationCommitted"
            | "domContentLoaded"
            | "load"
            | "fragmentNavigated"
            | "navigationFailed"
            | "navigationAborted"
            | "downloadWillBegin" => {
                if let Some(navigation) = self.navigation_of(context, parameters) {
                    navigation.pending = false;
                }
            }
            "userPromptOpened" => {
                let kind = parameters["type"].as_str().map(str::to_owned);
                let message = clip(parameters["message"].as_str().unwrap_or_default(), 1000);
                self.dialogs.push((context.to_owned(), Dialog { kind, message }));
                return Observed::Dialog;
            }
            "userPromptClosed" => self.forget_dialog(context),
            _ => {}
        }
        Observed::Noted
    }

    fn navigation_of(&mut self, context: &str, parameters: &Value) -> Option<&mut Navigation> {
        self.tabs.get_mut(context).filter(|navigation| parameters["navigation"] == navigation.id)
    }

    // Browsers differ in whether the navigation or its request is announced first.
    fn navigation_begins(&mut self, context: &str, parameters: &Value) {
        if let (Some(navigation), Some(id)) = (self.tabs.get_mut(context), parameters["navigation"].as_str())
            && navigation.id != id
        {
            *navigation = Navigation { id: id.to_owned(), pending: true, ..Navigation::default() };
            self.logbook.mark_navigation();
        }
    }

    fn request_begins(&mut self, context: &str, parameters: &Value) -> Observed {
        self.navigation_begins(context, parameters);
        let request = &parameters["request"];
        let url = request["url"].as_str().unwrap_or_default();
        let is_paused = parameters["isBlocked"] == true;
        let is_refused = is_paused && self.origins.check_document(url).is_err();
        self.logbook.begin_request(parameters, is_refused);
        if is_refused {
            if self.blocked_origins.len() < 20 {
                self.blocked_origins.extend(Url::parse(url).map(|url| url.origin().ascii_serialization()));
            }
            if let Some(navigation) = self.navigation_of(context, parameters) {
                navigation.blocked = Some(url.to_owned());
            }
        }
        let verdict = if is_refused { "network.failRequest" } else { "network.continueRequest" };
        match is_paused {
            true => Observed::Respond(verdict, json!({"request": request["request"]})),
            false => Observed::Noted,
        }
    }

    fn request_ends(&mut self, context: &str, parameters: &Value) {
        self.logbook.end_request(parameters);
        if let Some(navigation) = self.navigation_of(context, parameters) {
            navigation.status =
                parameters["response"]["status"].as_u64().and_then(|status| status.try_into().ok());
            navigation.pending &= !matches!(navigation.status, None | Some(204 | 205));
        }
    }
}
