#!/bin/sh
# Installs the gh and glab that `npm run test:forge` runs, into ${DISPUT_TOOLS:-.tools}/forges.
# Needs micromamba. Safe to repeat.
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
