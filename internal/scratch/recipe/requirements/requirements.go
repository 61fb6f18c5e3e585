// Package requirements reads what a Python project and its tests depend on, from all the
// places in which projects say so. It runs nothing, not even setup.py. Start at [Read].
package requirements

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Tree is where a project's files are.
type Tree struct {
	// Paths lists the files of the tree's own code.
	Paths []string
	// Read returns a file's text, or "" if there is none.
	Read func(name string) string
}

// Project is what a project declares. Each requirement is a plain name with optional
// extras, versions and a marker: never an option, a path or an address.
type Project struct {
	// Own names the project, and those in the tree that it depends on. Members has the
	// folders of the latter.
	Own, Members []string
	// Python is the range of Python's versions, as in ">=3.8,<4". Tested has those that
	// classifiers or tox name.
	Python string
	Tested []string
	// Run is what the project needs, Test what its tests add, and Build what installs it.
	Run, Test, Build []string
	// Locked has the versions of its lockfile.
	Locked []string
	// Sources lists the files that all this was read from.
	Sources []string
}

// Unpinned returns the project without its lockfile, and with any version of its tests'
// tools. Those that it chose may not work with a Python from after its time.
func (p Project) Unpinned() Project {
	p.Locked, p.Test = nil, slices.Clone(p.Test)
	for i, requirement := range p.Test {
		p.Test[i] = nameAndExtras.FindString(requirement)
		if _, marker, ok := strings.Cut(requirement, ";"); ok {
			p.Test[i] += ";" + marker
		}
	}
	return p
}

var (
	// testName and devName match the names of extras, groups and requirements files.
	testName = regexp.MustCompile(`^((unit-?)?tests?|testing|pytest)(-(core|base|min|deps|required))?$`)
	devName  = regexp.MustCompile(`^(dev|devel|develop|development|ci)$`)
	runName  = regexp.MustCompile(`^(|base|main|default|common|prod|production|install|runtime)$`)
)

// reader gathers what the files of one folder declare.
type reader struct {
	tree Tree
	dir  string
	Project
	name string
	// extras and groups are by normal name. Requirements files count as groups.
	extras, groups map[string][]string
	// lastResort is what the tests need if nothing else says.
	lastResort []string
	// local maps a dependency to its folder, or to "" if only its name is known.
	local map[string]string
}

// Read returns the project in dir. A file that is broken adds nothing, since that is for
// the build to report.
func Read(tree Tree, dir string) Project {
	r := readFolder(tree, dir)
	if dir != "." {
		if root := readFolder(tree, "."); len(root.local) > 0 { // a workspace's root speaks for its members
			maps.Copy(r.local, root.local)
			r.Test, r.Sources = append(r.Test, root.forTests()...), append(r.Sources, root.Sources...)
		}
	}
	r.Run = r.expand(r.Run, map[string]bool{})
	r.Test, r.Own = r.forTests(), []string{r.name}
	r.addMembers()
	r.readLockfile()
	for _, list := range []*[]string{&r.Run, &r.Test, &r.Build, &r.Locked, &r.Own} {
		*list = plain(*list)
	}
	isOwn := func(requirement string) bool { return slices.Contains(r.Own, nameOf(requirement)) }
	r.Run, r.Test = slices.DeleteFunc(r.Run, isOwn), slices.DeleteFunc(r.Test, isOwn)
	r.Sources = slices.Compact(slices.Sorted(slices.Values(r.Sources)))
	return r.Project
}

func readFolder(tree Tree, dir string) *reader {
	r := &reader{tree: tree, dir: dir, extras: map[string][]string{}, groups: map[string][]string{}, local: map[string]string{}}
	r.readPyproject()
	r.readSetupCfg()
	r.readSetupPy()
	r.readRequirementsFiles()
	r.readTox()
	r.readNox()
	return r
}

// read returns the text of a file below the project's folder.
func (r *reader) read(name string) string {
	name = path.Join(r.dir, name)
	text := strings.ReplaceAll(strings.TrimPrefix(r.tree.Read(name), "\uFEFF"), "\r\n", "\n")
	if text != "" {
		r.Sources = append(r.Sources, name)
	}
	return text
}

