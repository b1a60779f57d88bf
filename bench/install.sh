#!/bin/sh
# Installs what the benchmark compares disput with, into ${DISPUT_TOOLS:-.tools}/bench. Safe to repeat.
set -eu

PACKAGES='husky@9.1.7 lefthook@2.3.3 @commitlint/cli@20.4.4 @commitlint/config-conventional@20.4.4'

mkdir -p "${DISPUT_TOOLS:-.tools}/bench"
cd "${DISPUT_TOOLS:-.tools}/bench"
[ "$(cat pinned 2>/dev/null)" = "$PACKAGES" ] && exit
# Their install scripts would put hooks into this repository.
npm install --prefix . --no-audit --no-fund --ignore-scripts $PACKAGES >&2
echo "$PACKAGES" >pinned
