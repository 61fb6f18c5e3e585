package intake

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A frameForm is how one runtime prints a frame. Its pattern names the groups
// path, line and symbol.
type frameForm struct {
	pattern *regexp.Regexp
	// outermostFirst is set where the point of failure is printed last.
	outermostFirst bool
	// above finds the symbol on the line before, for runtimes that print two.
	above *regexp.Regexp
	// called is set where the symbol is what the line calls, and so is defined elsewhere.
	called bool
}

const framePath = `(?P<path>(?:[A-Za-z]:)?[^\s:()]+\.\w+)`

const (
	dotnetMethod = `(?P<symbol>[\w.<>+|\x60\[\],]+\.[\w<>|]+)(?:\[[\w,]+\])? ?\([^():]*\)`
	// appleFunction passes over what Swift says before a name, such as "closure #1 in".
	appleFunction = `(?:.*#\d+ .*?in |(?:specialized|static|merged|partial apply for|protocol witness for|@objc) )*` +
		`(?P<symbol>[-+]\[\w+(?:\(\w*\))? \w+|[A-Za-z_$][\w.:~$]*)`
)

var goFunction = regexp.MustCompile(`^(?:created by (\S+).*|(\S+)\([^()]*\))$`)

var frameForms = []frameForm{
	// Python, IPython 8, earlier IPython, pytest.
	{pattern: regexp.MustCompile(`^(?:E\s+)?File "(?P<path>[^"]+)", line (?P<line>\d+)(?:,? in (?P<symbol>\S+))?`), outermostFirst: true},
	{pattern: regexp.MustCompile(`^File (?P<path>\S.*?\.pyx?):(?P<line>\d+)(?:, in (?P<symbol>[\w.<>]+)|$)`), outermostFirst: true},
	{pattern: regexp.MustCompile(`^(?P<path>\S+\.py[cx]?) in (?P<symbol>[\w.<>]+)(?:\(.*)?$`), outermostFirst: true},
	{pattern: regexp.MustCompile(`^(?P<path>\S+\.py):(?P<line>\d+):(?: in (?P<symbol>\S+)| \w+(?:Error|Exception)|)$`), outermostFirst: true},
	// Go, in panics and race reports.
	{
		pattern: regexp.MustCompile(`^(?P<path>(?:[A-Za-z]:)?[^:]+\.(?:go|s)):(?P<line>\d+) \+0x[0-9a-f]+`),
		above:   goFunction,
	},
	// An inlined Go frame has no offset, so only its full path tells it from a mention.
	{pattern: regexp.MustCompile(`^(?P<path>(?:[A-Za-z]:|/|\S+@v)[^:]*\.go):(?P<line>\d+)$`), above: goFunction},
	// Java and its relatives.
	{pattern: regexp.MustCompile(`^at (?:\S+/)?(?P<symbol>[\w$.<>]+) ?\((?P<path>[\w$]+\.(?:java|kt|scala|groovy|clj))(?::(?P<line>\d+))?\)`)},
	// .NET in any language, and Mono. Without debugging symbols a frame has no file.
	{pattern: regexp.MustCompile(`^\pL+ ` + dotnetMethod + `(?: \[0x\w+\])? \pL+ (?P<path>.+\.(?:cs|fs|vb|razor|cshtml)):(?:\pL+ )?(?P<line>\d+)\.?$`)},
	{pattern: regexp.MustCompile(`^at ` + dotnetMethod + `(?: \[0x\w+\] in <\w+>:0)?$`)},
	// V8, then Rust's backtraces and V8's anonymous frames, then Firefox and Safari.
	{pattern: regexp.MustCompile(`^at (?:async |new )?(?P<symbol>[^\s(]+)(?: \[as \S+\])? \((?P<path>.+?):(?P<line>\d+)(?::\d+)?\)`)},
	{pattern: regexp.MustCompile(`^at (?:async )?(?P<path>\S+?\.\w+):(?P<line>\d+)(?::\d+)?$`), above: regexp.MustCompile(`^\d+: +(?:0x[0-9a-f]+ - )?(.+)$`)},
	{pattern: regexp.MustCompile(`^(?P<symbol>[\w$.]*)[/<]*@(?P<path>\S+?\.[cm]?[jt]sx?):(?P<line>\d+):\d+$`)},
	// Rust's panics.
	{pattern: regexp.MustCompile(`panicked at (?:'.*', )?` + framePath + `:(?P<line>\d+)`)},
	// Ruby, Elixir, Erlang, Lua, Zig and Dart.
	{pattern: regexp.MustCompile("^(?:from |# )?" + framePath + ":(?P<line>\\d+):in [`'](?:[^']* in )?(?P<symbol>[^' ]+)[^']*'")},
	{pattern: regexp.MustCompile(`^(?:\([^()]+\) )?` + framePath + `:(?P<line>\d+): (?:anonymous fn/\d+ in )?(?P<symbol>[\w.:?!]+)(?:/\d+$|\(.*\)$)`)},
	{pattern: regexp.MustCompile(`in (?:function|call from) +(?P<symbol>\w+:\w+)/\d+ \(` + framePath + `, line (?P<line>\d+)\)`)},
	{pattern: regexp.MustCompile(`^` + framePath + `:(?P<line>\d+): in (?:function|method|field|local|upvalue) '(?P<symbol>[\w.:]+)'`)},
	{pattern: regexp.MustCompile(`^` + framePath + `:(?P<line>\d+):\d+: 0x[0-9a-f]+ in (?P<symbol>[\w.]+)`)},
	{pattern: regexp.MustCompile(`^#\d+ +(?:new )?(?P<symbol>[\w$.]*\w)[^(]* \((?P<path>\S+\.dart):(?P<line>\d+)(?::\d+)?\)$`)},
	// PHP and Perl.
	{pattern: regexp.MustCompile(`^#\d+ (?P<path>.+\.php)\((?P<line>\d+)\): (?P<symbol>[\w\\:>-]*)`), called: true},
	{pattern: regexp.MustCompile(`^(?P<symbol>[\w:]+)(?:\(.*\))? called at ` + framePath + ` line (?P<line>\d+)`), called: true},
	// Apple's crash reports, Swift's backtraces and lldb.
	{pattern: regexp.MustCompile(`^(?:\d+\s+(?:\S.*?\s+)??0x[0-9a-f]{8,}\s+|(?:\* )?frame #\d+: (?:0x[0-9a-f]+ )?[^\x60]+\x60)` + appleFunction +
		`(?:.*(?: at | \()` + framePath + `:(?P<line>\d+))?`)},
	// gdb and the sanitizers.
	{pattern: regexp.MustCompile(`^#\d+ +(?:0x[0-9a-f]+ in )?(?P<symbol>[\w:~.]+).*? ` + framePath + `:(?P<line>\d+)(?::\d+)?(?: \(.*\))?$`)},
	{pattern: regexp.MustCompile(`^#\d+\s+0x[0-9a-f]+ in ` + appleFunction)},
	{pattern: regexp.MustCompile(`^#\d+ +(?P<symbol>[\w:~.]+)(?: \+ 0x| \(.*\) from | (?P<path>\S+\.(?:c|cc|cpp|h))$)`)},
	// Valgrind.
	{pattern: regexp.MustCompile(`^==\d+== +(?:at|by) 0x[0-9A-F]+: (?P<symbol>[\w:~.]+).* \(` + framePath + `:(?P<line>\d+)\)$`)},
}

