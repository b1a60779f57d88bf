guard() {
  pushed= ask=$agent
  while read -r _ id target _; do
    pushed=$pushed$id\ $target$nl
    [ -n "$ask" ] || idle "$id" || ask=1
  done
  [ -z "$ask" ] || disput_node pre-push "$disput_dir" <<END
$pushed
END
}
