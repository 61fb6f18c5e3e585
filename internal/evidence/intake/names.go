package intake

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	pathWord = regexp.MustCompile(`(?:\b[A-Za-z]:[\\/])?[\w@~.+/\\-]*\w/?`)
	// Extensions that make a file name of a word with no folder.
	extensions = wordSet("go mod py pyi pyx ipynb js jsx mjs cjs ts tsx vue svelte rs java kt kts scala groovy gradle c h cc cpp cxx hpp cs swift rb php pl lua dart ex exs erl hs zig " +
		"sh bash zsh fish ps1 bat md mdx rst adoc txt html css scss json jsonl yaml yml toml xml ini cfg conf properties proto sql tf cmake mk m4 tmpl tpl csv")
	fileNames = wordSet("Makefile Dockerfile Jenkinsfile Gemfile CODEOWNERS go.sum Cargo.lock yarn.lock configure.ac .gitignore .gitattributes .editorconfig .npmrc")
	// Products and objects that read like file names.
	notFile   = regexp.MustCompile(`^(?:(?i:node|vue|next|nuxt|react|express|three|d3|day|moment|chart|angular)\.js|(?:self|this|res|req|resp|response|request)\.(?:json|html|c|h|properties|conf))$`)
	otherFile = regexp.MustCompile(`/[\w.-]*\w\.[a-z]{1,6}$`)
	hostName  = regexp.MustCompile(`^[\w.-]+\.(?:com|org|net|io|dev|in)/`)
	lineAfter = regexp.MustCompile("^`?(?::|#L|\\((\\d+)[,)]|,? ?\\(?(?:(?:at|on|around|near) )?(?:[Ll]ines? ~?|L))(\\d+)?(?:[-–]L?(\\d+))?")
	lineAhead = regexp.MustCompile("(?i)\\b(?:lines? |L)(\\d+)(?:[-–]L?(\\d+))? (?:of|in) (?:the )?(?:file )?`?$")

	codeSpan   = regexp.MustCompile("`` .+? ``|`[^`]+`")
	identifier = regexp.MustCompile(`[A-Za-z_$][\w$]*(?:(?:\.|::|#|->)[A-Za-z_$][\w$]*)*`)
	spanSymbol = regexp.MustCompile(`^(?:struct |class |func |def |fn |new |[.&*@])?(` + identifier.String() + `)(?:!?\(.*\)|<.*>|!)?;?$`)
	compound   = regexp.MustCompile(`[a-z\d]_[A-Za-z\d]|[A-Z\d]_[A-Za-z]|[a-z]{2}[A-Z]|[A-Z][a-z\d][A-Z][a-z]|[A-Z]{3}[a-z]{3}|^__\w+__$|\w::\w|^[A-Za-z]\w+\.[A-Z][a-z]|^[A-Z]\w+\.[a-z]\w{3}`)
	notSymbol  = wordSet("true false null nil none undefined nan self this int str string bool float if else for return import class def func var let const main master " +
		"github gitlab javascript typescript macos ios iphone ipad centos freebsd openbsd netbsd postgresql mysql mongodb graphql powershell youtube stackoverflow " +
		"numpy scipy sympy pypi ipython latex intellij pycharm vscode codesandbox stackblitz jsfiddle codepen nodejs openjdk openssl x86_64")
	placedIn     = regexp.MustCompile("^(?:\\(\\))?`?(?: (?:function|method|class|struct|type|macro|helper|constant|field))?(?: \\(|,? \\(?(?:(?:is )?(?:defined|declared|located) )?(?:in|of|from|at) )(?:the )?(?:file )?`?$")
	placedWithin = regexp.MustCompile("^`?(?:'s|[,:]| defines| declares| has| contains)(?: (?:the|a))?(?: (?:function|method|class|struct|type|macro|helper))? `?$")
)

