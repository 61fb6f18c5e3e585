#!/usr/bin/env bash
# Runs the command, writes the job summary and the outputs, and ends with skeptic's exit code.
# shellcheck source=.github/actions/skeptic/common.sh
. "$GITHUB_ACTION_PATH/common.sh"

skeptic=$BIN/skeptic
results=$(mktemp -d "$RUNNER_TEMP/skeptic-results.XXXXXX")
output results "$results"

# An input that is not given leaves the job's own variable in place.
export SKEPTIC_MODEL=${INPUT_MODEL:-${SKEPTIC_MODEL:-}} GH_HOST=${GH_HOST:-${GITHUB_SERVER_URL#*://}}
[ -z "$INPUT_API_KEY" ] || export OPENAI_API_KEY=$INPUT_API_KEY
[ -z "$INPUT_BASE_URL" ] || export OPENAI_BASE_URL=$INPUT_BASE_URL
[ -z "$INPUT_TOKEN" ] || export GH_TOKEN=$INPUT_TOKEN GH_ENTERPRISE_TOKEN=$INPUT_TOKEN

args=("$INPUT_COMMAND")
while read -r flag; do
  [ -z "$flag" ] || args+=("$flag")
done <<<"$INPUT_FLAGS"
case $INPUT_COMMAND in
  issue) args+=(--json "$INPUT_ISSUE") ;;
  ratify) args+=(--json "--base=${INPUT_BASE:-origin/$GITHUB_BASE_REF}" -- "$INPUT_CONTRACT") ;;
esac

# What follows may quote a stranger, and the runner obeys a line that starts with "::".
resume=$(head -c 32 /dev/urandom | sha256)
echo "::stop-commands::$resume"
trap 'echo "::$resume::"' EXIT

"$skeptic" --version
code=0
"$skeptic" "${args[@]}" 2>&1 >"$results/printed" | tee "$results/log" || code=$?

if [ "$INPUT_COMMAND" = backlog ]; then
  mv "$results/printed" "$results/result.md"
  if [ -s "$results/result.md" ]; then # else the latest report is an earlier job's
    "$skeptic" report -o "$results/result.json" && "$skeptic" report -o "$results/report.html" || echo "The sweep has no report."
  fi
else
  mv "$results/printed" "$results/result.json"
  if run=$(jq -ej .run "$results/result.json") && [ -n "$run" ]; then
    output verdict "$(jq -j .verdict "$results/result.json")"
    "$skeptic" show "$run" >"$results/result.md" || true # it exits 5 for a plan that waits
  fi
fi
touch "$results/result.md"
cat "$results/result.md"

# GitHub drops a summary of more than 1 MiB.
readonly most=900000
{
  head -c $most "$results/result.md"
  [ "$(wc -c <"$results/result.md")" -le $most ] || printf '\n\nThe rest is in the log.\n'
  if [ $code != 0 ]; then
    printf '\nskeptic ended with exit code %d.\n\n' $code
    tail -n 10 "$results/log" | cut -c 1-2000 | sed 's/^/    /'
  fi
} >>"$GITHUB_STEP_SUMMARY"
output exit-code $code
exit $code
