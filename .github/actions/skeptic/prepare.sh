#!/usr/bin/env bash
# Checks the inputs before anything slow is done, and names the folders and their cache keys.
# shellcheck source=.github/actions/skeptic/common.sh
. "$GITHUB_ACTION_PATH/common.sh"

case $INPUT_COMMAND in
  issue) [[ $INPUT_ISSUE =~ ^[0-9]+$ ]] || refuse "Set the input 'issue' to an issue's number." ;;
  backlog) ;;
  ratify)
    [ -n "$INPUT_CONTRACT" ] || refuse "Set the input 'contract' to the contract's path."
    [ -n "$INPUT_BASE${GITHUB_BASE_REF:-}" ] || refuse "This event is no pull request, so set the input 'base'."
    ;;
  *) refuse "Set the input 'command' to issue, backlog or ratify." ;;
esac
[ "$(git -C "$INPUT_PATH" rev-parse --is-shallow-repository)" = false ] ||
  refuse "skeptic reads the whole history. Run actions/checkout first, with fetch-depth: 0."
command -v jq >/dev/null || refuse "Install jq on this runner."

tag='^v[0-9]+\.[0-9]+\.[0-9]+[-.0-9A-Za-z]*$'
if [[ ${INPUT_VERSION:-$ACTION_REF} =~ $tag && -n $ACTION_REPOSITORY ]]; then
  url=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/${INPUT_VERSION:-$ACTION_REF}
  output release-url "$url"
  program=$(sha256 <<<"$url")
elif [ -n "$INPUT_VERSION" ]; then
  refuse "The input 'version' takes a tag such as v1.2.3, and an Action that is used from its own repository."
else
  program=$(
    cd "$GITHUB_ACTION_PATH/../../.."
    files=$(find go.mod go.sum activities internal starter workflows -type f | LC_ALL=C sort)
    { echo "$files" && tr '\n' '\0' <<<"$files" | xargs -0 cat; } | sha256
  )
fi
output bin "$RUNNER_TEMP/skeptic-bin/$program"
output bin-key "skeptic-program-$RUNNER_OS-$RUNNER_ARCH-$program"

# Any workflow on a branch can write that branch's cache, so the work could bring its own
# program or verdict.
if [[ $INPUT_COMMAND == ratify || -n ${GITHUB_BASE_REF:-} ]]; then
  output cache false
fi

# A saved cache cannot change, so each run saves a new one, and the next restores the latest.
prefix=skeptic-state-$INPUT_COMMAND-
output home "$RUNNER_TEMP/skeptic-$INPUT_COMMAND"
output state-prefix "$prefix"
output state-key "$prefix$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT-$RANDOM"
