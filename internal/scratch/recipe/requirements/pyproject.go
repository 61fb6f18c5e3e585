package requirements

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

type pyproject struct {
	Build   struct{ Requires []string } `toml:"build-system"`
	Project struct {
		Name         string
		Python       string `toml:"requires-python"`
		Dependencies []string
		Optional     map[string][]string `toml:"optional-dependencies"`
	}
	// A group holds requirements, and tables that include other groups.
	Groups map[string][]any `toml:"dependency-groups"`
	Tool   struct {
		Poetry poetry
		UV     struct {
			Dev     []string `toml:"dev-dependencies"`
			Sources map[string]any
		}
		PDM struct {
			Dev map[string][]string `toml:"dev-dependencies"`
		}
		Hatch struct{ Envs map[string]hatchEnvironment }
		Flit  struct {
			Metadata struct {
				Module   string
				Requires []string
				Extras   map[string][]string `toml:"requires-extra"`
			}
		}
		Setuptools struct {
			Dynamic struct {
				Dependencies fromFiles
				Optional     map[string]fromFiles `toml:"optional-dependencies"`
			}
		}
		Tox toxTable
	}
}

type hatchEnvironment struct {
	Dependencies, Features []string
	Extra                  []string `toml:"extra-dependencies"`
}

// fromFiles has one name, or a list of them.
type fromFiles struct{ File any }

// poetry's dependencies are each a version, a table or a list of tables.
type poetry struct {
	Name         string
	Dependencies map[string]any
	Dev          map[string]any `toml:"dev-dependencies"`
	Group        map[string]struct{ Dependencies map[string]any }
	Extras       map[string][]string
}

func decode[T any](text string) (file T) {
	_, _ = toml.Decode(text, &file) // what was read before a fault is still of use
	return file
}

// texts returns the strings of a value that is one, or is a list.
func texts(value any) (list []string) {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	for _, item := range items {
		if text, ok := item.(string); ok {
			list = append(list, text)
		}
	}
	return list
}

func add(sets map[string][]string, name string, list ...string) {
	sets[normal(name)] = append(sets[normal(name)], list...)
}

func (r *reader) readPyproject() {
	text := r.read("pyproject.toml")
	file := decode[pyproject](text)
	tool := file.Tool
	r.noteClassifiers(text)
	r.name, r.Python = normal(cmp.Or(file.Project.Name, tool.Poetry.Name, tool.Flit.Metadata.Module)), file.Project.Python
	r.Build = file.Build.Requires
	r.Run = slices.Concat(file.Project.Dependencies, tool.Flit.Metadata.Requires, r.files(texts(tool.Setuptools.Dynamic.Dependencies.File)...))
	for _, extras := range []map[string][]string{file.Project.Optional, tool.Flit.Metadata.Extras} {
		for name, list := range extras {
			add(r.extras, name, list...)
		}
	}
	for name, from := range tool.Setuptools.Dynamic.Optional {
		add(r.extras, name, r.files(texts(from.File)...)...)
	}
	for name, items := range file.Groups {
		add(r.groups, name, texts(items)...)
		for _, item := range items {
			if table, ok := item.(map[string]any); ok {
				add(r.groups, name, includeGroup+fmt.Sprint(table["include-group"]))
			}
		}
	}
	add(r.groups, "dev", tool.UV.Dev...)
	for name, list := range tool.PDM.Dev {
		add(r.groups, name, list...)
	}
	for name, env := range tool.Hatch.Envs {
		name = cmp.Or(map[string]string{"default": "dev", "hatch-test": "test"}[name], name)
		add(r.groups, name, slices.Concat(env.Dependencies, env.Extra)...)
		for _, feature := range env.Features {
			add(r.groups, name, ownExtras(feature))
		}
	}
	for name, source := range tool.UV.Sources {
		r.noteLocal(name, source)
	}
	r.readPoetry(tool.Poetry)
	r.readToxTable(tool.Tox)
}

// noteLocal notes a dependency whose table says that it lies in the tree.
func (r *reader) noteLocal(name string, source any) {
	table, _ := source.(map[string]any)
	if dir, ok := table["path"].(string); ok {
		r.local[normal(name)] = path.Join(r.dir, dir)
	} else if table["workspace"] == true {
		r.local[normal(name)] = ""
	}
}

