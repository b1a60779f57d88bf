#!/bin/sh
# Installs the actionlint that `npm run test:recipes` runs, into ${DISPUT_TOOLS:-.tools}/actionlint.
# Needs micromamba. Safe to repeat.
set -eu

VERSION=1.7.12

mkdir -p "${DISPUT_TOOLS:-.tools}"
cd "${DISPUT_TOOLS:-.tools}"

if [ "$(actionlint/bin/actionlint -version 2>/dev/null | head -n 1)" != "$VERSION" ]; then
  if ! command -v micromamba >/dev/null; then
    echo 'actionlint comes from conda-forge: install micromamba first' >&2
    exit 1
  fi
  rm -rf actionlint
  micromamba create --yes --quiet --prefix "$PWD/actionlint" --override-channels --channel conda-forge "actionlint=$VERSION"
fi
