# Save as .github/workflows/disput.yml, and make the job `gate` a required check.
# If you squash, choose a default message with the commits' details: it has to keep the lines `Disput-Record`.
name: disput

on:
  pull_request:
    # A change of the base branch is `edited`.
    types: [opened, synchronize, reopened, edited]
  # Without this, a required check stalls a merge queue.
  merge_group:

permissions:
  contents: read
  pull-requests: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    env:
      # Your copy of disput: a tarball that `npm pack` made, and its SHA-256. npm 12 installs from no URL.
      DISPUT_SOURCE: https://example.com/disput-0.1.0.tgz
      DISPUT_SHA256: CHECKSUM
      # For a pull request, HEAD is its merge into the base branch. A queue that squashes or rebases makes no merge.
      BASE: ${{ github.event.merge_group.base_sha || 'HEAD^1' }}
    steps:
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      # Before the checkout and outside it, so that no file under review has a say in what judges it.
      - name: Install disput
        run: |
          cd "$RUNNER_TEMP"
          curl -fsSL -o disput.tgz "$DISPUT_SOURCE"
          echo "$DISPUT_SHA256  disput.tgz" | sha256sum -c
          npm install --prefix "$RUNNER_TEMP/disput" --no-audit --no-fund ./disput.tgz
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      # A record is verified like any other commits, so it may come from a fork. The gate names one that is missing.
      - name: Fetch the records that these commits name
        env:
          GH_TOKEN: ${{ github.token }}
          SOURCE: ${{ github.event.pull_request.head.repo.clone_url }}
          QUEUED: ${{ github.event.merge_group.head_ref }}
        run: |
          if [ -n "$QUEUED" ]; then
            number=${QUEUED##*/pr-}
            SOURCE=$(gh api "repos/$GITHUB_REPOSITORY/pulls/${number%%-*}" --jq .head.repo.clone_url) || SOURCE=
          fi
          fetch() { git -c credential.helper='!gh auth git-credential' fetch -q --no-tags -- "$1" "$2:$2" </dev/null; }
          git log --format=%B "${BASE:-HEAD^1}..HEAD" -- |
            sed -nE 's|^\s*Disput-Record\s*:\s*([^[:space:]:*]+)\s*$|refs/disput/records/\1|Ip' | sort -u |
            while read -r ref; do fetch "${SOURCE:-origin}" "$ref" || fetch origin "$ref" || true; done
      - name: Require an approved dispute for every change of code
        run: |
          "$RUNNER_TEMP/disput/node_modules/.bin/disput" lint --range "${BASE:-HEAD^1}..HEAD" --require-done --format github
