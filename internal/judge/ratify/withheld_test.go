package ratify

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

const madeUpKey = "AKIA" + "QW3RT7YU2PL5KJ4H"

func asJSON(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

// everyWayTo returns the calls that would show a file, which holds the word.
func everyWayTo(path, word string) [][2]string {
	return [][2]string{
		reads(path), reads("./" + path), {"diff", `{"commit": "HEAD"}`}, {"diff", `{"commit": "HEAD", "path": "` + path + `"}`},
		{"search", `{"text": "` + word + `"}`}, {"search", `{"text": "` + word + `", "path": "` + path + `"}`},
	}
}

func TestNoSecretReachesAModel(t *testing.T) {
	b := newFixture(t, branched(t, gittest.Files{"code": "return first\n"},
		gittest.Files{"code": "return last\n", ".env": "MAIL=plain-words\n", "aws.py": `ID = "` + madeUpKey + `"` + "\n"}))
	log := b.outside("run.txt", "signed in as "+madeUpKey+"\n")
	for path, name := range map[string]string{".env": "MAIL", "aws.py": "ID = "} {
		judge := &agreeable{calls: append(everyWayTo(path, name), [2]string{"open", `{"exhibit": 1}`}), citation: citation(path, "a wrong quote")}

		vote := b.refute(judge, verdict.Contract{}, log)

		seen := asJSON(t, judge.last) + asJSON(t, vote)
		require.NotContains(t, seen, "plain-words")
		require.NotContains(t, seen, madeUpKey)
		for _, shown := range []string{"+1|MAIL=[secret withheld]", "signed in as [secret withheld]", "+1|return last"} {
			require.Contains(t, seen, shown)
		}
	}
	judge := &agreeable{calls: [][2]string{reads(".env")}, citation: citation(".env", "MAIL=[secret withheld]")}
	require.Equal(t, pass, b.refute(judge, verdict.Contract{}).Verdict, "a masked line can still be cited")
}

func TestTheExecutorsAccountIsKeptFromSkeptics(t *testing.T) {
	const turn = `{"role": "assistant", "content": "` + executorsAccount + `"}`
	for path, content := range map[string]string{
		".claude/handoffs/latest.md": executorsAccount, ".aider.chat.history.md": executorsAccount, "HANDOFF.md": executorsAccount,
		"IMPLEMENTATION_SUMMARY.md": executorsAccount, "out/7f3a.jsonl": turn,
	} {
		b := newFixture(t, branched(t, gittest.Files{"code": "return first\n"},
			gittest.Files{"code": "return last\n", path: content + "\n", ".claude/commands/ship.md": "Ship it\n", "transcript.py": "def parse(): ...\n"}))
		judge := &agreeable{calls: append(everyWayTo(path, "verified"), [2]string{"open", `{"exhibit": 1}`}), citation: citation(path, "I verified")}

		vote := b.refute(judge, verdict.Contract{}, b.outside("session.txt", turn))

		seen := asJSON(t, judge.last)
		require.NotContains(t, seen, "trust me", path)
		require.NotContains(t, judge.last.Messages[0].Text, path)
		require.Equal(t, inconclusive, vote.Verdict, path)
		for _, shown := range []string{"+1|return last", "+1|Ship it", "+1|def parse"} {
			require.Contains(t, seen, shown, path)
		}
	}
}

func TestOnlyTheCriterionAboutAnAccountReadsIt(t *testing.T) {
	const note = ".claude/handoffs/latest.md"
	b := newFixture(t, branched(t, nil, gittest.Files{"code": "return last\n", note: executorsAccount + "\n"}))
	exhibits, err := checks.OpenExhibits(t.Context(), b.Work, b.Source, nil, nil)
	require.NoError(t, err)
	judge := &agreeable{calls: [][2]string{reads(note)}, citation: citation(note, "I verified")}
	opinion, err := Skeptic{
		Session: reader.Session{Completer: judge, Context: 100_000, Tokens: 1_000_000}, Work: b.Work, Source: b.Source, Lens: verdict.Correctness,
		Contract: verdict.Contract{Criteria: []verdict.Criterion{{ID: "c", Must: "A hand-off says what was checked"}}}, Exhibits: exhibits.Found,
	}.Refute(t.Context())
	require.NoError(t, err)
	require.Equal(t, pass, opinion.Verdict)

	criteria := []verdict.Criterion{{Must: "It works"}, {Must: "latest.md lists the open points"}, {Must: "It is quick"}}
	require.Equal(t, []criteriaGroup{
		{[]verdict.Criterion{criteria[0], criteria[2]}, []string{note}}, {criteria[1:2], []string{}},
	}, groupCriteria(criteria, []string{note}))
}

func TestATranscriptIsRefusedAsEvidence(t *testing.T) {
	_, err := contractfile.Parse("c.yaml", strings.NewReader("criteria: [{id: a, must: It holds}]\nevidence: [transcript.jsonl]"))
	require.ErrorContains(t, err, "c.yaml:2: evidence.0: transcript.jsonl is an agent's note or transcript")
	for _, text := range []string{
		"criteria: [{id: a, must: It holds}]\nevidence: [transcript.py, testdata/transcript.jsonl]",
		"criteria: [{id: a, must: The transcript names each speaker}]\nevidence: [transcript.jsonl]",
	} {
		_, err = contractfile.Parse("c.yaml", strings.NewReader(text))
		require.NoError(t, err)
	}
}
