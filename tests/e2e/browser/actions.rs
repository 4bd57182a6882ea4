//! Navigating and acting.

use serde_json::json;

use super::{Visit, id, ref_in};
use crate::support::eventually;

pub fn navigation(visit: &mut Visit) {
    let bare = visit.site.url("/form").replace("http://", "");
    let arrived = visit.call("browser_navigate", json!({"url": bare})).expect_success();
    assert_eq!(
        (&arrived["data"]["url"], &arrived["data"]["title"]),
        (&json!(visit.site.url("/form")), &json!("Form"))
    );

    assert_eq!(visit.act("click", "send", json!({}))["data"]["title"], "Done");
    for (action, title) in [("back", "Form"), ("forward", "Done"), ("reload", "Done")] {
        assert_eq!(
            visit.call("browser_navigate", json!({"action": action})).expect_success()["data"]["title"],
            title,
            "{action}"
        );
    }
    assert_eq!(visit.go("/redirect?/form")["data"]["url"], visit.site.url("/form"));
    visit
        .call("browser_navigate", json!({"url": visit.site.url("/hang-up")}))
        .expect_error("browser.navigation_failed");
}

pub fn forms(visit: &mut Visit) {
    visit.go("/form");
    visit.act("fill", "user", json!({"value": "Zoë \"</script>"}));
    visit.act("type", "user", json!({"value": " x"}));
    visit.interact(json!({"action": "press", "value": "Escape"}));
    visit.act("type", "mail", json!({"value": "@shop.test"}));
    visit.act("fill", "day", json!({"value": "2030-01-02"}));
    visit.act("fill", "notes", json!({"value": "Ring twice"}));
    visit.act("select", "size", json!({"value": "Large"}));
    visit.act("select", "extras", json!({"values": ["Milk", "Ice"]}));
    visit.act("check", "gift", json!({}));
    visit.act("check", "gift", json!({}));
    visit.act("upload", "files", json!({"values": ["data/menu.csv", "notes.txt"]}));
    assert!(
        visit
            .try_act("fill", "code", json!({"value": "12345"}))
            .expect_status("partialSuccess")
            .warns("browser.value_altered")
    );
    visit.try_act("fill", "day", json!({"value": "tomorrow"})).expect_error("validation.argument_invalid");
    assert!(
        visit
            .try_act("select", "size", json!({"value": "Tiny", "timeoutMs": 0}))
            .expect_error("browser.not_actionable")
            .mentions("Small")
    );

    visit.expect_text("<escape><l><Milk+Ice><menu.csv text/csv tea><notes.txt text/plain milk>");
    let outline = visit.outline(json!({}));
    for expected in [
        r#"value="Zoë \"</script> x""#,
        "ada@shop.test",
        "2030-01-02",
        "Ring twice",
        "*Large",
        "#gift checked",
    ] {
        assert!(outline.contains(expected), "no {expected} in {outline}");
    }

    visit.act("uncheck", "gift", json!({}));
    visit.act("press", "user", json!({"value": "Control+a"}));
    visit.interact(json!({"action": "type", "value": "ada"}));
    let sent = visit.act("press", "user", json!({"value": "Enter"}));
    assert_eq!(sent["data"]["url"], visit.site.url("/done?user=ada"));
}

pub fn pointer(visit: &mut Visit) {
    visit.go("/form");
    visit.act("click", "plain", json!({}));
    visit.act("hover", "tip", json!({}));
    visit.act("rightClick", "plain", json!({}));
    visit.act("click", "far", json!({}));
    visit.expect_text("<click true><hover><right><far>");
    visit.act("doubleClick", "plain", json!({}));
    visit.act("drag", "card", json!({"to": id("bin")}));
    visit.act("drag", "knob", json!({"to": id("slot")}));
    visit.expect_text("<double><dropped card><carried>");

    for (scroll, is_down) in [
        (json!({"value": "bottom"}), true),
        (json!({"value": "top"}), false),
        (json!({"target": id("far")}), true),
    ] {
        let mut arguments = scroll;
        arguments["action"] = "scroll".into();
        visit.interact(arguments);
        assert_eq!(
            visit.call("browser_script", json!({"script": "scrollY > 1000"}))["data"]["result"],
            is_down
        );
    }
}

