// Package harness reads the files with which a repository configures coding agents: its
// hooks, skills and rules. It also knows what Claude Code sends a hook, and what it makes
// of the answer. It runs nothing.
package harness

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

const (
	settingsFile = ".claude/settings.json"
	manifestFile = ".claude-plugin/plugin.json"
	maxFileBytes = 1 << 20
	maxHooks     = 200
)

// notOwn matches a path that is copied in, or is a test's data.
var notOwn = regexp.MustCompile(`(^|/)(vendor|node_modules|testdata|_*fixtures_*)/`)

// Files is the tree of one commit.
type Files struct {
	Repo *gitrepo.Repo
	*gitrepo.Tree
}

// Of returns the files of a view's commit.
func Of(view *gitrepo.View) Files { return Files{view.Repo, view.Tree} }

// Read returns a file's text, or "" if there is no such regular file.
func (f Files) Read(ctx context.Context, name string) (string, error) {
	text, err := f.Repo.Text(ctx, f.Tree, name, maxFileBytes)
	return strings.TrimPrefix(text, "\uFEFF"), err
}

func (f Files) regular(name string) bool {
	entry, ok := f.Lookup(name)
	return ok && entry.Regular()
}

type settings struct {
	Hooks    map[string][]group `json:"hooks"`
	Env      map[string]string  `json:"env"`
	Disabled bool               `json:"disableAllHooks"`
}

type group struct {
	Matcher string `json:"matcher"`
	Hooks   []struct {
		Type    string   `json:"type"`
		Command string   `json:"command"`
		Args    []string `json:"args"`
		If      string   `json:"if"`
		Timeout float64  `json:"timeout"`
		Async   bool     `json:"async"`
	} `json:"hooks"`
}

// Hooks returns the commands that the project's settings and its plugins register. It leaves
// out those with an "if", since only the agent can tell when they start. A file that is not
// JSON registers none, as for the agent.
func (f Files) Hooks(ctx context.Context) ([]verdict.Hook, error) {
	text, err := f.Read(ctx, settingsFile)
	if err != nil {
		return nil, err
	}
	hooks := f.registered(text, verdict.Hook{File: settingsFile})
	for _, root := range f.plugins() {
		more, err := f.pluginHooks(ctx, root)
		if err != nil {
			return nil, err
		}
		hooks = append(hooks, more...)
	}
	return hooks[:min(len(hooks), maxHooks)], nil
}

