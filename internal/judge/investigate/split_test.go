package investigate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func splitter(t *testing.T, body string) func(*script) protocol.Table {
	repo := gittest.New(t)
	repo.Commit("Add Mean", mean(unguarded))
	v := investigator(t, repo, "HEAD", report(body), nil)
	return func(s *script) protocol.Table {
		table, err := asking(v, s).SplitTable(t.Context(), symptom)
		require.NoError(t, err)
		return table
	}
}

func splitInto(claims ...obj) *script {
	return say(answer(obj{"type": "bug", "core_symptom": "Mean is slow.", "claims": claims}))
}

func core(text string) obj { return obj{"text": text, "kind": "runtime", "core": true} }

func TestSplitTakesOnlyTheReportersWords(t *testing.T) {
	t.Parallel()
	split := splitter(t, "Mean does not return an error. Median is wrong too.\n\n<!-- Mean is slow on long lists -->")

	honest := split(splitInto(core("Mean does not return an error")))
	require.Equal(t, "Mean does not return an error", honest.Claims[0].Text)
	require.Empty(t, honest.Claims[0].Result)
	require.False(t, honest.SymptomDropped)

	for name, claim := range map[string]obj{
		"invented":             core("Mean overflows on large values"),
		"reworded":             core("Mean returns no error"),
		"with its negation":    core("Mean does return an error"),
		"out of order":         core("Median … does not return an error"),
		"from hidden content":  core("Mean is slow on long lists"),
		"empty":                core(""),
		"of an invented kind":  {"text": symptom, "kind": "opinion", "core": true},
		"a fix posing as core": {"text": symptom, "kind": "fix", "core": true},
	} {
		t.Run(name, func(t *testing.T) {
			table := split(splitInto(claim))
			require.Equal(t, symptom, table.CoreSymptom)
			require.Equal(t, symptom, table.Claims[0].Text)
			require.True(t, table.Claims[0].Core)
			requireUnproven(t, table.Claims[0])
		})
	}

	t.Run("a second symptom that is dropped bars a dismissal", func(t *testing.T) {
		table := split(splitInto(core(symptom), obj{"text": "The median is off", "kind": "runtime", "symptom": true}))
		require.Len(t, table.Claims, 1)
		require.True(t, table.SymptomDropped)
	})
	t.Run("a request with no core has no row", func(t *testing.T) {
		table := split(say(answer(obj{"type": "feature", "type_words": "does not return an error"})))
		require.Equal(t, verdict.Feature, table.Type)
		require.Empty(t, table.Claims)
	})
	t.Run("a request's core is checked like any other", func(t *testing.T) {
		table := split(say(answer(obj{"type": "feature", "type_words": "return an error", "claims": []obj{core("return an error")}})))
		require.Equal(t, verdict.Feature, table.Type)
		require.Len(t, table.Open(), 1)
		require.True(t, table.Claims[0].Core)
	})
	t.Run("a request that alleges a failure is a bug", func(t *testing.T) {
		table := split(say(answer(obj{"type": "feature", "type_words": "return an error", "claims": []obj{
			core("return an error"), {"text": symptom, "kind": "runtime", "symptom": true, "failure": true},
		}})))
		require.Equal(t, verdict.Bug, table.Type)
	})
	t.Run("a type needs the reporter's words", func(t *testing.T) {
		table := split(say(answer(obj{"type": "question", "type_words": "How do I use Mean?", "claims": []obj{core(symptom)}})))
		require.Equal(t, verdict.Bug, table.Type)
	})
	t.Run("a broken answer leaves the title unproven", func(t *testing.T) {
		table := split(say(answer(`{"claims": [`)))
		require.Len(t, table.Claims, 1)
		requireUnproven(t, table.Claims[0])
		require.Contains(t, table.Claims[0].How, "malformed")
	})
}

