package references

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/golangci/misspell"
)

// A dictionary knows some spellings of English words. A word that it lacks may be right
// or wrong.
type dictionary struct {
	// corrected maps each known misspelling to the word meant.
	corrected map[string]string
	// right holds words that are spelled right, in order.
	right []string
}

var english = sync.OnceValue(func() dictionary {
	d := dictionary{corrected: map[string]string{}, right: slices.Concat(misspell.DictAmerican, misspell.DictBritish)}
	for pair := range slices.Chunk(misspell.DictMain, 2) {
		d.corrected[pair[0]], d.right = pair[1], append(d.right, pair[1])
	}
	slices.Sort(d.right)
	d.right = slices.Compact(d.right)
	return d
})

func (d dictionary) knows(word string) bool {
	_, found := slices.BinarySearch(d.right, strings.ToLower(word))
	return found
}

// nearest returns a right word that becomes word if one inner letter is dropped or added,
// or two are swapped. A changed letter or ending does not count, since it often gives another word.
func (d dictionary) nearest(word string) string {
	for _, right := range d.right {
		if right[0] != word[0] {
			continue
		}
		if diff := differ(word, right); diff.slip() && !diff.changedLetter() && diff.end > len("ed") {
			return right
		}
	}
	return ""
}

// A difference is what is left of two texts without the start and the end that they share.
type difference struct {
	a, b []rune
	// start and end are the lengths of what is shared.
	start, end int
}

func differ(a, b string) difference {
	d := difference{a: []rune(strings.ToLower(a)), b: []rune(strings.ToLower(b))}
	for len(d.a) > 0 && len(d.b) > 0 && d.a[0] == d.b[0] {
		d.a, d.b, d.start = d.a[1:], d.b[1:], d.start+1
	}
	for len(d.a) > 0 && len(d.b) > 0 && d.a[len(d.a)-1] == d.b[len(d.b)-1] {
		d.a, d.b, d.end = d.a[:len(d.a)-1], d.b[:len(d.b)-1], d.end+1
	}
	return d
}

func (d difference) size() int { return max(len(d.a), len(d.b)) }

func (d difference) changedLetter() bool { return len(d.a) == 1 && len(d.b) == 1 }

// slip reports whether the texts differ by one inner letter, or by the order of two. A
// difference at either end more often makes another word, as in "reader" and "header".
func (d difference) slip() bool {
	swapped := len(d.a) == 2 && len(d.b) == 2 && d.a[0] == d.b[1] && d.a[1] == d.b[0]
	return d.start > 0 && (swapped || d.end > 0 && d.size() == 1)
}

// A slip seldom makes another word of a long one, and hardly ever of a very long one.
func long(word string) bool     { return utf8.RuneCountInString(word) >= 7 }
func veryLong(word string) bool { return utf8.RuneCountInString(word) >= 9 }
