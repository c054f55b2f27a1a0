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
    trap 'rm -rf Cargo.toml Cargo.lock target vendor cargo-home' EXIT
    sh ../tools/workspace.sh
fi

set --
if [ -f rust/vendor.tar.xz ]; then
    # tools/tarball.sh has packed all other crates. The build then needs no network, and keeps to
    # the two jobs and the one folder that R's repositories allow.
    tar -xJf rust/vendor.tar.xz
    export RUSTUP_HOME="${RUSTUP_HOME:-${HOME:-}/.rustup}" CARGO_HOME="$PWD/cargo-home"
    set -- --offline --jobs 2 --config 'source.crates-io.replace-with="vendored"' \
        --config "source.vendored.directory='$PWD/vendor'"
fi

cargo --version
rustc --version
profile=${SPARSEAP_PROFILE:-release}
cargo build "$@" --manifest-path rust/Cargo.toml --profile "$profile" --target-dir "$target"
[ "$profile" != dev ] || profile=debug
cp "$target/$profile/libsparseap.a" .
