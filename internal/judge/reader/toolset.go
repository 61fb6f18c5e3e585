package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

const (
	defaultLines = 120
	maxLines     = 400
	maxLineChars = 400
	maxEntries   = 200
)

// Toolset is the tools with which a model reads a repository, and the log of what
// they showed it. It serves one conversation at a time.
type Toolset struct {
	Source cite.Source
	// MaxResultBytes limits what one call of a tool returns.
	MaxResultBytes int
	ReadLog        ReadLog
	// Withheld are the files whose names are shown, but not their content.
	Withheld []string
}

// NewToolset returns a toolset whose results fit the session's context.
func NewToolset(source cite.Source, s Session) *Toolset {
	return &Toolset{Source: source, MaxResultBytes: min(s.Context/2, 16<<10)}
}

// Tools returns the tools that read the repository's visible history.
func (t *Toolset) Tools() []Tool {
	return []Tool{
		NewTool("read", fmt.Sprintf("Read a file's lines: %d by default, %d at most.", defaultLines, maxLines), t.read),
		NewTool("search", fmt.Sprintf("Find lines with a text, case-sensitive: %d at most, %d a file.", maxMatches, maxInFile), t.search),
		NewTool("list", fmt.Sprintf("List a folder: %d names at most.", maxEntries), t.list),
		NewTool("log", fmt.Sprintf("List the newest %d commits that match. Every filter is optional.", maxCommits), t.log),
		NewTool("diff", fmt.Sprintf("Show a commit's message and changes: %d kB at most.", t.MaxResultBytes/1000), t.diff),
	}
}

type readArgs struct {
	Path string `json:"path"`
	From int    `json:"from,omitempty"`
	To   int    `json:"to,omitempty"`
	At   string `json:"at,omitempty"   jsonschema:"an older commit or tag; COMMIT^ is its parent"`
}

func (t *Toolset) read(ctx context.Context, args readArgs) (string, error) {
	commit, err := t.Source.View.Resolve(ctx, args.At)
	if err != nil {
		return "", err
	}
	path := cleanPath(args.Path)
	if t.Withholds(path) {
		return path + " is " + notShown + ".", nil
	}
	t.ReadLog.looked(commit, path, "")
	content, err := t.Source.View.Repo.File(ctx, commit, path)
	if err != nil {
		return "", err
	}
	text, first, last := excerpt(path, textfile.Decode(content), args.From, args.To, t.MaxResultBytes)
	t.ReadLog.Saw(commit, path, first, last)
	return fmt.Sprintf("%s at %s, %s", path, verdict.Short(commit), text), nil
}

type listArgs struct {
	Path string `json:"path,omitempty"`
	At   string `json:"at,omitempty"`
}

func (t *Toolset) list(ctx context.Context, args listArgs) (string, error) {
	commit, err := t.Source.View.Resolve(ctx, args.At)
	if err != nil {
		return "", err
	}
	tree, err := t.Source.View.Repo.Tree(ctx, commit)
	if err != nil {
		return "", err
	}
	dir := cleanPath(args.Path)
	t.ReadLog.looked(commit, dir, "")
	var names []string
	for _, entry := range tree.Under(dir) {
		name := strings.TrimPrefix(entry.Path, dir+"/")
		if folder, _, inside := strings.Cut(name, "/"); inside {
			name = folder + "/"
		}
		names = append(names, name)
	}
	if names = slices.Compact(names); len(names) > maxEntries {
		names = append(names[:maxEntries], fmt.Sprintf("[Cut: %d more. Search, or list a folder inside.]", len(names)-maxEntries))
	}
	if len(names) == 0 {
		return fmt.Sprintf("There is no folder %q at %s.", dir, verdict.Short(commit)), nil
	}
	return strings.Join(names, "\n"), nil
}

// IssueTool returns the tool that reads the threads of the source's issues.
func (t *Toolset) IssueTool() Tool {
	type args struct {
		Number int `json:"number"`
	}
	return NewTool("issue", fmt.Sprintf("Read an issue's state and thread: %d kB at most.", t.MaxResultBytes/1000), func(_ context.Context, a args) (string, error) {
		report, ok := t.Source.Issues[a.Number]
		if !ok {
			return fmt.Sprintf("Issue #%d is not at hand.", a.Number), nil
		}
		t.ReadLog.issues = append(t.ReadLog.issues, a.Number)
		state := cmp.Or(report.State, "unknown")
		if report.StateReason != "" {
			state += " (" + report.StateReason + ")"
		}
		thread, cut := report.Thread(t.MaxResultBytes)
		text := Data("State: " + verdict.Clip(state, 60) + "\n" + thread)
		if cut {
			text += "\n[Cut: part of this thread cannot be shown.]"
		}
		return text, nil
	})
}

// cleanPath returns a path relative to the repository's root. The root itself is "".
func cleanPath(path string) string {
	if path = strings.Trim(strings.TrimPrefix(strings.TrimSpace(path), "./"), "/"); path == "." {
		return ""
	}
	return path
}

func cutLine(line string, limit int) string {
	if len(line) > limit {
		return strings.ToValidUTF8(line[:limit], "") + " [line cut; read it alone for more]"
	}
	return line
}

// Open shows the lines from..to of evidence that the store keeps: a file from
// outside git, or the log of a run. If from is 0, it starts near the place cited.
func (t *Toolset) Open(ctx context.Context, e verdict.Evidence, from, to int) (string, error) {
	key := storekey.File(e.SHA256)
	if e.Type == verdict.EvidenceRun {
		key = e.Log
	}
	content, err := t.Source.Stored(ctx, key)
	if errors.Is(err, store.ErrNotFound) || err == nil && store.Hash(content) != e.SHA256 {
		return "The store no longer has it.", nil
	}
	if err != nil {
		return "", err
	}
	content = textfile.Decode(content)
	if from == 0 {
		from = citedLine(content, e) - defaultLines/2
	}
	text, first, last := excerpt(e.Path, content, from, to, t.MaxResultBytes)
	t.ReadLog.Saw(e.SHA256, e.Path, first, last)
	return fmt.Sprintf("%s, %s", e, text), nil
}

func citedLine(content []byte, e verdict.Evidence) int {
	if e.Line > 0 || e.Quote == "" {
		return e.Line
	}
	return 1 + slices.IndexFunc(gitrepo.Lines(content), func(line string) bool { return strings.Contains(verdict.Fold(line), e.Quote) })
}
