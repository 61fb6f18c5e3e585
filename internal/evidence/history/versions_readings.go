package history

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/intake"
)

// Reading is the role that a model gives to one version in a thread.
type Reading struct {
	// Version is a number, a hash or a branch. A package's name may precede a number.
	Version string             `json:"version"`
	Role    intake.VersionRole `json:"role"`
	// Words are the thread's words that hold the version and show its role.
	Words string `json:"words"`
}

// source says who read a version's role.
type source int

const (
	byCode    source = iota
	byModel          // with words that are in the thread
	unchecked        // a model, with words that are not
)

// A placedReading is a reading with the part of the thread that it is about.
type placedReading struct {
	// Version has no Number for a hash or a branch.
	intake.Version
	source source
}

// BareHash matches a text that is only a commit's hash, whole or abbreviated.
var BareHash = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)

// placed finds the parts that say each reading's words. It drops a reading whose words do
// not check or lack the version, unless it calls the version affected. That one only guards against
// a dismissal, and it takes the date of the last part.
func placed(report intake.Report, readings []Reading) []placedReading {
	const most, longest = 20, 100
	var all []placedReading
	for _, reading := range readings[:min(len(readings), most)] {
		v := reading.version()
		if v.Text == "" || len(v.Text) > longest || !slices.Contains([]intake.VersionRole{intake.Affected, intake.Works, intake.FixedIn, intake.OtherProduct}, v.Role) {
			continue
		}
		parts, from := report.PartsSaying(reading.Words), byModel
		if len(parts) == 0 || !holdsVersion(reading.Words, v) {
			if v.Role != intake.Affected || (len(parts) == 0 || v.Number == "") && !holdsVersion(report.Text(), v) {
				continue
			}
			parts, from = []int{max(len(report.Parts)-1, 0)}, unchecked
		}
		for _, v.Part = range parts {
			all = append(all, placedReading{v, from})
		}
	}
	return all
}

// version parses what a model wrote. What is neither a number nor a hash is a branch.
func (reading Reading) version() intake.Version {
	v := intake.Version{Role: reading.Role, Context: reading.Words}
	name := ""
	for word := range strings.FieldsSeq(reading.Version) {
		word = strings.Trim(word, "()`,.=<>^~")
		if BareHash.MatchString(word) {
			v.Text = word
			return v
		}
		if family, _, ok := parseVersion(word); ok {
			v.Text, v.Number, v.Of = word, word, cmp.Or(family, name)
			return v
		}
		if word = strings.ToLower(word); name == "" && word != "version" {
			name = word
		}
	}
	v.Text = strings.Trim(reading.Version, "` ")
	return v
}

// holdsVersion reports whether text has v whole, and not as a piece of a longer number.
func holdsVersion(text string, v intake.Version) bool { return timesIn(text, v) > 0 }

func timesIn(text string, v intake.Version) int {
	written := v.Text
	if m := versionName.FindStringSubmatch(strings.ToLower(v.Number)); m != nil {
		written = m[2] + m[3]
	}
	return len(regexp.MustCompile(`(?i)(?:^|[^\d.]|\D\.)`+regexp.QuoteMeta(written)+`(?:$|[^\d.]|\.$|\.\D)`).FindAllStringIndex(text, -1))
}

// everyMentionRead reports whether the readings that clear read's version quote it as often
// as its part has it. If not, a mention that no model read may say that it is affected.
func (r *resolver) everyMentionRead(read placedReading) bool {
	quoted, counted := 0, map[string]bool{}
	for _, other := range r.readings {
		if other.Part == read.Part && other.Role != intake.Affected && !counted[other.Context] {
			quoted, counted[other.Context] = quoted+timesIn(other.Context, read.Version), true
		}
	}
	return quoted >= max(timesIn(r.report.OwnText(read.Part), read.Version), r.timesFound(read))
}

// timesFound counts the mentions of read's number that code found in its part.
func (r *resolver) timesFound(read placedReading) int {
	_, want, ok := parseVersion(read.Number)
	return len(subset.Of(r.report.Versions, func(v intake.Version) bool {
		_, n, _ := parseVersion(v.Number)
		return ok && n == want && v.Part == read.Part
	}))
}

// clears reports whether read, which says that a number is not affected, settles the mention v.
// Where the model left some mentions unread, it settles only the one that it quotes, and only
// if code found all the others, which then keep their roles.
func (r *resolver) clears(read placedReading, v intake.Version) bool {
	quotesIt := intake.Report{Title: v.Context}.Says(read.Context) && timesIn(v.Context, v) == timesIn(read.Context, v)
	return r.everyMentionRead(read) || quotesIt && r.timesFound(read) >= timesIn(r.report.OwnText(read.Part), v)
}

// overruled reports whether a model read a hash or a branch in a part as not affected.
func (r *resolver) overruled(name string, part int) bool {
	return slices.ContainsFunc(r.readings, func(read placedReading) bool {
		return read.Part == part && read.Role != intake.Affected && slices.Contains(strings.Fields(strings.ToLower(read.Text)), strings.ToLower(name)) && r.everyMentionRead(read)
	})
}

// numberOverruled reports whether a model gave another role to a number that code found.
func (r *resolver) numberOverruled(v intake.Version) bool {
	_, found, _ := parseVersion(v.Number)
	return slices.ContainsFunc(r.readings, func(read placedReading) bool {
		_, n, ok := parseVersion(read.Number)
		switch {
		case !ok || n != found || read.Part != v.Part || read.source != byModel || read.Role == v.Role:
			return false
		case read.Role != intake.Affected && !r.clears(read, v):
			return false
		case read.Role == intake.OtherProduct:
			// The project's name beside a number is a fact.
			return !r.project.Called(v.Of) && !r.packages[v.Of]
		}
		// That a version works is no denial that the later ones fail.
		return read.Role != intake.Works || v.Role != intake.After
	})
}

// addReadings records the versions that a model read as this project's.
func (r *resolver) addReadings(ctx context.Context) (err error) {
	for _, read := range r.readings {
		s := versionMention{written: read.Text, part: read.Part, role: read.Role, source: read.source}
		switch {
		case read.Role == intake.OtherProduct:
		case read.Number != "":
			read.Of = cmp.Or(read.Of, r.packageOf(read.Version), r.project.names[0])
			err = r.addVersion(ctx, read.Version, read.source)
		case BareHash.MatchString(read.Text):
			err = r.addHash(ctx, s)
		case read.Role == intake.Affected:
			err = r.atTip(ctx, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// packageOf returns the package of this repository whose name code found beside the same
// number, or "".
func (r *resolver) packageOf(v intake.Version) string {
	_, want, _ := parseVersion(v.Number)
	for _, found := range r.report.Versions {
		if _, n, _ := parseVersion(found.Number); n == want && found.Part == v.Part {
			if _, own := r.lineOf(found); own {
				return found.Of
			}
		}
	}
	return ""
}
