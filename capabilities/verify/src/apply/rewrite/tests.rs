use super::*;
use crate::changes::{Observed, classify};

const IMPORT: &str = "from selenium.webdriver.common.by import By\n";
const HOSTILE: &str = "a\"'\\\n{b}\u{202e}é😀\"\"\"";

/// Rewrites the file's first locator, and checks that it reads back and would pass verification.
fn rewritten(path: &str, source: &[u8], by: By, value: &str) -> Result<Vec<u8>, Fault> {
    let index_of = |bytes: &[u8]| LocatorIndex::from_files([(path.to_owned(), bytes.to_vec())]);
    let index = index_of(source);
    let definition = index.definitions().first().expect("the source defines a locator");
    let new = expressible(definition, &Locator::new(by, value))?;
    let (before, after) = rewrite(&index, definition, &new, &|_| Some(source.to_vec()))?;
    let bytes = after[path].clone().unwrap();
    assert_eq!(index_of(&bytes).definitions()[0].locator(), new, "{}", String::from_utf8_lossy(&bytes));
    let findings =
        classify(&before, &after, &[path.to_owned()].into(), &Observed::default(), &|_, _| Vec::new());
    assert!(findings.objections.is_empty() && !findings.allowed.is_empty(), "{findings:?}");
    Ok(bytes)
}

#[test]
#[rustfmt::skip]
fn only_the_strategy_and_the_value_change() {
    for (old, by, value, new) in [
        ("SAVE = ( By.ID,'save' )  # the button", By::Css, "#ok", "SAVE = ( By.CSS_SELECTOR,'#ok' )  # the button"),
        ("SAVE = By.XPATH, r'//a'", By::Css, r"#a\:b", r"SAVE = By.CSS_SELECTOR, r'#a\:b'"),
        ("SAVE = By.ID, 'save'", By::Css, "[name='ok']", r"SAVE = By.CSS_SELECTOR, '[name=\'ok\']'"),
        ("driver.find_element(\"id\", \"save\")", By::LinkText, "OK", "driver.find_element(\"link text\", \"OK\")"),
        ("driver.find_element(by=By.ID, value=\"save\")", By::Name, "ok", "driver.find_element(by=By.NAME, value=\"ok\")"),
        ("driver.find_element_by_id('save')", By::Name, "ok", "driver.find_element_by_name('ok')"),
        ("save = PageElement(id_='save')", By::Css, "#ok", "save = PageElement(css='#ok')"),
        ("class P(PageFactory):\n    locators = {'save': ('ID', 'save')}", By::Css, "#ok", "class P(PageFactory):\n    locators = {'save': ('CSS', '#ok')}"),
        ("SAVE = 'save'\nd.find_element(By.ID, SAVE)\nd.find_elements(By.ID, SAVE)", By::Name, "ok", "SAVE = 'ok'\nd.find_element(By.NAME, SAVE)\nd.find_elements(By.NAME, SAVE)"),
        ("from seleniumbase import BaseCase\nclass T(BaseCase):\n    def test(self):\n        self.click('#save')", By::Id, "ok", "from seleniumbase import BaseCase\nclass T(BaseCase):\n    def test(self):\n        self.click('#ok')"),
        ("def css(d, selector):\n    return d.find_element(By.CSS_SELECTOR, selector)\ncss(d, '#save')", By::Name, "ok", "def css(d, selector):\n    return d.find_element(By.CSS_SELECTOR, selector)\ncss(d, '[name=\\'ok\\']')"),
    ] {
        let bytes = rewritten("page.py", format!("{IMPORT}{old}\n").as_bytes(), by, value).unwrap();
        assert_eq!(String::from_utf8(bytes).unwrap(), format!("{IMPORT}{new}\n"));
    }
}

#[test]
#[rustfmt::skip]
fn tables_keep_their_layout() {
    for (path, old, new) in [
        ("locators.json", "{ \"save\" : {\"by\":\"id\",\t\"value\":\"save\"} }", "{ \"save\" : {\"by\":\"css selector\",\t\"value\":\"#ok\"} }"),
        ("locators.yaml", "save:  # button\n  by: id\n  value: save\n", "save:  # button\n  by: css selector\n  value: \"#ok\"\n"),
        ("locators.yaml", "save: 'xpath=//a'\n", "save: 'css=#ok'\n"),
        ("locators.ini", "[form]\nsave = xpath://a\n", "[form]\nsave = css:#ok\n"),
    ] {
        assert_eq!(String::from_utf8(rewritten(path, old.as_bytes(), By::Css, "#ok").unwrap()).unwrap(), new);
    }
}

#[test]
fn the_encoding_and_the_line_ends_stay() {
    let source = |value: &[u8]| {
        [
            b"# coding: latin-1\r\n# caf\xe9\r\n",
            IMPORT.trim().as_bytes(),
            b"\r\nA = (By.LINK_TEXT, '",
            value,
            b"')\r\n",
        ]
        .concat()
    };
    assert_eq!(
        rewritten("page.py", &source(b"Th\xe9"), By::LinkText, "Café €").unwrap(),
        source(b"Caf\xe9 \\u20ac")
    );
}

#[test]
fn the_import_is_added_when_a_shared_strategy_must_give_way() {
    let old = "\"\"\"Pages.\"\"\"\nimport os\n\nHOW = 'xpath'\nd.find_element(HOW, '//a')\nd.find_element(HOW, '//b')\n";
    let new =
        old.replace("import os\n", &format!("import os\n{IMPORT}")).replace("HOW, '//a'", "By.ID, 'ok'");
    assert_eq!(String::from_utf8(rewritten("page.py", old.as_bytes(), By::Id, "ok").unwrap()).unwrap(), new);
}

#[test]
fn page_text_stays_text_in_every_kind_of_literal() {
    for literal in ["'a'", "\"a\"", "r'a'", "f\"a\"", "'''a'''", "u\"\"\"a\"\"\""] {
        let source = format!("{IMPORT}A = (By.LINK_TEXT, {literal})\n");
        let text = String::from_utf8(rewritten("page.py", source.as_bytes(), By::LinkText, HOSTILE).unwrap())
            .unwrap();
        assert!(text.lines().count() == 2 && !text.contains('\u{202e}'), "{text}");
    }
    rewritten("locators.json", b"{\"a\": {\"by\": \"id\", \"value\": \"a\"}}", By::Id, HOSTILE).unwrap();
    rewritten("locators.yaml", b"a: {by: id, value: 'a'}\n", By::Id, HOSTILE).unwrap();
    let refused = rewritten("locators.ini", b"[form]\na = id:a\n", By::Id, HOSTILE).unwrap_err();
    assert_eq!(refused.code, "repair.definition_unknown");
}
