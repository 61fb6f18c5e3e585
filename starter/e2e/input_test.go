package e2e

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

// asUTF16 is text as PowerShell redirects it to a file.
func asUTF16(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"))) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return string(data)
}

func TestInputAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	const (
		body = `"On v1.0.0 – “naïvely” – stats.go:9 has:\n\n` + "```go\\nreturn total / len(xs)\\n```" + `"`
		gh   = `{"number": 7, "title": "Mean panics", "state": "OPEN", "author": {"login": "ann"}, "labels": [], "comments": [],
			"createdAt": "2024-01-01T18:00:00Z",
			"body": ` + body + "}\n"
		rest = `{"number": 7, "title": "Mean panics", "state": "open", "state_reason": null, "user": {"login": "ann"}, "labels": null,
			"comments": 0, "closed_at": null, "milestone": null, "created_at": "2024-01-01T18:00:00Z", "body": ` + body + "}"
	)
	w := newWorld(t)
	w.commitMean()
	clean := w.run("issue", "--from", w.file("issue.json", gh), "--json").exits(0)
	require.NotEmpty(t, clean.record().Citations())

	// The run's id holds a digest of the issue, so equal output means an equal reading.
	for name, saved := range map[string]string{
		"a byte-order mark": "\uFEFF" + gh,
		"UTF-16":            asUTF16(gh),
		"CRLF":              strings.ReplaceAll(gh, "\n", "\r\n"),
		"CRLF in the body":  strings.ReplaceAll(gh, `\n`, `\r\n`),
		"a list of one":     "[" + gh + "]",
		"REST with nulls":   rest,
	} {
		require.Equal(t, clean.stdout, w.run("issue", "--from", w.file("issue.json", saved), "--json").exits(0).stdout, name)
	}
	piped := w.command("issue", "7", "--from", "-", "--json")
	piped.Stdin = strings.NewReader(asUTF16(rest))
	require.Equal(t, clean.stdout, startProcess(t, piped).wait().exits(0).stdout)
}

func TestBrokenInputNamesTheFileThePlaceAndTheCause(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	good := w.meanCommand()
	from := func(content string) []string { return []string{"issue", "--from", w.file("saved.json", content)} }
	config := func(content string) []string { return append(good[:3:3], "--config", w.file("mine.yaml", content)) }

	for want, args := range map[string][]string{
		`saved.json:3: .*invalid JSON`:               from("{\n\"number\": 7,\n\"title\" \"Mean panics\"\n}"),
		`saved.json:2: .*cut short`:                  from(meanIssue[:len(meanIssue)-20]),
		`saved.json:2: item 1: .*title`:              from("[\n{\"number\": 1}, {\"number\": 2}]"),
		`saved.json:1: .*error from GitHub`:          from(`{"message": "Not Found", "documentation_url": "https://docs.github.com", "status": "404"}`),
		`saved.json is empty`:                        from(""),
		`saved.json holds 2 issues; give the number`: from(meanWithOriginal),
		`saved.json holds no issue #8`:               append(from(meanIssue), "8"),
		`missing.json: no such file`:                 {"issue", "--from", "missing.json"},
		`mine.yaml:2: unknown key "max_token"`:       config("decisions: [docs]\nmax_token: 5\n"),
		`mine.yaml:2: .*critical.*unknown key`:       config("critical:\n  cash:\n    labels: [billing]\n"),
		`mine.yaml:1: "max_tokens" must`:             config("max_tokens: plenty\n"),
		`mine.yaml:2: `:                              config("decisions:\n\t- docs\n"),
		`"v9" is not a commit`:                       append(good[:3:3], "--at", "v9"),
		`"seven" is not an issue`:                    {"issue", "seven"},
		`no remote on GitHub`:                        {"issue", "7"},
	} {
		out := w.run(args...).exits(2)
		require.Regexp(t, want, out.stderr)
		require.Empty(t, out.stdout)
	}

	w.repo.Commit("Add a config", gittest.Files{".skeptic.yaml": "\uFEFFdecisions: [docs]\r\n\r\ncritcal: {}\r\n"})
	require.Contains(t, w.run(good...).exits(2).stderr, `.skeptic.yaml:3: unknown key "critcal"`)
}

func TestTheRepositoryIsLeftAsItWas(t *testing.T) {
	t.Parallel()
	everyTool := modeltest.Call("diff", obj{"commit": "HEAD"}).And("log", obj{"path": "stats.go", "text": "total"}).And("search", obj{"text": "len(xs)"})
	w, server := newWorld(t).withModel("curious", byJob(map[string]behaviour{"decisions": faultsFirst(everyTool)}))
	w.repo.Write(gittest.Files{".gitattributes": "* diff=trap filter=trap\n"})
	command := w.meanCommand("--json")
	w.repo.Commit("Explain Mean", gittest.Files{"stats.go": meanBroken + "\n// It rounds down.\n"})
	w.repo.Write(gittest.Files{"staged.txt": "staged\n"})
	w.repo.Git("add", "staged.txt")
	w.repo.Write(gittest.Files{"stats.go": meanFixed, "untracked.txt": "untracked\n"})

	// Whichever of these git runs, it leaves a file in the repository.
	trap := filepath.Join(t.TempDir(), "post-index-change")
	require.NoError(t, os.WriteFile(trap, fmt.Appendf(nil, "#!/bin/sh\ntouch '%s/sprung'\n", w.repo.Dir), 0o700))
	for _, key := range []string{"core.fsmonitor", "core.pager", "diff.external", "diff.trap.textconv", "diff.trap.command", "filter.trap.smudge", "filter.trap.clean", "gpg.program"} {
		w.repo.Git("config", key, trap)
	}
	for key, value := range map[string]string{
		"core.hooksPath": filepath.Dir(trap), "log.showSignature": "true", "gc.auto": "1", "color.ui": "always",
		"grep.patternType": "perl", "grep.column": "true", "diff.noprefix": "true", "format.pretty": "oneline", "i18n.logOutputEncoding": "UTF-16",
	} {
		w.repo.Git("config", key, value)
	}
	before := filesUnder(t, w.repo.Dir)

	record := w.run(command...).exits(0).record()

	require.Equal(t, verdict.Confirmed, record.Verdict, "the commit is read, not the work tree")
	require.Equal(t, "Explain Mean", record.Commits[0].Subject)
	seen := string(requestsOf(server, "decisions")[1].Body)
	found := `== stats.go\n6|\tfor _, x := range xs {\n7|\t\ttotal += x\n8|\t}\n9|\treturn total / len(xs)`
	for _, result := range []string{"+12|// It rounds down.", "2024-01-01 Add Mean", found} {
		require.Contains(t, seen, result)
	}
	require.Equal(t, before, filesUnder(t, w.repo.Dir))
}

func TestAHomeWithOddCharacters(t *testing.T) {
	t.Parallel()
	const odd = "my state? 100% #1 %41"
	parent := t.TempDir()
	w, server := newWorld(t).with("SKEPTIC_HOME="+filepath.Join(parent, odd)).withModel("careful", honest)
	command := w.meanCommand("--json")

	record := w.run(command...).exits(0).record()

	require.Equal(t, verdict.Confirmed, record.Verdict)
	require.Equal(t, record.Run, w.theRun().ID)
	require.Equal(t, record, w.run(command...).exits(0).record())
	require.Len(t, server.Requests(), record.Usage.ModelCalls)
	entries, err := os.ReadDir(parent)
	require.NoError(t, err)
	require.Len(t, entries, 1, "nothing is written beside it")
}
