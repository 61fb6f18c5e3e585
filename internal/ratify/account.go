package ratify

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/verdict"
)

// An account is a file in which an agent tells of its own work: a note, a plan or a
// transcript. Only prose and logs are taken for one, so no code can hide as one.
var (
	accountFile = regexp.MustCompile(`(?i)\.(md|mdx|markdown|txt|rst|org|log|jsonl|ndjson|json)$|(^|/)\.?[^./]+$|\.history$`)
	agentFolder = regexp.MustCompile(`(?i)(^|/)(\.(claude|codex|cursor|gemini|aider[^/]*|continue|cline|roo|windsurf|opencode|openhands|` +
		`specstory|kiro|junie|serena|copilot|agents?|ai)|memory-bank)/|(^|/)\.aider\.[^/]*history`)
	// notAccount is what a project keeps in the same places: an agent's set-up, and test data.
	notAccount = regexp.MustCompile(`(?i)(^|/)(commands|agents|skills|hooks|rules|prompts|decisions|testdata|(__)?(fixtures|tests?|snapshots)(__)?)/|` +
		`(^|/)(CLAUDE|AGENTS|GEMINI)\.md$|(^|/)(settings|config|mcp|hooks|package|tsconfig)[^/]*\.json$`)
	accountWord = regexp.MustCompile(`(?i)(^|[^a-z])(hand[-_ ]?(?:off|over)|transcript|scratchpad|chat[-_ .]?(?:history|log)|work[-_]?log)s?([^a-z]|$)`)
	// reportName is an account only if the result wrote it.
	reportName = regexp.MustCompile(`(?i)^\.?(notes?|summary|plan|progress|scratch)(\.(md|txt)$|/)|` +
		`(^|/)(reasoning|thoughts|thinking|conversation|walkthrough|` +
		`(agent|claude|codex|executor|session|implementation|work|task|fix|verification|completion)[-_](notes?|summary|report|plan|log))\.\w+$`)
	agentTurn = regexp.MustCompile(`"(role|type)":\s*"(assistant|tool_use|reasoning)"`)
)

// namedAccount reports whether a file is an account by its path alone.
func namedAccount(file string) bool {
	return mayBeAccount(file) && (agentFolder.MatchString(file) || accountWord.MatchString(file) && path.Ext(file) != "")
}

func mayBeAccount(file string) bool {
	return accountFile.MatchString(file) && !notAccount.MatchString(strings.Replace(file, ".agents/", "", 1))
}

// about reports whether a criterion names an account: by its file, by its folder, or
// by a word such as "handoff" that its path has.
func about(c verdict.Criterion, file string) bool {
	must := strings.ToLower(c.Must)
	file = strings.ToLower(file)
	if strings.Contains(must, file) || path.Ext(file) != "" && strings.Contains(must, path.Base(file)) {
		return true
	}
	for dir := path.Dir(file); dir != path.Dir(dir); dir = path.Dir(dir) {
		if strings.Contains(must, dir+"/") || strings.ContainsAny(dir, "./") && strings.Contains(must, dir) {
			return true
		}
	}
	letters := strings.NewReplacer("-", "", "_", "", " ", "", ".", "")
	word := accountWord.FindStringSubmatch(file)
	return word != nil && strings.Contains(letters.Replace(must), letters.Replace(word[2]))
}

// accounts lists the accounts in the work and among the exhibits. An issue's verdict
// has none, since its executor wrote nothing in the repository.
func (s Skeptic) accounts(ctx context.Context) ([]string, error) {
	if s.Work.Base == "" && len(s.Source.Issues) > 0 {
		return nil, nil
	}
	var candidates []Exhibit
	for _, entry := range s.Source.View.Tree.Entries {
		candidates = append(candidates, Exhibit{Evidence: verdict.Evidence{Commit: s.Source.View.Head.Hash, Path: entry.Path}})
	}
	var accounts []string
	for _, e := range append(candidates, s.Exhibits...) {
		is, err := s.isAccount(ctx, e)
		if err != nil {
			return nil, err
		}
		if is {
			accounts = append(accounts, e.Path)
		}
	}
	return accounts, nil
}

func (s Skeptic) isAccount(ctx context.Context, e Exhibit) (bool, error) {
	if !mayBeAccount(e.Path) || !e.Stored() && s.Work.fromBase(e.Path) {
		return false, nil
	}
	written := e.Stored() || slices.Contains(s.Work.Changed, e.Path)
	switch {
	case namedAccount(e.Path):
		return true, nil
	case reportName.MatchString(e.Path):
		return written || len(s.Work.Changed) == 0, nil
	case !written || !e.Stored() && !slices.Contains([]string{".jsonl", ".ndjson", ".log"}, path.Ext(e.Path)):
		return false, nil
	}
	content, err := e.content(ctx, s.Source)
	if gitrepo.Unreadable(err) || errors.Is(err, gitrepo.ErrNotFound) {
		return false, nil // then no tool shows it either
	}
	return agentTurn.Match(content), err
}

// hearing is criteria that are judged in one conversation, and the accounts kept from it.
type hearing struct {
	criteria []verdict.Criterion
	withheld []string
}

// hearings keeps a criterion that is about an account apart from the others, so
// that what it may read cannot sway them.
func hearings(criteria []verdict.Criterion, accounts []string) []hearing {
	var all []hearing
	for _, c := range criteria {
		withheld := slices.DeleteFunc(slices.Clone(accounts), func(file string) bool { return about(c, file) })
		i := slices.IndexFunc(all, func(h hearing) bool { return len(h.criteria) < criteriaAtOnce && slices.Equal(h.withheld, withheld) })
		if i < 0 {
			i, all = len(all), append(all, hearing{withheld: withheld})
		}
		all[i].criteria = append(all[i].criteria, c)
	}
	return all
}
