package intake

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	bareURL     = regexp.MustCompile("(?:\\bhttps?://|\\bwww\\.)[^\\s<>\"`\\x{3000}-\\x{303F}\\x{FF00}-\\x{FF65}]+")
	writtenLink = regexp.MustCompile(`(?:^|[^\w\])])\[[^\[\]]+\]\(([\w./-]+\.[A-Za-z]\w*(?:#[\w-]*)?)\)`)
	lineAnchor  = regexp.MustCompile(`^L(\d+)(?:C\d+)?(?:-L?(\d+))?`)
	hash        = regexp.MustCompile(`^[0-9a-f]{7,40}$`)
	hexWord     = regexp.MustCompile(`\b[0-9a-f]{7,40}\b`)
	commitCue   = regexp.MustCompile(`(?i)\b(?:commit|sha|rev(?:ision)?|bisect\w*)\b[^.]{0,20}$`)
	otherHex    = regexp.MustCompile(`(?i)\b(?:address|addr|pointer|id|uuid|md5|sha-?(?:256|512)|checksum|digest|token|key|container|colou?r)\W*(?:is\W+)?$`)
	issueNumber = regexp.MustCompile(`(?i)(?:^|[\s(\[,*])(?:([\w.-]+/[\w.-]+)?#|gh-)([1-9]\d{0,6})\b`)
	notAnIssue  = regexp.MustCompile(`(?i)\b(?:frame|step|thread|line|item|case|example|option|colou?r:?)$`)
)

// linksIn reads links from the front of the list for as long as sentence shows their
// text. It returns the rest.
func (f *finder) linksIn(sentence string, links []link) []link {
	for len(links) > 0 && strings.Contains(sentence, strings.Trim(links[0].text, "`")) {
		f.link(links[0])
		links = links[1:]
	}
	return links
}

// urls reads the bare URLs in text, and returns text with them blanked out.
func (f *finder) urls(text string) string {
	if !strings.Contains(text, "://") && !strings.Contains(text, "www.") {
		return text
	}
	return bareURL.ReplaceAllStringFunc(text, func(match string) string {
		target := strings.TrimRight(match, ".,;:!?'*]}")
		if !strings.Contains(target, "(") {
			target, _, _ = strings.Cut(target, ")")
		}
		f.link(link{target: target, text: target})
		return strings.Repeat(" ", len(target)) + match[len(target):]
	})
}

// writtenLinks reads the Markdown links that the reporter quotes as code.
func (f *finder) writtenLinks(text string) {
	if !strings.Contains(text, "](") {
		return
	}
	for _, match := range writtenLink.FindAllStringSubmatch(text, -1) {
		f.link(link{target: match[1], text: match[1]})
	}
}

func (f *finder) link(l link) {
	u, err := url.Parse(l.target)
	if err == nil && !l.image {
		if ref, ok := f.ownLink(u); ok {
			ref.Text = cmp.Or(l.text, ref.Path)
			f.add(ref)
			if ref.Kind == RefPermalink {
				f.pairing.mention(ref)
			}
			return
		}
	}
	if l.image || err == nil && uploadedImage(u.Path) {
		f.images++
	}
	if !strings.HasPrefix(l.target, "#") && f.first("unread "+l.target) {
		f.unread = append(f.unread, clip(spellOut(head(l.target, maxLine)), 300))
	}
}

// uploadedImage reports whether the path of a URL is that of a picture or a recording.
func uploadedImage(name string) bool {
	return strings.HasPrefix(name, "/user-attachments/assets/") || slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(name)))
}

