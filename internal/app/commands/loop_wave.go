package commands

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/workflows"
)

// RatifyWave is [Ratify] for the next wave of a work tree. It is judged against the point
// where the last one passed, and a PASS moves that point. With no change since, the result
// is that pass.
func RatifyWave(ctx context.Context, client *runs.Client, req RatifyRequest, watch runs.Watcher) (result verdict.Ratification, err error) {
	l, err := openLoop(ctx, client.State, req)
	if err != nil {
		return result, err
	}
	work, err := l.open(ctx)
	if err != nil {
		return result, err
	}
	if l.stillPassed(work) {
		client.Notify("Nothing has changed since the last wave passed.")
		return result, client.Store.GetJSON(ctx, storekey.Result(l.Passed), &result)
	}
	return l.judgeWave(ctx, work, func(in workflows.RatifyInput) (verdict.Ratification, error) {
		return Judge(ctx, client, in, req.Fresh, watch)
	})
}

// open reads the contract and the work.
func (l *loop) open(ctx context.Context) (*gitrepo.View, error) {
	if err := l.nameContract(); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{l.readPinned, l.findStart} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return l.readWork(ctx)
}

// stillPassed reports whether the work is as it was when this contract last passed it.
func (l *loop) stillPassed(work *gitrepo.View) bool {
	return work.Head.Hash == l.Commit && l.Passed != "" && l.PassedAs == l.version()
}

// planWaves lists after the passes those of the contract's waves that have none.
func (l *loop) planWaves() {
	old := l.Waves
	l.Waves = slices.DeleteFunc(slices.Clone(old), func(w waveRecord) bool { return w.Verdict != verdict.Pass })
	for _, name := range protocol.Waves(l.contract) {
		if !slices.ContainsFunc(l.Waves, l.isWave(name)) {
			l.Waves = append(l.Waves, l.pending(old, name))
		}
	}
}

func (l *loop) isWave(name string) func(waveRecord) bool {
	return func(w waveRecord) bool {
		return w.Contract == l.name && w.Name == name && w.Digest == protocol.WaveDigest(l.contract, name)
	}
}

// pending returns the record among old of a wave that has not passed, or a new one.
func (l *loop) pending(old []waveRecord, name string) waveRecord {
	if i := slices.IndexFunc(old, func(w waveRecord) bool { return l.isWave(name)(w) && w.Verdict != verdict.Pass }); i >= 0 {
		return old[i]
	}
	return waveRecord{Wave: Wave{Contract: l.name, Name: name}, Digest: protocol.WaveDigest(l.contract, name)}
}

// nextWave returns the first wave that has not passed. Work after the last one is held to it again.
func (l *loop) nextWave() *waveRecord {
	old, names := l.Waves, protocol.Waves(l.contract)
	l.planWaves()
	i := slices.IndexFunc(l.Waves, func(w waveRecord) bool { return w.Verdict != verdict.Pass })
	if i < 0 {
		i, l.Waves = len(l.Waves), append(l.Waves, l.pending(old, names[len(names)-1]))
	}
	return &l.Waves[i]
}

// judgeWave has the work judged as the next wave, and records the verdict.
func (l *loop) judgeWave(ctx context.Context, work *gitrepo.View, judge func(workflows.RatifyInput) (verdict.Ratification, error)) (result verdict.Ratification, err error) {
	wave := l.nextWave()
	if err := l.submit(ctx, work, wave.Name); err != nil {
		return result, err
	}
	if result, err = judge(l.in); err != nil {
		return result, err
	}
	if result.Verdict == verdict.Pass && l.Doubtful && work.Head.Hash == l.Commit {
		return result, badinput.Errorf("nothing differs from the base %s, so any work that was committed there was not judged; "+
			"run skeptic hook install before the work starts", verdict.Short(l.Commit))
	}
	if wave.Run != result.Run {
		wave.Tries++
	}
	wave.Verdict, wave.Run, wave.Judged = result.Verdict, result.Run, time.Now().UTC()
	if result.Verdict == verdict.Pass {
		wave.Checks = protocol.LastingChecks(l.contract, wave.Name)
		if err := l.moveTo(context.WithoutCancel(ctx), work, result.Run); err != nil {
			return result, err
		}
	}
	return result, l.save(ctx)
}

// submit makes the input of the run that judges a wave.
func (l *loop) submit(ctx context.Context, work *gitrepo.View, wave string) error {
	var earlier []verdict.Criterion
	for _, w := range l.Waves {
		if w.Contract != l.name {
			earlier = append(earlier, w.Checks...)
		} else if w.Verdict == verdict.Pass && l.isWave(w.Name)(w) { // as its text has them now
			earlier = append(earlier, protocol.LastingChecks(l.contract, w.Name)...)
		}
	}
	l.in = workflows.RatifyInput{Contract: protocol.ForWave(l.contract, wave, earlier)}
	source := &l.result.Source
	l.result.Repo, source.Dir, source.Commit, source.Extent = work.Repo, work.Repo.Dir(), work.Head.Hash, ""
	l.base, l.in.GroundTruth.Source, l.in.GroundTruth.Base = base{commit: l.Commit}, *source, l.Commit
	since := "where the work started"
	if l.Passed != "" {
		since = "where the last wave passed"
	}
	l.note("The result is the work tree, as %s of %s. The base is %s.", cmp.Or(wave, "the whole"), l.name, since)
	for _, step := range []func(context.Context) error{l.noteAbsent, l.findAltered, l.readConfig, l.storeEvidence} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}