// forTests returns what tox and the like install, and the extras and groups that are
// named for tests. If there are none, those for development stand in.
func (r *reader) forTests() []string {
	named := func(pattern *regexp.Regexp) (list []string) {
		for _, sets := range []map[string][]string{r.extras, r.groups} {
			for name, set := range sets {
				if pattern.MatchString(name) {
					list = append(list, set...)
				}
			}
		}
		return list
	}
	list := named(testName)
	if len(list) == 0 {
		list = named(devName)
	}
	if list = append(list, r.Test...); len(list) == 0 {
		list = r.lastResort
	}
	return r.expand(list, map[string]bool{})
}

// What a list may hold besides requirements: the project's own extras, and another group.
func ownExtras(names string) string { return ".[" + names + "]" }

const includeGroup = "--group "

// expand replaces the groups and the project's own extras in list with what they hold.
func (r *reader) expand(list []string, seen map[string]bool) (expanded []string) {
	include := func(key string, set []string) {
		if !seen[key] {
			seen[key] = true
			expanded = append(expanded, r.expand(set, seen)...)
		}
	}
	for _, item := range list {
		item = strings.TrimSpace(item)
		if group, ok := strings.CutPrefix(item, includeGroup); ok {
			include(item, r.groups[normal(group)])
		} else if strings.HasPrefix(item, ".[") || r.name != "" && nameOf(item) == r.name {
			for _, extra := range extrasOf(item) {
				include(extra, r.extras[extra])
			}
		} else {
			expanded = append(expanded, item)
		}
	}
	return expanded
}

// addMembers adds the projects of the same tree that are depended on, and their needs.
func (r *reader) addMembers() {
	for pending := slices.Concat(r.Run, r.Test); len(pending) > 0; pending = pending[1:] {
		name := nameOf(pending[0])
		dir, ok := r.local[name]
		if !ok || slices.Contains(r.Own, name) {
			continue
		}
		if dir == "" {
			dir = r.tree.folderOf(name)
		}
		if !slices.Contains(r.tree.Paths, path.Join(dir, "pyproject.toml")) && !slices.Contains(r.tree.Paths, path.Join(dir, "setup.py")) || dir == "" {
			continue
		}
		member := readFolder(r.tree, dir)
		needs := member.expand(append(member.Run, ownExtras(strings.Join(extrasOf(pending[0]), ","))), map[string]bool{})
		maps.Copy(r.local, member.local)
		r.Own, r.Members, r.Sources = append(r.Own, name), append(r.Members, dir), append(r.Sources, member.Sources...)
		r.Run, r.Build, pending = append(r.Run, needs...), append(r.Build, member.Build...), append(pending, needs...)
	}
	slices.Sort(r.Members)
}

var (
	// plainRequirement admits no option, path, address or archive.
	plainRequirement = regexp.MustCompile(`^[A-Za-z0-9][\w.-]* *(\[[\w, .-]*\])? *(\(?[<>=!~][\w<>=!~.*+, ]*\)?)? *(;[\w<>=!~.,'" ()-]*)?$`)
	fileName         = regexp.MustCompile(`(?i)\.(whl|zip|tar|gz|tgz|bz2|tbz|xz|txz|lz|tlz|lzma|txt)\b`)
	nameAndExtras    = regexp.MustCompile(`^([\w.-]*) *(?:\[([^\]]*)\])?`)
	separators       = regexp.MustCompile(`[-_.]+`)
)

func plain(lines []string) (kept []string) {
	for _, line := range lines {
		if line = strings.TrimSpace(line); plainRequirement.MatchString(line) && !fileName.MatchString(line) {
			kept = append(kept, line)
		}
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

func normal(name string) string {
	return separators.ReplaceAllString(strings.ToLower(strings.TrimSpace(name)), "-")
}

func nameOf(requirement string) string {
	return normal(nameAndExtras.FindStringSubmatch(requirement)[1])
}

func extrasOf(requirement string) (extras []string) {
	for extra := range strings.SplitSeq(nameAndExtras.FindStringSubmatch(requirement)[2], ",") {
		extras = append(extras, normal(extra))
	}
	return extras
}

var classifier = regexp.MustCompile(`Programming Language :: Python :: (3\.\d+)`)

func (r *reader) noteClassifiers(text string) {
	for _, match := range classifier.FindAllStringSubmatch(text, -1) {
		r.Tested = append(r.Tested, match[1])
	}
}
