#!/bin/sh
# Installs the agent CLIs that `npm run test:agents` drives, into ${DISPUT_TOOLS:-.tools}/agents.
# Needs npm, and either Python 3.12 or later or micromamba. Safe to repeat.
set -eu

NPM_PACKAGES='@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 opencode-ai@1.19.5'
VIBE='mistral-vibe==3.0.2'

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

# The install scripts of Claude Code and opencode would only link these binaries, and one of them runs it online.
platform=$(node -p 'process.platform + "-" + process.arch')
ln -sf "../npm/node_modules/@anthropic-ai/claude-code-$platform/claude" "../npm/node_modules/opencode-$platform/bin/opencode" bin/
ln -sf ../npm/node_modules/.bin/codex ../npm/node_modules/.bin/gemini ../python/bin/vibe bin/
