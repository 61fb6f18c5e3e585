package intake

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
)

const maxVersions = 200

var (
	versionNumber = regexp.MustCompile(`(\d+(?:\.\d+)+|-\d+(?:_\d+){1,3})((?i:[-.]?(?:alpha|beta|rc|dev|pre|post|snapshot)(?:\.?\d+)?|[ab]\d+)\b|-(?:0\.)?\d{14}-[0-9a-f]{12})?`)
	date          = regexp.MustCompile(`^(?:(?:19|20)\d\d\.\d\d\.\d\d|\d\d?\.\d\d?\.(?:19|20)\d\d)$`)
	unit          = regexp.MustCompile(`^(?:[A-Za-z_%]|e[-+]|\.\d| ?(?:[mµnu]?s|secs?|seconds?|minutes?|hours?|[KMG]i?B|GHz|times|px|percent)\b)`)
	// The groups are the name, the word "version", and what joins them to the number.
	beforeVersion = regexp.MustCompile(`(?i)(?:([a-z@][\w.@/+-]*?)[\s*\x60'"]*?)??([\s._-]*(?:\bversions?|__version__|_version|\bver\.?|\brelease)(?: is| was)?)?([-\s:=@/|~^<>*(,\x60'"]*v?)$`)
	versionOf     = regexp.MustCompile("^`? of `?([A-Za-z][\\w./-]*\\w)")
	proseCue      = regexp.MustCompile("(?i)(?:\\b(?:in|on|since|until|before|after|using|(?:newer|older|later) than|prior to|as of)|\\b(?:(?:up|down)grad|updat)\\w+ .*\\b(?:to|from)|\\b(?:up|down)grad\\w+ (?:to|from)) `?$")
	namingCue     = regexp.MustCompile(`(?i)(?:^|\b(?:with|using|and|on|in|under|to|from)|[,(])[\s*|-]*$`)
	participle    = regexp.MustCompile(`^[A-Z][a-z]{3,}(?:ing|ed|ly)$`)
	comparedTo    = regexp.MustCompile("\\d\\.\\d.*\\b(?:with|to|and|or|vs\\.?) `?$")
	osField       = regexp.MustCompile(`(?i)\b(?:operating system|os|platform|distribution)\b`)
	fieldName     = regexp.MustCompile("(?i)\\bversions? of (?:the )?`?([a-z][\\w./-]*\\w)|([a-z][\\w./-]*)`? (?:--)?version|\\bversions?\\b")
	fieldLabel    = regexp.MustCompile(`^(?:\*\*.*\*\*:?|.{1,60}[:?])$`)

	// Platforms that reports name beside the project, often with two-part versions.
	platforms = wordSet("python go golang node nodejs node.js npm yarn java jdk openjdk rust rustc cargo ruby php gcc clang ubuntu debian centos rhel fedora alpine linux macos osx windows ios android chrome firefox safari bash zsh fish docker pip typescript")
	notNames  = wordSet(`a an the this that my our your its it i we is was are were be been am has have had in on at of to from with for by as and or but not also still since until till before after than
		using use used uses running run tried tested try testing upgrading upgraded upgrade updated update downgrading downgraded installed install affects affected
		latest current currently new newer newest old older previous last stable same which what e.g i.e version versions release released tag branch master main now only even both between about
		works worked fine ok broken fails failed bug regression reproduced confirmed happens like least say says see got get under via when if so then here there library package module crate app software
		blob tree tags github edit note yes no me us up back just exact specific next recent`)
	notProduct = regexp.MustCompile(`(?i)^(?:section|chapter|figure|step|rule|https?|tls|xml|.*\.so\.?)$`)
)

// A field is a heading or a label that says what the versions under it are of.
type field struct {
	asksVersion bool
	of          string
	// listing is set if this sentence, or the previous line of output, has already given
	// a version.
	listing bool
}

func (f *finder) readVersions(text string, output, isHeading bool) {
	count := 0
	f.field.listing = f.field.listing && output
	for _, at := range versionNumber.FindAllStringSubmatchIndex(text, -1) {
		version, ok := f.version(text, at, output)
		if !ok {
			continue
		}
		count++
		f.field.listing = true
		// A package listing must leave room for the prose after it.
		full := len(f.versions) >= maxVersions || output && len(f.versions) >= maxVersions/2 && version.Of != "" && !f.isOurs(version.Of)
		if !full && f.first(fmt.Sprint("version ", version.Number, " ", version.Of, " ", version.Role, " ", version.Part)) {
			version.Context = clip(text, maxSentence)
			f.versions = append(f.versions, version)
		}
	}
	switch {
	case output:
		f.field.listing = count > 0 || strings.HasPrefix(text, "---")
	case count == 0 && (isHeading || fieldLabel.MatchString(text)):
		f.field = f.fieldOf(text)
	default:
		f.field = field{}
	}
}

