//! Reading pages, well-formed or not.

use genxevo_page::{Action, Fingerprint, Scope, Tree, rank, rank_by_clues, sketch};
use genxevo_wire::By;

use crate::{clues::clues, mutations::Random};

#[test]
fn names_come_from_where_a_screen_reader_takes_them() {
    let cases = [
        (r#"<b id="l">Due  date</b><input aria-labelledby="l" aria-label="No" it>"#, "textbox", "Due date"),
        (r#"<label>Size <select it><option>M</option></select></label>"#, "combobox", "Size"),
        (r#"<a href="/" it><img alt="Home"></a>"#, "link", "Home"),
        (r#"<input type="submit" value="Go" it>"#, "button", "Go"),
        (r#"<div role="tab" it>Ne<b>w</b><i hidden>old</i><p>items</p></div>"#, "tab", "New items"),
    ];
    for (markup, role, name) in cases {
        let (page, node) = sketch::marked(markup);
        let (tree, node) = (Tree::new(&page), node.unwrap());
        assert_eq!((tree.role(node), tree.name(node).as_str()), (Some(role), name));
    }
}

#[test]
fn a_box_inside_a_frame_is_placed_in_the_top_viewport() {
    let (mut page, node) =
        sketch::marked("<p>Top</p><iframe><x-y><template><input it></template></x-y></iframe>");
    let node = node.unwrap();
    page.nodes[node].rect = Some([5.0, 5.0, 50.0, 20.0]);
    page.scroll = [0.0, 10.0];
    let tree = Tree::new(&page);
    assert_eq!(tree.hosts(node).iter().map(|&host| tree.tag(host)).collect::<Vec<_>>(), ["iframe", "x-y"]);
    assert_eq!(tree.viewport_box(node), Some([5.0, 25.0, 50.0, 20.0]));
}

#[test]
fn what_a_user_typed_is_not_in_a_fingerprint() {
    for markup in [r#"<input name="a" value="typed" it>"#, "<textarea it>typed</textarea>"] {
        let (mut page, node) = sketch::marked(markup);
        page.nodes[node.unwrap()].value = Some("typed".into());
        let fingerprint = serde_json::json!(Fingerprint::of(&Tree::new(&page), node.unwrap()));
        assert!(!fingerprint.to_string().contains("typed"), "{fingerprint}");
    }
}

#[test]
fn scrambled_indexes_and_boxes_give_a_ranking_within_the_page() {
    for seed in 0..200 {
        let mut random = Random::new(seed);
        let mut page = sketch::page(
            r#"<form><label for="a">A</label><input id="a" aria-labelledby="a"></form>
               <ul><li>x<a href="">Edit</a></li><li>y<a href="">Edit</a></li></ul><iframe><p>z</p></iframe>"#,
        );
        let size = page.nodes.len();
        for _ in 0..8 {
            page.nodes[random.below(size)].parent = Some(random.below(size + 3));
            page.nodes[random.below(size)].rect = Some([f32::NAN, f32::MAX, -1.0, f32::INFINITY]);
            page.nodes[random.below(size)].tag = ["", "#document", "#text", "td"][random.below(4)].into();
        }
        let tree = Tree::new(&page);
        let node = random.below(size + 3);
        let by_print = rank(&tree, &Fingerprint::of(&tree, node), &Scope::default());
        let by_words = rank_by_clues(&tree, &clues(By::Id, "edit", "", Action::Click), &Scope::default());
        for candidate in by_print.candidates.iter().chain(&by_words.candidates) {
            assert!(
                candidate.node < size && (0.0..=1.0).contains(&candidate.score),
                "seed {seed}: {candidate:?}"
            );
        }
        assert!(tree.list(node).len() <= size);
    }
}
