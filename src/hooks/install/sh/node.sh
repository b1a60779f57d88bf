disput_node() {
  disput_program= disput_package=
  [ -f "$disput_dir/paths" ] && { IFS= read -r disput_program && IFS= read -r disput_package; } <"$disput_dir/paths"
  [ -x "$disput_program" ] || disput_program=node
  if [ -s "$disput_dir/guard.cjs" ] && command -v "$disput_program" >/dev/null; then
    NODE_OPTIONS= DISPUT_PACKAGE=$disput_package "$disput_program" "$disput_dir/launch.cjs" "$@" && return
    disput_status=$?
    [ $disput_status -lt 126 ] && return $disput_status
    disput_cause="it ended with status $disput_status"
  elif [ -s "$disput_dir/guard.cjs" ]; then
    disput_cause='Node is neither where it was installed nor on PATH'
  else
    disput_cause='its copy in the git directory is gone'
  fi
  printf '%s\n' "disput: the guard cannot run: $disput_cause" \
    '  to repair it, run `disput init` in a terminal; to remove it, `disput uninstall`' \
    "  without disput, delete the folder $disput_dir" >&2
  return 1
}
