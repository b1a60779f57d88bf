npm run -s build >/dev/null 2>&1
node "$DISPUT_PROOFS/leak-warning.mjs"