// ownLink resolves a relative link, or a URL of a file, commit or issue here.
func (f *finder) ownLink(u *url.URL) (Reference, bool) {
	if len(u.Path) > maxLine || strings.ContainsFunc(u.Path, func(r rune) bool { return r < ' ' || invisible(r) }) {
		return Reference{}, false
	}
	if u.Scheme == "" && u.Host == "" && !strings.HasPrefix(u.Path, "www.") {
		return Reference{Kind: RefLink, Path: u.Path}, u.Path != ""
	}
	segments := strings.SplitN(strings.TrimPrefix(u.Path, "/"), "/", 3)
	if len(segments) < 3 || segments[2] == "" || !f.isRepo(segments[0]+"/"+segments[1]) {
		return Reference{}, false
	}
	rest := strings.Trim(segments[2], "/")
	switch host := strings.TrimPrefix(strings.ToLower(u.Host), "www."); {
	case host == "raw.githubusercontent.com" && strings.EqualFold(f.host, "github.com"):
		return permalink(rest, u.Fragment), true
	case strings.EqualFold(host, f.host):
		return ownPage(rest, u.Fragment)
	}
	return Reference{}, false
}

func (f *finder) isRepo(name string) bool { return slices.Contains(f.repos, strings.ToLower(name)) }

func ownPage(path, fragment string) (Reference, bool) {
	section, rest, _ := strings.Cut(path, "/")
	first, tail, _ := strings.Cut(rest, "/")
	switch section {
	case "blob", "tree", "raw", "blame":
		return permalink(rest, fragment), rest != ""
	case "commit", "commits":
		rev, _, _ := strings.Cut(first, ".")
		return Reference{Kind: RefCommit, Rev: rev}, hash.MatchString(rev)
	case "issues", "pull":
		if rev, ok := strings.CutPrefix(tail, "commits/"); ok && hash.MatchString(rev) {
			return Reference{Kind: RefCommit, Rev: rev}, true
		}
		return Reference{Kind: RefIssue, Issue: number(first)}, number(first) > 0
	}
	return Reference{}, false
}

// permalink takes the first segment for the revision. Only the repository can
// tell whether a branch's name runs on past a slash.
func permalink(path, fragment string) Reference {
	ref := Reference{Kind: RefPermalink}
	ref.Rev, ref.Path, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, "refs/heads/"), "refs/tags/"), "/")
	if lines := lineAnchor.FindStringSubmatch(fragment); lines != nil {
		ref.Line = number(lines[1])
		ref.EndLine = max(ref.Line, number(lines[2]))
	}
	return ref
}

// commits reads commit hashes. In prose, a mix of digits and letters of a usual length
// is enough. Anything else, and any hash in a program's output, counts only if the
// text calls it a commit.
func (f *finder) commits(text string, inProse bool) {
	for _, at := range hexWord.FindAllStringIndex(text, -1) {
		word, preceding := text[at[0]:at[1]], before(text, at[0])
		ownAt := slices.ContainsFunc(f.repos, func(repo string) bool { return strings.HasSuffix(strings.ToLower(preceding), repo+"@") })
		joined := strings.TrimRight(preceding, "-/#@=\\") != preceding || strings.HasPrefix(text[at[1]:], "-")
		mixed := strings.ContainsAny(word, "0123456789") && strings.ContainsAny(word, "abcdef")
		plausible := inProse && mixed && (len(word) <= 12 || len(word) == 40) && !otherHex.MatchString(preceding)
		if ownAt || !joined && (plausible || commitCue.MatchString(preceding)) {
			f.add(Reference{Kind: RefCommit, Text: word, Rev: word})
		}
	}
}

func (f *finder) issues(sentence string) {
	sentence = codeSpan.ReplaceAllString(sentence, " ")
	for _, at := range issueNumber.FindAllStringSubmatchIndex(sentence, -1) {
		elsewhere := at[2] >= 0 && !f.isRepo(sentence[at[2]:at[3]])
		if !elsewhere && !notAnIssue.MatchString(before(sentence, at[0])) {
			f.add(Reference{Kind: RefIssue, Text: strings.TrimLeft(sentence[at[0]:at[1]], " ([,*"), Issue: number(sentence[at[4]:at[5]])})
		}
	}
}
