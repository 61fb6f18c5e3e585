// Package version names the release or the commit that this program was built from.
package version

import (
	"runtime/debug"
	"slices"
	"strings"
)

// stamped is set with the linker's -X, by a release and by the Dockerfile.
var stamped string

// archived is filled in by git archive, and so in the source that GitHub serves.
const archived = "$Format:%H$"

// String returns a tag, a commit, or Go's pseudo-version, which ends in the commit.
func String() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return choose(stamped, archived, info)
}

func choose(stamped, archived string, info *debug.BuildInfo) string {
	revision := slices.IndexFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "vcs.revision" })
	switch {
	case stamped != "":
		return stamped
	case strings.HasPrefix(info.Main.Version, "v") && revision < 0: // go install
		return info.Main.Version
	case !strings.HasPrefix(archived, "$"): // before Go's own, which may be of a clone that holds the unpacked archive
		return archived
	case strings.HasPrefix(info.Main.Version, "v"):
		return info.Main.Version
	case revision >= 0:
		return info.Settings[revision].Value
	}
	return "unknown (Go records no commit outside a clone, in a linked work tree, or with -buildvcs=false)"
}
