#!/bin/sh
# Writes a tarball of the package that builds without a network, into the current folder. It needs jq.
set -eu
package=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# R CMD build replaces the links to the engine's crates by copies.
(cd "$scratch" && R CMD build "$package" && tar -xzf sparseap_*.tar.gz)
(
    cd "$scratch/sparseap/src"
    sh ../tools/workspace.sh
    cargo vendor --quiet >/dev/null
    mkdir -p ../inst
    {
        echo "The Rust crates in src/vendor.tar.xz, with their licences and their authors."
        echo "Each crate's folder in that file has the full texts."
        cargo metadata --format-version 1 | jq -r '.packages[] | select(.source) |
            "\n\(.name) \(.version) (\(.license))\n  " +
            if .authors == [] then "The \(.name) authors" else .authors | map(sub(" *<.*"; "")) | join(", ") end'
    } >../inst/AUTHORS
    XZ_OPT=-T0 tar -cJf vendor.tar.xz vendor
    rm -r vendor Cargo.toml Cargo.lock
)
R CMD build "$scratch/sparseap"
