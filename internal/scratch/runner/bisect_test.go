package runner_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// history is a repository in which files say how each commit behaves.
type history struct {
	*gittest.Repo
	t *testing.T
}

func newHistory(t *testing.T) history {
	s := history{gittest.New(t), t}
	s.Commit("start", gittest.Files{"go.mod": goMod, "state": string(protocol.Passed)})
	return s
}

func (s history) become(outcome protocol.AttemptOutcome) string {
	return s.Commit(string(outcome), gittest.Files{"state": string(outcome)})
}

func (s history) addCommits(commits int) (last string) {
	for range commits {
		last = s.Commit("other work", gittest.Files{fmt.Sprint(s.Now.Unix()): ""})
	}
	return last
}

func (s history) attempt(commit string) protocol.Attempt {
	return protocol.Attempt{Commit: commit, Outcome: protocol.AttemptOutcome(s.Git("show", commit+":state"))}
}

func (s history) bisect(control string) protocol.NextAttempt {
	p := project(s.Repo)
	plan, err := p.Plan(s.t.Context(), runner.Request{Kind: verdict.PlanBuild}, scope(s.Git("rev-parse", "HEAD"), control))
	require.NoError(s.t, err)
	_, last := drive(s.t, p, plan, s.attempt)
	return last
}

func TestBisect(t *testing.T) {
	for name, build := range map[string]func(history) (control, want string){
		"past commits that do not build": func(s history) (string, string) {
			control := s.become(protocol.FailedAsClaimed)
			s.become(protocol.DidNotBuild)
			s.addCommits(5)
			s.become(protocol.FailedAsClaimed)
			fix := s.become(protocol.Passed)
			s.addCommits(2)
			return control, fix
		},
		"past a long stretch that does not build": func(s history) (string, string) {
			control := s.become(protocol.FailedAsClaimed)
			s.addCommits(2)
			fix := s.become(protocol.Passed)
			s.addCommits(3)
			s.become(protocol.DidNotBuild)
			s.addCommits(24)
			s.become(protocol.Passed)
			s.addCommits(5)
			return control, fix
		},
		"from a release branch that was merged back": func(s history) (string, string) {
			s.Git("switch", "-qc", "release")
			control := s.become(protocol.FailedAsClaimed)
			s.addCommits(2)
			s.Git("switch", "-q", "main")
			s.addCommits(6)
			s.Git("merge", "-q", "--no-edit", "release")
			fix := s.become(protocol.Passed)
			s.addCommits(1)
			return control, fix
		},
		"to what broke it": func(s history) (string, string) {
			control := s.addCommits(1)
			s.addCommits(3)
			broke := s.become(protocol.FailedAsClaimed)
			s.addCommits(1)
			return control, broke
		},
		"into a merged branch": func(s history) (string, string) {
			control := s.become(protocol.FailedAsClaimed)
			s.Git("switch", "-qc", "side")
			s.addCommits(1)
			fix := s.become(protocol.Passed)
			s.addCommits(1)
			s.Git("switch", "-q", "main")
			s.addCommits(2)
			s.Git("merge", "-q", "--no-edit", "side")
			return control, fix
		},
		"not into a branch older than the bug": func(s history) (string, string) {
			s.Git("switch", "-qc", "side")
			s.addCommits(6)
			s.Git("switch", "-q", "main")
			control := s.become(protocol.FailedAsClaimed)
			fix := s.become(protocol.Passed)
			s.Git("merge", "-q", "--no-edit", "side")
			return control, fix
		},
		"from a release branch": func(s history) (string, string) {
			s.become(protocol.FailedAsClaimed)
			s.Git("switch", "-qc", "release")
			control := s.addCommits(1)
			s.Git("switch", "-q", "main")
			s.addCommits(1)
			return control, s.become(protocol.Passed)
		},
		"unclear when only the release branch had it": func(s history) (string, string) {
			s.Git("switch", "-qc", "release")
			control := s.become(protocol.FailedAsClaimed)
			s.Git("switch", "-q", "main")
			s.addCommits(2)
			return control, ""
		},
		"unclear behind a commit that does not build": func(s history) (string, string) {
			control := s.become(protocol.FailedAsClaimed)
			s.become(protocol.DidNotBuild)
			s.become(protocol.Passed)
			return control, ""
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newHistory(t)
			control, want := build(s)
			last := s.bisect(control)
			if want == "" {
				require.Nil(t, last.Change)
				require.NotEmpty(t, last.Unclear)
			} else {
				require.Equal(t, &verdict.Fix{Commit: want}, last.Change, last.Unclear)
			}
		})
	}
}

