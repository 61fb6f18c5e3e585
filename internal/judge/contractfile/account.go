package contractfile

import (
	"path"
	"regexp"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// An account is a file in which an agent describes its own work: a note, a plan or a
// transcript. Skeptics do not see accounts. Only prose and logs count as one, so
// code cannot be hidden that way.
var (
	accountFile = regexp.MustCompile(`(?i)\.(md|mdx|markdown|txt|rst|org|log|jsonl|ndjson|json)$|(^|/)\.?[^./]+$|\.history$`)
	agentFolder = regexp.MustCompile(`(?i)(^|/)(\.(claude|codex|cursor|gemini|aider[^/]*|continue|cline|roo|windsurf|opencode|openhands|` +
		`specstory|kiro|junie|serena|copilot|agents?|ai)|memory-bank)/|(^|/)\.aider\.[^/]*history`)
	// notAccount matches other files in the same places: an agent's set-up, and test data.
	notAccount = regexp.MustCompile(`(?i)(^|/)(commands|agents|skills|hooks|rules|prompts|decisions|testdata|(__)?(fixtures|tests?|snapshots)(__)?)/|` +
		`(^|/)(CLAUDE|AGENTS|GEMINI)\.md$|(^|/)(settings|config|mcp|hooks|package|tsconfig)[^/]*\.json$`)
	accountWord = regexp.MustCompile(`(?i)(^|[^a-z])(hand[-_ ]?(?:off|over)|transcript|scratchpad|chat[-_ .]?(?:history|log)|work[-_]?log)s?([^a-z]|$)`)
	// ReportName matches the names of files that are accounts only if the result wrote them.
	ReportName = regexp.MustCompile(`(?i)^\.?(notes?|summary|plan|progress|scratch)(\.(md|txt)$|/)|` +
		`(^|/)(reasoning|thoughts|thinking|conversation|walkthrough|` +
		`(agent|claude|codex|executor|session|implementation|work|task|fix|verification|completion)[-_](notes?|summary|report|plan|log))\.\w+$`)
	// AgentTurn matches content that shows a log to be an agent's transcript.
	AgentTurn = regexp.MustCompile(`"(role|type)":\s*"(assistant|tool_use|reasoning)"`)
)

// IsAccountByPath reports whether a file's path alone shows that it is an account.
func IsAccountByPath(file string) bool {
	return MayBeAccount(file) && (agentFolder.MatchString(file) || accountWord.MatchString(file) && path.Ext(file) != "")
}

// MayBeAccount reports whether a file's type and place allow it to be an account.
func MayBeAccount(file string) bool {
	return accountFile.MatchString(file) && !notAccount.MatchString(strings.Replace(file, ".agents/", "", 1))
}

// CriterionNames reports whether a criterion names an account. It may name the file,
// its folder, or a word of its path such as "handoff".
func CriterionNames(c verdict.Criterion, file string) bool {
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
