package recipe

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/scratch/environment"
)

const environmentNote = "Tool commands run only if no installed version fits. Download and install commands see only the " +
	"tree's manifests, and run only if the cache lacks their result. Each commit's own files and date choose its versions."

// need adds a toolchain to the script. A version that the user pinned goes to the first.
func (s *Setup) need(t Target, toolchain *environment.Toolchain, d environment.Declared, src Source) {
	need := toolchain.Choose(d, src.Dated.Time)
	if len(s.Toolchains) == 0 {
		if s.Notes = append(s.Notes, environmentNote); t.Pins.Toolchain != "" {
			need = toolchain.Exactly(t.Pins.Toolchain)
		}
	}
	s.Toolchains, s.Commands = append(s.Toolchains, need), append(s.Commands, toolchain.Commands()...)
}

// releases takes each release as "VERSION YYYY-MM-DD".
func releases(texts ...string) (list []environment.Release) {
	for _, text := range texts {
		version, day, _ := strings.Cut(text, " ")
		list = append(list, environment.Release{Version: version, Day: day})
	}
	return list
}

// pinnedVersion returns the version of a tool that the nearest version file names, or
// "". The files are own, such as .python-version, and those of asdf and mise.
func (s Source) pinnedVersion(ctx context.Context, dir, tool string, own ...string) (string, error) {
	names := slices.Concat(own, []string{".tool-versions", "mise.toml", ".mise.toml"})
	dir, _ = nearest(s.Tree, dir, names...)
	for _, name := range names {
		text, err := s.Read(ctx, path.Join(dir, name))
		line := `(?m)^\s*(?:` + tool + `)\b(.*)`
		if slices.Contains(own, name) {
			line = `(?m)^([^#\n]*\d.*)`
		}
		if match := regexp.MustCompile(line).FindStringSubmatch(text); err != nil {
			return "", err
		} else if match != nil {
			return environment.VersionIn(match[1]), nil
		}
	}
	return "", nil
}

var (
	ciFile   = regexp.MustCompile(`^(\.github/workflows/[^/]+|\.circleci/config|\.travis|\.gitlab-ci|\.?azure-pipelines)\.ya?ml$`)
	ciNumber = regexp.MustCompile(`(?:^|[\s"'\[,])v?(\d+(?:\.\d+){0,2})(?:\.x)?\b`)
)

// testedVersions returns the versions that the tree's CI lists under the keys that match
// key, such as python(-version)?.
func (s Source) testedVersions(ctx context.Context, key string) (versions []string, err error) {
	var ids []string
	for _, entry := range s.Entries {
		if entry.Regular() && strings.HasSuffix(entry.Path, "ml") && ciFile.MatchString(entry.Path) {
			ids = append(ids, entry.ID)
		}
	}
	// The value is on the key's line, in brackets, or in a list of plain items below it.
	value := regexp.MustCompile(`(?m)[\s{](?:` + key + `):(\s*\[[^\]]*\]|[^,#\n]*(?:\n\s*- [^:\n]*$)*)`)
	err = s.Repo.Blobs(ctx, ids, maxSourceBytes, func(_ string, data []byte) error {
		for _, listed := range value.FindAllStringSubmatch("\n"+string(data), -1) {
			for _, number := range ciNumber.FindAllStringSubmatch(listed[len(listed)-1], -1) {
				versions = append(versions, number[1])
			}
		}
		return nil
	})
	return versions, err
}