func (f *finder) project() string {
	return strings.ToLower(path.Base(f.repo))
}

func (f *finder) isOurs(name string) bool {
	return f.repo != "" && strings.Contains(name, f.project())
}

func (f *finder) fieldOf(label string) field {
	m := fieldName.FindStringSubmatch(label)
	switch {
	case m != nil && f.isOurs(strings.ToLower(label)):
		return field{asksVersion: true, of: f.project()}
	case m != nil && strings.Contains(label, " and "):
		return field{asksVersion: true}
	case osField.MatchString(label):
		return field{asksVersion: true, of: "os"}
	case m == nil:
		return field{}
	}
	if name := strings.ToLower(m[1] + m[2]); !notNames[name] {
		return field{asksVersion: true, of: name}
	}
	return field{asksVersion: true}
}

// A versionPrefix is the text that leads up to a number.
type versionPrefix struct {
	// The text is ahead, then name, then joint, which joins the name to the number.
	ahead, name, joint string
	// called is set by "version" or a "v".
	called bool
}

func prefixOf(preceding string) versionPrefix {
	m := beforeVersion.FindStringSubmatch(preceding)
	return versionPrefix{
		ahead: strings.TrimSuffix(preceding, m[0]), name: m[1], joint: m[3],
		called: m[2] != "" || strings.HasSuffix(strings.ToLower(m[3]), "v"),
	}
}

// version judges one match of versionNumber.
func (f *finder) version(text string, at []int, output bool) (Version, bool) {
	start, end := at[0], at[1]
	digits, tag := strings.CutPrefix(text[at[2]:at[3]], "-")
	if tag {
		start++
	}
	preceding := before(text, start)
	prefix := prefixOf(preceding)
	v := Version{Text: text[start:end], Number: strings.ReplaceAll(digits, "_", ".") + text[at[3]:end], Role: Affected, Part: f.part}
	v.Of = f.product(prefix, output)
	if m := versionOf.FindStringSubmatch(after(text, end)); m != nil && v.Of == "" && !notNames[strings.ToLower(m[1])] {
		v.Of = strings.ToLower(m[1])
	}
	if unit.MatchString(after(text, end)) || notProduct.MatchString(prefix.name) || tag && v.Of == "" || !f.isVersion(v, prefix, preceding, output) {
		return Version{}, false
	}
	if tag {
		v.Text = path.Base(prefix.name) + "-" + v.Text
	} else if strings.HasSuffix(strings.ToLower(prefix.joint), "v") {
		v.Text = preceding[len(preceding)-1:] + v.Text
	}
	if !output {
		v.Role = roleOf(preceding, after(text, end))
	}
	v.Of = cmp.Or(v.Of, f.field.of)
	return v, true
}

// isVersion tells a version from a float, an address or a date.
func (f *finder) isVersion(v Version, prefix versionPrefix, preceding string, output bool) bool {
	known := platforms[v.Of] || f.isOurs(v.Of) && !strings.Contains(prefix.joint, "(")
	digits := v.Number[:len(v.Number)-len(strings.TrimLeft(v.Number, "0123456789."))]
	dots := strings.Count(strings.TrimSuffix(digits, "."), ".")
	switch {
	case prefix.called || known:
		return true
	case prefix.joint == "" && preceding != "", date.MatchString(digits), dots > 2:
		return false
	case dots == 2 || digits != v.Number:
		return true
	}
	return f.isShortVersion(v, prefix, preceding, output)
}

// isShortVersion decides for a number of two parts, which is usually a float.
func (f *finder) isShortVersion(v Version, prefix versionPrefix, preceding string, output bool) bool {
	entry := strings.Trim(prefix.ahead, " |-*") == "" && !strings.ContainsAny(prefix.joint, "(,")
	switch {
	case v.Of != "" && (prefix.joint == "@" || prefix.joint == "-"):
		return true
	case output:
		return entry && (v.Of != "" && f.field.listing || f.field.asksVersion && prefix.name == "")
	case f.field.asksVersion:
		return true
	case v.Of != "":
		return prefix.joint == "==" || prefix.joint == " " && v.Of != prefix.name && !entry
	}
	return proseCue.MatchString(preceding) || f.field.listing && comparedTo.MatchString(preceding)
}

