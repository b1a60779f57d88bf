#!/bin/sh
# Installs the hook managers that `npm run test:managers` uses, into ${DISPUT_TOOLS:-.tools}/managers.
# Needs npm, and Python 3.10 or later with venv. git-lfs comes from the system's packages. Safe to repeat.
set -eu

NPM_PACKAGES='husky@9.1.7 lefthook@2.3.3 simple-git-hooks@2.14.0'
PRE_COMMIT='pre-commit==4.7.0'

mkdir -p "${DISPUT_TOOLS:-.tools}/managers/bin"
cd "${DISPUT_TOOLS:-.tools}/managers"

if [ "$(cat pinned 2>/dev/null)" != "$NPM_PACKAGES $PRE_COMMIT" ]; then
  rm -rf npm python pinned
  mkdir npm
  # Their install scripts would put hooks into this repository.
  npm install --prefix npm --no-audit --no-fund --ignore-scripts $NPM_PACKAGES
  python3 -m venv python
  python/bin/python -m pip install --quiet --disable-pip-version-check "$PRE_COMMIT"
  echo "$NPM_PACKAGES $PRE_COMMIT" >pinned
fi

for name in husky lefthook simple-git-hooks; do ln -sf "../npm/node_modules/.bin/$name" bin/; done
ln -sf ../python/bin/pre-commit bin/
