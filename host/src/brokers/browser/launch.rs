//! Starting a browser, on this machine or at the operator's remote endpoint.

use std::{path::Path, time::Duration};

use genxevo_wire::{
    Fault,
    browser::{BrowserKind, OpenBrowser},
};
use serde_json::{Value, json};
use url::Url;

use super::{
    bidi::Bidi,
    driver::{DriverProcess, LAUNCH_FAILED},
    faults,
    observer::{EVENTS, Observer},
    origins::Origins,
    profile, programs,
    session::{Ownership, PATIENCE, Session},
    webdriver::WebDriver,
};
use crate::{config::Config, platform::browsers};

const START_PATIENCE: Duration = Duration::from_secs(90);
const DEFAULT_VIEWPORT: [u32; 2] = [1280, 720];
const RESOLVER_RULES: &str = "--host-resolver-rules=";
const QUIET_CHROME: [&str; 9] = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--disable-search-engine-choice-screen",
    "--disable-renderer-backgrounding",
    "--no-first-run",
    "--mute-audio",
];

#[derive(Clone, Copy, PartialEq)]
pub struct Launch {
    pub kind: BrowserKind,
    pub headless: bool,
}

impl Launch {
    pub fn configured(config: &Config) -> Self {
        let kind = match config.browser.kind {
            crate::config::BrowserKind::Chrome => BrowserKind::Chrome,
            crate::config::BrowserKind::Firefox => BrowserKind::Firefox,
        };
        Self { kind, headless: config.browser.headless }
    }

    pub fn changed_by(self, request: &OpenBrowser) -> Self {
        Self { kind: request.kind.unwrap_or(self.kind), headless: request.headless.unwrap_or(self.headless) }
    }

    /// The browser that the tools drive: with BiDi where it can be had, and the operator's profile and endpoint.
    pub async fn for_agent(self, config: &Config) -> Result<Session, Fault> {
        let mut session = match &config.browser.remote_url {
            Some(endpoint) => self.remote(config, endpoint, true).await?,
            None => self.local(config, true).await?,
        };
        let prepared = async {
            attach_bidi(&mut session).await?;
            session.set_viewport(DEFAULT_VIEWPORT).await
        };
        match prepared.await {
            Ok(()) => Ok(session),
            Err(fault) => {
                session.end().await;
                Err(fault)
            }
        }
    }

    /// A bare headless browser, in which recorded pages are rebuilt. Any that is installed will do.
    pub async fn for_replay(config: &Config) -> Result<Session, Fault> {
        let preferred = Self::configured(config).kind;
        let is_installed =
            |kind: &BrowserKind| programs::wanted(config, *kind).iter().all(|program| program.find().is_ok());
        let installed = [preferred, BrowserKind::Chrome, BrowserKind::Firefox].into_iter().find(is_installed);
        let launch = Self { kind: installed.unwrap_or(preferred), headless: true };
        match (installed, &config.browser.remote_url) {
            (None, Some(endpoint)) => launch.remote(config, endpoint, false).await,
            _ => launch.local(config, false).await,
        }
    }

    async fn local(self, config: &Config, for_agent: bool) -> Result<Session, Fault> {
        let [browser, driver] = programs::wanted(config, self.kind);
        let (driver, browser) = (driver.find()?, browser.find()?);
        if !self.headless && !browsers::has_display() {
            let message = "A browser window needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set.";
            return Err(Fault::environment("browser.no_display", message).remedy(
                "Open it headless, or pass DISPLAY to the server in the MCP client's configuration.",
            ));
        }
        let process = DriverProcess::start(self.kind, &driver).await?;
        let mut options = self.local_options(config, &process, &browser);
        if self.kind == BrowserKind::Firefox
            && for_agent
            && let Some(original) = profile::chosen(config)?
        {
            let copy = process.scratch().join("profile");
            add_arguments(&mut options, ["-profile".to_owned(), copy.display().to_string()]);
            let copied = tokio::task::spawn_blocking(move || profile::copy(&original, &copy)).await;
            copied.map_err(Fault::internal)?.map_err(|error| {
                Fault::environment(
                    LAUNCH_FAILED,
                    format!("The Firefox profile could not be copied: {error}."),
                )
            })?;
        }
        let mut capabilities = self.capabilities(options, for_agent);
        // Unlike the plain word, this leaves the question before unloading to the agent too.
        capabilities["unhandledPromptBehavior"] =
            json!({"default": "ignore", "beforeUnload": "ignore", "file": "dismiss"});
        match WebDriver::start(process.endpoint.clone(), capabilities, START_PATIENCE).await {
            Ok((driver, capabilities)) => self.session(config, driver, capabilities, Some(process)).await,
            Err(fault) => {
                process.end().await;
                Err(explain(&fault))
            }
        }
    }

    async fn remote(self, config: &Config, endpoint: &str, for_agent: bool) -> Result<Session, Fault> {
        let failed = |cause: &str| {
            Fault::environment(
                "browser.remote_failed",
                format!("The remote endpoint gave no browser: {cause}"),
            )
            .remedy("Check that [browser] remote_url is running, and that it offers this kind of browser.")
        };
        let endpoint = Url::parse(endpoint).map_err(|error| failed(&error.to_string()))?;
        let capabilities = self.capabilities(self.common_options(config), for_agent);
        let started = WebDriver::start(endpoint, capabilities, START_PATIENCE).await;
        let (driver, capabilities) = started.map_err(|fault| match fault.code.as_str() {
            faults::CRASHED | faults::UNRESPONSIVE => failed("it cannot be reached."),
            _ => failed(&fault.message),
        })?;
        self.session(config, driver, capabilities, None).await
    }