// product returns the name that a prefix ties its number to. Any word can come
// before a number, so a plain word counts only where a name is expected.
func (f *finder) product(prefix versionPrefix, output bool) string {
	written := strings.TrimRight(prefix.name, ".")
	// In a path, the name is the module's or else the last folder's.
	if _, module, ok := strings.Cut(written, "pkg/mod/"); ok {
		written = module
	} else if strings.HasPrefix(prefix.joint, "-") || strings.HasPrefix(prefix.joint, "/") {
		written = written[strings.LastIndex(written, "/")+1:]
	}
	name := strings.ToLower(written)
	joint := strings.TrimSuffix(prefix.joint, "v")
	switch {
	case platforms[name], f.isOurs(name):
		return name
	case name == "", notNames[name], strings.ContainsAny(joint, "(,"), !output && participle.MatchString(written):
		return ""
	case output, strings.ContainsAny(joint, "@=:|") || joint == "-", namingCue.MatchString(prefix.ahead):
		return name
	case name != written || strings.ContainsAny(name, "./-") || strings.HasSuffix(prefix.ahead, "`"):
		return name
	}
	return ""
}

var (
	clauseBreak = regexp.MustCompile(`(?i)[,;]\s|\b(?:but|and|however|while|whereas|although|though)\b`)
	newerThan   = regexp.MustCompile("(?i)(?:\\b(?:newer|later|greater|higher) than|\\bafter|\\babove|\\bpast|\\s>) ?(?:(?:version|release) )?`?v?$")
	// The symptom starts at a version that follows these, whatever worked before it.
	boundary     = regexp.MustCompile(`(?i)\b(?:before|until|till|prior to|since|(?:older|earlier) than)\b`)
	upgradedFrom = regexp.MustCompile("(?i)\\b(?:upgrad|updat|migrat|bump)\\w* (?:\\S+ ){0,2}from (?:[a-z]\\S* )?`?v?$")
	downgradedTo = regexp.MustCompile("(?i)\\b(?:downgrad\\w+|revert\\w*|back|pinn\\w+) (?:\\S+ )?to (?:[a-z]\\S* )?`?v?$")
	working      = regexp.MustCompile(`(?i)\b(?:work(?:s|ed|ing)|used to work|fine|ok(?:ay)?|passe[sd]|fixed|unaffected|last good)\b`)
	laterState   = regexp.MustCompile(`(?i)\b(?:now|master|main|latest|any ?more|no longer|newer|upgrad\w+)\b`)
	noSymptom    = regexp.MustCompile(`(?i)(?:\bnot|n.t|cannot|never) (?:\w+ )?(?:happen|occur|reproduc|affected|present|crash|fail)|\bno (?:such )?(?:problem|issue|error|crash)`)
	failing      = regexp.MustCompile(`(?i)\b(?:not|no|never|stopped|fail\w*|broke\w*|breaks?|crash\w*|errors?|incorrect\w*|wrong\w*|differently|unexpected\w*|still|same|supposed\w*|should|if|whether)\b|n['’]t\b`)
)

// roleOf reads the clause around a version. In doubt it returns [Affected]. That is
// the safe choice, since all it can do is keep a report from being dismissed.
func roleOf(preceding, rest string) VersionRole {
	if newerThan.MatchString(preceding) {
		return After
	}
	if upgradedFrom.MatchString(preceding) {
		return Works
	}
	clauses := clauseBreak.Split(preceding, -1)
	ahead, behind := clauses[len(clauses)-1], clauseBreak.Split(rest, 2)[0]
	clause := ahead + " " + behind
	switch {
	case boundary.MatchString(ahead):
		return Affected
	case noSymptom.MatchString(clause):
		return Works
	case failing.MatchString(clause):
		return Affected
	case downgradedTo.MatchString(ahead) && !failing.MatchString(rest):
		return Works
	case working.MatchString(clause) && !qualified(rest[len(behind):]):
		return Works
	}
	return Affected
}

// qualified reports whether what follows takes back "it works" without naming
// another version, as in "on 2.1 reading works, but writing fails".
func qualified(rest string) bool {
	return failing.MatchString(rest) && !strings.ContainsAny(rest, "0123456789") && !laterState.MatchString(rest)
}
