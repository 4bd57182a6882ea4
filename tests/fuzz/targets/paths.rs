#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| genxevo_fuzz::host_rules::paths(input));