// folderOf returns the folder of the project with that name, or "".
func (t Tree) folderOf(name string) string {
	for _, file := range t.Paths {
		if path.Base(file) == "pyproject.toml" && normal(decode[pyproject](t.Read(file)).Project.Name) == name {
			return path.Dir(file)
		}
	}
	return ""
}

func (r *reader) readPoetry(p poetry) {
	convert := func(dependencies map[string]any) (list []string) {
		for name, value := range dependencies {
			r.noteLocal(name, value)
			table, _ := value.(map[string]any)
			switch {
			case name == "python":
				r.Python = cmp.Or(r.Python, poetryVersions(value))
			case table["optional"] != true:
				list = append(list, poetryRequirement(name, value))
			}
		}
		return list
	}
	r.Run = append(r.Run, convert(p.Dependencies)...)
	add(r.groups, "dev", convert(p.Dev)...)
	for name, group := range p.Group {
		add(r.groups, name, convert(group.Dependencies)...)
	}
	for extra, names := range p.Extras {
		for _, name := range names {
			add(r.extras, extra, poetryRequirement(name, p.Dependencies[name]))
		}
	}
}

func poetryRequirement(name string, value any) string {
	table, ok := value.(map[string]any)
	if !ok {
		return name + poetryVersions(value)
	}
	if table["git"] != nil || table["url"] != nil {
		return ""
	}
	if extras := texts(table["extras"]); len(extras) > 0 {
		name += "[" + strings.Join(extras, ",") + "]"
	}
	markers := texts(table["markers"])
	for _, bound := range poetryBound.FindAllStringSubmatch(poetryVersions(table["python"]), -1) {
		markers = append(markers, fmt.Sprintf("python_full_version %s '%s'", bound[1], bound[2]))
	}
	if name += poetryVersions(table["version"]); len(markers) > 0 {
		name += "; (" + strings.Join(markers, ") and (") + ")"
	}
	return name
}

var poetryBound = regexp.MustCompile(`([\^~<>=!]*)\s*(\d[\w.*]*)`)

// poetryVersions turns Poetry's notation into the standard one. A choice among several
// ranges becomes no bound at all.
func poetryVersions(value any) string {
	text, _ := value.(string)
	if strings.Contains(text, "|") {
		return ""
	}
	var bounds []string
	for _, match := range poetryBound.FindAllStringSubmatch(text, -1) {
		relation, version := match[1], match[2]
		parts := strings.Split(version, ".")
		switch relation {
		case "", "=":
			bounds = append(bounds, "=="+version)
		case "^", "~":
			fixed := min(1, len(parts)-1) // the last part that may not change
			if relation == "^" {
				fixed = slices.IndexFunc(parts, func(part string) bool { return part != "0" })
				fixed = (fixed + len(parts)) % len(parts)
			}
			number, _ := strconv.Atoi(parts[fixed]) // a part such as 0b1 counts as 0
			bounds = append(bounds, ">="+version, "<"+strings.Join(append(parts[:fixed], strconv.Itoa(number+1)), "."))
		default:
			bounds = append(bounds, relation+version)
		}
	}
	return strings.Join(bounds, ",")
}

// readLockfile reads the nearest lockfile. Where it has a version for each Python, the
// newest comes last and is taken.
func (r *reader) readLockfile() {
	type lockfile struct {
		Package  []struct{ Name, Version string }
		Packages []struct{ Name, Version string }
	}
	versions := map[string]string{}
	for up := "."; len(versions) == 0 && !strings.HasPrefix(path.Join(r.dir, up), ".."); up = path.Join(up, "..") {
		for _, name := range []string{"pylock.toml", "pdm.lock", "poetry.lock", "uv.lock"} {
			lock := decode[lockfile](r.read(path.Join(up, name)))
			for _, locked := range append(lock.Package, lock.Packages...) {
				versions[locked.Name] = locked.Version
			}
		}
	}
	for name, version := range versions {
		if version != "" {
			r.Locked = append(r.Locked, name+"=="+version)
		}
	}
}