func TestABisectionGoesOnFromAttemptsThatItDidNotChoose(t *testing.T) {
	s := newHistory(t)
	control := s.become(protocol.FailedAsClaimed)
	before, fix := s.addCommits(1), s.become(protocol.Passed)
	after, head := s.addCommits(1), s.addCommits(8)
	p := project(s.Repo)
	plan, err := p.Plan(t.Context(), runner.Request{Kind: verdict.PlanBuild}, scope(head, control))
	require.NoError(t, err)
	var attempts []protocol.Attempt
	next := func(ran ...string) protocol.NextAttempt {
		for _, commit := range ran {
			attempts = append(attempts, s.attempt(commit))
		}
		step, err := p.Next(t.Context(), plan, attempts)
		require.NoError(t, err)
		return step
	}
	require.Equal(t, protocol.NextAttempt{Commit: fix}, next(head, control, before, after))
	require.Equal(t, protocol.NextAttempt{Change: &verdict.Fix{Commit: fix}, Before: before}, next(fix))
}

func TestTheNextControlIsTriedAndTheLikelyFixFirst(t *testing.T) {
	s := newHistory(t)
	version, day := s.addCommits(1), s.become(protocol.DidNotBuild)
	broke := s.become(protocol.FailedAsClaimed)
	wrong, parent := s.addCommits(4), s.addCommits(5)
	fix, head := s.become(protocol.Passed), s.addCommits(9)
	p := project(s.Repo)
	run := func(commit, likelyFix string) (ran []string, last protocol.NextAttempt) {
		within := scope(commit, version)
		within.NextControls, within.LikelyFix = []string{day, broke, parent}, likelyFix
		plan, err := p.Plan(t.Context(), runner.Request{Kind: verdict.PlanBuild, Expect: "the symptom shows"}, within)
		require.NoError(t, err)
		_, last = drive(t, p, plan, func(commit string) protocol.Attempt {
			ran = append(ran, commit)
			return s.attempt(commit)
		})
		return ran, last
	}

	ran, last := run(head, fix)
	require.Equal(t, []string{head, version, day, broke, fix, parent}, ran)
	require.Equal(t, protocol.NextAttempt{Change: &verdict.Fix{Commit: fix}, Before: parent}, last)
	for _, guess := range []string{wrong, head, version} {
		_, last = run(head, guess)
		require.Equal(t, &verdict.Fix{Commit: fix}, last.Change, "a guess names no fix")
	}
	ran, _ = run(wrong, "")
	require.Equal(t, []string{wrong, version}, ran[:2], "after a failure, one control is enough")
}

func TestJudge(t *testing.T) {
	const fails, passes = protocol.FailedAsClaimed, protocol.Passed
	found := protocol.NextAttempt{Change: &verdict.Fix{Commit: "fix"}}
	for _, c := range []struct {
		kind         verdict.Kind
		plan         verdict.PlanKind
		now, control protocol.AttemptOutcome
		last         protocol.NextAttempt
		want         verdict.Result
	}{
		{now: fails, want: verdict.True},
		{now: fails, control: passes, last: found, want: verdict.True},
		{kind: verdict.KindBehavior, now: fails, want: verdict.True},
		{now: passes, control: fails, last: found, want: verdict.Fixed},
		{plan: verdict.PlanTest, now: passes, control: passes, want: verdict.False},
		{now: passes, control: fails, want: verdict.Unproven},
		{plan: verdict.PlanReproduction, now: passes, control: passes, want: verdict.Unproven},
		{plan: verdict.PlanTest, now: passes, want: verdict.Unproven},
		{plan: verdict.PlanTest, now: passes, control: protocol.DidNotBuild, want: verdict.Unproven},
		{kind: verdict.KindBehavior, plan: verdict.PlanTest, now: passes, control: passes, want: verdict.Unproven},
		{kind: verdict.KindBehavior, now: passes, control: fails, last: found, want: verdict.Unproven},
		{now: protocol.Stopped, control: fails, want: verdict.Unproven},
		{now: protocol.FailedOtherwise, want: verdict.Unproven},
		{now: protocol.CouldNotRun, want: verdict.Unproven},
	} {
		attempts := []protocol.Attempt{{Commit: "now", Outcome: c.now, Evidence: verdict.Evidence{Log: "a"}}, {Commit: "old", Outcome: c.control}}
		plan := verdict.Plan{Kind: c.plan, Expect: "the symptom shows", Commit: "now", Control: "old"}
		claim := protocol.JudgeRun(verdict.Claim{Kind: c.kind, Result: verdict.False}, plan, attempts, c.last)
		require.Equal(t, c.want, claim.Result, "%+v", c)
		require.Equal(t, c.want != verdict.Unproven, claim.Decided())
		require.Equal(t, c.want == verdict.Unproven, claim.Needs != "")
	}
}
