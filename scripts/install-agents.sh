#!/bin/sh
# Installs the agent CLIs that `npm run test:agents` drives, into ${DISPUT_TOOLS:-.tools}/agents.
# Needs npm, and either Python 3.12 or later or micromamba. Safe to repeat.
set -eu

NPM_PACKAGES='@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 opencode-ai@1.19.5'
VIBE='mistral-vibe==3.0.2'
NEWEST_VIBE='mistral-vibe==3.2.10'

mkdir -p "${DISPUT_TOOLS:-.tools}/agents/bin"
cd "${DISPUT_TOOLS:-.tools}/agents"

installed() {
  [ -f "$1/pinned" ] && [ "$(cat "$1/pinned")" = "$2" ]
}

if ! installed npm "$NPM_PACKAGES"; then
  rm -rf npm
  mkdir npm
  npm install --prefix npm --no-audit --no-fund --ignore-scripts $NPM_PACKAGES
  echo "$NPM_PACKAGES" >npm/pinned
fi

if ! installed python "$VIBE"; then
  rm -rf python
  if python3 -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null; then
    python3 -m venv python
  elif command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$PWD/python" --channel conda-forge python=3.12 pip
  else
    echo 'Mistral Vibe needs Python 3.12 or later: put it on PATH as python3, or install micromamba' >&2
    exit 1
  fi
  python/bin/python -m pip install --quiet --root-user-action ignore "$VIBE"
  echo "$VIBE" >python/pinned
fi

# A registry can lack a few of the versions that the newest Vibe pins exactly. It then gets the nearest older
# ones, except that no older harness runs it.
if ! installed python-newest "$NEWEST_VIBE"; then
  rm -rf python-newest
  python/bin/python -m venv python-newest
  pip_install() { python-newest/bin/python -m pip install --quiet --root-user-action ignore --no-deps "$@"; }
  pip_install "$NEWEST_VIBE"
  sed -n '/^Requires-Dist: /{s///;s/==/<=/;s/harness<=0.1.55/harness<=0.1.56/;p;}' python-newest/lib/*/site-packages/mistral_vibe-*/METADATA >python-newest/needs.txt
  pip_install --requirement python-newest/needs.txt
  echo "$NEWEST_VIBE" >python-newest/pinned
fi

# The install scripts of Claude Code and opencode would only link these binaries, and one of them runs it online.
platform=$(node -p 'process.platform + "-" + process.arch')
ln -sf "../npm/node_modules/@anthropic-ai/claude-code-$platform/claude" "../npm/node_modules/opencode-$platform/bin/opencode" bin/
ln -sf ../npm/node_modules/.bin/codex ../npm/node_modules/.bin/gemini ../python/bin/vibe bin/
ln -sf ../python-newest/bin/vibe bin/vibe-newest
