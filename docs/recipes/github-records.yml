# Save as .github/workflows/disput-records.yml. A merge from a fork brings no ref of refs/disput/, so this copies
# the records that the merged commits name. It checks out nothing, and runs nothing of the fork's.
name: disput records

on:
  pull_request_target:
    types: [closed]

permissions:
  contents: write
  pull-requests: read

jobs:
  copy:
    if: github.event.pull_request.merged && github.event.pull_request.head.repo.full_name != github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - name: Copy the fork's records
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          FORK: ${{ github.event.pull_request.head.repo.clone_url }}
          HERE: ${{ github.event.repository.clone_url }}
        run: |
          git init -q --bare records.git && cd records.git
          git config credential.helper '!gh auth git-credential'
          gh api --paginate "repos/$GITHUB_REPOSITORY/pulls/$NUMBER/commits" --jq '.[].commit.message' > messages
          sed -nE 's|^\s*Disput-Record\s*:\s*([^[:space:]:*]+)\s*$|refs/disput/records/\1|Ip' messages | sort -u |
            while read -r ref; do
              git ls-remote --exit-code -- "$HERE" "$ref" </dev/null && continue
              git fetch -q --no-tags -- "$FORK" "$ref:$ref" </dev/null || continue
              git push -q -- "$HERE" "$ref" </dev/null
            done
