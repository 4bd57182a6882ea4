//! Judging the element that a repaired locator finds.

use genxevo_page::{Action, Identity, fits_clues, looks_gone, same_element, sketch};
use genxevo_wire::{By, Locator, records::Sighting};

use crate::clues::clues;

fn seen(markup: &str) -> Sighting {
    sketch::sighting(Locator::new(By::Id, "any"), markup)
}

const BEFORE: &str =
    r#"<p><button id="edit-address" it>Edit</button><button id="remove-address">Remove</button></p>"#;
const RENAMED: &str =
    r#"<p><button id="change" it>Edit</button><button id="remove-address">Remove</button></p>"#;
const NEIGHBOUR: &str =
    r#"<p><button id="change">Edit</button><button id="remove-address" it>Remove</button></p>"#;
const REMOVED: &str = r#"<p><button id="remove-address" it>Remove</button></p>"#;

#[test]
fn the_same_element_is_told_from_its_neighbour() {
    for (after, identity) in
        [(RENAMED, Identity::Same), (NEIGHBOUR, Identity::Different), (REMOVED, Identity::Different)]
    {
        let new = seen(after);
        for failure_page in [None, Some(&new.page)] {
            assert_eq!(same_element(&seen(BEFORE), &new, failure_page).identity, identity, "{after}");
        }
    }
}

#[test]
fn without_an_old_sighting_the_words_judge() {
    let edit = clues(By::Id, "edit-address", "EDIT", Action::Click);
    assert_eq!(fits_clues(&seen(RENAMED), &edit, None).identity, Identity::Same);
    assert_eq!(fits_clues(&seen(REMOVED), &edit, None).identity, Identity::Different);
    assert_eq!(fits_clues(&seen("<button it>Muokkaa</button>"), &edit, None).identity, Identity::Unsure);
    assert!(looks_gone(&seen(REMOVED).page, &edit));
    assert!(!looks_gone(&seen(RENAMED).page, &edit));
}
