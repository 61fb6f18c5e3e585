#!/usr/bin/env bash
# Gives one of GitHub's Linux runners a working bubblewrap. A runner of your own is left as it is.
set -euo pipefail

[ "$RUNNER_OS ${RUNNER_ENVIRONMENT:-}" = "Linux github-hosted" ] || exit 0
command -v sudo >/dev/null || exit 0 # a job's container
if ! command -v bwrap >/dev/null; then
  sudo apt-get update -qq
  sudo apt-get install -y -qq bubblewrap
fi
# Ubuntu 24.04 denies bubblewrap its user namespace.
setting=kernel.apparmor_restrict_unprivileged_userns
if [ "$(sysctl -n $setting 2>/dev/null)" = 1 ]; then
  sudo sysctl -w $setting=0
fi