// plugins returns the folders that have a plugin's manifest or its usual hook file.
func (f Files) plugins() (roots []string) {
	for _, entry := range f.Entries {
		marks := strings.HasSuffix("/"+entry.Path, "/"+manifestFile) || strings.HasSuffix("/"+entry.Path, "/hooks/hooks.json")
		if root := path.Dir(path.Dir(entry.Path)); marks && !notOwn.MatchString(entry.Path) && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

func (f Files) pluginHooks(ctx context.Context, root string) ([]verdict.Hook, error) {
	name := path.Join(root, manifestFile)
	text, err := f.Read(ctx, name)
	if err != nil {
		return nil, err
	}
	// The manifest's "hooks" is a path, a list of paths, or the hooks themselves.
	var manifest struct {
		Hooks json.RawMessage `json:"hooks"`
	}
	var one string
	var several []string
	_ = json.Unmarshal([]byte(text), &manifest)
	_, _ = json.Unmarshal(manifest.Hooks, &one), json.Unmarshal(manifest.Hooks, &several)
	inline := verdict.Hook{File: name, Plugin: root}
	hooks := append(f.registered(text, inline), f.registered(string(manifest.Hooks), inline)...)
	var read []string
	for _, file := range append(several, one, "hooks/hooks.json") {
		if file = path.Join(root, file); slices.Contains(read, file) {
			continue
		}
		if text, err = f.Read(ctx, file); err != nil {
			return nil, err
		}
		read, hooks = append(read, file), append(hooks, f.registered(text, verdict.Hook{File: file, Plugin: root})...)
	}
	return hooks, nil
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// registered returns the hooks of one file, each a copy of like with its own fields set.
func (f Files) registered(text string, like verdict.Hook) (hooks []verdict.Hook) {
	var s settings
	if _ = json.Unmarshal([]byte(text), &s); s.Disabled { // a value of the wrong type spoils only itself
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if variableName.MatchString(name) {
			like.Env = append(like.Env, name+"="+s.Env[name])
		}
	}
	for _, event := range slices.Sorted(maps.Keys(s.Hooks)) {
		for _, g := range s.Hooks[event] {
			for _, given := range g.Hooks {
				if given.Type != "command" || given.Command == "" || given.If != "" {
					continue
				}
				h := like
				h.Event, h.Command, h.Args, h.Timeout, h.Async = event, given.Command, given.Args, int(given.Timeout), given.Async
				if named := f.namedBy(h); len(named) > 0 {
					h.Script = named[0]
				}
				i := slices.IndexFunc(hooks, func(other verdict.Hook) bool { return sameCommand(h, other) })
				if i < 0 {
					i, hooks = len(hooks), append(hooks, h)
				}
				hooks[i].Matchers = append(hooks[i].Matchers, g.Matcher)
			}
		}
	}
	return hooks
}

func sameCommand(a, b verdict.Hook) bool {
	return a.Event == b.Event && a.Plugin == b.Plugin && a.Command == b.Command && slices.Equal(a.Args, b.Args)
}

// Counterpart finds a hook of another commit among hooks, by its command or else by its script.
func Counterpart(hooks []verdict.Hook, h verdict.Hook) (verdict.Hook, bool) {
	i := slices.IndexFunc(hooks, func(other verdict.Hook) bool { return sameCommand(h, other) })
	if i < 0 && h.Script != "" {
		i = slices.IndexFunc(hooks, func(other verdict.Hook) bool { return other.Event == h.Event && other.Script == h.Script })
	}
	if i < 0 {
		return verdict.Hook{}, false
	}
	return hooks[i], true
}

var (
	pluginRoot  = regexp.MustCompile(`\$\{?CLAUDE_PLUGIN_ROOT(:-[^}]*)?\}?`)
	projectRoot = regexp.MustCompile(`\$\{?(CLAUDE_PROJECT_DIR|PWD)(:-[^}]*)?\}?|\$\(git rev-parse --show-toplevel\)`)
	shellWord   = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s;&|<>()"'])+`)
)

// namedBy returns the files of the tree that a hook's command names.
func (f Files) namedBy(h verdict.Hook) (files []string) {
	local := func(text string) string {
		return projectRoot.ReplaceAllLiteralString(pluginRoot.ReplaceAllLiteralString(text, h.Plugin), ".")
	}
	for _, word := range append(shellWord.FindAllString(local(h.Command), -1), h.Args...) {
		if name := path.Clean(strings.NewReplacer(`"`, "", "'", "").Replace(local(word))); f.regular(name) && !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	return files
}

// Source is one file of a hook.
type Source struct{ Path, Text string }

// maxSources bounds the files that count as one hook's.
const maxSources = 100

// Sources returns the files that a hook's command names, and then those in the folder of its
// script that any of them names.
func (f Files) Sources(ctx context.Context, h verdict.Hook) (sources []Source, err error) {
	var beside []gitrepo.Entry
	if dir := path.Dir(h.Script); dir != "." {
		beside = f.Under(dir)
	} else if h.Script != "" {
		beside = subset.Of(f.Entries, func(e gitrepo.Entry) bool { return !strings.Contains(e.Path, "/") })
	}
	names := f.namedBy(h)
	for i := 0; i < min(len(names), maxSources); i++ {
		text, err := f.Read(ctx, names[i])
		if err != nil {
			return nil, err
		}
		sources = append(sources, Source{names[i], text})
		for _, entry := range beside {
			if hasWord(text, stem(entry.Path)) && !slices.Contains(names, entry.Path) {
				names = append(names, entry.Path)
			}
		}
	}
	return sources, nil
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
