package intake

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

const maxVersions = 200

var (
	versionNumber = regexp.MustCompile(`(\d+(?:\.\d+)+|-\d+(?:_\d+){1,3})((?i:[-.]?(?:alpha|beta|rc|dev|pre|post|snapshot)(?:\.?\d+)?|[ab]\d+)\b|-(?:0\.)?\d{14}-[0-9a-f]{12})?(?:(?:-\d+-|\+(?:\d+\.)?)g[0-9a-f]{7,40}\b)?`)
	date          = regexp.MustCompile(`^(?:(?:19|20)\d\d\.\d\d\.\d\d|\d\d?\.\d\d?\.(?:19|20)\d\d)$`)
	unit          = regexp.MustCompile(`^(?:[A-Za-z_%]|e[-+]|\.\d| ?(?:[mµnu]?s|secs?|seconds?|minutes?|hours?|[KMG]i?B|GHz|times|px|percent)\b)`)
	// The groups are the name, the word "version", and what joins them to the number.
	beforeVersion = regexp.MustCompile(`(?i)(?:([a-z@][\w.@/+-]*?)[\s*\x60'"]*?)??([\s._-]*(?:\bversions?|__version__|_version|\bver\.?|\brelease)(?: is| was)?)?([-\s:=@/|~^<>*(,\x60'"]*v?)$`)
	versionOf     = regexp.MustCompile("^`?(?: release| version)? of `?([A-Za-z][\\w./-]*\\w)")
	proseCue      = regexp.MustCompile("(?i)(?:\\b(?:in|on|since|until|before|after|using|(?:new|old|lat)er than|prior to|as of)|\\b(?:(?:up|down)grad|updat)\\w+ (?:.* )?(?:to|from)) `?$")
	// The group is what a sentence such as "our broker is at version 1.2" is about.
	subjectOf  = regexp.MustCompile(`(?i)\b(?:the|our|my|their|an?) (\w+)(?:['’]s)?(?: \w+)??(?: (?:that|which|we|I)(?: \w+){1,4})? (?:is|was|runs|running)(?: at| on| running)? (?:version )?v?$`)
	namingCue  = regexp.MustCompile(`(?i)(?:^|\b(?:with|using|and|or|on|in|under|to|from)|[,(])[\s*|-]*$`)
	participle = regexp.MustCompile(`^[A-Z][a-z]{3,}(?:ing|ed|ly)$`)
	osField    = regexp.MustCompile(`(?i)\b(?:operating system|os|platform|distribution)\b`)
	fieldName  = regexp.MustCompile("(?i)\\bversions? of (?:the )?`?([a-z][\\w./-]*\\w)|([a-z][\\w./-]*)`? (?:--)?version|\\bversions?\\b")
	fieldLabel = regexp.MustCompile(`^(?:\*\*.*\*\*:?|.{1,60}[:?])$`)

	// Platforms that reports name beside the project, often with two-part versions.
	platforms = wordSet("python go golang node nodejs node.js npm yarn java jdk openjdk rust rustc cargo ruby php gcc clang ubuntu debian centos rhel fedora alpine linux macos osx windows ios android chrome firefox safari bash zsh fish docker pip typescript")
	notNames  = wordSet(`a an the this that my our your its it i we is was are were be been am has have had in on at of to from with for by as and or but not also still since until till before after than
		using use used uses running run tried tested try testing upgrading upgraded upgrade updated update downgrading downgraded installed install affects affected
		latest current currently new newer newest old older previous last stable same which what e.g i.e version versions release released tag branch master main now only even both between about
		works worked fine ok broken fails failed bug regression reproduced confirmed happens like least say says see got get under via when if so then here there library package module crate app software
		problem issue blob tree tags github edit note yes no me us up back just exact specific next recent`)
	notProduct = regexp.MustCompile(`(?i)^(?:section|chapter|figure|step|rule|https?|tls|xml|.*\.so\.?)$`)
)

// A field is a heading or a label that says what the versions under it are of.
type field struct {
	asksVersion bool
	of          string
	// works is set if the field asks for a version that works.
	works bool
	// listing is set if this sentence, or the previous line of output, has already given
	// a version.
	listing bool
}

// readVersions reads one passage of a block.
func (f *finder) readVersions(text string, output bool, b block) {
	if unticked(b.text) {
		return
	}
	count := 0
	f.field.listing = f.field.listing && output
	for _, at := range versionNumber.FindAllStringSubmatchIndex(text, -1) {
		version, ok := f.version(text, at, output)
		if !ok {
			continue
		}
		if version.Assumed = version.Assumed && !ticked(b.text); b.quoted && f.part > 0 && !output {
			version.Role = unclaimed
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
	f.advanceField(text, output, b, count)
}

// advanceField sets the form's field that follows a passage with count versions.
func (f *finder) advanceField(text string, output bool, b block, count int) {
	switch {
	case output:
		f.field.listing = count > 0 || strings.HasPrefix(text, "---")
	case ticked(b.text): // the field goes on to the next box
	case count == 0 && (b.kind == heading || fieldLabel.MatchString(text)):
		f.field = f.fieldOf(text)
		if f.field.asksVersion && roleOf(text, "", false) == Works {
			f.field = field{asksVersion: true, works: true}
		}
	default:
		f.field = field{}
	}
}

// project returns the repository's name. There is one if [finder.isOurs] holds of anything.
func (f *finder) project() string {
	return path.Base(f.repos[0])
}

func (f *finder) isOurs(name string) bool {
	return slices.ContainsFunc(f.repos, func(repo string) bool { return strings.Contains(name, path.Base(repo)) })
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
		v.Role = roleOf(preceding, after(text, end), f.part > 0)
		v.Assumed = v.Role == Affected && !f.field.asksVersion && !tellsOfSymptom(text)
	}
	if f.field.works && v.Role == Affected && !failing.MatchString(text) {
		v.Role = Works
	}
	if v.Of = cmp.Or(v.Of, f.field.of); v.Of == "" && v.Assumed {
		v.Of = f.subject(preceding)
	}
	return v, true
}

// subject returns the thing that a sentence says is at a version, unless that may be this project.
func (f *finder) subject(preceding string) string {
	m := subjectOf.FindStringSubmatch(strings.ToLower(preceding))
	if m == nil || notNames[m[1]] || f.isOurs(m[0]) || strings.HasSuffix(m[1], "ed") {
		return ""
	}
	return m[1]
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
	return proseCue.MatchString(preceding) || f.field.listing && namingCue.MatchString(preceding)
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
