//! The limit on refuted attempts.

use serde_json::json;

use super::{Bench, CART, TESTS, expect, id};

#[test]
fn the_limit_holds_across_reopenings_and_restarts_until_the_operator_resets_it() {
    let mut bench = Bench::start(2, &[]);
    let baseline = bench.run(&["test_add"]);
    let repair = bench.open(&baseline, "test_add");

    // Weakening the test and opening the repair on that run must not make it the baseline.
    bench.edit(&[(TESTS, "    assert cart.text(\"items\") == \"1\"\n", ""), (CART, "\"add\"", "\"wrong\"")]);
    let failing = bench.run(&["test_add"]);
    assert_eq!(bench.open(&failing, "test_add"), repair);
    for _ in 0..2 {
        assert_eq!(expect(bench.verify(&repair, &failing), "refuted", "test.failed").data()["cyclesUsed"], 1);
    }
    bench.edit(&[(CART, "\"wrong\"", "\"add-item\"")]);
    expect(bench.rerun_and_verify(&repair, &["test_add"]), "refuted", "assertion.removed");

    bench.restore();
    bench.server = Bench::serve(&bench.project);
    let again = bench.run(&["test_add"]);
    let reopen = json!({"runId": again.run_id(), "testId": id("test_add")});
    let replies = [
        bench.server.call("open_repair", reopen),
        bench.apply(&repair, "id", "add-item"),
        bench.verify(&repair, &again),
    ];
    for reply in replies {
        let reply = reply.expect_status("blocked").expect_error("repair.cycle_limit");
        assert!(
            reply["error"]["remediation"]
                .as_str()
                .unwrap()
                .contains(&format!("genxevo reset-repair {repair}")),
            "{reply}"
        );
        assert_eq!(reply["error"]["detail"]["attempts"].as_array().unwrap().len(), 2);
    }
    assert_eq!(bench.project.read(CART), Bench::original(CART));

    let reset = |bench: &Bench, arguments: &[&str]| {
        bench.project.command().arg("reset-repair").args(arguments).output().unwrap()
    };
    assert!(!reset(&bench, &["../runs"]).status.success());
    assert!(reset(&bench, &[&repair]).status.success());
    bench.apply(&repair, "id", "add-item").expect_success();
    assert!(reset(&bench, &[&repair, "--close"]).status.success());
    bench.verify(&repair, &again).expect_error("repair.closed");
    assert_ne!(bench.open(&again, "test_add"), repair);
}
