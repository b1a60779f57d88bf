# Save as .gitlab-ci.yml, or include it. `gate` judges merge requests, `approvers` plays when a turn is pushed, and
# `backlog` shares the backlog among four jobs on a schedule. The last two run only from the default branch.
# If you squash, put %{all_commits} in the squash commit template: the default one drops the lines `Disput-Record`.
variables:
  # Your copy of disput: a tarball that `npm pack` made, and its SHA-256. npm 12 installs from no URL.
  DISPUT_SOURCE: https://example.com/disput-0.1.0.tgz
  DISPUT_SHA256: CHECKSUM

.disput:
  image: node:22
  variables:
    # The job clones for itself, since GitLab's own clone keeps the job's token where the code under review can read it.
    GIT_STRATEGY: none
  before_script:
    - cd "$(mktemp -d)"
    - |
      curl -fsSL -o disput.tgz "$DISPUT_SOURCE"
      echo "$DISPUT_SHA256  disput.tgz" | sha256sum -c
      npm install --prefix "$PWD/disput" --no-audit --no-fund ./disput.tgz
    - export PATH="$PWD/disput/node_modules/.bin:$PATH"
    - git config --global "credential.$CI_SERVER_URL.helper" "!f() { echo username=gitlab-ci-token; echo password=\$CI_JOB_TOKEN; }; f"
    - git clone -q "$CI_PROJECT_URL.git" project && cd project

gate:
  extends: .disput
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - git fetch -q "$CI_MERGE_REQUEST_PROJECT_URL.git" "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/gate/target"
    - git fetch -q origin "$CI_COMMIT_SHA"
    # A record is verified like any other commits, so it may come from a fork. The gate names one that is missing.
    - |
      fetch() { git fetch -q --no-tags -- "$1.git" "$2:$2" </dev/null; }
      git log --format=%B "refs/gate/target..$CI_COMMIT_SHA" -- |
        sed -nE 's|^\s*Disput-Record\s*:\s*([^[:space:]:*]+)\s*$|refs/disput/records/\1|Ip' | sort -u |
        while read -r ref; do
          fetch "$CI_MERGE_REQUEST_SOURCE_PROJECT_URL" "$ref" || fetch "$CI_MERGE_REQUEST_PROJECT_URL" "$ref" || true
        done
    - disput lint --range "refs/gate/target..$CI_COMMIT_SHA" --require-done

# DISPUT_KEY_REVIEWER is a protected variable of the type File, so it holds the path of the key.
# The config's `setup` installs the project's dependencies, in the sandbox. Add no line for that: it could read the key.
.player:
  extends: .disput
  timeout: 3h
  before_script:
    - !reference [.disput, before_script]
    - apt-get update && apt-get install -y bubblewrap socat ripgrep && npm install --global @openai/codex
    # These hold the job's token too. CI_JOB_TOKEN itself is withheld by the config.
    - unset CI_REPOSITORY_URL CI_REGISTRY_PASSWORD CI_DEPENDENCY_PROXY_PASSWORD
    - chmod 600 "$DISPUT_KEY_REVIEWER"
    - git config --global user.name disput && git config --global user.email "disput@$CI_SERVER_HOST"
    # `--sync` plays only under the config that `init` saw, or under a change to it that a trusted key signed.
    - |
      disput status --json | grep '"sandbox": true' || { echo 'set guardrails.sandbox in the config'; exit 1; }
      disput init
      git reset -q --hard && git clean -qfd

# A webhook for push events starts this pipeline on the default branch. It plays on each branch where the approver is next.
approvers:
  extends: .player
  rules:
    - if: $CI_PIPELINE_SOURCE == "trigger" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: disput-approvers
  script:
    # Exit 3 means that somebody else is next.
    - |
      failed=0
      for branch in $(git for-each-ref --no-merged HEAD --format='%(refname:lstrip=3)' refs/remotes/origin); do
        git log -1 --format=%B "refs/remotes/origin/$branch" -- | grep '^Disput-Turn:' || continue
        git switch -- "$branch" && disput status --json | grep '"next": "reviewer"' || continue
        disput run --as reviewer --sync || [ $? = 3 ] || failed=1
      done
      [ $failed = 0 ]

backlog:
  extends: .player
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  parallel: 4
  script:
    - disput run --all --sync || [ $? = 3 ]
