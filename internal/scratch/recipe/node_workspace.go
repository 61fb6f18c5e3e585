package recipe

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/skeptic/skeptic/internal/scratch/environment"
)

type packageJSON struct {
	Name, PackageManager                                                  string
	Scripts                                                               map[string]string
	Dependencies, DevDependencies, OptionalDependencies, PeerDependencies map[string]string
	Engines, Volta                                                        struct{ Node string }
	// Workspaces is a list of patterns, or an object that holds one.
	Workspaces json.RawMessage
}

// needs returns the version that the package asks for, by the name of each dependency.
func (p packageJSON) needs() map[string]string {
	all := map[string]string{}
	for _, list := range []map[string]string{p.PeerDependencies, p.OptionalDependencies, p.DevDependencies, p.Dependencies} {
		maps.Copy(all, list)
	}
	return all
}

// nodeWorkspace is the packages that are installed together. It may be a single one.
type nodeWorkspace struct {
	root string
	// members are their folders, the root first.
	members []string
	// packages holds every package.json of the tree, by its folder.
	packages map[string]packageJSON
}

func readNodeWorkspace(ctx context.Context, src Source, dir string) (nodeWorkspace, error) {
	w := nodeWorkspace{root: dir, members: []string{dir}, packages: map[string]packageJSON{}}
	err := src.eachNamed(ctx, "package.json", func(dir, text string) {
		var p packageJSON
		_ = json.Unmarshal([]byte(text), &p) // a broken manifest is for npm to report
		w.packages[dir] = p
	})
	for root := dir; err == nil; root = path.Dir(root) {
		var members []string
		if members, err = w.membersOf(ctx, src, root); len(members) > 1 && slices.Contains(members, dir) {
			w.root, w.members = root, members
			break
		}
		if root == "." {
			break
		}
	}
	return w, err
}

// membersOf returns root, and the folders of the packages that it lists.
func (w nodeWorkspace) membersOf(ctx context.Context, src Source, root string) ([]string, error) {
	var listed struct{ Packages []string }
	text, err := src.Read(ctx, path.Join(root, "pnpm-workspace.yaml"))
	// What fits none of the three forms lists nothing.
	_ = json.Unmarshal(w.packages[root].Workspaces, &listed.Packages)
	_ = json.Unmarshal(w.packages[root].Workspaces, &listed)
	_ = yaml.Unmarshal([]byte(text), &listed)
	members := []string{root}
	for _, dir := range slices.Sorted(maps.Keys(w.packages)) {
		member := false
		for _, pattern := range listed.Packages {
			if pattern, negated := strings.CutPrefix(pattern, "!"); doublestar.MatchUnvalidated(path.Join(root, pattern), dir) {
				member = !negated
			}
		}
		if member && dir != root {
			members = append(members, dir)
		}
	}
	return members, err
}

// nodeManager is a package manager of some version, which npm alone goes without.
type nodeManager struct{ name, version, lockfile string }

func (m nodeManager) String() string { return strings.TrimSuffix(m.name+"@"+m.version, "@") }

func (m nodeManager) oldestNode() string {
	major, _, _ := strings.Cut(m.version, ".")
	if m.name == "pnpm" && environment.Newest(major, "11") == major {
		return "22.13"
	}
	return map[string]string{"pnpm6": "12.17", "pnpm7": "14.6", "pnpm8": "16.14", "pnpm9": "18.12", "pnpm10": "18.12", "yarn3": "12", "yarn4": "18.12"}[m.name+major]
}

var (
	namedManager = regexp.MustCompile(`^(npm|pnpm|yarn)@(\d+)(\.\d+\.\d+)`)
	lockVersion  = regexp.MustCompile(`(?m)^(?:lockfileVersion:|__metadata:\s+version:) '?([\d.]+)`)
	// lockWriters gives, for each version of a lockfile's format, a manager that reads it.
	lockWriters = map[string]string{
		"pnpm5.1": "5", "pnpm5.2": "5", "pnpm5.3": "6", "pnpm5.4": "7", "pnpm6.0": "8", "pnpm6.1": "8",
		"yarn": "1", "yarn4": "2", "yarn5": "3", "yarn6": "3", "yarn7": "3",
	}
)

