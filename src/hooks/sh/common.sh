# These scripts only accept what Node has accepted before, or what no rule covers. Every refusal is Node's.
nl='
'

# Whether no dispute is open in one or two revisions, as far as the cache knows.
idle() {
  found=$(git --no-replace-objects cat-file --batch-check='%(objectname)' <<END
$1:.disput/turns${2:+$nl$2:.disput/turns}
END
  ) || return
  known_idle "${found%"$nl"*}" && known_idle "${found#*"$nl"}"
}

known_idle() {
  case $1 in *' missing') ;; *) [ -f "$disput_dir/cache/idle/$1" ] ;; esac
}
