package references

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestAFactConfirmsInAnyWordingIfTheReportIsAboutIt(t *testing.T) {
	r := gittest.New(t)
	view := r.View(r.Commit("start", files{
		"README.md": "# Kiln\n\nRead the [firing guide](docs/firing.md) first.\n\nAsk in the [forum](https://example.com/forum), or see [usage](docs/usage.md).\n\n" +
			"Set each enviroment variable. A reader gets a seperate folder.\n",
		"docs/usage.md": "Pass the paramter, then the the name.\n\nThe confguration is kept in a fodler. Its faster then before.\n\nSettings are kept on exiting.\n",
		"docs/de.md":    "Ein Beispeil folgt. Die Anleitung ist kurz.\n",
		"HACKING.md":    "See ![the layers](img/layers.png).\n",
		"src/web.py":    "referer = 1\nmaximum = maxmium = 2\n# The old name is kept for backwards compatibility.\ntreshold = 3\nsay('conection refused')\n",
		"tests/in.txt":  "An adress\n",
		"src/net.py":    "def recieve(sock):\n    return sock.read()\n",
	}))
	const form = "### Checks\n\n- [x] I searched, and this error is not reported yet\n- [ ] My build fails\n\n### Version\n\n1.2\n\n### Logs\n\n_No response_\n\n### What is wrong?\n\n"

	// Each report is a title and a body. The key is the start of what confirms it.
	for want, reports := range map[string][]string{
		"README.md:3 links": {
			"Guide can't be opened|Following \"firing guide\" in README.md takes me to GitHub's 404 page.",
			"Where is the firing guide?|The README sends me to docs/firing.md, and I see no such thing in the repo.",
			"Readme: firing guide leads nowhere|Title says it all.",
			"[BUG] Broken link|**Describe the bug**\nThe firing guide link in the README is broken.\n\n**To Reproduce**\n1. Go to README.md\n2. Click on 'firing guide'\n3. See error\n\n**Expected behavior**\nThe docs open.",
			"Docs|README.md -> docs/firing.md -> nothing there",
			"404 from the front page|Hi, and thanks for this project! I clicked on the firing guide and got a 404 error.",
			"Broken link|https://github.com/acme/widget/blob/main/README.md#L3",
			"README points at a deleted file|It was probably renamed, but `firing.md` is still referenced.",
			"Dead link in the README|Steps:\n\n1. Open the README\n2. Click on firing guide\n\nIt fails to load. I expected to read about firing, since I am new here.",
			"Stale reference|README.md has this:\n\n```md\nRead the [firing guide](docs/firing.md) first.\n```\n\nThe target is gone.",
			"Bad link|https://github.com/acme/widget/blob/main/docs/firing.md gives a 404.",
			"[Docs]: guide|" + form + "README.md refers to `docs/firing.md`, which was removed.",
			"Verweis ins Leere|In der README.md führt der Verweis auf docs/firing.md ins Leere. Die Datei gibt es nicht.",
			"Lien mort|Le lien « firing guide » du README ne mène nulle part. Merci !",
			"Enlace roto|README.md apunta a docs/firing.md, pero ese archivo no existe.",
			"Битая ссылка|В README.md указан docs/firing.md, но такого файла нет.",
			"文档打不开|README.md中指向docs/firing.md的地址打不开。",
			"リンク切れ|README.mdの「firing guide」が開けません。",
		},
		"HACKING.md:1 links": {"Picture does not show|HACKING.md embeds img/layers.png, which is not in the repository.", "Broken link in HACKING.md|"},
		"README.md:7 says “enviroment”": {
			"Small slip|In README.md, \"enviroment\" is missing an n.",
			"Error in the README|`enviroment` is not a word.",
			"A letter is missing in README.md|enviroment, near the end",
			"Spelling|The readme has enviroment.",
			"README nit|> Set each enviroment variable.\n\nThat should be environment.",
			"Fix a word|README.md:\n\n```diff\n-Set each enviroment variable.\n+Set each environment variable.\n```",
			"[Docs]: wording|" + form + "'enviroment' in README.md lacks a letter.",
			"Errata|En README.md, a «enviroment» le falta una n.",
			"Kleiner Tippfehler|In README.md steht „enviroment“.",
			"拼写错误|README.md里的enviroment应为environment。",
		},
		"README.md:7 says “seperate”": {
			"README|It must be \"separate\", not \"seperate\".",
			"Correction|Bitte in README.md \"separate\" statt \"seperate\" schreiben.",
			"Опечатка|В README.md нужно separate вместо seperate.",
		},
		"docs/usage.md:1 says “paramter”": {
			"docs/usage.md|Expected: `parameter`\nActual: `paramter`",
			"Typo in docs/usage.md|| Is | Ought |\n|---|---|\n| paramter | parameter |",
			"Typo on the usage page|It has paramter.",
		},
		"docs/usage.md:1 says “the the”":      {"Usage|docs/usage.md has \"the the\"."},
		"docs/usage.md:3 says “confguration”": {"Usage|\"confguration\" in docs/usage.md needs an i.", "Usage|docs/usage.md : écrire configuration au lieu de confguration."},
		"docs/usage.md:3 says “fodler”":       {"Usage|docs/usage.md: `fodler` -> `folder`", "Usage|Please write \"folder\" instead of \"fodler\" in docs/usage.md."},
		"docs/usage.md:3 says “faster then”":  {"Grammar|In docs/usage.md, \"faster then\" should be \"faster than\"."},
		"docs/de.md:1 says “Beispeil”":        {"Tippfehler|In docs/de.md steht „Beispeil“ statt „Beispiel“."},
		"src/net.py:1 says “recieve”":         {"Name|src/net.py: recieve, receive"},
		"src/web.py:5 says “conection”":       {"Error message is misspelled|`src/web.py` prints \"conection refused\". Connection has two n's."},
		"": {
			"Typo in src/web.py|`referer` should be `referrer`",
			"Typo in src/web.py|`maxmium` should be `maximum`",
			"Typo in src/web.py|`treshold` should be `threshold`",
			"Spell checker misses a word|With tests/in.txt, \"adress\" is not corrected to \"address\".",
			"Write the guide|docs/firing.md, linked from README.md, will be added in the next release.",
			"404 from the server|GET /docs/firing.md returns 404 when I run the server as README.md describes.",
			"Crash on start|I followed README.md, whose link to docs/firing.md is dead, and the program crashes.",
			"Totals are off by one|The totals count the header as a row. By the way, README.md links to docs/firing.md, which is gone.",
			"Wrong totals|I could not check the format, since the link to docs/firing.md in README.md is dead.",
			"Link previews keep the old title|After an edit the previews keep showing the old title. README.md has a dead link to docs/firing.md.",
			"Summen stimmen nicht|Der Link auf docs/firing.md in README.md ist tot, daher frage ich hier. Die Summen zählen den Kopf mit.",
			"Absturz beim Start|Das Programm stürzt sofort nach dem Öffnen ab, und docs/firing.md aus README.md fehlt.",
			"Zeilen fehlen|`read_rows()` verliert Zeilen, siehe docs/firing.md aus README.md.",
			"Problème|README.md renvoie à docs/firing.md.\n\n```\nkiln: impossible de lire le fichier de réglages\n```",
			"Feature request: a link checker|It would have caught the link to docs/firing.md in README.md.",
			"How do I set the heat?|README.md names docs/firing.md for that.",
			"Dead link in README.md|The forum link gives a 404.",
			"Dead link in README.md|One of the links is dead.",
			"Outdated advice|The \"firing guide\" advice in README.md is out of date.",
			"Dead link|The link to docs/firing.md in my README.md is dead.",
			"Unclear|README.md says \"Set each enviroment variable\", but which ones?",
			"Environment is lost|README.md says \"Set each enviroment variable\", and my environment has them all.",
			"Environment|README.md:\n\n> Set each enviroment variable.\n\nWhich ones does the environment need?",
			"Variables are lost|My enviroment is set as README.md says, and the child process sees none of it.",
			"Options|README.md offers a \"reader\", and I need a \"header\".",
			"Settings|docs/usage.md promises that on exiting the existing settings are kept.",
			"Settings|What does \"exiting\" mean in docs/usage.md, closing the window or the last tab?",
			"Short reads|`recieve` in src/net.py gives half a message.",
			"Typo|README.md: \"fodler\" should be \"folder\".",
			"Typo|Please write \"folder\" instead of \"fodler\" in README.md.",
			"Tippfehler|In docs/de.md steht „Anlietung“ statt „Anleitung“.",
			"Typo|\"variable\" is misspelled in README.md.",
		},
	} {
		for _, text := range reports {
			t.Run(text, func(t *testing.T) {
				title, body, _ := strings.Cut(text, "|")
				report := read(title, body)
				fact, err := TreeFact(t.Context(), view, repo, report, verdict.Baseline{})
				require.NoError(t, err)
				if want == "" {
					require.False(t, fact != nil && !fact.Against, fact)
					return
				}
				require.NotNil(t, fact)
				require.True(t, fact.Core && fact.Result == verdict.True && strings.HasPrefix(fact.How, want), fact)
				require.True(t, report.Says(fact.Text) || fact.Text == title, fact.Text)
				requireCited(t, view, *fact)
			})
		}
	}
}
