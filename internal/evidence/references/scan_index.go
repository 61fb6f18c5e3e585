package references

import (
	"bytes"
	"context"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/memo"
)

// maxClues bounds an index at about 50 MB. Files that it has no room for are
// read for every report.
const maxClues = 4 << 20

// scansBeforeIndex keeps a run of one issue from paying for an index.
const scansBeforeIndex = 4

// codeIndexes are those of the views last searched.
var codeIndexes = memo.Memo[*codeIndex]{Size: 2}

// codeIndex spares a scan the files that cannot fit its probes. It learns each
// version of a file once, and keeps what any version of a path had.
type codeIndex struct {
	mu    sync.RWMutex
	paths map[string]*pathClues
	// clues counts what is kept, a version or a path as several.
	clues int
	scans atomic.Int64
}

type pathClues struct {
	product  bool
	versions map[string]struct{}
	clues    map[termHash]struct{}
}

// termHash is the hash of something that a fitting line must have.
type termHash uint32

var clueSeed = maphash.MakeSeed()

// wordClue stands for an identifier, and declaredClue for one in a place where
// it may be declared.
func wordClue(word []byte) termHash       { return termHash(maphash.Bytes(clueSeed, word)) &^ 1 }
func declaredClue(word termHash) termHash { return word | 1 }

// eachGapClue calls yield for each run of five bytes with a single space inside it.
func eachGapClue(text []byte, yield func(termHash)) {
	const width = 5
	for i := 1; i+1 < len(text); i++ {
		if text[i] != ' ' || text[i-1] == ' ' || text[i+1] < '\'' {
			continue
		}
		for from := max(i-width+2, 0); from < i && from+width <= len(text); from++ {
			yield(wordClue(text[from : from+width]))
		}
	}
}

func isWordByte(c byte) bool { return (c|' ')-'a' < 26 || c-'0' < 10 || c == '_' }

// eachClue calls yield with the clues of one line.
func eachClue(line []byte, yield func(termHash)) {
	text := string(line)
	for end := 0; end < len(line); end++ {
		start := end
		for end < len(line) && isWordByte(line[end]) {
			end++
		}
		if end-start < shortestSymbol {
			continue
		}
		word := wordClue(line[start:end])
		if yield(word); start == 0 || mayDeclare(text[:start]) {
			yield(declaredClue(word))
		}
	}
	if strings.ContainsAny(text, "\"'`") {
		eachGapClue(line, yield)
	}
}

func indexOf(view *gitrepo.View) *codeIndex {
	x, _ := codeIndexes.Get(view.Repo.Dir()+view.Head.Hash, func() (*codeIndex, error) { // it cannot fail
		return &codeIndex{paths: map[string]*pathClues{}}, nil
	})
	return x
}

// code is a file of the product's code, with the clues of its path if they cover it.
type code struct {
	gitrepo.Entry
	known *pathClues
}

// code returns the product's code among entries.
func (x *codeIndex) code(ctx context.Context, repo *gitrepo.Repo, entries []gitrepo.Entry) ([]code, error) {
	x.mu.RLock()
	files, whole := x.known(entries)
	x.mu.RUnlock()
	if x.scans.Add(1) <= scansBeforeIndex || whole {
		return files, nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	err := x.learn(ctx, repo, entries)
	files, _ = x.known(entries)
	return files, err
}

// known also reports whether there is nothing that the index could still learn.
func (x *codeIndex) known(entries []gitrepo.Entry) (files []code, whole bool) {
	whole = true
	for _, entry := range entries {
		p := x.paths[entry.Path]
		switch {
		case !entry.Regular():
		case p == nil:
			if whole = false; history.ProductCode(entry.Path) {
				files = append(files, code{Entry: entry})
			}
		case p.product:
			if _, ok := p.versions[entry.ID]; !ok {
				p, whole = nil, false
			}
			files = append(files, code{entry, p})
		}
	}
	return files, whole || x.clues >= maxClues
}

func (x *codeIndex) learn(ctx context.Context, repo *gitrepo.Repo, entries []gitrepo.Entry) error {
	const cluesPerName = 10
	var unknown []gitrepo.Entry
	for _, entry := range entries {
		p := x.paths[entry.Path]
		if p == nil {
			if p = (&pathClues{product: history.ProductCode(entry.Path)}); p.product {
				p.versions, p.clues = map[string]struct{}{}, map[termHash]struct{}{}
			}
			x.paths[strings.Clone(entry.Path)] = p
			x.clues += cluesPerName
		}
		if _, ok := p.versions[entry.ID]; p.product && !ok {
			unknown = append(unknown, entry)
		}
	}
	noRoom := map[string]bool{}
	err := eachFile(ctx, repo, unknown, func(name string, content []byte) {
		if noRoom[name] = x.clues >= maxClues; !noRoom[name] {
			x.clues += x.paths[name].learn(content)
		}
	})
	for _, entry := range unknown {
		if err == nil && !noRoom[entry.Path] {
			x.paths[entry.Path].versions[strings.Clone(entry.ID)] = struct{}{}
			x.clues += cluesPerName
		}
	}
	return err
}

// learn returns how many of content's clues are new.
func (p *pathClues) learn(content []byte) int {
	before := len(p.clues)
	add := func(c termHash) { p.clues[c] = struct{}{} }
	for line := range bytes.SplitSeq(content, []byte("\n")) {
		if len(line) <= maxLineBytes {
			eachClue(bytes.TrimPrefix(line, []byte("\uFEFF")), add)
		}
	}
	return len(p.clues) - before
}

// mayImprove reports whether file may have a line that fits one of probes better
// than its best.
func (x *codeIndex) mayImprove(file code, probes ...*matcher) bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	lacks := func(c termHash) bool { _, ok := file.known.clues[c]; return !ok }
	for _, p := range probes {
		for _, all := range p.needs(p.best.score) {
			if file.known == nil || !slices.ContainsFunc(all, lacks) {
				return true
			}
		}
	}
	return false
}
