#!/usr/bin/env bash
# Puts skeptic into $BIN: the release at $RELEASE_URL, or with none, a build of the Action's own source.
# shellcheck source=.github/actions/skeptic/common.sh
. "$GITHUB_ACTION_PATH/common.sh"

mkdir -p "$BIN"
if [ -z "$RELEASE_URL" ]; then
  command -v go >/dev/null || refuse "Building skeptic needs Go. Run actions/setup-go first, or use the Action at a release's tag."
  CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off GOFLAGS='' go build -C "$GITHUB_ACTION_PATH/../../.." -trimpath -ldflags='-s -w' -o "$BIN/" ./starter/skeptic
  exit
fi

case $RUNNER_ARCH in
  X64) arch=amd64 ;;
  ARM64) arch=arm64 ;;
  *) refuse "skeptic is released only for X64 and ARM64 runners." ;;
esac
case $RUNNER_OS in
  Windows) archive=skeptic_windows_$arch.zip ;;
  macOS) archive=skeptic_darwin_$arch.tar.gz ;;
  *) archive=skeptic_linux_$arch.tar.gz ;;
esac

cd "$BIN"
for file in checksums.txt "$archive"; do
  curl --fail --silent --show-error --location --retry 3 --output "$file" "$RELEASE_URL/$file" ||
    refuse "The release has no $file that can be downloaded. Use a private copy of the Action at a commit, so that it builds skeptic."
done
grep -qxF "$(sha256 <"$archive")  $archive" checksums.txt ||
  refuse "$archive does not match the release's checksums.txt. Run the job again; if that fails too, do not use this release."
case $archive in
  *.zip) unzip -qo "$archive" skeptic.exe ;;
  *) tar -xzf "$archive" skeptic ;;
esac
rm checksums.txt "$archive"
