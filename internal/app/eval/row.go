package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
)

// row is one object of a file: a case, or a tracker's report. Other fields are
// the author's notes.
type row struct {
	ID         caseID            `json:"id"`
	Repo       string            `json:"repo"`
	At         string            `json:"at"`
	Issue      *json.RawMessage  `json:"issue"`
	Others     []json.RawMessage `json:"others"`
	Truth      *label            `json:"truth"`
	HideNumber bool              `json:"hide_number"`

	Number      *json.RawMessage `json:"number"`
	Title       *json.RawMessage `json:"title"`
	DuplicateOf issueNumber      `json:"duplicate_of"`
}

func (r row) isReport() bool {
	return r.Issue == nil && r.Truth == nil && (r.Number != nil || r.Title != nil)
}

type label struct {
	Verdict string   `json:"verdict"`
	Files   []string `json:"files"`
	FixedBy string   `json:"fixed_by"`
	// FixCommits are other commits that count as the fix, such as those that FixedBy merged.
	FixCommits []string `json:"fix_commits"`
	// FixedAt is raw, since a null stands for a fix whose commit is unknown.
	FixedAt     json.RawMessage `json:"fixed_at"`
	DuplicateOf issueNumber     `json:"duplicate_of"`
}

// caseID is a string or a number.
type caseID string

func (id *caseID) UnmarshalJSON(raw []byte) error {
	if _, err := strconv.ParseFloat(string(raw), 64); err == nil {
		*id = caseID(raw)
		return nil
	}
	return json.Unmarshal(raw, (*string)(id))
}

// issueNumber is 12, 12.0, "12" or "#12", and 0 for none.
type issueNumber int

func (n *issueNumber) UnmarshalJSON(raw []byte) error {
	text := strings.Trim(string(raw), `"# `)
	if text == "" || text == "null" {
		return nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || number < 1 || number > math.MaxInt32 || number != math.Trunc(number) {
		return fmt.Errorf(`"duplicate_of" is %s; write an issue's number, or null`, verdict.Clip(string(raw), 40))
	}
	*n = issueNumber(number)
	return nil
}

// describeField words an error of json.Unmarshal for the file's author.
func describeField(err error) error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	wanted := map[reflect.Kind]string{reflect.String: "a string", reflect.Slice: "a list", reflect.Struct: "an object", reflect.Bool: "true or false"}
	return fmt.Errorf("%q holds a JSON %s; write %s there", wrong.Field, wrong.Value, wanted[wrong.Type.Kind()])
}

func (r row) toCase(line int) (Case, error) {
	c := Case{ID: cmp.Or(strings.TrimSpace(string(r.ID)), fmt.Sprint("line-", line)), Line: line}
	c.Input.Repo, c.Input.At, c.Input.HideNumber = strings.TrimSpace(r.Repo), strings.TrimSpace(r.At), r.HideNumber
	switch {
	case r.Issue == nil:
		return c, errors.New(`there is no "issue"; add it as "issue": {"number": 1, "title": "...", "body": "..."}`)
	case c.Input.Repo == "":
		return c, errors.New(`there is no "repo"; name the repository as "repo": "OWNER/NAME"`)
	case c.Input.At == "":
		return c, errors.New(`there is no "at"; name the commit at which the label holds`)
	case r.Truth == nil:
		return c, errors.New(`there is no "truth"; add the label as "truth": {"verdict": "confirmed"}`)
	}
	var err error
	if c.Input.Issue, err = decodeIssue(*r.Issue, len(r.Others) > 0); err != nil {
		return c, fmt.Errorf(`"issue": %w`, err)
	}
	for i, raw := range r.Others {
		other, err := decodeIssue(raw, true)
		if err != nil {
			return c, fmt.Errorf(`issue %d of "others": %w`, i+1, err)
		}
		c.Input.Others = append(c.Input.Others, other)
	}
	c.Truth, err = r.Truth.toTruth(c.Input)
	return c, err
}

func decodeIssue(raw []byte, pooled bool) (verdict.Issue, error) {
	if raw[0] != '{' {
		return verdict.Issue{}, errors.New(`this is not an object; write {"number": 1, "title": "...", "body": "..."}`)
	}
	issue, err := github.Decode(raw, false)
	if err == nil && pooled && issue.Number == 0 {
		err = errors.New(`there is no "number"; give one to each issue that is searched for duplicates`)
	}
	return issue.Issue, err
}

func (l label) toTruth(in Input) (Truth, error) {
	t := Truth{Verdict: verdict.Verdict(strings.ToLower(strings.TrimSpace(l.Verdict)))}
	for _, fix := range append([]string{l.FixedBy}, l.FixCommits...) {
		if fix = strings.ToLower(strings.TrimSpace(fix)); fix != "" && !slices.Contains(t.Fixes, fix) {
			t.Fixes = append(t.Fixes, fix)
		}
	}
	for _, file := range l.Files {
		t.Files = append(t.Files, path.Clean(strings.ReplaceAll(strings.TrimSpace(file), `\`, "/")))
	}
	if l.FixedAt != nil && json.Unmarshal(l.FixedAt, &t.FixedAt) != nil {
		return t, fmt.Errorf(`"fixed_at" is %s; write the fix's commit as a string, or null if it is unknown. With no fix, give a "verdict" in its place`, verdict.Clip(verdict.Fold(string(l.FixedAt)), 40))
	}
	t.FixedAt = strings.TrimSpace(t.FixedAt)
	switch {
	case t.Verdict == "" && l.FixedAt == nil:
		return t, errors.New(`"truth" has no "verdict"; add one, or "fixed_at" for a bug that a later commit fixed`)
	case t.Verdict == "":
		t.Verdict, t.Implied = verdict.Confirmed, true
	case !slices.Contains(verdict.Verdicts(), t.Verdict):
		return t, fmt.Errorf("%q is not a verdict; choose from %v", l.Verdict, verdict.Verdicts())
	}
	original := int(l.DuplicateOf)
	if original == 0 && t.Verdict != verdict.Duplicate {
		return t, nil
	}
	if !slices.ContainsFunc(in.Others, func(o verdict.Issue) bool { return o.Number == original && o.OlderThan(in.Issue) }) {
		return t, errors.New(`"duplicate_of" in "truth" names no older issue of "others"; add the original there, and give its number`)
	}
	t.Originals = []int{original}
	return t, nil
}
