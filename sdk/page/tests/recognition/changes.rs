//! Each kind of change, with a fingerprint from before it.

use genxevo_page::{Fingerprint, Ranking, Scope, Tree, Verdict, rank, sketch};
use genxevo_wire::{By, Locator, records::Sighting};

fn framed(markup: &str) -> String {
    format!(
        r#"<header><nav><a href="/">Home</a><a href="/help">Help</a></nav></header><main><h1>Shop</h1>{markup}</main>
           <footer><p>Since 1990</p><a href="/terms">Terms</a></footer>"#
    )
}

fn sighting(markup: &str) -> Sighting {
    sketch::sighting(Locator::new(By::Id, "old"), &framed(markup))
}

fn ranked(wanted: &Fingerprint, after: &str) -> (Ranking, Option<usize>) {
    // A fingerprint reaches the matcher as JSON.
    let wanted = serde_json::from_value(serde_json::json!(wanted)).unwrap();
    let (page, node) = sketch::marked(&framed(after));
    (rank(&Tree::new(&page), &wanted, &Scope::default()), node)
}

#[track_caller]
fn expect(verdict: Verdict, before: &str, after: &str) -> Ranking {
    let (ranking, node) = ranked(&Fingerprint::of_sighting(&sighting(before)), after);
    assert_eq!((ranking.verdict, ranking.found()), (verdict, node), "{ranking:#?}");
    ranking
}

fn table(rows: &[&str], marked: &str) -> String {
    let row = |(place, name): (usize, &&str)| {
        let mark = if *name == marked { " it" } else { "" };
        format!(
            r#"<tr><td>{}</td><td>{name}</td><td>$9.00</td>
               <td><button id="edit-{place}"{mark}>Edit</button><button id="remove-{place}">Remove</button></td></tr>"#,
            place + 1
        )
    };
    format!("<table>{}</table>", rows.iter().enumerate().map(row).collect::<String>())
}

