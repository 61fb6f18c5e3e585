package intake

import "strings"

const (
	maxSentence = 600
	maxLine     = 2000
)

type finder struct {
	refs     []Reference
	versions []Version
	unread   []string
	trace    trace
	part     int
}

func newFinder(Options) *finder { return &finder{} }

func (f *finder) read(part int, blocks []block) {
	f.part = part
	for _, b := range blocks {
		for _, p := range b.passages() {
			if p.output {
				f.frame(strings.TrimSpace(p.text))
			}
		}
	}
	f.endTrace()
}

func (f *finder) add(r Reference) { r.Part = f.part; f.refs = append(f.refs, r) }

func (f *finder) references() []Reference { return f.refs }