    async fn session(
        self,
        config: &Config,
        driver: WebDriver,
        capabilities: Value,
        process: Option<DriverProcess>,
    ) -> Result<Session, Fault> {
        let origins = Origins::new(&config.browser.allowed_origins);
        let mut session =
            Session::new(driver, capabilities, origins, Ownership::Own { launch: self, process });
        session.adopt_current_window().await?;
        Ok(session)
    }

    fn capabilities(self, options: Value, bidi: bool) -> Value {
        let (name, key) = match self.kind {
            BrowserKind::Chrome => ("chrome", "goog:chromeOptions"),
            BrowserKind::Firefox => ("firefox", "moz:firefoxOptions"),
        };
        let mut capabilities =
            json!({"browserName": name, "unhandledPromptBehavior": "ignore", key: options});
        if bidi {
            capabilities["webSocketUrl"] = true.into();
        }
        capabilities
    }

    fn common_options(self, config: &Config) -> Value {
        let (quiet, headless) = match self.kind {
            BrowserKind::Chrome => (&QUIET_CHROME[..], "--headless=new"),
            BrowserKind::Firefox => (&[][..], "-headless"),
        };
        let own = quiet.iter().copied().chain(self.headless.then_some(headless));
        json!({"args": own.chain(config.browser.args.iter().map(String::as_str)).collect::<Vec<_>>()})
    }

    /// Besides the binary, these keep downloads out of the user's folders and pages away from the driver's port.
    fn local_options(self, config: &Config, process: &DriverProcess, browser: &Path) -> Value {
        let port = process.endpoint.port().unwrap_or_default();
        let downloads = process.scratch().display().to_string();
        let mut options = self.common_options(config);
        options["binary"] = browser.display().to_string().into();
        if self.kind == BrowserKind::Firefox {
            options["prefs"] = json!({
                "network.security.ports.banned": port.to_string(),
                "browser.download.folderList": 2,
                "browser.download.dir": downloads,
            });
            return options;
        }
        let rules = resolver_rules(config, port);
        add_arguments(
            &mut options,
            [format!("{RESOLVER_RULES}{rules}"), "--remote-debugging-pipe".to_owned()],
        );
        add_arguments(&mut options, browsers::is_root().then(|| "--no-sandbox".to_owned()));
        options["prefs"] = json!({
            "download.default_directory": downloads,
            "credentials_enable_service": false,
            "profile.password_manager_leak_detection": false,
            // Preconnecting and prerendering would bypass request interception.
            "net.network_prediction_options": 2,
        });
        options
    }
}

/// Chromium's rules for the hosts and ports that it may connect to, of which the first match counts.
///
/// They repeat `allowed_origins`, because Chromium sends a pop-up's first request before BiDi can pause it.
fn resolver_rules(config: &Config, driver_port: u16) -> String {
    let settings = &config.browser;
    let mut rules = vec![format!("MAP *:{driver_port} ~NOTFOUND")];
    rules.extend(
        settings.args.iter().filter_map(|argument| argument.strip_prefix(RESOLVER_RULES)).map(str::to_owned),
    );
    if !settings.allowed_origins.is_empty() {
        let proxies = ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"]
            .into_iter()
            .filter_map(|name| std::env::var(name).ok());
        let rule = |origin: String| {
            let url = Url::parse(&origin).ok()?;
            let (host, port) = (url.host_str()?, url.port_or_known_default()?);
            Some(if host.starts_with("*.") {
                format!("EXCLUDE {host}")
            } else {
                format!("MAP {host}:{port} {host}:{port}")
            })
        };
        rules.extend(settings.allowed_origins.iter().cloned().chain(proxies).filter_map(rule));
        rules.push("MAP * ~NOTFOUND".into());
    }
    rules.join(", ")
}

fn add_arguments(options: &mut Value, arguments: impl IntoIterator<Item = String>) {
    if let Some(list) = options["args"].as_array_mut() {
        list.extend(arguments.into_iter().map(Value::from));
    }
}

/// Without BiDi the session still works, over classic commands alone.
async fn attach_bidi(session: &mut Session) -> Result<(), Fault> {
    let Some(address) = session.capabilities["webSocketUrl"].as_str().and_then(|url| Url::parse(url).ok())
    else {
        return Ok(());
    };
    session.origins.reserve(&address);
    let mut observer = Observer::new(session.origins.clone());
    observer.add_tab(&session.tab);
    let bidi = match Bidi::connect(&address, session.endpoint(), observer).await {
        Ok(bidi) => bidi,
        Err(fault) => {
            tracing::warn!("the browser's BiDi socket could not be opened: {}", fault.message);
            return Ok(());
        }
    };
    bidi.send("session.subscribe", json!({"events": EVENTS}), PATIENCE).await?;
    let preload = include_str!("../../../scripts/console.js");
    bidi.send("script.addPreloadScript", json!({"functionDeclaration": preload}), PATIENCE).await?;
    if session.origins.is_restricted() {
        bidi.send("network.addIntercept", json!({"phases": ["beforeRequestSent"]}), PATIENCE).await?;
    }
    bidi.observer().opened_tabs.clear();
    session.bidi = Some(bidi);
    Ok(())
}

fn explain(fault: &Fault) -> Fault {
    let cause = if fault.code == faults::UNRESPONSIVE { "it took too long." } else { fault.message.as_str() };
    if cause.contains("only supports") {
        let message = format!("The driver does not fit the browser's version: {cause}");
        return Fault::environment("browser.version_mismatch", message)
            .remedy("Install the driver with the browser's major version. `genxevo doctor` shows both.");
    }
    Fault::environment(LAUNCH_FAILED, format!("The browser did not start: {cause}"))
        .remedy("Run `genxevo doctor`, and check the operator's [browser] binary and args, and the display if it is not headless.")
}
