//! The folders whose modules describe pages: they hold locators or find elements, and are not tests.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
};

use genxevo_python::Form;
use genxevo_sdk::{prelude::*, text::count};

use super::{
    Folder,
    modules::{ModuleFacts, Modules},
    survey::Survey,
};
use crate::paths;

const LIBRARY_BASES: [&str; 4] = ["Page", "Region", "PageFactory", "PageObject"];

/// The classes that find elements or build on a page-object library, and all that derive from them.
pub fn page_classes(survey: &Survey) -> HashSet<String> {
    survey.family(|path, class| {
        let has_library =
            survey.modules[path].imports.iter().any(|it| ["pypom", "seleniumpagefactory"].contains(it));
        let is_test =
            class.pytest_methods > 0 && class.is_named_as_test || survey.test_cases.contains(&class.name);
        !is_test
            && (class.lookups > 0
                || has_library && class.bases.iter().any(|it| LIBRARY_BASES.contains(&it.as_str())))
    })
}

/// How many locators take their value from each file.
pub fn values_by_file(survey: &Survey) -> BTreeMap<String, usize> {
    let mut values = BTreeMap::new();
    for definition in survey.index.definitions() {
        let path = definition.literal.as_ref().map_or(&definition.path, |literal| &literal.path);
        *values.entry(path.clone()).or_default() += 1;
    }
    values
}

#[derive(Default)]
struct Tally {
    modules: usize,
    pages: usize,
    classes: usize,
    locators: usize,
}

/// The fullest first.
pub fn find(modules: &Modules, survey: &Survey) -> Vec<Folder> {
    let is_test = |path: &str, module: &ModuleFacts| {
        let name = paths::name(path);
        let has_test_methods = module.classes.iter().any(|class| {
            class.is_named_as_test && class.pytest_methods > 0
                || survey.test_cases.contains(&class.name) && class.unittest_methods > 0
        });
        name == "conftest.py"
            || module.has_steps
            || has_test_methods
            || module.test_functions > 0 && name.contains("test")
    };
    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    for (path, module) in
        modules.iter().filter(|(path, _)| paths::name(path) != "__init__.py" || survey.locators_in(path) > 0)
    {
        let tally = tallies.entry(paths::parent(path)).or_default();
        tally.modules += 1;
        let classes = module.classes.iter().filter(|class| survey.page_classes.contains(&class.name)).count();
        let locators = survey.values_by_file.get(*path).copied().unwrap_or_default();
        // A script finds its elements at the top level; a module of constants finds none.
        let is_script = module.classes.is_empty()
            && survey.index.in_file(path).any(|it| {
                it.function.is_none() && matches!(it.form, Form::Call | Form::LegacyCall | Form::SeleniumBase)
            });
        let has_names = !module.classes.is_empty()
            || module.lookups == 0 && survey.index.in_file(path).all(|it| it.name.is_some());
        if !is_test(path, module) && !is_script && (classes > 0 || locators > 0 && has_names) {
            tally.pages += 1;
            tally.classes += classes;
            tally.locators += locators;
        }
    }
    let folder = |(path, tally): (&str, Tally)| {
        let confidence = match (tally.pages * 2 >= tally.modules, tally.pages) {
            (true, 2..) => Confidence::High,
            (true, _) | (false, 2..) => Confidence::Medium,
            (false, _) => Confidence::Low,
        };
        let mut signals = vec![format!(
            "{} of {} describe pages and hold no test",
            tally.pages,
            count(tally.modules, "module")
        )];
        signals.extend((tally.classes > 0).then(|| {
            format!("{} finding elements, or deriving from one that does", count(tally.classes, "class"))
        }));
        signals.extend((tally.locators > 0).then(|| count(tally.locators, "locator")));
        Folder { path: paths::shown(path), files: tally.pages, confidence, signals }
    };
    let mut folders: Vec<_> = tallies.into_iter().filter(|(_, tally)| tally.pages > 0).map(folder).collect();
    folders.sort_by_key(|folder| Reverse((folder.confidence, folder.files)));
    folders
}
