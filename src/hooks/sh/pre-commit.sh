guard() {
  rebasing && return
  [ -z "$agent" ] && idle HEAD && no_turn_staged && return
  tree=$(git write-tree) && disput_node pre-commit "$disput_dir" "$tree"
}