// pathsIn finds the file names in text, each with its line if one is given.
func pathsIn(text string) []mention {
	var paths []mention
	for _, at := range pathWord.FindAllStringIndex(text, -1) {
		start, end := at[0], at[1]
		name := slashed(text[start:end])
		inSpan := strings.HasSuffix(text[:start], "`") && strings.HasPrefix(text[end:], "`")
		folder := inSpan && strings.HasSuffix(name, "/") && name[0] != '/'
		if !folder && !isFile(name) {
			continue
		}
		ref := Reference{Kind: RefPath, Text: text[start:end], Path: name}
		if m := lineAfter.FindStringSubmatch(after(text, end)); m != nil && m[1]+m[2] != "" {
			ref.Line, ref.EndLine = max(number(m[1]), number(m[2])), number(m[3])
			ref.Text += strings.TrimPrefix(m[0], "`")
			end += len(m[0])
		} else if strings.HasPrefix(text[end:], "(") {
			continue
		} else if m := lineAhead.FindStringSubmatch(before(text, start)); m != nil {
			ref.Line, ref.EndLine = number(m[1]), number(m[2])
		}
		if strings.Count(ref.Text, "(") > strings.Count(ref.Text, ")") {
			ref.Text += ")"
		}
		paths = append(paths, mention{start, end, ref})
	}
	return paths
}

func isFile(name string) bool {
	base := path.Base(name)
	extension := strings.TrimPrefix(path.Ext(base), ".")
	if fileNames[base] || extensions[extension] && len(base) > len(extension)+1 {
		return !notFile.MatchString(name)
	}
	// Dots before the last slash make it a URL, or two dotted names.
	return otherFile.MatchString(name) && !hostName.MatchString(name) && !strings.Contains(strings.TrimLeft(path.Dir(name), "./"), ".")
}

// symbolsIn finds the identifiers in a sentence: any that is a whole code span,
// and elsewhere those that cannot be ordinary words.
func symbolsIn(sentence string, paths []mention) []mention {
	var symbols []mention
	add := func(start, end int, name string) {
		overlaps := func(m mention) bool { return start < m.end && m.start < end }
		if len(name) < 3 || notSymbol[strings.ToLower(name)] || notFile.MatchString(name) || slices.ContainsFunc(paths, overlaps) || slices.ContainsFunc(symbols, overlaps) {
			return
		}
		m := mention{start, end, Reference{Kind: RefSymbol, Text: sentence[start:end], Symbol: strings.NewReplacer("#", ".", "->", ".").Replace(name)}}
		m.ref.Path = placeOf(sentence, m, paths)
		symbols = append(symbols, m)
	}
	for _, at := range codeSpan.FindAllStringIndex(sentence, -1) {
		if m := spanSymbol.FindStringSubmatch(sentence[at[0]+1 : at[1]-1]); m != nil {
			add(at[0]+1, at[1]-1, m[1])
		}
	}
	for _, at := range identifier.FindAllStringIndex(sentence, -1) {
		name, rest := sentence[at[0]:at[1]], sentence[at[1]:]
		called := strings.HasPrefix(rest, "(") && (strings.HasPrefix(rest, "()") || strings.Contains(name, "."))
		inWord := at[0] > 0 && (isWordByte(sentence[at[0]-1]) || strings.ContainsRune(`@/\-`, rune(sentence[at[0]-1])))
		if !inWord && !strings.HasPrefix(rest, "/") && (called || compound.MatchString(name)) {
			add(at[0], at[1], name)
		}
	}
	return symbols
}

// placeOf returns the path that the sentence puts a symbol in. Being in the
// same sentence is not enough.
func placeOf(sentence string, symbol mention, paths []mention) string {
	for _, p := range paths {
		if gap := p.start - symbol.end; gap >= 0 && gap < 60 && placedIn.MatchString(sentence[symbol.end:p.start]) {
			return p.ref.Path
		}
	}
	for _, p := range paths {
		if gap := symbol.start - p.end; gap >= 0 && gap < 60 && placedWithin.MatchString(strings.TrimPrefix(sentence[p.end:symbol.start], ")")) {
			return p.ref.Path
		}
	}
	return ""
}
