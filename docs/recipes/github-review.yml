# Save as .github/workflows/disput-review.yml. It reviews each pull request from this repository, on every push and reply.
# Keep the agents' keys in an environment named `disput` that only the default branch may use.
name: disput review

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, ready_for_review]
  pull_request_review_comment:
    types: [created]
  workflow_dispatch:
    inputs:
      request:
        description: The number of the pull request
        type: string
        required: true
      decision:
        description: Your answer, if the review waits for a maintainer
        type: string

permissions: {}

jobs:
  # These events run the pull request's copy of this file. So this job has no secret, and only calls the default branch's copy.
  call:
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository &&
      github.event.pull_request.state == 'open' && !github.event.pull_request.draft &&
      (github.event_name == 'pull_request' || github.event.comment.user.login == github.event.pull_request.user.login)
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: write
    steps:
      - name: Call the review
        env:
          GH_TOKEN: ${{ github.token }}
          DEFAULT: ${{ github.event.repository.default_branch }}
          REQUEST: ${{ github.event.pull_request.number }}
        run: gh workflow run disput-review.yml --repo "$GITHUB_REPOSITORY" --ref "$DEFAULT" -f "request=$REQUEST"

  review:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    environment: disput
    permissions:
      # To push the review's turns, and to resolve threads.
      contents: write
      pull-requests: write
    concurrency:
      group: disput-review-${{ inputs.request }}
      cancel-in-progress: false
    env:
      # Your copy of disput: a tarball that `npm pack` made, and its SHA-256.
      DISPUT_SOURCE: https://example.com/disput-0.1.0.tgz
      DISPUT_SHA256: CHECKSUM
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
      # The default branch. The pull request is never checked out here.
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      # The config's `setup` installs the pull request's dependencies, in the sandbox. Exit 3 means "not approved yet".
      - name: Review
        env:
          GH_TOKEN: ${{ github.token }}
          CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}
          REQUEST: ${{ inputs.request }}
          DECISION: ${{ inputs.decision }}
        run: |
          [ "$(gh pr view "$REQUEST" --json isCrossRepository --jq .isCrossRepository)" = false ] ||
            { echo 'only a pull request from this repository is reviewed here'; exit 1; }
          git config --global credential.helper '!gh auth git-credential'
          if [ -n "$DECISION" ]; then
            disput review --pr "$REQUEST" || [ $? = 3 ]
            disput decide --pr "$REQUEST" -- "$DECISION"
          fi
          disput review --pr "$REQUEST" --post || [ $? = 3 ]
