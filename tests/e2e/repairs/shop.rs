//! The whole loop on the example shop, as an agent goes through it.

use serde_json::json;

use super::expect;
use crate::support::Shop;

#[test]
fn the_shop_goes_from_red_to_verified_and_its_look_alike_is_refuted() {
    let (order, address) =
        ("tests/test_checkout.py::test_place_order", "tests/test_account.py::test_edit_address");
    let shop = Shop::start();
    let project = shop.project();
    let mut server = shop.serve(&project, &["--allow-edits"]);
    let selection = |tests: &[&str]| json!({"selection": tests, "waitSeconds": 600});
    server.call("run_tests", selection(&[order, address])).expect_success();
    shop.deploy(2);
    let red = server.call("run_tests", selection(&[order, address])).expect_status("partialSuccess");

    let opened = server.call("open_repair", json!({"runId": red.run_id(), "testId": order})).expect_success();
    assert_eq!(opened.data()["hasFingerprint"], true);
    let repair = &opened.data()["repairId"];
    let mut verdict = server.call("verify_repair", json!({"repairId": repair, "runId": red.run_id()}));
    verdict = expect(verdict, "unproven", "run.not_later");
    let mut failure = opened["nextActions"][0]["arguments"].clone();
    for _ in 0..2 {
        let suggestion = server.call("suggest_locators", failure).expect_success();
        let locator = &suggestion.data()["candidates"][0]["locators"][0];
        let locator = json!({"by": locator["by"], "value": locator["value"]});
        server.call("apply_repair", json!({"repairId": repair, "locator": locator})).expect_success();
        let run = server.call("run_tests", selection(&[order]));
        verdict = server.call("verify_repair", json!({"repairId": repair, "runId": run.run_id()}));
        failure = verdict["nextActions"][0]["arguments"].clone();
    }
    expect(verdict, "verified", "element.same");

    let opened =
        server.call("open_repair", json!({"runId": red.run_id(), "testId": address})).expect_success();
    project.edit("pages/account.py", "\"edit-address\"", "\"remove-address\"");
    let green = server.call("run_tests", selection(&[address])).expect_success();
    let verdict =
        server.call("verify_repair", json!({"repairId": opened.data()["repairId"], "runId": green.run_id()}));
    let verdict = expect(verdict, "refuted", "element.different");
    assert_eq!(verdict.data()["reasons"][0]["path"], "pages/account.py");
}
