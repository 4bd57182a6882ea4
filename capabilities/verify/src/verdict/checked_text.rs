//! Locators that are assertions in disguise.

use genxevo_page::{Tree, demanded_texts};
use genxevo_sdk::wire::{
    Locator,
    records::{Sighting, TestRecord},
};

use crate::objection::Objection;

/// Finding an element by its text, and doing nothing with it, is a check of that text.
pub fn lost_text(old: &Locator, new: &Locator, found: &Sighting, passed: &TestRecord) -> Option<Objection> {
    let is_used = passed.steps.iter().any(|step| {
        let reads_text = step.action == "read" && step.argument.as_deref() == Some("text");
        step.uses(new)
            && (reads_text || ["click", "type", "clear", "switchFrame"].contains(&step.action.as_str()))
            || step.parents.iter().any(|parent| parent.same_selector(new))
    });
    let text = Tree::new(&found.page).text(found.node, 2_000).to_lowercase();
    let is_shown = |wanted: &str| text.contains(&wanted.trim().to_lowercase()) || new.value.contains(wanted);
    let lost = demanded_texts(old).into_iter().find(|wanted| !is_used && !is_shown(wanted))?;
    let message =
        format!("{old} was itself the check that the page says {lost:?}, and the page no longer does.");
    Some(Objection::unproven("locator.checked_text", message))
}

#[cfg(test)]
mod tests {
    use genxevo_sdk::wire::By;

    use super::*;

    #[test]
    fn only_the_texts_of_an_xpath_are_demanded_and_not_its_attributes() {
        let xpath = r#"//div[@id='cart']/p[normalize-space(.)="Total: 10"][contains(text(), 'EUR')]"#;
        assert_eq!(demanded_texts(&Locator::new(By::Xpath, xpath)), ["Total: 10", "EUR"]);
        let row = "//tr[td='mug'][td='4.00']//*[name()='svg']";
        assert_eq!(demanded_texts(&Locator::new(By::Xpath, row)), ["mug", "4.00"]);
        assert!(demanded_texts(&Locator::new(By::Css, "[title='Total']")).is_empty());
    }
}
