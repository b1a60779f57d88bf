guard() {
  case $1 in prepared | committed) phase=$1 ;; *) return 0 ;; esac
  updates= ask= news= common=${disput_dir%/*}
  while read -r old new ref; do
    case $ref in
    refs/heads/*) ;;
    refs/tags/* | refs/replace/* | refs/disput/*) [ -n "$agent" ] || continue ;;
    *) continue ;;
    esac
    case $old$new in *[!0]*) [ "$old" = "$new" ] && continue ;; esac
    packing && continue
    updates=$updates$old\ $new\ $ref$nl
    if [ "$phase" = prepared ]; then
      [ -n "$ask" ] || accepted || ask=1
    elif [ -f "$disput_dir/cache/rescue/$new" ]; then
      disput_node rescue "$disput_dir" "$new" </dev/null
    fi
  done
  [ -n "$updates" ] || return 0
  if [ -n "$ask" ]; then
    disput_node reference-transaction "$disput_dir" "$PPID" <<END || return
$updates
END
  elif [ -n "$news" ]; then
    printf '%s\n' "$news" >&2
  fi
  [ "$phase" = committed ] && [ -f "$disput_dir/cache/may-sleep" ] && adjust_guard
  return 0
}

# Whether a runner's lock may name the branch. JSON spells a quote otherwise.
held() {
  set -- "$disput_dir"/runs/*.json
  [ -e "$1" ] && grep -qsF "\"${ref%%\"*}" "$@"
}

# `git pack-refs` and `git gc` report each ref as created in packed-refs, then as deleted, and move none.
packing() {
  [ -d "$common/reftable" ] && return 1
  case $old/$new in
  */ref:*) return 1 ;;
  *[!0]*/*[!0]*) return 1 ;;
  */*[!0]*)
    [ -e "$common/packed-refs.lock" ] || return
    [ "$phase" = committed ] && return
    # A true update has by now written its value into the ref's lock.
    locked=
    { read -r locked <"$common/$ref.lock"; } 2>/dev/null
    [ -e "$common/packed-refs.new" ] && [ "$locked" != "$new" ]
    ;;
  *[!0]*/*)
    # A true deletion has by now drafted a packed-refs without the ref.
    grep -qsxF "$old $ref" "$common/packed-refs" &&
      { [ ! -e "$common/packed-refs.new" ] || grep -qsxF "$old $ref" "$common/packed-refs.new"; }
    ;;
  *) return 1 ;;
  esac
}

accepted() {
  # A deletion that gives the old id may begin a rename, of which Node takes note.
  case $new:$old:$ref in *[!0]*:*:refs/*) ;; *:*[!0]*:refs/heads/*) return 1 ;; esac
  case $ref/$new in
  */ref:*) return 1 ;;
  refs/heads/*) ! held && { { [ -z "$agent" ] && idle "$ref" "$new"; } || has_verdict; } ;;
  # A tag is new, and hides nothing, if no ref ends in its name.
  refs/tags/*) [ -z "$agent" ] || { git show-ref -q -- "${ref#refs/tags/}" "${ref#refs/tags/}/HEAD"; [ $? = 1 ]; } ;;
  *) [ -z "$agent" ] ;;
  esac
}

# Whether the new commit is the one that pre-commit accepted: its tree, parents, branch, actor and trailers.
has_verdict() {
  commit=$(git --no-replace-objects cat-file commit "$new" 2>/dev/null) || return
  tree=${commit%%"$nl"*}
  verdict=$disput_dir/cache/verdicts/${tree#tree }
  [ -f "$verdict" ] || return
  { read -r stamp; read -r parents; read -r news; read -r turn; read -r participant; read -r role; } <"$verdict"
  [ "$stamp" = "$ref $actor_stamp." ] && [ "$old" = "${parents%% *}" ] || return
  header=$tree
  for parent in $parents; do header=$header${nl}parent\ $parent; done
  case $commit in "$header${nl}author "*) ;; *) return 1 ;; esac
  [ -n "$turn" ] || return 0
  message=${commit#*"$nl$nl"}
  case $message in [![:space:]]*"$nl$nl"*) ;; *) return 1 ;; esac
  block=$nl${message##*"$nl$nl"}$nl
  trailers=$nl$turn$nl$participant$nl$role$nl
  case $block in *"$nl"[[:space:]]*) return 1 ;; *"$trailers"*) ;; *) return 1 ;; esac
  case ${block%%"$trailers"*}${block#*"$trailers"} in *[Dd][Ii][Ss][Pp][Uu][Tt]-*) return 1 ;; esac
}
