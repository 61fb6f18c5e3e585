package requirements

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// requirementsFile captures the purpose that a file's folder or name gives it.
	requirementsFile = regexp.MustCompile(`^(?:requirements[-_./]?([\w-]*)|([\w-]+?)[-_./]requirements)\.(?:txt|pip)$`)
	option           = regexp.MustCompile(`^(-r|--requirement|-c|--constraint|-e|--editable)[ =]*(\S+)`)
	comment          = regexp.MustCompile(`(^|\s)(#|--hash).*|\\$`)
)

func (r *reader) readRequirementsFiles() {
	packaged := len(r.Run) > 0
	for _, file := range r.tree.Paths {
		name, below := strings.CutPrefix(file, r.dir+"/")
		if !below && r.dir != "." || !strings.Contains(name, "requirements") {
			continue
		}
		match := requirementsFile.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		switch purpose := normal(match[1] + match[2]); {
		case runName.MatchString(purpose) && packaged: // the manifest knows better what is essential
			r.Test = append(r.Test, r.files(name)...)
		case runName.MatchString(purpose):
			r.Run = append(r.Run, r.files(name)...)
		case testName.MatchString(purpose) || devName.MatchString(purpose):
			add(r.groups, purpose, r.files(name)...)
		}
	}
}

// files returns the requirements in some files, and in those that they include.
func (r *reader) files(names ...string) (list []string) {
	for _, name := range names {
		list = append(list, r.lines("-r "+name, ".", map[string]bool{})...)
	}
	return list
}

// lines reads the text of a requirements file that lies in dir.
func (r *reader) lines(text, dir string, seen map[string]bool) (list []string) {
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimSpace(comment.ReplaceAllString(line, ""))
		match := option.FindStringSubmatch(line)
		if match == nil {
			if line != "" {
				list = append(list, line)
			}
			continue
		}
		switch kind, name := strings.TrimLeft(match[1], "-")[0], path.Join(dir, match[2]); {
		case kind == 'e':
			list = append(list, match[2])
		case seen[name]:
		case kind == 'r':
			seen[name] = true
			list = append(list, r.lines(r.read(name), path.Dir(name), seen)...)
		default:
			seen[name] = true
			constraints := r.lines(r.read(name), path.Dir(name), seen)
			r.Locked = append(r.Locked, slices.DeleteFunc(constraints, func(line string) bool { return !strings.Contains(line, "==") })...)
		}
	}
	return list
}

// readINI returns the values of a file by section and key.
func readINI(text string) map[string]map[string]string {
	sections := map[string]map[string]string{}
	section, key := map[string]string{}, ""
	for line := range strings.SplitSeq(text, "\n") {
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
		case line[0] == ' ' || line[0] == '\t':
			section[key] += "\n" + trimmed
		case line[0] == '[':
			section = map[string]string{}
			sections[strings.Trim(trimmed, "[]")] = section
		default:
			var value string
			key, value, _ = strings.Cut(trimmed, "=")
			key = strings.TrimSpace(key)
			section[key] = strings.TrimSpace(value)
		}
	}
	return sections
}

func (r *reader) readSetupCfg() {
	text := r.read("setup.cfg")
	r.noteClassifiers(text)
	file := readINI(text)
	list := func(value string) []string {
		if names, ok := strings.CutPrefix(strings.TrimSpace(value), "file:"); ok {
			return r.files(strings.Split(names, ",")...)
		}
		if !strings.Contains(value, "\n") && !strings.Contains(value, "_") { // markers have underscores
			value = strings.ReplaceAll(value, ";", "\n")
		}
		return r.lines(value, ".", map[string]bool{})
	}
	options := file["options"]
	r.name, r.Python = cmp.Or(r.name, normal(file["metadata"]["name"])), cmp.Or(r.Python, options["python_requires"])
	r.Run, r.Build = append(r.Run, list(options["install_requires"])...), append(r.Build, list(options["setup_requires"])...)
	r.lastResort = append(r.lastResort, list(options["tests_require"])...)
	for name, value := range file["options.extras_require"] {
		add(r.extras, name, list(value)...)
	}
}

type toxTable struct {
	INI  string `toml:"legacy_tox_ini"`
	Base struct {
		Deps, Extras []any
		Groups       []any `toml:"dependency_groups"`
	} `toml:"env_run_base"`
}

var toxPython = regexp.MustCompile(`\bpy3\.?(\d\d?)\b`)

func (r *reader) readTox() {
	r.readToxTable(toxTable{INI: r.read("tox.ini")})
	r.readToxTable(decode[toxTable](r.read("tox.toml")))
}

// readToxTable takes what every environment of tox installs. A line for some of them
// only, as in "py38: mock", is no plain requirement and so drops out.
func (r *reader) readToxTable(table toxTable) {
	file := readINI(table.INI)
	for _, match := range toxPython.FindAllStringSubmatch(file["tox"]["envlist"], -1) {
		r.Tested = append(r.Tested, "3."+match[1])
	}
	base := file["testenv"]
	deps := strings.NewReplacer("{toxinidir}", ".", "{tox_root}", ".").Replace(strings.Join(append(texts(table.Base.Deps), base["deps"]), "\n"))
	r.Test = append(r.Test, r.lines(deps, ".", map[string]bool{})...)
	names := func(value string, more []any) []string {
		lines := slices.DeleteFunc(r.lines(value, ".", map[string]bool{}), func(line string) bool { return strings.Contains(line, ":") })
		return strings.FieldsFunc(strings.Join(append(lines, texts(more)...), ","), func(r rune) bool { return r == ',' })
	}
	for _, extra := range names(base["extras"], table.Base.Extras) {
		r.Test = append(r.Test, ownExtras(extra))
	}
	for _, group := range names(base["dependency_groups"], table.Base.Groups) {
		r.Test = append(r.Test, includeGroup+group)
	}
}
