package intake

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func fenced(lines ...string) string {
	return "```\n" + strings.Join(lines, "\n") + "\n```"
}

// summarize lists the fields that are set in each reference of a kind.
func summarize(r Report, kind ReferenceKind) string {
	var all []string
	for _, ref := range r.References {
		if ref.Kind != kind {
			continue
		}
		var fields []string
		for _, field := range []any{ref.Rev, ref.Path, ref.Line, ref.EndLine, ref.Symbol, ref.Quote, strings.Join(ref.Lines, "|"), ref.Issue} {
			if field != "" && field != 0 {
				fields = append(fields, fmt.Sprint(field))
			}
		}
		if kind == RefFrame {
			fields = append(fields, fmt.Sprint("@", ref.Depth))
		}
		all = append(all, strings.Join(fields, " "))
	}
	return strings.Join(all, "; ")
}

func TestReferences(t *testing.T) {
	const here = "https://github.com/Acme/widget/"
	for _, c := range []struct {
		kind       ReferenceKind
		body, want string
	}{
		{RefPath, "See a/b.go:12, c.py line 3, `d.c` (line 4), lines 5-6 of e.rs and Makefile.", "a/b.go 12; c.py 3; d.c 4; e.rs 5 6; Makefile"},
		{RefPath, "At `C:\\src\\x.cs:7` and pkg/__init__.py and `docs/adr/`.", "C:/src/x.cs 7; pkg/__init__.py; docs/adr/"},
		{RefPath, "Node.js and/or body.json() on example.com, https://example.com/a.js", ""},
		{RefPermalink, "(" + here + "blob/main/a.go#L1-L5), [this](" + here + "tree/v1/docs), https://raw.githubusercontent.com/acme/widget/abc1234/b.md.", "v1 docs; main a.go 1 5; abc1234 b.md"},
		{RefPermalink, "https://github.com/acme/widget-two/blob/main/a.go https://example.com/acme/widget/blob/main/a.go", ""},
		{RefQuote, "a.go:3 has `x := f(y)`.", "a.go 3 x := f(y)"},
		{RefQuote, "Look at a.go line 3:\n\n" + fenced("return nil, err", "}"), "a.go 3 return nil, err"},
		{RefQuote, fenced("return nil, err") + "\n\nThat is in a.go.", "a.go return nil, err"},
		{RefQuote, fenced("myOwnCall(1, 2)") + "\n\nI blame a.go for it.", ""},
		{RefQuote, `README.md says "thw end" but should say "the end".`, "README.md thw end"},
		{RefQuote, "In a.go it should be:\n\n" + fenced("return nil, err"), ""},
		{RefSymbol, "`Open()` in `a.go` calls read_all and pkg.Close, unlike `true` on GitHub.", "a.go Open; read_all; pkg.Close"},
		{RefSymbol, "I call `Open` and then edit a.go.", "Open"},
		{RefError, fenced("KeyError: no such column", "panic: closed pipe [recovered]", "except Error as e:"), "no such column; closed pipe"},
		{RefError, `It fails with "port is out of range".`, "port is out of range"},
		{RefLink, "See [it](../docs/a.md#top), `[b](b.md)` and `fs[0](a.b)`.", "../docs/a.md; b.md"},
		{RefCommit, "Since 1a2b3c4 or " + here + "commit/abcdef12, not 0xc000123abc, 12345678, defaced or 123e4567-e89b.", "abcdef12; 1a2b3c4"},
		{RefIssue, "Like #3, acme/widget#4, other/repo#5, `#6` and " + here + "pull/7.", "7; 3; 4"},
		{RefDiff, fenced("--- a/x.go", "+++ b/x.go", "@@ -8,2 +8,2 @@", " kept", "-old", "+new"), "x.go 8 kept|old"},
		{RefFrame, fenced("goroutine 1 [running]:", "a.io/p.(*T).Run.func1(0x1, {0x2})", "\t/s/t.go:9 +0x1d", "main.main(...)", "\t/s/m.go:4", "Previous write at 0x1 by goroutine 7:", "  p.Set()", "      /s/u.go:2 +0x3"),
			"/s/t.go 9 p.T.Run @0; /s/m.go 4 main.main @1; /s/u.go 2 p.Set @0"},
		{RefFrame, "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n    f()\n  File \"b.py\", line 2, in f", "a.py 1 @1; b.py 2 f @0"},
		{RefFrame, fenced("t/a.py:3: in test_a", "    f()", "b.py:5: ValueError"), "t/a.py 3 test_a @1; b.py 5 @0"},
		{RefFrame, fenced("~/a.py in f(x)", "---> 12 g()", "File ~/b.py:7, in T.g(self)"), "~/a.py 12 f @1; ~/b.py 7 T.g @0"},
		{RefFrame, fenced("  at T.run (file:///s/a.js:1:2)", "  at /s/b.js:3:4", "go@http://localhost/c.js:5:6"), "/s/a.js 1 T.run @0; /s/b.js 3 @1; c.js 5 go @2"},
		{RefFrame, fenced("\tat java.base/a.B.c(B.java:7)"), "B.java 7 a.B.c @0"},
		{RefFrame, fenced("thread 'main' panicked at src/a.rs:2:5:", "stack backtrace:", " 0: w::run::h0123456789abcdef", "   at ./src/b.rs:8:1"), "src/a.rs 2 @0; ./src/b.rs 8 w::run @0"},
		{RefFrame, fenced("#0  0x00 in put (p=0x0) at lib/a.c:3", "#1 0x4f in get /s/b.c:4:9", "#2 0x5 in start (/lib/libc.so+0x2)"), "lib/a.c 3 put @0; /s/b.c 4 get @1; start @2"},
	} {
		t.Run(string(c.kind), func(t *testing.T) {
			require.Equal(t, c.want, summarize(readBody(c.body), c.kind), c.body)
		})
	}
}