// manager returns the one whose lockfile the workspace has. Without any, that is npm,
// which alone resolves by date, unless the workspace is made for another.
func (w nodeWorkspace) manager(ctx context.Context, src Source) (nodeManager, error) {
	named := namedManager.FindStringSubmatch(w.packages[w.root].PackageManager)
	if named == nil {
		named = make([]string, 4)
	}
	all := []nodeManager{{"pnpm", "10", "pnpm-lock.yaml"}, {"npm", "", "npm-shrinkwrap.json"}, {"npm", "", "package-lock.json"}, {"yarn", "4", "yarn.lock"}}
	locked := slices.DeleteFunc(slices.Clone(all), func(m nodeManager) bool { return !holds(src.Tree, w.root, m.lockfile) })
	m := all[2]
	switch {
	case len(locked) > 0:
		m = locked[max(0, slices.IndexFunc(locked, func(m nodeManager) bool { return m.name == named[1] }))]
		text, err := src.Read(ctx, path.Join(w.root, m.lockfile))
		if err != nil {
			return m, err
		}
		if match := lockVersion.FindStringSubmatch(text); match != nil {
			m.version = cmp.Or(lockWriters[m.name+match[1]], m.version)
		} else if strings.Contains(text, "# yarn lockfile v1") {
			m.version = lockWriters[m.name]
		}
	case holds(src.Tree, w.root, "pnpm-workspace.yaml"):
		m = all[0]
	case named[1] == "yarn" && named[2] != "1":
		m = all[3]
	}
	switch {
	case m.name != named[1]:
	case m.name == "pnpm":
		m.version = named[2] + named[3]
	case m.name == "yarn": // the registry lacks some of its releases
		m.version = named[2]
	}
	return m, nil
}

var localPackage = regexp.MustCompile(`^(?:(?:file|link|portal):(.+)|(\..*))`)

// files returns what the download needs of the tree.
func (w nodeWorkspace) files(src Source, m nodeManager) []string {
	files, dirs := []string{path.Join(w.root, m.lockfile)}, slices.Clone(w.members)
	for i := 0; i < len(dirs); i++ {
		files = append(files, path.Join(dirs[i], "package.json"))
		for _, version := range w.packages[dirs[i]].needs() {
			if match := localPackage.FindStringSubmatch(version); match != nil {
				if other := path.Join(dirs[i], match[1]+match[2]); strings.HasSuffix(other, "gz") {
					files = append(files, other)
				} else if src.Has(path.Join(other, "package.json")) && !slices.Contains(dirs, other) {
					dirs = append(dirs, other)
				}
			}
		}
	}
	for _, entry := range src.Entries {
		if m.name != "npm" && inside(entry.Path, w.root) && strings.HasSuffix(entry.Path, ".patch") && strings.Contains(entry.Path, "patches/") {
			files = append(files, entry.Path)
		}
	}
	slices.Sort(files)
	return files
}

// nodeSetting matches the settings that decide which packages are installed, and where.
// The others are left out of the download, since some name a program to run.
var nodeSetting = regexp.MustCompile(`(?i)^(packages|catalogs?|overrides|packageExtensions|patchedDependencies|legacy-peer-deps|node-?linker|nmHoistingLimits|` +
	`(shamefully-?|public-?)?hoist(-?pattern)?(\[\])?|auto-?install-?peers|(link|prefer)-?workspace-?packages)$`)

// addSettings adds those settings to lists.
func (w nodeWorkspace) addSettings(ctx context.Context, src Source, lists map[string]string) error {
	for _, name := range []string{".npmrc", "pnpm-workspace.yaml", ".yarnrc.yml"} {
		text, err := src.Read(ctx, path.Join(w.root, name))
		if err != nil {
			return err
		}
		var settings map[string]yaml.Node
		if name == ".npmrc" {
			for line := range strings.Lines(text) {
				if key, _, _ := strings.Cut(line, "="); nodeSetting.MatchString(strings.TrimSpace(key)) {
					lists["settings/"+name] += strings.Join(strings.Fields(line), " ") + "\n"
				}
			}
		} else if yaml.Unmarshal([]byte(text), &settings) == nil {
			maps.DeleteFunc(settings, func(key string, _ yaml.Node) bool { return !nodeSetting.MatchString(key) })
			if kept, err := yaml.Marshal(settings); err == nil && len(settings) > 0 {
				lists["settings/"+name] = string(kept)
			}
		}
	}
	return nil
}

// builds returns the folders whose build scripts make the package in dir, in order.
func (w nodeWorkspace) builds(dir string, forTest bool) (dirs []string) {
	builds := func(dir string) bool { return w.packages[dir].Scripts["build"] != "" }
	seen := map[string]bool{}
	var visit func(dir string)
	visit = func(dir string) {
		if seen[dir] {
			return
		}
		seen[dir] = true
		needs := w.packages[dir].needs()
		for _, other := range w.members[1:] {
			if _, needed := needs[w.packages[other].Name]; needed || dir == w.root && !forTest && !builds(dir) {
				visit(other)
			}
		}
		if builds(dir) {
			dirs = append(dirs, dir)
		}
	}
	if visit(dir); len(dirs) == 0 && builds(w.root) {
		return []string{w.root}
	}
	return dirs
}
