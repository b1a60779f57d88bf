# Save as .github/workflows/disput-relay.yml. The approvers play when a turn is pushed, and four jobs share the backlog each night.
# Keep the secrets in an environment named `disput` that only the default branch may use.
name: disput relay

on:
  push:
    branches: ["**"]
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
    inputs:
      branch:
        description: The branch of a dispute. Leave it empty to work through the backlog.
        type: string

permissions: {}

jobs:
  # A push runs the pushed branch's copy of this file. So this job has no secret, and only calls the default branch's copy.
  call:
    if: github.event_name == 'push' && contains(github.event.head_commit.message, 'Disput-Turn:')
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: write
    steps:
      - name: Call the approvers
        env:
          GH_TOKEN: ${{ github.token }}
          DEFAULT: ${{ github.event.repository.default_branch }}
        run: gh workflow run disput-relay.yml --repo "$GITHUB_REPOSITORY" --ref "$DEFAULT" -f "branch=$GITHUB_REF_NAME"

  play:
    if: github.event_name != 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 300
    environment: disput
    permissions:
      contents: write
    strategy:
      fail-fast: false
      matrix:
        machine: ${{ fromJSON(inputs.branch && '[1]' || '[1, 2, 3, 4]') }}
    # Two jobs on one dispute would be safe, but the loser's turn would be paid for in vain.
    concurrency:
      group: disput-${{ inputs.branch }}-${{ matrix.machine }}
      cancel-in-progress: false
    env:
      # Your copy of disput: a tarball that `npm pack` made, and its SHA-256. npm 12 installs from no URL.
      DISPUT_SOURCE: https://example.com/disput-0.1.0.tgz
      DISPUT_SHA256: CHECKSUM
      BRANCH: ${{ inputs.branch }}
    steps:
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - name: Install disput
        run: |
          cd "$RUNNER_TEMP"
          curl -fsSL -o disput.tgz "$DISPUT_SOURCE"
          echo "$DISPUT_SHA256  disput.tgz" | sha256sum -c
          npm install --prefix "$RUNNER_TEMP/disput" --no-audit --no-fund ./disput.tgz
          echo "$RUNNER_TEMP/disput/node_modules/.bin" >> "$GITHUB_PATH"
      - name: Install the sandbox and the agent CLIs
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap socat ripgrep
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          npm install --global @openai/codex
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      # `--sync` plays only under the config that `init` saw, or under a change to it that a trusted key signed.
      - name: Trust the default branch's config
        run: |
          disput status --json | grep '"sandbox": true' || { echo 'set guardrails.sandbox in the config'; exit 1; }
          git config --global user.name disput
          git config --global user.email disput@users.noreply.github.com
          git config --global credential.helper '!gh auth git-credential'
          disput init
          git reset -q --hard && git clean -qfd
      # In a step of its own, so that the runner's environment never holds the key itself.
      - name: Write the keys
        env:
          REVIEWER: ${{ secrets.DISPUT_KEY_REVIEWER }}
        run: |
          umask 077
          printf '%s\n' "$REVIEWER" > "$RUNNER_TEMP/reviewer.key"
          echo "DISPUT_KEY_REVIEWER=$RUNNER_TEMP/reviewer.key" >> "$GITHUB_ENV"
      # The config's `setup` installs the project's dependencies, in the sandbox. Add no step for that: it could read the keys.
      # Exit 3 means that somebody else is next.
      - name: Play
        env:
          GH_TOKEN: ${{ github.token }}
          CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}
        run: |
          if [ -n "$BRANCH" ]; then
            git switch -- "$BRANCH"
            disput status --json | grep '"next": "reviewer"' || exit 0
            disput run --as reviewer --sync || [ $? = 3 ]
          else
            disput run --all --sync || [ $? = 3 ]
          fi
