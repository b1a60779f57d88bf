guard() {
  rebasing && return
  if [ -z "$agent" ] && idle HEAD && no_turn_staged; then
    trailers=
  else
    tree=$(git write-tree) && trailers=$(disput_node pre-commit "$disput_dir" "$tree") || return
  fi
  hand_over "$this_commit" "$trailers"
}
