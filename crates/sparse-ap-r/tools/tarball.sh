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
    cargo vendor --quiet --versioned-dirs >/dev/null
    mkdir -p ../inst
    {
        echo "The Rust crates in src/rust/vendor.tar.xz, with their licences and their authors."
        echo "Each crate's folder in that file has the full texts."
        cargo metadata --format-version 1 | jq -r '.packages[] | select(.source) |
            "\n\(.name) \(.version) (\(.license))\n  " +
            if .authors == [] then "The \(.name) authors" else .authors | map(sub(" *<.*"; "")) | join(", ") end'
    } >../inst/AUTHORS
    # Cargo wants the manifests of the crates for other systems too, but none of their code.
    used=$(cargo tree --prefix none --edges normal,build --format '{p}' --target x86_64-unknown-linux-gnu \
        --target aarch64-unknown-linux-gnu --target x86_64-apple-darwin --target aarch64-apple-darwin | sed 's/ v/-/; s/ .*//')
    for crate in vendor/*; do
        if ! echo "$used" | grep -qxF "${crate#vendor/}"; then
            find "$crate" -type f ! -name Cargo.toml ! -name .cargo-checksum.json ! -iname 'licen*' -exec sh -c 'for file; do : >"$file"; done' sh {} +
        fi
        rm -rf "$crate/tests" "$crate/benches"
        sums=$(jq -c '.files = {}' "$crate/.cargo-checksum.json")
        echo "$sums" >"$crate/.cargo-checksum.json"
    done
    XZ_OPT=-9 tar -cJf rust/vendor.tar.xz vendor
    rm -r vendor Cargo.toml Cargo.lock
)
R CMD build "$scratch/sparseap"
