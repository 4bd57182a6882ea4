//! Brokers answer only with a grant, and a grant is no licence for anything else.

use genxevo::wire::Verb;
use serde_json::json;

use super::Siege;

#[test]
fn every_broker_function_is_denied_without_its_grant() {
    let mut siege = Siege::start(&[], &["--allow-execution", "--allow-edits", "--allow-scripts"]);
    for verb in Verb::ALL.iter().filter(|verb| verb.interface() != "session") {
        assert_eq!(siege.ask(&format!("{verb:?}"), json!({}))["error"], "security.grant_missing", "{verb:?}");
    }
}

#[test]
fn a_grant_does_not_switch_on_what_the_configuration_has_off() {
    for grant in ["runner", "edits", "script"] {
        Siege::start(&[grant], &[])
            .attempt(json!({"action": "StartRun"}))
            .expect_error("config.capability_disabled");
    }
}
