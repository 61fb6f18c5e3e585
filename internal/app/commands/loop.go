package commands

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/internal/platform/textfile"
	"github.com/skeptic/skeptic/internal/platform/yamlfile"
)

// loopRecord is what the store keeps of the work in one work tree. It lies outside the
// repository, so no commit, reset or moved branch changes it.
type loopRecord struct {
	// Root, Commit and Pack are the point that work is judged against. Pack is a file's hash.
	Root   string `json:"root"`
	Commit string `json:"commit"`
	Pack   string `json:"pack,omitempty"`
	// Passed is the run that passed that point. It is empty for the start.
	Passed string `json:"passed,omitempty"`
	// PassedAs is the [loop.version] of the contract that it passed.
	PassedAs string `json:"passed_as,omitempty"`
	// Doubtful is set for a start that may already hold the work.
	Doubtful bool `json:"doubtful,omitempty"`
	// Waves has the passes, and then the waves of the last contract that are still to pass.
	Waves []waveRecord `json:"waves"`
	// Stops is kept for each agent, by its id. The main agent's is empty.
	Stops map[string]stops `json:"stops,omitempty"`
}

// Wave is one piece of work, with its last verdict.
type Wave struct {
	Contract string `json:"contract"`
	// Name is empty for a contract that has no waves.
	Name string `json:"wave"`
	// Verdict is empty for a wave that has not been judged.
	Verdict verdict.Outcome `json:"verdict"`
	Run     string          `json:"run,omitempty"`
	Judged  time.Time       `json:"judged,omitzero"`
	// Tries counts the different states of the work that were judged.
	Tries int `json:"tries"`
}

type waveRecord struct {
	Wave
	// Digest is of its criteria. A wave whose criteria change is another wave.
	Digest string `json:"digest"`
	// Checks are what later waves must go on meeting.
	Checks []verdict.Criterion `json:"checks,omitempty"`
}

// loop is a work tree whose work is judged wave by wave.
type loop struct {
	*submission
	loopRecord
	// name is the contract's path: from the root if it is in the work tree, else absolute.
	name     string
	text     string
	contract verdict.Contract
}

func loopKey(repo *gitrepo.Repo) string { return storekey.Loop(store.Hash([]byte(repo.WorkTreeID()))) }

// openLoop finds the work tree and its record.
func openLoop(ctx context.Context, st *state.State, req RatifyRequest) (l *loop, err error) {
	req.Worktree = false // it is read once the point is known
	l = &loop{submission: &submission{State: st, req: req}}
	if err := l.locate(ctx); err != nil {
		return nil, err
	}
	if l.root == "" {
		return nil, badinput.Errorf("waves are of a work tree, and %s is a bare clone", l.clone.Repo.Dir())
	}
	l.loopRecord, err = store.Optional[loopRecord](ctx, st.Store, loopKey(l.clone.Repo))
	return l, err
}

func (l *loop) save(ctx context.Context) error {
	return l.Store.PutJSON(context.WithoutCancel(ctx), loopKey(l.clone.Repo), l.loopRecord)
}

// nameContract finds out whether the contract is the repository's.
func (l *loop) nameContract() (err error) {
	if l.req.ContractFile == "" {
		return badinput.Errorf("waves need the contract in a file; give its path")
	}
	l.contractPath = l.pathInRepo(l.req.ContractFile)
	l.name, err = absolute(l.req.ContractFile)
	l.name = cmp.Or(l.contractPath, l.name)
	return err
}

// version names the contract and its text.
func (l *loop) version() string { return store.Hash([]byte(l.name + "\n" + l.text)) }

// readPinned reads the contract. One in the repository is pinned when it is first read, from
// the base. One that lies elsewhere is read as it is.
func (l *loop) readPinned(ctx context.Context) (err error) {
	if l.contractPath == "" {
		return l.readFile()
	}
	pinned, err := l.pinned(ctx, l.name)
	if err != nil {
		return err
	}
	if pinned != "" {
		return l.parse([]byte(pinned))
	}
	from, err := l.trustedBase(ctx)
	if err != nil {
		return err
	}
	text, err := l.clone.Repo.File(ctx, cmp.Or(from.commit, l.clone.Source.Commit), l.contractPath)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return badinput.Errorf("the contract %s is neither pinned nor on the base %s; write it, and run skeptic hook install %[1]s", l.name, cmp.Or(from.name, "HEAD"))
	} else if err != nil {
		return err
	}
	if err := l.parse(text); err != nil {
		return err
	}
	return l.pin(ctx, l.name, l.text)
}

func (l *loop) readFile() error {
	file, err := os.Open(l.req.ContractFile)
	if err != nil {
		return badinput.Errorf("the contract: %w; check the path, or write one with skeptic init", err)
	}
	defer func() { _ = file.Close() }()
	text, err := badinput.Wrap(textfile.ReadAll(l.name, file, yamlfile.MaxBytes))
	if err != nil {
		return err
	}
	return l.parse(text)
}

func (l *loop) parse(text []byte) (err error) {
	l.text = string(textfile.Decode(text))
	l.contract, err = badinput.Wrap(contractfile.Parse(filepath.ToSlash(l.name), bytes.NewReader(text)))
	return err
}

// findStart starts a work tree that has no record where its branch left the base.
func (l *loop) findStart(ctx context.Context) (err error) {
	if l.Root != "" {
		return nil
	}
	l.in.Contract = l.contract
	if l.base, err = l.trustedBase(ctx); err == nil {
		err = l.followBase(ctx)
	}
	head := l.clone.Source.Commit
	if err == nil && l.base.commit != "" {
		l.Root, err = l.clone.Repo.ForkPoint(ctx, l.base.commit, head)
	}
	l.Root = cmp.Or(l.Root, head)
	l.Commit, l.Doubtful = l.Root, l.Root == head && (l.base.movable || l.base.commit == "")
	if err != nil {
		return err
	}
	return l.save(ctx)
}

// readWork returns the work tree as one commit on top of the point.
func (l *loop) readWork(ctx context.Context) (view *gitrepo.View, err error) {
	point := gitrepo.Point{Root: l.Root, Commit: l.Commit}
	if l.Pack != "" {
		if point.Pack, err = l.Store.Get(ctx, storekey.File(l.Pack)); err != nil {
			return nil, err
		}
	}
	view, err = l.clone.Repo.SnapshotOn(ctx, l.Clones.Derived(), l.clone.Source.Commit, point)
	if errors.Is(err, gitrepo.ErrNotFound) {
		err = badinput.Errorf("the commit %s, where the work started, is no longer in the clone; start from here with skeptic hook install", verdict.Short(l.Root))
	}
	return view, err
}

// moveTo makes a view of the work the point that later work is judged against.
func (l *loop) moveTo(ctx context.Context, view *gitrepo.View, passed string) error {
	point, err := view.Point(ctx, l.Root)
	if err != nil {
		return err
	}
	l.Commit, l.Pack, l.Passed, l.PassedAs, l.Doubtful, l.Stops = point.Commit, "", passed, l.version(), false, nil
	if len(point.Pack) == 0 {
		return nil
	}
	l.Pack = store.Hash(point.Pack)
	return l.Store.Put(ctx, storekey.File(l.Pack), point.Pack)
}

// Waves lists the waves of a work tree: those that passed, and then those to come.
func Waves(ctx context.Context, st *state.State, req RatifyRequest) (verdict.List[Wave], error) {
	l, err := openLoop(ctx, st, req)
	if err != nil {
		return nil, err
	}
	waves := make([]Wave, len(l.Waves))
	for i, record := range l.Waves {
		waves[i] = record.Wave
	}
	return waves, nil
}
