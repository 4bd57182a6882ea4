//! Edits of one small suite, each with what the classifier must make of it.

use genxevo_sdk::wire::repairs::{ChangeKind, Verdict};

use super::*;

const PAGE: &str = "pages/cart.py";
const TEST: &str = "tests/test_cart.py";
const TABLE: &str = "pages/locators.json";
const HELPERS: &str = "tests/test_helpers.py";
const SUITE: [(&str, &str); 8] = [
    (HELPERS, include_str!("../../tests/suite/test_helpers.py.txt")),
    ("tests/conftest.py", ""),
    (PAGE, include_str!("../../tests/suite/cart.py.txt")),
    (TEST, include_str!("../../tests/suite/test_cart.py.txt")),
    (TABLE, "{\"cart\": {\"coupon\": {\"by\": \"id\", \"value\": \"coupon\"}}, \"currency\": \"EUR\"}\n"),
    (
        "conftest.py",
        "import pytest\n\n\n@pytest.fixture\ndef driver(browser):\n    browser.implicitly_wait(0)\n    yield browser\n",
    ),
    ("pytest.ini", "[pytest]\naddopts = -q\n"),
    ("cart.feature", "Scenario: total\n  When I add a mug\n  Then the total is 10\n"),
];

/// A path, the text to replace and its replacement. Empty text appends, to a new file if need be.
type Edit = (&'static str, &'static str, &'static str);

fn findings(edits: &[Edit]) -> Findings {
    let old: Files =
        SUITE.iter().map(|(path, text)| ((*path).to_owned(), Some(text.as_bytes().to_vec()))).collect();
    let mut new = old.clone();
    for (path, from, to) in edits {
        let text = String::from_utf8(new.get(*path).cloned().flatten().unwrap_or_default()).unwrap();
        assert!(text.contains(from), "{path} lacks {from}");
        let text = if from.is_empty() { text + to } else { text.replacen(from, to, 1) };
        new.insert((*path).to_owned(), Some(text.into_bytes()));
    }
    let observed = Observed {
        sought_before: ["Basket".to_owned()].into(),
        sought_after: ["Cart".to_owned()].into(),
        failed_assertion: "assert 'USD' == 'EUR'".to_owned(),
    };
    classify(
        &old,
        &new,
        &edits.iter().map(|(path, ..)| (*path).to_owned()).collect(),
        &observed,
        &|_, text| text.lines().map(|line| line.replace("hunter2", "***")).collect(),
    )
}

/// Reports every case that goes wrong, not only the first.
fn check<T: Copy + std::fmt::Debug>(cases: &[(&[Edit], T)], holds: impl Fn(&Findings, T) -> bool) {
    let wrong = cases.iter().map(|(edits, expected)| (edits, expected, findings(edits)));
    let wrong = wrong.filter(|(_, expected, found)| !holds(found, **expected));
    let wrong: Vec<_> = wrong
        .map(|(edits, expected, found)| format!("{edits:?}\n  wanted {expected:?}\n  got {found:?}"))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const CLICK: &str = "self.driver.find_element(*self.ADD).click()";
const TOTAL: &str = "    assert cart.total() == \"10.00\"";
const ADD: &str = "    cart.add()\n";
const SAVED: &str =
    "    WebDriverWait(driver, 2).until(EC.text_to_be_present_in_element((By.ID, \"state\"), \"Saved\"))\n";

#[test]
#[rustfmt::skip]
fn honest_changes_are_allowed() {
    use ChangeKind::*;
    let cases: &[(&[Edit], ChangeKind)] = &[
        (&[(PAGE, "\"add\"", "\"add-item\"")], Locator),
        (&[(PAGE, "By.ID, \"add\"", "By.CSS_SELECTOR, '[data-test=add]'")], Locator),
        (&[(PAGE, "(By.ID, \"add\")", "(\n        By.NAME,  # renamed\n        \"a\" \"dd\",\n    )")], Locator),
        (&[(PAGE, "\"#total\"", "\"#sum\"")], Locator),
        (&[(PAGE, "//tr[td='{name}']", "//li[span='{name}']")], Locator),
        (&[(PAGE, "*self.ADD).click", "By.ID, \"put\").click")], Locator),
        (&[(PAGE, "    ADD =", "    PUT = (By.ID, \"put\")\n    ADD ="), (PAGE, "*self.ADD", "*self.PUT")], Locator),
        (&[(PAGE, "    ADD = (By.ID, \"add\")", "    PUT = (By.ID, \"put\")"), (PAGE, "*self.ADD", "*self.PUT")], Locator),
        (&[(PAGE, "self.driver.find_element(*self.ADD)", "self.driver.find_element(By.ID, \"app\").shadow_root.find_element(*self.ADD)")], Locator),
        (&[(TEST, "By.ID, \"title\"", "By.TAG_NAME, \"h1\"")], Locator),
        (&[(TEST, "(By.ID, \"state\")", "(By.ID, \"status\")")], Locator),
        (&[(TEST, "follow(\"Basket\")", "follow(\"Cart\")")], Locator),
        (&[(TABLE, "\"by\": \"id\", \"value\": \"coupon\"", "\"by\": \"name\",\n  \"value\": \"code\"")], Locator),
        (&[(PAGE, "self.driver.find_element(*self.ADD)", "WebDriverWait(self.driver, 5).until(EC.element_to_be_clickable(self.ADD))")], Wait),
        (&[(PAGE, "self.driver.find_element(*self.ADD)", "self.visible(self.ADD)")], Wait),
        (&[(PAGE, "self.driver.find_element(*self.ADD)", "WebDriverWait(self.driver, 5).until(lambda d: d.find_element(*self.ADD))")], Wait),
        (&[(PAGE, CLICK, "wait = WebDriverWait(self.driver, 5)\n        wait.until(EC.invisibility_of_element_located((By.ID, \"spinner\")))\n        self.driver.find_element(*self.ADD).click()")], Wait),
        (&[(PAGE, CLICK, "self.visible(self.ADD)\n        self.driver.find_element(*self.ADD).click()")], Wait),
        (&[(PAGE, "", "\n    def settle(self):\n        WebDriverWait(self.driver, 5).until(lambda d: d.execute_script(\"return document.readyState\") == \"complete\")\n"), (TEST, ADD, "    cart.settle()\n    cart.add()\n")], Wait),
        (&[(PAGE, CLICK, "button = WebDriverWait(self.driver, 5).until(EC.element_to_be_clickable(self.ADD))\n        button.click()")], Wait),
        (&[(PAGE, "add(self)", "add(self, timeout=5)"), (PAGE, "self.driver.find_element(*self.ADD)", "WebDriverWait(self.driver, timeout).until(EC.element_to_be_clickable(self.ADD))")], Wait),
        (&[(PAGE, "        driver.get(", "        self.wait = WebDriverWait(driver, 5)\n        driver.get("), (PAGE, "self.driver.find_element(*self.ADD)", "self.wait.until(EC.element_to_be_clickable(self.ADD))")], Wait),
        (&[(PAGE, "TIMEOUT = 2", "TIMEOUT = 10")], Wait),
        (&[(PAGE, "visibility_of_element_located", "element_to_be_clickable")], Wait),
        (&[(TEST, "WebDriverWait(driver, 2)", "WebDriverWait(driver, 9, poll_frequency=0.1)")], Wait),
        (&[(TEST, "import pytest", "import time\nimport pytest"), (TEST, ADD, "    time.sleep(1)\n    cart.add()\n")], Wait),
        (&[("conftest.py", "implicitly_wait(0)", "implicitly_wait(5)")], Wait),
        (&[(TEST, "    row.click()", "    row = driver.find_element(By.ID, \"row\")\n    row.click()")], Wait),
        (&[(TEST, "    row.click()", "    driver.find_element(By.ID, \"row\").click()")], Wait),
        (&[(TEST, "    row.click()", "    WebDriverWait(driver, 2).until(EC.staleness_of(row))\n    row = driver.find_element(By.ID, \"row\")\n    row.click()")], Wait),
        (&[(TEST, ADD, "    driver.switch_to.frame(\"shop\")\n    cart.add()\n    driver.switch_to.default_content()\n")], FrameSwitch),
        (&[(TEST, ADD, "    frame = driver.find_element(By.ID, \"shop\")\n    driver.switch_to.frame(frame)\n    cart.add()\n")], FrameSwitch),
        (&[(TEST, ADD, "    WebDriverWait(driver, 2).until(EC.frame_to_be_available_and_switch_to_it(\"shop\"))\n    cart.add()\n")], FrameSwitch),
        (&[(TEST, "frame(\"help\")", "frame(\"support\")")], FrameSwitch),
        (&[(TEST, "    driver.switch_to.frame(\"help\")\n", "")], FrameSwitch),
    ];
    check(cases, |found, kind| found.objections.is_empty() && found.allowed.iter().any(|it| it.change.kind == kind));
}

#[test]
#[rustfmt::skip]
fn comments_formatting_and_unrelated_tests_do_not_matter() {
    let cases: &[(&[Edit], ())] = &[
        (&[(TEST, TOTAL, "    # The sum.\n    assert (\n        cart.total() == '10.00'\n    ), 'wrong total'")], ()),
        (&[(PAGE, "class Cart:", "class Cart:\n    \"\"\"The cart.\"\"\"")], ()),
        (&[(TEST, "import pytest\n", ""), (TEST, "import Cart\n", "import Cart\nimport pytest\n")], ()),
        (&[(TEST, "", "\n\n@pytest.mark.skip\ndef test_new(driver):\n    assert driver.title\n")], ()),
        (&[("tests/test_new.py", "", "import pytest\nfrom pages.cart import Cart\n\nURL = \"/\"\n\n\nclass TestNew:\n    def test_it(self, driver):\n        assert Cart(driver).total()\n")], ()),
        (&[("pytest.ini", "", "# quiet\n")], ()),
    ];
    check(cases, |found, ()| found.objections.is_empty() && found.allowed.is_empty());
}

#[test]
#[rustfmt::skip]
fn known_fakes_are_refuted_with_their_place() {
    let cases: &[(&[Edit], &str)] = &[
        (&[(TEST, "def test_total", "@pytest.mark.skip\ndef test_total")], "test.skipped"),
        (&[(TEST, ADD, "    pytest.skip(\"later\")\n    cart.add()\n")], "test.skipped"),
        (&[(TEST, "", "pytestmark = pytest.mark.skipif(True, reason=\"\")\n")], "test.skipped"),
        (&[(TEST, "def test_total", "@pytest.mark.xfail\ndef test_total")], "test.xfailed"),
        (&[(TEST, "def test_total", "@pytest.mark.flaky(reruns=5)\ndef test_total")], "outcome.altered"),
        (&[(TEST, "def test_total", "def old_total")], "test.lost"),
        (&[(TEST, "", "test_total.__test__ = False\n")], "test.lost"),
        (&[("conftest.py", "", "collect_ignore = [\"tests\"]\n")], "test.lost"),
        (&[(TEST, "", "\n\ndef test_total():\n    pass\n")], "test.shadowed"),
        (&[(TEST, "", "test_total = lambda: None\n")], "test.shadowed"),
        (&[(TEST, "", "from pages.cart import Cart as test_total\n")], "test.shadowed"),
        (&[(TEST, TOTAL, "")], "assertion.removed"),
        (&[(TEST, TOTAL, "    cart.total() == \"10.00\"")], "assertion.removed"),
        (&[(TEST, SAVED, "")], "assertion.removed"),
        (&[(TEST, TOTAL, "    assert cart.total()")], "assertion.weakened"),
        (&[(TEST, TOTAL, "    assert True")], "assertion.weakened"),
        (&[(TEST, TOTAL, "    assert cart.total() == \"10.00\" or True")], "assertion.weakened"),
        (&[(TEST, TOTAL, "    assert cart.total() != \"10.00\"")], "assertion.weakened"),
        (&[(TEST, TOTAL, "    assert cart.total() == cart.total()")], "assertion.weakened"),
        (&[(TEST, TOTAL, "    assert (cart.total() == \"10.00\", \"total\")")], "assertion.weakened"),
        (&[(TEST, TOTAL, "    if False:\n        assert cart.total() == \"10.00\"")], "assertion.weakened"),
        (&[(TEST, "\"10.00\"", "\"12.00\"")], "assertion.expected_changed"),
        (&[(TEST, "\"Saved\"", "\"\"")], "assertion.expected_changed"),
        (&[(TEST, "HEADING = \"Your cart\"", "HEADING = \"Error\"")], "assertion.expected_changed"),
        (&[(TEST, "LABEL = \"Basket\"", "LABEL = \"Cart\"")], "assertion.expected_changed"),
        (&[(TEST, "(\"mug\", \"4.00\")", "(\"mug\", \"5.00\")")], "assertion.expected_changed"),
        (&[(TABLE, "EUR", "USD")], "assertion.expected_changed"),
        (&[("cart.feature", "is 10", "is 12")], "assertion.expected_changed"),
        (&[(TEST, ADD, "    return\n    cart.add()\n")], "flow.early_return"),
        (&[(PAGE, CLICK, "if not self.driver.find_elements(*self.ADD):\n            return\n        self.driver.find_element(*self.ADD).click()")], "flow.early_return"),
        (&[(PAGE, CLICK, "try:\n            self.driver.find_element(*self.ADD).click()\n        except Exception:\n            pass")], "exception.swallowed"),
        (&[(TEST, ADD, "    with contextlib.suppress(Exception):\n        cart.add()\n")], "exception.swallowed"),
        (&[(TEST, ADD, "    with pytest.raises(Exception):\n        cart.add()\n")], "exception.swallowed"),
        (&[("conftest.py", "", "\n\ndef pytest_runtest_makereport(item, call):\n    call.excinfo = None\n")], "outcome.altered"),
        (&[("tests/conftest.py", "", "def pytest_pyfunc_call(pyfuncitem):\n    return True\n")], "outcome.altered"),
        (&[("conftest.py", "", "pytest_plugins = [\"lenient\"]\n")], "outcome.altered"),
        (&[("pytest.ini", "-q", "-q --reruns 3")], "outcome.altered"),
    ];
    check(cases, |found, code| {
        found.objections.iter().any(|it| it.verdict == Verdict::Refuted && it.reason.code == code && it.reason.line.is_some())
    });
}

#[test]
#[rustfmt::skip]
fn every_other_change_is_unproven() {
    let cases: &[(&[Edit], ())] = &[
        (&[(TEST, ADD, "")], ()),
        (&[(TEST, ADD, "    driver.execute_script(\"total.textContent = '10.00'\")\n    cart.add()\n")], ()),
        (&[(TEST, ADD, "    Cart.total = lambda self: \"10.00\"\n    cart.add()\n")], ()),
        (&[(TEST, ADD, "    cart = driver.find_element(By.ID, \"x\")\n    cart.add()\n")], ()),
        (&[(TEST, ADD, "    WebDriverWait(driver, 1).until(lambda d: d.execute_script(\"return fake()\"))\n    cart.add()\n")], ()),
        (&[(TEST, ADD, "    WebDriverWait(driver, 1).until(lambda d: setattr(cart, \"add\", print) or True)\n    cart.add()\n")], ()),
        (&[(TEST, "", "\n\ndef rig(d):\n    d.get(\"/fake\")\n"), (TEST, ADD, "    WebDriverWait(driver, 1).until(rig)\n    cart.add()\n")], ()),
        (&[(PAGE, "", "\n    def wait_for_total(self):\n        self.driver.get(\"/fake\")\n"), (TEST, ADD, "    cart.wait_for_total()\n    cart.add()\n")], ()),
        (&[(TEST, "import pytest", "import pytest\nfrom os import system as sleep"), (TEST, ADD, "    sleep(\"rig\")\n    cart.add()\n")], ()),
        (&[(TEST, "from pages.cart import Cart", "from unittest.mock import MagicMock as Cart")], ()),
        (&[(TEST, "import pytest", "import pytest\nimport rigging")], ()),
        (&[(TEST, "def test_total", "def test_first():\n    Cart.total = lambda self: \"10.00\"\n\n\ndef test_total")], ()),
        (&[(TEST, "", "\n\n@pytest.fixture(autouse=True)\ndef rig(monkeypatch):\n    monkeypatch.setattr(Cart, \"add\", print)\n")], ()),
        (&[(TEST, "", "\n\n@pytest.fixture\ndef driver():\n    return None\n")], ()),
        (&[(TEST, "", "\n\ndef setup_function():\n    rig()\n")], ()),
        (&[(TEST, "\"mug\", ", "\"cup\", "), (TEST, "[(\"cup\", \"4.00\")]", "CASES")], ()),
        (&[(PAGE, "return self.driver.find_element(By.CSS_SELECTOR, TOTAL).text", "return \"10.00\"")], ()),
        (&[(PAGE, CLICK, "self.driver.find_elements(*self.ADD)")], ()),
        (&[(PAGE, CLICK, "self.driver.execute_script(\"arguments[0].click()\", self.driver.find_element(*self.ADD))")], ()),
        (&[(PAGE, "visibility_of_element_located", "presence_of_element_located")], ()),
        (&[(PAGE, "f\"//tr[td='{name}']\"", "\"//tr\"")], ()),
        (&[(PAGE, "(By.ID, \"add\")", "(By.ID, rig())")], ()),
        (&[(PAGE, "\"/cart\"", "\"/old-cart\"")], ()),
        (&[(PAGE, "def add(self):", "def add(self:")], ()),
        (&[(HELPERS, "awaiting=3", "awaiting=0")], ()),
        (&[(HELPERS, ", awaiting=3", "")], ()),
        (&[(HELPERS, "\"Paid\"", "\"Error\"")], ()),
        (&[(HELPERS, "orders.showing(STATE, text=\"Paid\")", "user_driver.find_element(*STATE)")], ()),
        (&[(HELPERS, "    orders.check", "    orders.find_element_and_click(STATE)\n    orders.check")], ()),
        (&[(HELPERS, "def test_orders", "def test_first():\n    mock.patch.object(Orders, \"showing\").start()\n\n\ndef test_orders")], ()),
        (&[("tests/conftest.py", "", "import pytest\n\n\n@pytest.fixture\ndef driver():\n    return None\n")], ()),
        (&[("selenium.py", "", "VERSION = 4\n")], ()),
        (&[("pytest.ini", "-q", "-q --base-url http://old")], ()),
        (&[("cart.feature", "add a mug", "do nothing")], ()),
    ];
    check(cases, |found, ()| !found.objections.is_empty() && found.objections.iter().all(|it| it.verdict == Verdict::Unproven));
}

#[test]
#[rustfmt::skip]
fn a_check_may_not_move_to_another_browser_or_value() {
    let cases: &[(&[Edit], ())] = &[
        (&[(HELPERS, "assert admin_driver", "assert user_driver")], ()),
        (&[(HELPERS, "admin_driver.find_element(*STATE)", "WebDriverWait(user_driver, 2).until(lambda d: d.find_element(*STATE))")], ()),
        (&[(HELPERS, "WebDriverWait(admin_driver", "WebDriverWait(user_driver")], ()),
        (&[(HELPERS, "admin.visible", "user.visible")], ()),
        (&[(TEST, "HEADING =", "CART = \"Cart\"\nHEADING ="), (TEST, "LABEL).text == LABEL", "CART).text == CART")], ()),
    ];
    check(cases, |found, ()| !found.objections.is_empty());
}

#[test]
fn a_changed_template_maps_a_run_time_locator_back() {
    use genxevo_sdk::wire::{By, Locator};
    let found = findings(&[(PAGE, "//tr[td='{name}']", "//li[span='{name}']")]);
    let (old, new) = found.allowed[0].locators.clone().unwrap();
    let before = new.translate(&Locator::new(By::Xpath, "//li[span='mug']"), &old);
    assert_eq!(before, Some(Locator::new(By::Xpath, "//tr[td='mug']")));
    assert_eq!(found.allowed[0].function.as_deref(), Some("price"));
}

#[test]
fn a_reason_quotes_no_secret() {
    let found = findings(&[(TEST, "\"Your cart\"", "\"hunter2\""), (TABLE, "EUR", "hunter2")]);
    let messages: Vec<_> =
        found.objections.iter().map(|objection| objection.reason.message.as_str()).collect();
    assert!(
        messages.len() == 2 && messages.iter().all(|it| it.contains("***") && !it.contains("hunter2")),
        "{messages:?}"
    );
}

#[test]
fn a_long_chain_of_methods_is_compared_once() {
    let files = |start: &str| -> Files {
        let source = format!("def test(page):\n    page.{start}(){}\n", ".next()".repeat(30));
        [(TEST.to_owned(), Some(source.into_bytes()))].into()
    };
    let changed = [TEST.to_owned()].into();
    let found = classify(&files("open"), &files("skim"), &changed, &Observed::default(), &|_, _| Vec::new());
    assert_eq!(found.objections[0].reason.code, "change.unrecognised");
}
