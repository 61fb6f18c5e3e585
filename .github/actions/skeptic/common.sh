# shellcheck shell=bash
# The Action's scripts keep to bash 3.2, which macOS has.
set -euo pipefail

# refuse MESSAGE ends the step. The message must hold no input, which could hold a command.
refuse() {
  echo "::error title=skeptic::$1"
  exit 2
}

output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}
