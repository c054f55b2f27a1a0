#!/bin/sh
# Builds src/libsparseap.a, and is run in src. SPARSEAP_PROFILE names a Cargo profile.
set -eu
PATH="$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin"
if ! command -v cargo >/dev/null; then
    echo "sparseap needs Rust's cargo on the PATH; see https://rustup.rs" >&2
    exit 1
fi

if [ -L crates/sparse-ap ]; then
    target=${CARGO_TARGET_DIR:-$(cd ../../.. && pwd)/target}
else
    # R CMD build has replaced the links by copies, which become a workspace of their own.
    target=${CARGO_TARGET_DIR:-$PWD/target}
    trap 'rm -rf Cargo.toml Cargo.lock target' EXIT
    sed -e '/^default-members/,/^]/d' -e '/^exclude/d' -e 's/^members.*/members = ["rust"]/' \
        crates/workspace.toml >Cargo.toml
    cp crates/workspace.lock Cargo.lock
fi

profile=${SPARSEAP_PROFILE:-release}
cargo build --manifest-path rust/Cargo.toml --profile "$profile" --target-dir "$target"
[ "$profile" != dev ] || profile=debug
cp "$target/$profile/libsparseap.a" .
