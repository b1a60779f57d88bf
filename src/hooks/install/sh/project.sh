# In a linked worktree git exports GIT_DIR, with which a hook's `git init` in a scratch folder would make this repository bare.
disput_unset() {
  if [ -n "$GIT_DIR" ] && [ -z "$GIT_WORK_TREE" ] && [ -f .git ] && IFS= read -r disput_line <.git &&
    [ "${disput_line#gitdir: }" -ef "$GIT_DIR" ]; then
    [ "$GIT_INDEX_FILE" = "$GIT_DIR/index" ] && unset GIT_INDEX_FILE
    unset GIT_DIR
  fi
}

disput_exec() {
  disput_unset
  exec "$disput_project/${0##*/}" "$@"
}
