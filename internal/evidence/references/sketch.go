package references

import "slices"

// gramBytes is the length of a run. The shortest symbol, with a gap on each side, is one.
const gramBytes = shortestSymbol + 2

// sketch tells that a text cannot hold a needle, in an eighth of the text's size. It has
// a bit set for each run of [gramBytes] bytes. In a run, all bytes that are no ASCII letter
// or digit count as the same gap, and so do the text's start and end.
type sketch []uint64

// gramByte is 0 for a gap.
var gramByte = func() (table [256]byte) {
	for _, c := range []byte("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz") {
		table[c] = c
	}
	return table
}()

// gram holds the last bytes that were read.
type gram uint64

func (g gram) then(c byte) gram { return (g<<8 | gram(gramByte[c])) & (1<<(8*gramBytes) - 1) }

func (s sketch) place(g gram) (word *uint64, bit uint64) {
	n := (uint64(g) * 0x9e3779b97f4a7c15 >> 32) * uint64(len(s)) >> 26
	return &s[n/64], 1 << (n % 64)
}

func newSketch(text []byte) sketch {
	s, g := make(sketch, len(text)/64+2), gram(0)
	for _, c := range text {
		g = g.then(c)
		word, bit := s.place(g)
		*word |= bit
	}
	word, bit := s.place(g.then(' '))
	*word |= bit
	return s
}

// gramsOf returns the runs that a text must have if it holds needle. With word set, no
// letter or digit may be next to the needle.
func gramsOf(needle string, word bool) (grams []gram) {
	if word {
		needle = " " + needle + " "
	}
	var g gram
	for i := range len(needle) {
		if g = g.then(needle[i]); i >= gramBytes-1 {
			grams = append(grams, g)
		}
	}
	return grams
}

func (s sketch) mayHold(grams []gram) bool {
	return !slices.ContainsFunc(grams, func(g gram) bool { word, bit := s.place(g); return *word&bit == 0 })
}
