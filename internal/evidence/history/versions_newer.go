package history

import (
	"context"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
)

// onLaterLine reports whether rel belongs to a later series than the view's commit.
// That is so if the commit is on a maintenance branch: it has a release of an older
// series that rel lacks, and it had left rel's line by that release.
func (r *resolver) onLaterLine(ctx context.Context, rel release) (bool, error) {
	repo, head := r.view.Repo, r.view.Head.Hash
	if reached, err := repo.IsAncestor(ctx, rel.Commit, head); reached || err != nil {
		return false, err
	}
	merged, err := r.view.TagsIn(ctx)
	own := subset.Of(r.releases, func(other release) bool { return other.family == rel.family && slices.Contains(merged, other.Tag) })
	if err != nil || len(own) == 0 {
		return false, err
	}
	last := newest(own)
	if last.number.compare(rel.number) >= 0 || last.number.sameSeries(rel.number) {
		return false, nil
	}
	fork, err := repo.ForkPoint(ctx, rel.Commit, head)
	if err != nil || fork == "" || fork == last.Commit {
		return fork == "", err
	}
	return repo.IsAncestor(ctx, fork, last.Commit)
}

// isAnothers reports whether a bare number is another product's: it is far above top, or
// it skips releases and was written before the commit, when its tag would be visible.
func (r *resolver) isAnothers(s versionMention, top number, tagged bool) bool {
	early := tagged && !r.view.Repo.Shallow() && !r.mayBeLater(s.part)
	skips := s.number.compare(top) > 0 && !s.number.sameSeries(top) && !s.number.follows(top)
	return s.number.parts[0] > top.parts[0]+1 || early && skips
}

// addUntagged records a version that no visible tag names.
func (r *resolver) addUntagged(ctx context.Context, s versionMention, line []release) error {
	declared, err := r.declared(ctx, line)
	if err != nil {
		return err
	}
	known := declared
	if len(line) > 0 {
		known = []number{newest(line).number}
	}
	sure := s.named || strings.HasPrefix(strings.ToLower(s.written), "v")
	if len(known) == 0 {
		if sure {
			r.record(s)
		}
		return nil
	}
	top := slices.MaxFunc(known, number.compare)
	above := s.number.compare(top) > 0
	if !sure && r.isAnothers(s, top, len(line) > 0) {
		return nil
	}
	passed := slices.ContainsFunc(declared, func(d number) bool { return d.compare(s.number) > 0 })
	if development.MatchString(s.number.pre) {
		s.newer = above && !passed && !s.number.follows(top)
		return r.atTip(ctx, s)
	}
	s.newer = above && !passed
	// A patch release past the last visible one of its series was cut later, and contains it.
	series := subset.Of(line, func(rel release) bool { return rel.number.sameSeries(s.number) })
	if len(series) > 0 && s.number.compare(newest(series).number) > 0 {
		left, err := r.hasLeft(ctx, series, line)
		if err != nil {
			return err
		}
		if s.newer = !left && !passed; !s.newer {
			s.Name, s.Commit, s.dated, sure = s.written, newest(series).Commit, true, true
		}
	}
	if s.newer || sure {
		r.record(s)
	}
	return nil
}

// hasLeft reports whether the view's commit comes after a series forked. It does if it has
// reached the next series, or if the series' last two releases lie on one side branch.
func (r *resolver) hasLeft(ctx context.Context, series, line []release) (bool, error) {
	last := newest(series)
	if later := subset.Of(line, func(rel release) bool { return rel.number.compare(last.number) > 0 }); len(later) > 0 {
		behind, err := r.onLaterLine(ctx, slices.MinFunc(later, func(a, b release) int { return a.number.compare(b.number) }))
		return !behind, err
	}
	earlier := subset.Of(series, func(rel release) bool { return rel.Commit != last.Commit })
	if behind, err := r.onLaterLine(ctx, last); behind || err != nil || len(earlier) == 0 {
		return false, err
	}
	fork, err := r.view.Repo.ForkPoint(ctx, last.Commit, r.view.Head.Hash)
	if err != nil || fork == "" || fork == last.Commit {
		return false, err
	}
	return r.view.Repo.IsAncestor(ctx, fork, newest(earlier).Commit)
}

// follows reports whether n could be the very next release after last.
func (n number) follows(last number) bool {
	for i := range n.parts {
		if n.parts[i] != last.parts[i] {
			return n.parts[i] == last.parts[i]+1 && !slices.ContainsFunc(n.parts[i+1:], func(part int) bool { return part != 0 })
		}
	}
	return true
}

// declared returns the versions that the root's manifests state for a line of releases. They
// say nothing of a package's line, and one far above the tags is a placeholder.
func (r *resolver) declared(ctx context.Context, line []release) (numbers []number, _ error) {
	if len(line) > 0 && !slices.Contains(r.main, newest(line)) {
		return nil, nil
	}
	for _, name := range manifestNames {
		m, err := readManifest(ctx, r.view, name)
		if err != nil {
			return nil, err
		}
		if m.version != (number{}) && (len(line) == 0 || m.version.parts[0] <= newest(line).number.parts[0]+1) {
			numbers = append(numbers, m.version)
		}
	}
	return numbers, nil
}
