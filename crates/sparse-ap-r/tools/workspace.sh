#!/bin/sh
# Makes the copied crates a workspace of their own, and is run in src.
set -eu
sed -e '/^default-members/,/^]/d' -e '/^exclude.*crates/d' -e 's/^members.*/members = ["rust"]/' \
    crates/workspace.toml >Cargo.toml
cp crates/workspace.lock Cargo.lock
