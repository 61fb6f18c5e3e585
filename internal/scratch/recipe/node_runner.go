package recipe

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// runnerKind is a test runner that the recipe can ask for one test.
type runnerKind struct {
	// valued and plain match the options, with and without a value, that decide how tests
	// load. Those that choose tests, watch or report are left out.
	valued, plain *regexp.Regexp
	// own are the options that the recipe adds, and filter the one that takes a pattern of names.
	own    []string
	filter string
}

const nodeValued, nodePlain = `-r|--(require|import|(experimental-)?loader|conditions)`, `--(expose[-_]gc|(no-)?experimental-[a-z-]+|harmony[\w-]*|no-warnings)`

func options(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(` + pattern + `)$`) }

var (
	jest = &runnerKind{
		options(`-c|--(config|env|testEnvironment|rootDir|preset|testTimeout|setupFiles(AfterEnv)?|testRunner)`), options(`-i|--(runInBand|forceExit)`),
		[]string{"--verbose", "--coverage=false", "--reporters=default", "--runTestsByPath"}, "--testNamePattern",
	}
	vitest = &runnerKind{
		options(`-[cr]|--(config|root|dir|environment|mode|pool|project|testTimeout)`), options(`--(globals|dom|no-threads|no-isolate)`),
		[]string{"run", "--reporter=tap-flat", "--coverage.enabled=false"}, "--testNamePattern",
	}
	mocha = &runnerKind{
		options(nodeValued + `|-[utn]|--(ui|timeout|config|opts|file|compilers|node-option|globals?)`), options(nodePlain + `|--(check-leaks|no-timeouts?|no-config)`),
		[]string{"--reporter=tap", "--exit"}, "--grep",
	}
	nodeTest = &runnerKind{options(nodeValued + `|--env-file`), options(nodePlain), []string{"--test", "--test-reporter=tap"}, "--test-name-pattern"}

	runnerPrograms = map[string]*runnerKind{"jest": jest, "vitest": vitest, "mocha": mocha, "_mocha": mocha}
)

// nodeRunner is how a package starts its test runner.
type nodeRunner struct {
	kind *runnerKind
	// dir is the package's folder, and args the program with the options to keep.
	dir       string
	args, env []string
	// partial is set where the script names the files to run.
	partial bool
}

// runner returns the runner that the test script of the package in dir starts, or else
// that of the workspace. Of several, it takes the first that runs all the tests.
func (w nodeWorkspace) runner(dir string) nodeRunner {
	for _, at := range []string{dir, w.root} {
		if found := runnersOf(w.packages[at].Scripts, "test", nil, 0); len(found) > 0 {
			r := found[max(0, slices.IndexFunc(found, func(r nodeRunner) bool { return !r.partial }))]
			r.dir = at
			return r
		}
	}
	for _, name := range []string{"vitest", "jest", "mocha"} {
		if w.packages[dir].needs()[name]+w.packages[w.root].needs()[name] != "" {
			return nodeRunner{kind: runnerPrograms[name], dir: dir, args: []string{name}}
		}
	}
	return nodeRunner{kind: nodeTest, dir: dir, args: []string{"node"}}
}

var (
	shellWord  = regexp.MustCompile(`[;&|]+|(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\s;&|"'])+`)
	assignment = regexp.MustCompile(`^[A-Z][A-Z\d_]*=[^$` + "`" + `]*$`)
	unquoted   = strings.NewReplacer(`\"`, `"`, `"`, "", `'`, "")
)

// runnersOf returns the runners that a script starts, itself or through other scripts.
// caller has the variables and the further arguments that it was called with.
func runnersOf(scripts map[string]string, name string, caller []string, depth int) (found []nodeRunner) {
	if depth > 3 {
		return nil
	}
	var words []string
	for _, word := range append(shellWord.FindAllString(scripts[name], -1), ";") {
		if !strings.ContainsAny(word[:1], ";&|") {
			words = append(words, unquoted.Replace(word))
			continue
		}
		found, words = append(found, runnersIn(scripts, append(words, caller...), depth)...), nil
	}
	return found
}

// runnersIn returns the runners that one command of a script starts.
func runnersIn(scripts map[string]string, words []string, depth int) (found []nodeRunner) {
	env := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !assignment.MatchString(word) })
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return assignment.MatchString(word) || word == "--" })
	calls := false
	for i, word := range words {
		program, rest := strings.TrimSuffix(path.Base(word), ".js"), words[i+1:]
		r := nodeRunner{kind: runnerPrograms[program], args: []string{strings.TrimPrefix(program, "_")}, env: env}
		switch {
		case calls && scripts[word] != "":
			found = append(found, runnersOf(scripts, word, slices.Concat(env, slices.DeleteFunc(slices.Clone(rest), func(w string) bool { return scripts[w] != "" })), depth+1)...)
			continue
		case program == "react-scripts" && slices.Contains(rest, "test"):
			r.kind, r.args, rest = jest, []string{program, "test"}, rest[1:]
		case (program == "node" || program == "tsx") && slices.Contains(rest, "--test"):
			r.kind = nodeTest
		case r.kind == nil:
			calls = calls || slices.Contains([]string{"npm", "pnpm", "yarn", "run-s", "run-p", "npm-run-all"}, program)
			continue
		}
		if before := slices.Index(words[:i], "node"); before >= 0 { // as in: node --experimental-vm-modules node_modules/.bin/jest
			kept, _ := nodeTest.keep(words[before+1 : i])
			r.env = append(r.env, "NODE_OPTIONS="+strings.Join(slices.DeleteFunc(kept, func(o string) bool { return strings.HasPrefix(o, "--harmony") }), " "))
		}
		kept, partial := r.kind.keep(rest)
		r.args, r.partial = append(r.args, kept...), partial
		return append(found, r)
	}
	return found
}

// keep returns the options that decide how tests load, and whether a path follows.
func (k *runnerKind) keep(words []string) (kept []string, paths bool) {
	for i := 0; i < len(words); i++ {
		switch option, _, joined := strings.Cut(words[i], "="); {
		case k.valued.MatchString(option) && !joined && i+1 < len(words):
			kept, i = append(kept, option, words[i+1]), i+1
		case k.valued.MatchString(option) || k.plain.MatchString(option):
			kept = append(kept, words[i])
		case !strings.HasPrefix(option, "-") && strings.ContainsAny(option, "/.*"):
			paths = true
		}
	}
	return kept, paths
}

// command returns the arguments that run a file's tests. {pattern} stands for the test's name.
func (r nodeRunner) command(src Source, file string) []string {
	args := slices.Concat(r.args, r.kind.own)
	if r.kind == vitest { // it takes the file as any part of a path
		for _, entry := range src.Entries {
			if other := strings.TrimPrefix(entry.Path, r.dir+"/"); inside(entry.Path, r.dir) && other != file && strings.Contains(other, file) && path.Ext(other) != ".snap" {
				args = append(args, "--exclude="+other)
			}
		}
	}
	return append(args, r.kind.filter+"={pattern}", file)
}
