# Save as .gitlab-ci.yml, or include it. It reviews each merge request from this project, on every push and reply.
# Add a webhook for merge request events and comments, to /api/v4/projects/ID/ref/main/trigger/pipeline?token=TOKEN.
# Keep the agents' keys and GITLAB_TOKEN in protected variables. GITLAB_TOKEN is a project access token with the role
# Developer and the scopes api and write_repository, since the job's own token cannot post.
review:
  image: node:22
  timeout: 2h
  resource_group: disput-review
  # Only the default branch's copy of this file runs. To answer a review that waits for a maintainer, start a pipeline
  # there with the variables REQUEST and DECISION.
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && ($CI_PIPELINE_SOURCE == "trigger" || $REQUEST)
  variables:
    # Your copy of disput: a tarball that `npm pack` made, and its SHA-256.
    DISPUT_SOURCE: https://example.com/disput-0.1.0.tgz
    DISPUT_SHA256: CHECKSUM
    GLAB_SOURCE: https://gitlab.com/gitlab-org/cli/-/releases/v1.91.0/downloads/glab_1.91.0_linux_amd64.deb
    # The job clones for itself, since GitLab's own clone keeps the job's token in its config.
    GIT_STRATEGY: none
  script:
    # A comment counts only if the request's author wrote it. So disput's own comments start no review.
    - |
      REQUEST=${REQUEST:-$(node -p '
        const event = JSON.parse(fs.readFileSync(process.env.TRIGGER_PAYLOAD));
        const isNote = event.object_kind === "note";
        const request = isNote ? event.merge_request : event.object_kind === "merge_request" && event.object_attributes;
        const isDue = request?.state === "opened" && !request.draft && (!isNote || event.user.id === request.author_id);
        isDue ? String(request.iid) : ""')}
      [ -n "$REQUEST" ] || exit 0
    - |
      cd "$(mktemp -d)"
      curl -fsSL -o glab.deb "$GLAB_SOURCE" -o disput.tgz "$DISPUT_SOURCE"
      echo "$DISPUT_SHA256  disput.tgz" | sha256sum -c
      apt-get update && apt-get install -y bubblewrap socat ripgrep ./glab.deb
      npm install --global --no-audit --no-fund ./disput.tgz @openai/codex
    # These hold the job's token. CI_JOB_TOKEN and GITLAB_TOKEN themselves are withheld by the config.
    - unset CI_REPOSITORY_URL CI_REGISTRY_PASSWORD CI_DEPENDENCY_PROXY_PASSWORD
    - export GITLAB_HOST="$CI_SERVER_URL"
    - git config --global "credential.$CI_SERVER_URL.helper" "!f() { echo username=disput; echo password=\$GITLAB_TOKEN; }; f"
    # The default branch. The merge request is never checked out here.
    - git clone -q "$CI_PROJECT_URL.git" project && cd project
    - |
      glab api "projects/:fullpath/merge_requests/$REQUEST" |
        node -e 'const request = JSON.parse(fs.readFileSync(0)); process.exit(request.source_project_id === request.project_id ? 0 : 1)' ||
        { echo 'only a merge request from this project is reviewed here'; exit 1; }
    # The config's `setup` installs the merge request's dependencies, in the sandbox. Exit 3 means "not approved yet".
    - |
      if [ -n "$DECISION" ]; then
        disput review --pr "$REQUEST" || [ $? = 3 ]
        disput decide --pr "$REQUEST" -- "$DECISION"
      fi
      disput review --pr "$REQUEST" --post || [ $? = 3 ]