var (
	frameHint  = regexp.MustCompile(`:\d|^#\d|, line \d| in |\.java\)|^at |0x|called at |\.(?:cs|fs|vb):`)
	traceStart = regexp.MustCompile(`Traceback \(most|^goroutine \d+|^Goroutine \d+|by (?:main )?goroutine|^Caused by: |^#0 |^Thread \d+|frame #0:|^stack backtrace:|panicked at |^_{3,} .* _{3,}$|^[\w.$]*(?:Error|Exception)\b`)
	arrowLine  = regexp.MustCompile(`^-+> *(\d+) `)
	symbolTail = regexp.MustCompile(`(?:\.func\d+(?:\.\d+)*|\.gowrap\d+|::h[0-9a-f]{16}|::\{\{closure\}\}|\.?<\w+>|\[\.\.\.\])+$`)
	// generated matches the name that a compiler gives to a lambda or to an async method.
	// Its group is the method that was written.
	generated = regexp.MustCompile(`(?:[.+]<>c\w*)?[.+]<+(\w+)>[a-z]__.*|\.lambda\$(\w+)\$\d+$|\$(\w+)\$\d+\.invoke(?:Suspend)?$`)
	// notOfName matches the number of a type's parameters, the category of a class in
	// Objective-C, and the names of constructors and accessors.
	notOfName   = regexp.MustCompile(`\x60\d+(?:\[[\w,]*\])?|^[-+]\[|\b\(\w*\)|\.\.c?ctor$|\.(?:getter|setter)$`)
	dartPackage = regexp.MustCompile(`^package:\w+/`)
	fileScheme  = regexp.MustCompile(`^(?:file://|webpack(?:-internal)?:/+|https?://[^/]+/)`)
)

