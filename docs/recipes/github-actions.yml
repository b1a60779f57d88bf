# Save as .github/workflows/disput.yml, and make the job `gate` a required check.
name: disput

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    env:
      # Your copy of disput: a git URL pinned to a commit, or the URL of an `npm pack` tarball.
      DISPUT_SOURCE: git+https://git.example.com/disput.git#COMMIT
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # Before the checkout and outside it, so that no file under review has a say in what judges it.
      - name: Install disput
        run: npm install --prefix "$RUNNER_TEMP/disput" --no-audit --no-fund "$DISPUT_SOURCE"
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      # HEAD is the pull request's merge commit, and its first parent is the base branch.
      - name: Require an approved dispute for every change of code
        run: |
          "$RUNNER_TEMP/disput/node_modules/.bin/disput" lint --range 'HEAD^1..HEAD' --require-done --format github