func TestFramesOfOtherRuntimes(t *testing.T) {
	for line, want := range map[string]string{
		`   at A.Shelf.Take(String key) in C:\my work\Shelf.cs:line 7`:                           "C:/my work/Shelf.cs 7 A.Shelf.Take @0",
		`   bei A.Shelf.<TakeAsync>d__3.MoveNext() in /s/Shelf.cs:Zeile 7.`:                      "/s/Shelf.cs 7 A.Shelf.TakeAsync @0",
		"   at A.Shelf`1.Take[T](T key)":                                                         "A.Shelf.Take @0",
		`   at A.Shelf.<>c__DisplayClass1_0.<Take>b__0(Item x)`:                                  "A.Shelf.Take @0",
		`   at A.Shelf..ctor()`:                                                                  "A.Shelf @0",
		`  at A.Shelf.Take (System.String key) [0x00001] in /s/Shelf.cs:7`:                       "/s/Shelf.cs 7 A.Shelf.Take @0",
		`0   Easel    0x0000000102a4c1f0 Palette.shade(named:) + 112`:                            "Palette.shade @0",
		"#1\t0x100003f20 in closure #1 in Palette.shade(named:) ()":                              "Palette.shade @0",
		"3   My App \t0x102a4c1f0 closure #1 in Palette.shade(named:) + 9 (Palette.swift:5)":     "Palette.swift 5 Palette.shade @0",
		`1   Easel  0x0000000102a4c1f0 -[Easel(Ink) drawRect:] + 40`:                             "Easel drawRect @0",
		`0 0x0000aaaab4c1f000 specialized Palette.shade(named:) + 1 in Easel at /s/P.swift:5:20`: "/s/P.swift 5 Palette.shade @0",
		"  * frame #0: 0x0000000100003f50 demo`ring_put(r=0x0) at ring.c:12:3":                   "ring.c 12 ring_put @0",
		"/app/lib/shelf.rb:7:in `block (2 levels) in take': undefined method":                    "/app/lib/shelf.rb 7 take @0",
		"\tfrom lib/shelf.rb:7:in 'Shop::Shelf#take'":                                            "lib/shelf.rb 7 Shop::Shelf#take @0",
		`#0 /w/src/Cart.php(12): App\Shelf->take('a')`:                                           `App\Shelf->take @0; /w/src/Cart.php 12 @1`,
		`Shelf::take("a") called at lib/Cart.pm line 12`:                                         "Shelf::take @0; lib/Cart.pm 12 @1",
		`    (shop 0.1.0) lib/shelf.ex:7: Shop.Shelf.take/2`:                                     "lib/shelf.ex 7 Shop.Shelf.take @0",
		`     in function  shelf:take/1 (src/shelf.erl, line 7)`:                                 "src/shelf.erl 7 shelf:take @0",
		`#0      Shelf.take.<anonymous closure> (package:shop/src/shelf.dart:7:12)`:              "lib/src/shelf.dart 7 Shelf.take @0",
		`	at a.Shelf$take$1.invokeSuspend(Shelf.kt:7)`:                                           "Shelf.kt 7 a.Shelf.take @0",
		`	at a.Shelf.lambda$take$0(Shelf.java:7)`:                                                "Shelf.java 7 a.Shelf.take @0",
		`	lua/shelf.lua:7: in function 'take'`:                                                   "lua/shelf.lua 7 take @0",
		`/s/shelf.zig:7:5: 0x1034f2 in take (shop)`:                                              "/s/shelf.zig 7 take @0",
		`#1  0x0000555555555171 in Shelf::take (this=0x0, key=...) at src/shelf.cc:7`:            "src/shelf.cc 7 Shelf::take @0",
		`    #2 0x4f5a in shop::Shelf::take(char const*) /s/shelf.cc:7:3`:                        "/s/shelf.cc 7 shop::Shelf::take @0",
		`at noon (or later) it fails`:                                                            "",
		`src/a.c:7: warning: unused(x)`:                                                          "",
	} {
		require.Equal(t, want, summarize(readBody(fenced(line)), RefFrame), line)
	}
}