#[test]
fn a_renamed_id_and_name_are_reported_as_changed() {
    let form = |first: &str, second: &str| {
        format!(
            "<form><p><label>City <input {first}></label></p><p><label>Postal code <input {second}></label></p></form>"
        )
    };
    let before = form(r#"id="city" name="city""#, r#"id="zip" name="zip" it"#);
    let ranking =
        expect(Verdict::Found, &before, &form(r#"id="f1" name="town""#, r#"id="f2" name="area" it"#));
    let signals = &ranking.candidates[0].signals;
    assert!(signals[0].starts_with("agreed: label, tag, type"), "{signals:?}");
    assert!(signals.contains(&r#"changed: id "zip" is now "f2""#.to_owned()), "{signals:?}");
}

#[test]
fn hashed_classes_change_along_with_the_value() {
    let badges = |cart: &str, mail: &str| {
        format!(
            r#"<p><a href="/cart">Cart <span {cart}</span></a><a href="/mail">Mail <span {mail}</span></a></p>"#
        )
    };
    expect(
        Verdict::Found,
        &badges(r#"class="Cart_count__x7f2a" it>1"#, r#"class="Mail_count__a1b2c">2"#),
        &badges(r#"class="Cart_count__k93qd" it>2"#, r#"class="Mail_count__z9y8x">1"#),
    );
}

#[test]
fn new_wrappers_do_not_take_the_place_of_the_element() {
    let after =
        r#"<div class="a"><div class="b"><p class="stock" it>In stock</p></div></div><p>Ships today</p>"#;
    expect(Verdict::Found, r#"<p class="stock" it>In stock</p><p>Ships today</p>"#, after);
}

#[test]
fn a_moved_element_is_followed() {
    let filler = "<p>Some text</p>".repeat(60);
    let before =
        format!(r#"<p><button id="export" it>Export orders</button><button>Print</button></p>{filler}"#);
    let after = format!(
        r#"<p><button>Print</button></p>{filler}<aside><button id="csv" it>Export orders</button></aside>"#
    );
    expect(Verdict::Found, &before, &after);
}

#[test]
fn a_far_copy_of_a_link_does_not_stand_in_for_it() {
    let rest = "<p>Some text</p>".repeat(60) + r#"<footer><a href="/sale">Sale</a></footer>"#;
    let mut seen = sighting(&format!(r#"<p><a href="/sale" it>Sale</a></p>{rest}"#));
    assert_eq!(ranked(&Fingerprint::of_sighting(&seen), &rest).0.verdict, Verdict::Gone);
    // An excerpt does not reach the copy.
    seen.page.nodes.truncate(seen.node + 5);
    seen.page.truncated = true;
    assert_eq!(ranked(&Fingerprint::of_sighting(&seen), &rest).0.found(), None);
}

#[test]
fn a_reworded_element_is_known_by_what_else_it_kept() {
    expect(Verdict::Found, r#"<a href="/bye" it>Sign out</a>"#, r#"<a href="/bye" it>Log out</a>"#);
    expect(
        Verdict::Found,
        r#"<button id="go" it>Join now</button>"#,
        r#"<button id="go" it>Start a trial</button>"#,
    );
    let form = |button: &str| {
        format!(
            r#"<form><input name="card"><button {button}</button><button type="button">Back</button></form>"#
        )
    };
    expect(
        Verdict::Found,
        &form(r#"id="place-order" it>Place order"#),
        &form(r#"id="submit-order" it>Complete purchase"#),
    );
}

#[test]
fn a_changed_tag_is_followed() {
    let after = r#"<p><button it><span>Download invoice</span></button><a href="/back">Back</a></p>"#;
    expect(
        Verdict::Found,
        r#"<p><a href="/invoice" it>Download invoice</a><a href="/back">Back</a></p>"#,
        after,
    );
}

#[test]
fn frames_and_shadow_roots_are_searched() {
    let field = |id: &str| {
        format!(r#"<label>Card holder <input id="{id}" it></label><label>Number <input id="number"></label>"#)
    };
    let (before, after) = (field("holder"), field("owner"));
    expect(Verdict::Found, &format!("<iframe>{before}</iframe>"), &format!("<iframe>{after}</iframe>"));
    expect(Verdict::Found, &before, &format!("<pay-card><template>{after}</template></pay-card>"));
}

#[test]
fn a_list_is_found_as_a_whole_whatever_it_holds() {
    let list = |class: &str, names: &[&str]| {
        let item = |name| {
            format!(
                r#"<li class="product"><span class="{class}" it>{name}</span><span class="price">$5</span></li>"#
            )
        };
        format!("<ul>{}</ul>", names.iter().map(item).collect::<String>())
    };
    let seen = Sighting { many: true, count: 2, ..sighting(&list("name", &["Mug", "Kettle"])) };
    let after = list("product-name", &["Teapot", "Kettle", "Mug"]);
    let (ranking, _) = ranked(&Fingerprint::of_sighting(&seen), &after);
    let page = sketch::marked(&framed(&after)).0;
    let tree = Tree::new(&page);
    let members = tree.list(ranking.found().unwrap_or_else(|| panic!("{ranking:#?}")));
    assert_eq!(
        members.iter().map(|&member| tree.text(member, 20)).collect::<Vec<_>>(),
        ["Teapot", "Kettle", "Mug"]
    );

    let without_names = r#"<ul><li class="product"><span class="price">$5</span></li></ul>"#;
    assert_eq!(ranked(&Fingerprint::of_sighting(&seen), without_names).0.found(), None);
}

#[test]
fn a_button_follows_its_row_and_not_its_position_or_numbered_id() {
    let before = table(&["Blue mug", "Red mug", "Kettle"], "Red mug");
    expect(Verdict::Found, &before, &table(&["Red mug", "Kettle", "Blue mug"], "Red mug"));
    expect(Verdict::Gone, &before, &table(&["Blue mug", "Kettle"], ""));
    expect(Verdict::Gone, &before, &table(&["Blue mug"], ""));
}

#[test]
fn a_row_with_a_longer_name_may_or_may_not_be_the_same() {
    let wanted = Fingerprint::of_sighting(&sighting(&table(&["Kettle", "Red mug"], "Red mug")));
    assert_eq!(ranked(&wanted, &table(&["Kettle", "Large red mug"], "")).0.verdict, Verdict::Ambiguous);
}

#[test]
fn a_card_in_a_list_item_is_a_row() {
    let card = |name: &str, mark: &str| {
        format!("<li><article><h3>{name}</h3><button{mark}>Buy</button></article></li>")
    };
    let before = format!("<ul>{}{}</ul>", card("Mug", " it"), card("Kettle", ""));
    expect(Verdict::Found, &before, &format!("<ul>{}{}</ul>", card("Kettle", ""), card("Mug", " it")));
    expect(Verdict::Gone, &before, &format!("<ul>{}</ul>", card("Kettle", "")));
}

#[test]
fn a_row_is_found_among_a_thousand() {
    let names: Vec<_> = (0..1000).map(|number| format!("Order A{number}")).collect();
    let mut names: Vec<_> = names.iter().map(String::as_str).collect();
    let before = table(&names, "Order A30");
    names.rotate_left(25);
    expect(Verdict::Found, &before, &table(&names, "Order A30"));
}

#[test]
fn edit_is_gone_when_only_remove_remains() {
    let (edit, remove) = (
        r#"<button id="edit-address" class="btn" it>Edit</button>"#,
        r#"<button id="remove-address" class="btn">Remove</button>"#,
    );
    let ranking = expect(Verdict::Gone, &format!("<p>{edit}{remove}</p>"), &format!("<p>{remove}</p>"));
    assert!(
        ranking.candidates[0].signals[0].starts_with("against: it is the button \"Remove\""),
        "{ranking:#?}"
    );
    // Neither having seen the look-alike nor knowing English is needed, only one of the two.
    expect(Verdict::Gone, &format!("<p>{edit}</p>"), &format!("<p>{remove}</p>"));
    let (edit, remove) =
        (r#"<button class="btn" it>Muokkaa</button>"#, r#"<button class="btn">Poista</button>"#);
    expect(Verdict::Gone, &format!("<p>{edit}{remove}</p>"), &format!("<p>{remove}</p>"));
}

#[test]
fn a_newcomer_in_the_same_place_is_not_found() {
    let wanted = Fingerprint::of_sighting(&sighting(r#"<p><button class="btn" it>Muokkaa</button></p>"#));
    assert_eq!(ranked(&wanted, r#"<p><button class="btn">Poista</button></p>"#).0.found(), None);
    expect(
        Verdict::Ambiguous,
        r#"<button id="pin" class="icon" it></button>"#,
        r#"<button id="star" class="icon"></button>"#,
    );
    expect(Verdict::Ambiguous, r#"<button id="act" it>Edit</button>"#, r#"<button id="act">Delete</button>"#);
}

#[test]
fn a_field_is_not_replaced_by_its_label_or_its_neighbour() {
    let field = |name: &str, mark: &str| {
        format!(r#"<p><label>{name} <input type="password" name="{name}"{mark}></label></p>"#)
    };
    let confirm = field("Confirm password", "");
    expect(
        Verdict::Gone,
        &(field("Password", " it") + &confirm),
        &format!("<p><label>Password</label></p>{confirm}"),
    );
}

#[test]
fn twins_are_ambiguous() {
    let twins = r#"<p><button class="go">Send</button><button class="go">Send</button></p>"#;
    expect(Verdict::Ambiguous, &twins.replacen("\">", "\" it>", 1), twins);
}

#[test]
fn a_displayed_element_is_preferred_to_its_hidden_copy() {
    let after = r#"<div hidden><a href="/sale">Sale</a></div><div><a href="/sale" it>Sale</a></div>"#;
    expect(Verdict::Found, r#"<div><a id="sale" href="/sale" it>Sale</a></div>"#, after);
}
