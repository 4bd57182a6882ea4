//! The browser frameworks that a project declares or imports.

use genxevo_sdk::{prelude::*, text::count};

use super::{Conclusion, modules::Modules};
use crate::{layout::Project, tree::Tree};

/// The package, the module that it is imported as, and whether it drives Selenium.
const KNOWN: [(&str, &str, bool); 15] = [
    ("selenium", "selenium", true),
    ("seleniumbase", "seleniumbase", true),
    ("selene", "selene", true),
    ("pypom", "pypom", true),
    ("selenium-page-factory", "seleniumpagefactory", true),
    ("pytest-selenium", "pytest_selenium", true),
    ("splinter", "splinter", true),
    ("helium", "helium", true),
    ("selenium-wire", "seleniumwire", true),
    ("undetected-chromedriver", "undetected_chromedriver", true),
    ("appium-python-client", "appium", true),
    ("robotframework-seleniumlibrary", "SeleniumLibrary", true),
    ("playwright", "playwright", false),
    ("robotframework-browser", "Browser", false),
    ("pyppeteer", "pyppeteer", false),
];

pub fn modules() -> impl Iterator<Item = &'static str> {
    // A project's own `Browser` module is far more common than Robot Framework's.
    KNOWN.iter().map(|(_, module, _)| *module).filter(|module| *module != "Browser")
}

pub fn is_selenium(name: &str) -> bool {
    KNOWN.iter().any(|(package, _, drives_selenium)| *package == name && *drives_selenium)
}

/// The most used first.
pub fn find(tree: &Tree, project: &Project, modules: &Modules) -> Vec<Conclusion> {
    let robot_libraries = robot_libraries(tree, project);
    let mut found = Vec::new();
    for (package, module, _) in KNOWN {
        // Playwright's pytest plugin is how most projects get Playwright.
        let aliases = if package == "playwright" { &[package, "pytest-playwright"][..] } else { &[package] };
        let declared = aliases.iter().find_map(|name| project.manifests.declared.find(name));
        let importers = modules.iter().filter(|(_, facts)| facts.imports.contains(&module)).count()
            + robot_libraries.iter().filter(|library| *library == module).count();
        let mut signals = Vec::from_iter(declared.map(|it| format!("{} declares {}", it.source, it.name)));
        signals.extend((importers > 0).then(|| format!("imported by {}", count(importers, "module"))));
        let confidence =
            if signals.len() == 2 || importers > 2 { Confidence::High } else { Confidence::Medium };
        if !signals.is_empty() {
            found.push((importers, Conclusion { name: package.into(), confidence, signals }));
        }
    }
    found.sort_by_key(|(importers, _)| std::cmp::Reverse(*importers));
    found.into_iter().map(|(_, framework)| framework).collect()
}

/// What the `Library` settings of Robot Framework's files name.
fn robot_libraries(tree: &Tree, project: &Project) -> Vec<String> {
    let files = project.files.iter().filter(|path| path.ends_with(".robot") || path.ends_with(".resource"));
    let mut libraries = Vec::new();
    for source in files.filter_map(|path| tree.read(path).ok()) {
        let named = source
            .as_str()
            .lines()
            .filter_map(|line| line.strip_prefix("Library")?.split_whitespace().next());
        libraries.extend(named.map(|name| name.replace("Selenium2", "Selenium")));
    }
    libraries
}
