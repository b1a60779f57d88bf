#!/bin/sh
# Installs what `npm run test:forge` needs, into ${DISPUT_TOOLS:-.tools}/forges: gh, glab, and GitHub's published
# descriptions of its API. Needs micromamba. Safe to repeat.
set -eu

mkdir -p "${DISPUT_TOOLS:-.tools}"
cd "${DISPUT_TOOLS:-.tools}"

if [ ! -x forges/bin/gh ] || [ ! -x forges/bin/glab ]; then
  if ! command -v micromamba >/dev/null; then
    echo 'gh and glab come from conda-forge: install micromamba first' >&2
    exit 1
  fi
  rm -rf forges
  micromamba create --yes --quiet --prefix "$PWD/forges" --override-channels --channel conda-forge gh=2.102 glab=1.91
fi

cd forges
if [ ! -f api.github.com.json ]; then
  npm install --prefix . --no-audit --no-fund graphql@16 @octokit/graphql-schema@16.0.0
  # The whole package unpacks to 400 MB.
  tarball=$(npm pack --silent @octokit/openapi@24.0.0)
  tar -xzf "$tarball" --strip-components=2 package/generated/api.github.com.json
  rm "$tarball"
fi