func matchFrame(line string) (*frameForm, []string) {
	if len(line) > maxLine || !frameHint.MatchString(line) {
		return nil, nil
	}
	for i := range frameForms {
		if match := frameForms[i].pattern.FindStringSubmatch(line); match != nil {
			return &frameForms[i], match
		}
	}
	return nil, nil
}

func isFrame(line string) bool {
	form, _ := matchFrame(line)
	return form != nil
}

// A trace follows the stack that is being read.
type trace struct {
	// frames indexes the finder's references.
	frames         []int
	outermostFirst bool
	previous       string
}

// frame reads line as part of a stack trace, and reports whether it is a frame.
func (f *finder) frame(line string) bool {
	previous := f.trace.previous
	if traceStart.MatchString(line) {
		f.endTrace()
	}
	f.trace.previous = line
	form, match := matchFrame(line)
	if form == nil {
		if arrow := arrowLine.FindStringSubmatch(line); arrow != nil && len(f.trace.frames) > 0 {
			last := &f.refs[f.trace.frames[len(f.trace.frames)-1]]
			last.Line = cmp.Or(last.Line, number(arrow[1]))
		}
		return false
	}
	group := func(name string) string {
		if i := form.pattern.SubexpIndex(name); i >= 0 {
			return match[i]
		}
		return ""
	}
	path, symbol := slashed(fileScheme.ReplaceAllString(group("path"), "")), group("symbol")
	path = dartPackage.ReplaceAllString(path, "lib/")
	if form.above != nil {
		if above := form.above.FindStringSubmatch(previous); above != nil {
			symbol = strings.Join(above[1:], "")
		}
	}
	if form.outermostFirst != f.trace.outermostFirst {
		f.endTrace()
	}
	f.trace.outermostFirst = form.outermostFirst
	add := func(ref Reference) {
		ref.Kind, ref.Symbol = RefFrame, frameSymbol(ref.Symbol)
		f.trace.frames = append(f.trace.frames, len(f.refs))
		f.add(ref)
	}
	if form.called && symbol != "" {
		add(Reference{Text: symbol, Symbol: symbol})
		symbol = ""
	}
	add(Reference{Text: line, Path: path, Line: number(group("line")), Symbol: symbol})
	return true
}

// frameSymbol drops what a compiler adds to a name, and a Go import path's
// folders: "a.io/b/pkg.(*T).Run.func1" is "pkg.T.Run".
func frameSymbol(symbol string) string {
	symbol = generated.ReplaceAllString(symbol, ".$1$2$3")
	symbol = notOfName.ReplaceAllString(symbol, "")
	symbol = symbolTail.ReplaceAllString(symbol, "")
	symbol = symbol[strings.LastIndex(symbol, "/")+1:]
	return strings.NewReplacer("(*", "", ")", "", "[...]", "").Replace(symbol)
}

func (f *finder) endTrace() {
	if f.trace.outermostFirst {
		slices.Reverse(f.trace.frames)
	}
	for depth, i := range f.trace.frames {
		f.refs[i].Depth = depth
	}
	f.trace.frames = nil
}

// number reads a line or issue number; it is 0 when absent or absurd.
func number(digits string) int {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

func slashed(path string) string {
	return strings.ReplaceAll(strings.ReplaceAll(path, `\\`, "/"), `\`, "/")
}
