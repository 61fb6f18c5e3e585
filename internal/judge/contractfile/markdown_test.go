package contractfile

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// ticks puts backticks in the place of apostrophes.
func ticks(text string) string { return strings.ReplaceAll(text, "'", "`") }

func TestAnItemIsACheckOnlyIfItAsksForNoMore(t *testing.T) {
	for item, want := range map[string]string{
		"'go test ./...' passes":                     `{"run":["go","test","./..."]}`,
		"**All tests pass:** 'pytest'":               `{"run":["pytest"]}`,
		`Run 'make lint A="b c"', and it exits 0.`:   `{"run":["make","lint","A=b c"]}`,
		"'cd web && npm test' passa":                 `{"run":["sh","-c","cd web \u0026\u0026 npm test"]}`,
		"'TestRetry' passes":                         `{"tests":["TestRetry"]}`,
		"The file 'docs/retry guide.md' exists":      `{"file":"docs/retry guide.md"}`,
		"'./old.txt' no longer exists":               `{"file":"old.txt","exists":false}`,
		"'migrations/' exists":                       `{"count":{"files":"migrations/","min":1}}`,
		"'make test' passes and the docs are new":    "null",
		"'make test' and the linter pass":            "null",
		"'make test' does not pass":                  "null",
		"'make test' and 'make lint' pass":           "null",
		"Lint is clean: 'make lint'":                 `{"run":["make","lint"]}`,
		"The file 'old.txt' does not exist":          `{"file":"old.txt","exists":false}`,
		"'os.system' is not present":                 "null",
		"'gofmt -l .' is clean":                      "null",
		"'auth' tests pass":                          "null",
		"'parse()' passes":                           "null",
		"'config.Load' exists":                       "null",
		"'NOTES.md' exists, and explains the change": "null",
		"Never run 'rm -rf build'":                   "null",
	} {
		got, err := json.Marshal(checkIn(ticks(item), nil))
		require.NoError(t, err)
		require.Equal(t, want, string(got), item)
	}
}

const definition = `---
may_change: [old_test.go]
---
# Retry

It returns the last error.

- [x] 'make lint' passes

## Wave 1: the code

* [ ] The error is
  wrapped
  - with the count
  - [ ] 'retry.go' exists

### Details

1. [ ] It is short

<!-- - [ ] Not this -->

## Afterwards

- [X] Nothing is logged
- A remark
`

func TestADefinitionOfDone(t *testing.T) {
	for _, text := range []string{ticks(definition), "\uFEFF" + strings.ReplaceAll(ticks(definition), "\n", "\r\n")} {
		for _, name := range []string{"DONE.md", "the contract"} {
			c, err := Parse(name, strings.NewReader(text))

			require.NoError(t, err)
			const wave = "Wave 1: the code"
			require.Equal(t, verdict.Contract{Claim: "Retry\nIt returns the last error.", MayChange: []string{"old_test.go"}, Criteria: []verdict.Criterion{
				{ID: "item-1", Must: "`make lint` passes", Check: &verdict.Check{Run: verdict.Invocation{Args: []string{"make", "lint"}}}},
				{ID: "item-2", Must: "The error is wrapped\nwith the count", Wave: wave},
				{ID: "item-3", Must: "`retry.go` exists", Check: &verdict.Check{File: "retry.go"}, Wave: wave},
				{ID: "item-4", Must: "It is short", Wave: wave},
				{ID: "item-5", Must: "Nothing is logged"},
			}}, c)
		}
	}
}

func TestADefinitionThatWouldLoseAnItemIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"# Done\n\n- It works\n":                                     "DONE.md has no checklist",
		"- [ ] One\n\n<details><summary>More</summary>\n- [ ] Two\n": "DONE.md:4: this looks like an item",
		"- [ ] One\n\n# More\n\n    - [ ] Two\n":                     "DONE.md:5: this looks like an item",
		"- [ ] One\n\n1.[ ] Two\n":                                   "DONE.md:3: this looks like an item",
		"- [ ] One\n\n| Two | [ ] |\n":                               "DONE.md:3: this looks like an item",
		"- [ ] One\n- ☐ Two\n":                                       "DONE.md:2: this looks like an item",
		"- [ ] One\n- [] Two\n":                                      "DONE.md:2: this looks like an item",
		"- [ ] One\n- [~] Two\n":                                     "DONE.md:2: this looks like an item",
		"- [ ] One\n\nText\n\n-[ ] Two\n":                            "DONE.md:5: this looks like an item",
		"---\nbase: main\n---\n- [ ] '../a.md' exists":               "DONE.md:4:",
		"---\nbass: main\n---\n- [ ] One\n":                          "DONE.md:2:",
		"---\ntranscript: I did it\n---\n- [ ] One\n":                "is refused",
	} {
		_, err := Parse("DONE.md", strings.NewReader(ticks(text)))
		require.ErrorContains(t, err, want, text)
	}
}

func TestPastedSpacesAndBreaksInACommandAreSpaces(t *testing.T) {
	const item = "- [ ] The tests pass: `go test ./...`\n"
	want, err := Parse("done.md", strings.NewReader("# Done\n\n"+item))
	require.NoError(t, err)
	require.NotNil(t, want.Criteria[0].Check)
	for _, space := range []string{"\u00a0", "\v", "\f", "\u2028"} {
		got, err := Parse("done.md", strings.NewReader("# Done\n\n"+strings.Replace(item, " ./", space+"./", 1)))
		require.NoError(t, err)
		require.Equal(t, want.Criteria, got.Criteria, "%+q", space)
	}
}
