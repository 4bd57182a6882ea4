//! Broken locators of elements that were never recorded.

use genxevo_page::{Action, Clues, Scope, Tree, Verdict, rank_by_clues, sketch};
use genxevo_wire::{By, Confidence, Locator};

pub fn clues(by: By, value: &str, name: &str, action: Action) -> Clues {
    Clues { locator: Locator::new(by, value), name: Some(name.into()), action }
}

#[track_caller]
fn expect(verdict: Verdict, clues: Clues, markup: &str) {
    let (page, node) = sketch::marked(markup);
    let ranking = rank_by_clues(&Tree::new(&page), &clues, &Scope::default());
    assert_eq!((ranking.verdict, ranking.found()), (verdict, node), "{clues:?} {ranking:#?}");
    assert!(ranking.confidence < Confidence::High);
}

fn login(marked: &str) -> String {
    let page = r#"<nav><a href="/login" nav>Sign in</a></nav><h1>Sign in</h1><form id="login-form">
        <p><label for="a">User name</label><input id="a" user></p>
        <p><label for="b">Password</label><input id="b" type="password" secret></p>
        <a href="/reset">Forgot password?</a><button go>Sign in</button></form>"#;
    page.replace(&format!(" {marked}>"), " it>")
}

#[test]
fn the_words_and_the_action_single_out_one_element() {
    expect(Verdict::Found, clues(By::Id, "user-name", "", Action::Type), &login("user"));
    expect(Verdict::Found, clues(By::Name, "pwd", "", Action::Type), &login("secret"));
    expect(Verdict::Found, clues(By::Id, "txtuser", "", Action::Type), &login("user"));
    expect(
        Verdict::Found,
        clues(By::Id, "addtocart", "", Action::Click),
        "<button it>Add to cart</button><a>Cart</a>",
    );
    expect(Verdict::Found, clues(By::Css, "#loginBtn", "", Action::Click), &login("go"));
    expect(Verdict::Found, clues(By::LinkText, "Log in", "", Action::Click), &login("nav"));
}

#[test]
fn the_name_in_the_source_speaks_for_a_locator_without_words() {
    let path = "/html/body/div[2]/input[2]";
    expect(
        Verdict::Found,
        clues(By::Xpath, path, "LoginPage.PASSWORD_FIELD", Action::Unknown),
        &login("secret"),
    );
    expect(Verdict::Ambiguous, clues(By::Xpath, path, "", Action::Type), &login(""));
}

#[test]
fn two_elements_that_fit_alike_are_ambiguous() {
    expect(Verdict::Ambiguous, clues(By::Id, "login", "", Action::Click), &login(""));
    let fields = r#"<input name="billing-city"><input name="delivery-city">"#;
    expect(Verdict::Ambiguous, clues(By::Name, "city", "CITY", Action::Type), fields);
}

#[test]
fn a_locator_and_a_name_that_point_apart_are_ambiguous() {
    expect(
        Verdict::Ambiguous,
        clues(By::Id, "town", "STREET", Action::Type),
        r#"<input name="town"><input name="street">"#,
    );
}

#[test]
fn a_look_alike_with_another_meaning_is_not_found() {
    let edit = || clues(By::Id, "edit-address", "EDIT", Action::Click);
    expect(Verdict::Gone, edit(), r#"<input id="address"><button id="remove-address">Remove</button>"#);
    expect(Verdict::Gone, edit(), r#"<button id="edit-address-2">Delete</button>"#);
    expect(Verdict::Ambiguous, edit(), "<button>Edit profile</button>");
    expect(Verdict::Ambiguous, edit(), "<button hidden>Edit</button>");
    let confirm = r#"<label>Confirm password <input type="password"></label>"#;
    expect(Verdict::Ambiguous, clues(By::Id, "password", "", Action::Type), confirm);
    expect(Verdict::Ambiguous, clues(By::Id, "cart", "", Action::Click), "<button>Empty cart</button>");
}

#[test]
fn a_caption_is_not_the_value_that_it_announces() {
    let total = || clues(By::Id, "total", "TOTAL", Action::Read);
    expect(Verdict::Ambiguous, total(), "<h2>Total</h2>");
    expect(Verdict::Found, total(), "<dl><dt>Subtotal</dt><dd>$7</dd><dt>Total</dt><dd it>$9</dd></dl>");
    expect(
        Verdict::Found,
        total(),
        r#"<dl><dt>Total</dt><dd id="order-total" it>$9</dd><dd id="sub-total">$7</dd></dl>"#,
    );
}

#[test]
fn the_row_that_a_locator_names_is_kept() {
    let edit = || clues(By::Xpath, "//tr[td='Red mug']//a[@class='edit']", "", Action::Click);
    let row =
        |name: &str, mark: &str| format!("<tr><td>{name}</td><td><button{mark}>Edit</button></td></tr>");
    expect(
        Verdict::Found,
        edit(),
        &format!("<table>{}{}</table>", row("Blue mug", ""), row("Red mug", " it")),
    );
    expect(Verdict::Gone, edit(), &format!("<table>{}{}</table>", row("Blue mug", ""), row("Red pot", "")));
}

#[test]
fn a_numbered_id_does_not_say_which_row() {
    let rows = r#"<ul><li>Kettle <button id="follow-1">Track</button></li><li>Mug <button id="follow-2">Track</button></li></ul>"#;
    expect(Verdict::Ambiguous, clues(By::Id, "track-2", "", Action::Click), rows);
    expect(
        Verdict::Found,
        clues(By::Id, "track-2", "TRACK_KETTLE", Action::Click),
        &rows.replace("1\">", "1\" it>"),
    );
}

#[test]
fn an_element_that_another_locator_finds_gives_way() {
    let (page, _) = sketch::marked(r#"<input id="home-phone"><input id="work-phone">"#);
    let tree = Tree::new(&page);
    let fields: Vec<_> = tree.elements().filter(|&node| tree.tag(node) == "input").collect();
    let scope = Scope { excluded: vec![fields[0]], ..Scope::default() };
    assert_eq!(
        rank_by_clues(&tree, &clues(By::Id, "phone", "", Action::Type), &scope).found(),
        Some(fields[1])
    );
}