func TestSplitCountsClaimsPastTheLimit(t *testing.T) {
	t.Parallel()
	var body strings.Builder
	var claims []obj
	for i := range verdict.MaxClaims + 4 {
		text := fmt.Sprintf("Input %d gives a wrong result.", i)
		body.WriteString(text + "\n")
		claims = append(claims, obj{"text": text, "kind": "runtime", "symptom": true})
	}

	table := splitter(t, body.String())(splitInto(append(claims, core(symptom))...))

	require.Len(t, table.Claims, verdict.MaxClaims)
	require.True(t, table.Claims[0].Core)
	require.Equal(t, 5, table.Unchecked)
	require.True(t, table.SymptomDropped)
}

func rowsOf(t *testing.T, repo *gittest.Repo, body string, said obj) investigate.Rows {
	t.Helper()
	said["type"], said["claims"] = "bug", []obj{core(symptom)}
	s := say(answer(said))
	rows, err := investigator(t, repo, "HEAD", report(body), s).Rows(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, s.requests, 1)
	return rows
}

func TestTheModelsSignRaisesTheDomainAndItsSilenceLowersNothing(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit("Add Mean", mean(unguarded))
	const plain, stray = "Customers pay twice as much.", "I saw it while reading the billing tutorial."
	for name, c := range map[string]struct {
		body, domain, words string
		want                verdict.Domain
		by                  string
	}{
		"a sign in the thread":    {plain, "money", "pay twice as much", verdict.Money, "pay twice as much"},
		"an invented sign":        {plain, "money", "the bank lost money", verdict.Ordinary, ""},
		"an invented domain":      {stray, "tiny", "the billing tutorial", verdict.Money, "billing"},
		"silence":                 {stray, "ordinary", "", verdict.Money, "billing"},
		"other words":             {stray, "ordinary", "I saw it while", verdict.Money, "billing"},
		"a stray word, explained": {stray, "ordinary", "the billing tutorial", verdict.Ordinary, ""},
	} {
		raised := rowsOf(t, repo, c.body, obj{"domain": c.domain, "domain_words": c.words}).Raised
		require.Equal(t, c.want, raised.Domain, name)
		require.Contains(t, raised.By, c.by, name)
	}
}

func TestRowsFollowTheModelsBaseline(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	for _, tag := range []string{"v1.0.0", "v1.1.0"} {
		repo.Commit(tag, mean(unguarded+" // "+tag))
		repo.Git("tag", tag)
	}

	rows := rowsOf(t, repo, "Es stürzt mit v1.0.0 ab. Das ist ab v1.1.0 behoben.", obj{"versions": []obj{
		{"version": "v1.1.0", "role": "fixed-in", "words": "Das ist ab v1.1.0 behoben"},
	}})

	require.Equal(t, "v1.0.0", rows.Baseline.Tag)
	require.Equal(t, "v1.1.0", rows.Baseline.FixedIn[0].Name)
	for _, row := range rows.Table.Claims {
		require.NotEqual(t, "v1.1.0", row.Text)
	}
}

func TestWithNoModelOnlyAStatementRaisesTheDomain(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit("Add Mean", mean(unguarded))
	for want, bodies := range map[verdict.Domain][]string{
		verdict.Ordinary: {
			"- [x] This is not a security vulnerability", "- [ ] This affects billing", "- [x] I have read the security policy",
			"### Deployment method\n\nDocker", "**Is this a security issue?**\n\nNo.", "Not a security problem, just odd.",
			"I don't think it's a security issue.", "There is no security impact.", "It logs to /home/deploy/app.log, as SECURITY.md says.",
		},
		verdict.Security: {
			"- [x] This is a security vulnerability", "It is not a crash but a security hole.", "There is no security check on the path.",
			"```\nERROR: AddressSanitizer: heap-buffer-overflow\n```", "- [x] This is not a security issue\n\nIt allows path traversal.",
		},
		verdict.Money: {"It does not create an invoice.", "The order is not refunded."},
	} {
		for _, body := range bodies {
			v := investigator(t, repo, "HEAD", report(body), nil)
			v.Session.Model = ""
			rows, err := v.Rows(t.Context(), nil)
			require.NoError(t, err)
			assert.Equal(t, want, rows.Raised.Domain, body)
		}
	}
}
