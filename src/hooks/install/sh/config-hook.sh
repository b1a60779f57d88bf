# git runs a config hook and then the hooks directory's. This one stands back when that one is the shim.
disput_shim_runs() {
  [ -x "$disput_dir/hooks/$disput_hook" ] || return
  { read -r _ && read -r disput_line; } <"$disput_dir/hooks/$disput_hook"
  [ "$disput_line" = "$disput_mark" ] || return
  # Only a shim and the installer write `former`: while it is newer than the config, git still calls the shims.
  if [ -z "$GIT_CONFIG_PARAMETERS$GIT_CONFIG_COUNT" ] && ! [ -f "${GIT_DIR:-.git}/config.worktree" ] &&
    [ "$disput_dir/former" -nt "$disput_dir/../config" ]; then
    { read -r _ && IFS= read -r disput_line; } <"$disput_dir/former"
    [ "$disput_line" -ef "$disput_dir" ] && return
  fi
  [ "$(git rev-parse --git-path hooks 2>/dev/null)" -ef "$disput_dir/hooks" ]
}
disput_shim_runs && exit
case $disput_dir in /* | ?:*) ;; *) disput_dir=$PWD/$disput_dir ;; esac
