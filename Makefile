# Every target installs what it needs first; tests/setup/install.sh says what that is.

export PATH := $(CURDIR)/.venv/bin:$(HOME)/.cargo/bin:$(PATH)
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
RELEASE := $(TARGET_DIR)/release/genxevo
SETUP := bash tests/setup/install.sh
FUZZ_SECONDS := 600
# Two halves, because `--workspace` would give the host's dependencies other features and build them again.
LIBRARIES := --workspace --exclude genxevo

.PHONY: demo test lint fuzz check-windows test-without-browser bench wheel deb check-packages setup

demo:
	$(SETUP) rust python chromium
	cargo run --locked --package genxevo -- demo --python .venv/bin/python

test: setup lint
	cargo test --locked --no-fail-fast $(LIBRARIES)
	cargo test --locked --no-fail-fast --package genxevo
	$(MAKE) fuzz FUZZ_SECONDS=2

lint:
	$(SETUP) rust python
	cargo fmt --all --check
	rustfmt --check --edition 2024 sdk/template/src/lib.rs $(shell git ls-files "tests/fuzz/*.rs")
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked $(LIBRARIES) --target wasm32-wasip2 -- -D warnings
	cargo clippy --locked --manifest-path tests/fuzz/Cargo.toml -- -D warnings
	ruff check
	ruff format --check
	mypy

fuzz:
	$(SETUP) rust fuzzer
	tests/fuzz/run $(FUZZ_SECONDS)

check-windows:
	$(SETUP) rust windows
	cargo test --locked --no-run --package genxevo --target x86_64-pc-windows-gnu

test-without-browser:
	$(SETUP) rust python node
	cargo test --locked $(LIBRARIES)
	cargo test --locked --package genxevo --lib
	cargo test --locked --package genxevo --test e2e -- configuration:: hostile::files hostile::resources protocol::

bench: setup
	cargo build --locked --release --package genxevo
	set -e; for name in peers calls discovery ranking recorder load; do python tests/bench/$$name.py $(RELEASE); echo; done

wheel:
	$(SETUP) rust python
	maturin build --locked --release --out dist

deb:
	$(SETUP) rust
	cargo build --locked --release --package genxevo
	bash host/packaging/deb.sh $(RELEASE) dist

check-packages: setup wheel deb
	bash tests/setup/check-packages.sh dist

setup:
	$(SETUP) rust python chromium firefox node
