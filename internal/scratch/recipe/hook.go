package recipe

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/harness"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/environment"
	"github.com/skeptic/skeptic/internal/scratch/recipe/requirements"
)

const (
	projectDir = sandbox.Work + "/" + TreeDir
	// checkOut reads the branch's name.
	checkOut = `read -r branch && git init -q -b "$branch" && git config user.name skeptic && git config user.email skeptic@localhost && ` +
		`git config gc.auto 0 && git config maintenance.auto false && git add -Af && git commit -q --allow-empty -m "Start"`
	// With only wheels, pip runs no code of any package.
	getWheels = `"$0" -I -m venv pip && pip/bin/pip download -q --only-binary=:all: -d "$1" -r requirements.txt`
)

// ForCommand returns the script that runs args as an agent runs a hook, and fetches nothing.
// Its last command is args.
func ForCommand(args []string, env ...string) Setup {
	s := NewSetup("a hook", Target{})
	s.addHook(args, env)
	return s
}

func (s *Setup) addHook(args, env []string) {
	s.add(verdict.StageCheckout, "sh", "-c", checkOut)
	s.add(verdict.StageIndex, "git", "--literal-pathspecs", "add", "-f", "--pathspec-from-file=-")
	s.add(verdict.StageHook, args...).Env = slices.Concat(env, []string{"CLAUDECODE=1", "CLAUDE_PROJECT_DIR=" + projectDir})
}

// ForHook returns the script that runs a registered hook, whose files are sources.
func ForHook(src Source, h verdict.Hook, sources []harness.Source) Setup {
	s, env := NewSetup("the hook", Target{}), slices.Clone(h.Env)
	plugin := path.Join(projectDir, h.Plugin)
	if h.Plugin != "" {
		env = append(env, "CLAUDE_PLUGIN_ROOT="+plugin, "CLAUDE_PLUGIN_DATA="+deps)
	}
	if h.Event == "SessionStart" || h.Event == "Setup" {
		env = append(env, "CLAUDE_ENV_FILE="+deps+"/session.env")
	}
	args := []string{"sh", "-c", h.Command}
	if len(h.Args) > 0 {
		args = append([]string{h.Command}, h.Args...)
	}
	for i, arg := range args {
		if len(h.Args) > 0 || h.Plugin != "" { // the agent fills these in itself
			args[i] = strings.NewReplacer("${CLAUDE_PROJECT_DIR}", projectDir, "${CLAUDE_PLUGIN_ROOT}", plugin).Replace(arg)
		}
	}
	if usesUV.MatchString(strings.Join(args, " ")) || len(sources) > 0 && usesUV.MatchString(sources[0].Text) {
		env = append(env, s.addUV(src, sources)...)
	}
	s.addHook(args, env)
	return s
}

var usesUV = regexp.MustCompile(`\buv run\b`)

// addUV gets uv, Python and the wheels that a hook's script declares. If it declares nothing, it
// gets those of the scripts that it names. It returns the variables that make uv use them.
func (s *Setup) addUV(src Source, sources []harness.Source) []string {
	var python, packages []string
	for i, source := range sources {
		declared, found := requirements.Inline(source.Text)
		if python, packages = append(python, declared.Python), append(packages, declared.Run...); found && i == 0 {
			break
		}
	}
	s.Recipe, s.Like = Python.Name, &Python
	s.need(Target{}, &pythonToolchain, pythonBounds(strings.Join(python, ",")), src)
	s.need(Target{}, &uvToolchain, environment.Declared{Min: "0.5"}, src)
	s.Lists = map[string]string{"uv.toml": "no-index = true\n", "requirements.txt": strings.Join(packages, "\n")}
	interpreter := pythonToolchain.Root() + "/bin/python3"
	if len(packages) > 0 {
		s.add(verdict.StageDownload, "sh", "-c", getWheels, interpreter, environment.Dependencies).Dir = DepsDir
		s.Notes = append(s.Notes, "requirements.txt lists what the hook's script declares: "+strings.Join(packages, ", ")+".")
	}
	return []string{
		"PATH=" + uvToolchain.Root() + "/bin:" + pythonToolchain.Root() + "/bin:$PATH", "UV_PYTHON=" + interpreter,
		"UV_OFFLINE=1", "UV_CONFIG_FILE=" + deps + "/uv.toml", "UV_FIND_LINKS=" + environment.Dependencies,
	}
}
