# lefthook leaves a shim that it has displaced as <hook>.old.
disput_reclaim() {
  set -- "$disput_dir"/hooks/*.old
  [ ! -e "$1" ] || disput_node reclaim "$disput_dir" </dev/null
}

# Runs the project's hook of a commit. For disput's own commits, Node runs pre-commit, and stages what it reformats.
disput_commit_hook() {
  [ -x "$disput_project/${0##*/}" ] || return 0
  if [ "$DISPUT_COMMIT${0##*/}" = 1pre-commit ]; then
    (disput_unset; DISPUT_NODE_OPTIONS=$NODE_OPTIONS disput_node restage "$disput_dir" "$disput_project/pre-commit")
  else
    (disput_exec "$@")
  fi
  set -- $?
  disput_reclaim
  return "$1"
}