func TestReferencesKnowTheirSentenceAndPart(t *testing.T) {
	r := Read(verdict.Issue{Title: "Bad a.go", Comments: []verdict.Comment{{Body: "Hm. Also b.go:2 here.\n\n> c.go"}}}, Options{})
	require.Equal(t, []Reference{
		{Kind: RefPath, Text: "a.go", Sentence: "Bad a.go", Path: "a.go"},
		{Kind: RefPath, Text: "b.go:2", Sentence: "Also b.go:2 here.", Part: 1, Path: "b.go", Line: 2},
		{Kind: RefPath, Text: "c.go", Part: 1, Path: "c.go"},
	}, r.References)
}

func TestALongTraceKeepsItsInnermostFrames(t *testing.T) {
	var lines []string
	for i := range 300 {
		lines = append(lines, fmt.Sprintf(`File "a.py", line %d, in f`, i+1))
	}
	refs := readBody(fenced(lines...)).References
	require.Len(t, refs, maxFrames)
	require.Equal(t, 300, refs[maxFrames-1].Line)
}

func TestVersions(t *testing.T) {
	for body, want := range map[string]string{
		"Seen on v1.9.1 with Python 3.8 and go1.21.":                                 "1.9.1; 3.8 python; 1.21 go",
		"### Version\n\n2.4\n\n### Operating system\n\n14.2":                         "2.4; 14.2 os",
		"### What version of widget do you use?\n\n" + fenced("2.0.0-rc1"):           "2.0.0-rc1 widget",
		"Built from widget-7_86_0 with json-core-2.9.8.jar.":                         "7.86.0 widget; 2.9.8 json-core",
		fenced("/go/pkg/mod/a.io/b/pkg@v1.4.0/x.go:3", "src/serde-1.0.3/a.rs"):       "1.4.0 a.io/b/pkg; 1.0.3 serde",
		fenced("Package Version", "------- -------", "attrs   21.4", "six   1.16.0"): "21.4 attrs; 1.16.0 six",
		"It works in 1.2.0 but not with 1.3.":                                        "1.2.0 works; 1.3",
		"It no longer works in 1.2.0.":                                               "1.2.0",
		"It worked before 1.2.0.":                                                    "1.2.0",
		"On 1.2.0 reading works, but writing fails.":                                 "1.2.0",
		"After upgrading from 1.1.0 to 1.2.0 it hangs.":                              "1.1.0 works; 1.2.0",
		"Anything newer than 3.1.0 hangs.":                                           "3.1.0 after",
		"Starting v6.2.0 it hangs on GitHub (v6.3.0).":                               "6.2.0; 6.3.0",
		"It gives 0.5 in 2.5 seconds at 10.0.0.1 on 2024.01.02 over HTTP/1.1.":       "",
		fenced("x = 1.5", "f(2.25, 3.0)", "a.go:12:3"):                               "",
	} {
		t.Run(clip(body, 30), func(t *testing.T) {
			var got []string
			for _, v := range readBody(body).Versions {
				got = append(got, verdict.Fold(v.Number+" "+v.Of+" "+strings.TrimPrefix(string(v.Role), string(Affected))))
			}
			require.Equal(t, want, strings.Join(got, "; "))
		})
	}
}