pub fn obstacles(visit: &mut Visit) {
    visit.go("/form");
    for (element, code, cause) in [
        ("under", "browser.not_actionable", "is covered by div#veil"),
        ("off", "browser.not_actionable", "is disabled"),
        ("inside", "browser.not_actionable", "display: none on div#drawer"),
        ("absent", "notfound.element", "No element matches"),
    ] {
        let refused = visit.try_act("click", element, json!({"timeoutMs": 50})).expect_error(code);
        assert!(refused.mentions(cause), "{refused}");
    }
    let twins = json!({"action": "click", "target": {"by": "class name", "value": "twin"}});
    let refused = visit.call("browser_interact", twins).expect_error("validation.target_ambiguous");
    assert_eq!(refused["error"]["detail"]["matches"][1]["text"], "Two");
    visit.interact(
        json!({"action": "click", "target": {"ref": refused["error"]["detail"]["matches"][1]["ref"]}}),
    );
    let invalid = json!({"action": "click", "target": {"by": "xpath", "value": "//["}});
    visit.call("browser_interact", invalid).expect_error("validation.locator_invalid");

    visit.act("wait", "inside", json!({"until": "present"}));
    for (element, until) in [("inside", "visible"), ("under", "clickable"), ("veil", "gone")] {
        visit.try_act("wait", element, json!({"until": until, "timeoutMs": 0})).expect_status("timeout");
    }
    visit.act("click", "later", json!({}));
    visit.act("click", "under", json!({}));
    for (element, until) in [("inside", "visible"), ("under", "clickable"), ("veil", "gone")] {
        visit.act("wait", element, json!({"until": until}));
    }
    visit.interact(json!({"action": "wait", "until": "url", "value": "#ready"}));
    visit.act("wait", "log", json!({"until": "text", "value": "<uncovered>"}));
}

pub fn dialogs(visit: &mut Visit) {
    visit.go("/form");
    assert_eq!(visit.act("click", "ask", json!({}))["data"]["dialog"]["message"], "Your name?");
    visit.call("browser_snapshot", json!({})).expect_error("browser.dialog_open");
    visit.call("browser_navigate", json!({"action": "reload"})).expect_error("browser.dialog_open");
    visit.call("browser_storage", json!({})).expect_error("browser.dialog_open");
    assert_eq!(visit.session("describe").expect_success()["data"]["dialog"]["message"], "Your name?");

    assert_eq!(
        visit.interact(json!({"action": "accept", "value": "Ada"}))["data"]["dialog"]["message"],
        "Sure?"
    );
    visit.interact(json!({"action": "dismiss"}));
    visit.expect_text("<answer Ada false>");
    visit.call("browser_interact", json!({"action": "accept"})).expect_error("notfound.dialog");
}

pub fn tabs(visit: &mut Visit) {
    let tabs = |visit: &mut Visit| {
        visit.session("describe").expect_success()["data"]["tabs"].as_array().unwrap().clone()
    };
    visit.go("/form");
    let before = tabs(visit).len();
    visit.act("click", "popup", json!({}));
    eventually("the pop-up has opened", || tabs(visit).len() > before);
    let popup = tabs(visit).pop().unwrap();
    assert_eq!(popup["current"], false);
    visit.act("click", "plain", json!({}));

    visit.call("browser_session", json!({"action": "switchTab", "tab": popup["id"]})).expect_success();
    visit.act("click", "leave", json!({}));
    eventually("the opener is current again", || visit.session("describe")["data"]["title"] == "Form");

    assert_eq!(visit.session("newTab").expect_success()["data"]["url"], "about:blank");
    assert_eq!(visit.session("closeTab").expect_success()["data"]["title"], "Form");
    visit
        .call("browser_session", json!({"action": "closeTab", "tab": 1}))
        .expect_error("validation.argument_invalid");
    visit.call("browser_session", json!({"action": "switchTab", "tab": 99})).expect_error("notfound.tab");
}

pub fn frames(visit: &mut Visit) {
    visit.go("/frames");
    let within = json!([id("outer"), {"by": "name", "value": "inner"}]);
    let lost = visit.try_act("click", "pay", json!({"timeoutMs": 0})).expect_error("notfound.element");
    assert_eq!(lost["error"]["detail"]["elsewhere"][0]["within"], within);

    let outline = visit.outline(json!({}));
    let pay = ref_in(&outline, "#pay");
    visit.interact(
        json!({"action": "type", "target": {"by": "id", "value": "card", "within": within}, "value": "4242"}),
    );
    visit.interact(json!({"action": "press", "value": "Backspace"}));
    visit.interact(json!({"action": "click", "target": pay}));
    visit.expect_text("Paid 424");
    assert_eq!(ref_in(&visit.outline(json!({})), "#pay"), pay);
    assert_eq!(visit.call("inspect_element", json!({"target": pay})).expect_success().images.len(), 1);

    visit.interact(
        json!({"action": "click", "target": {"by": "css", "value": "button", "within": [id("profile")]}}),
    );
    assert!(visit.outline(json!({"target": id("profile")})).contains("button \"Following\" #follow"));

    visit.go("/frames");
    visit.outline(json!({}));
    for stale in [pay, ref_in(&outline, "#follow"), json!({"ref": "nonsense"})] {
        visit
            .call("browser_interact", json!({"action": "click", "target": stale}))
            .expect_error("browser.stale_ref");
    }
}
