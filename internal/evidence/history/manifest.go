package history

import (
	"context"
	"encoding/xml"
	"path"
	"regexp"
	"slices"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// manifest is what a build file declares of its package. Either field may be zero.
type manifest struct {
	name    string
	version number
}

var (
	manifestNames   = []string{"package.json", "pyproject.toml", "setup.cfg", "setup.py", "Cargo.toml", "pom.xml", "gradle.properties", "VERSION", "version.txt"}
	declaredName    = regexp.MustCompile(`(?m)^[\s{]*"?name"?\s*[:=]\s*["']?([\w@/.-]+)`)
	declaredVersion = regexp.MustCompile(`(?m)(?:^\s*"?version"?\s*[:=]\s*["']?|\A)v?(\d+\.\d[\w.-]*)`)
)

func isManifest(name string) bool { return slices.Contains(manifestNames, path.Base(name)) }

// readManifest reads a file of the view's tree. One that is missing or malformed declares nothing.
func readManifest(ctx context.Context, view *gitrepo.View, name string) (manifest, error) {
	const maxBytes = 2 << 20
	text, err := view.Repo.Text(ctx, view.Tree, name, maxBytes)
	var declared struct {
		Name    string `xml:"artifactId"`
		Version string `xml:"version"`
	}
	if path.Ext(name) != ".xml" || xml.Unmarshal([]byte(text), &declared) != nil {
		if m := declaredName.FindStringSubmatch(text); m != nil {
			declared.Name = m[1]
		}
		if m := declaredVersion.FindStringSubmatch(text); m != nil {
			declared.Version = m[1]
		}
	}
	_, version, _ := parseVersion(declared.Version)
	return manifest{declared.Name, version}, err
}
