# A rebase replays commits on a detached HEAD. Its result is judged when the branch takes it.
rebasing() {
  [ -f "${GIT_DIR:-.git}/rebase-merge/head-name" ] || [ -f "${GIT_DIR:-.git}/rebase-apply/rebasing" ]
}

no_turn_staged() {
  git --no-replace-objects diff-index --cached --quiet HEAD -- .disput/turns 2>/dev/null
}
