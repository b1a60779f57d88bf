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

dormant() {
  [ -f "$disput_dir/modes/dormant" ]
}

# Sets $turns and $config to the ids that HEAD has.
look_at_head() {
  found=$(git --no-replace-objects cat-file --batch-check='%(objectname)' <<END
HEAD:.disput/turns
HEAD:.disput/config.yaml
END
  ) && turns=${found%"$nl"*} config=${found#*"$nl"}
}

known_config() {
  case $config in *' missing') ;; *) [ -f "$disput_dir/cache/$1/$config" ] ;; esac
}

# Whether a dormant guard has no reason to wake at HEAD.
at_rest() {
  look_at_head && known_idle "$turns" && known_config lenient
}

# After HEAD or a branch has moved: Node wakes the guard, or makes it dormant, unless that is surely not due.
adjust_guard() {
  if dormant; then
    at_rest && return
  else
    look_at_head && known_idle "$turns" || return 0
    if known_config strict; then
      [ ! -f "$disput_dir/cache/may-sleep" ] || rm -f "$disput_dir/cache/may-sleep"
      return 0
    fi
  fi
  disput_node adjust "$disput_dir" </dev/null
  return 0
}
