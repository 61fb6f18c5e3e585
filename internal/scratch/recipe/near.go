package recipe

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
)

// maxFilesRead bounds the search of [Source.TestsNear].
const maxFilesRead = 60

// TestsNear returns up to three existing tests that b can run, other than t and each in
// another file. The first two are the nearest to t's file. The last is in another folder
// if there is one, since one bad file can break all the tests of its folder.
func (s Source) TestsNear(ctx context.Context, b *Builtin, t Target) (found []Target, err error) {
	files := s.testFilesNear(b, t.File)
	for read := 0; len(files) > 0 && len(found) < 3 && read < maxFilesRead; read++ {
		next := 0
		if len(found) == 2 {
			next = max(0, slices.IndexFunc(files, func(file string) bool {
				return path.Dir(file) != path.Dir(found[0].File) && path.Dir(file) != path.Dir(found[1].File)
			}))
		}
		file := files[next]
		files = slices.Delete(files, next, next+1)
		text, err := s.Read(ctx, file)
		if err != nil {
			return nil, err
		}
		names := slices.DeleteFunc(b.testsIn(file, text), func(name string) bool { return name == t.Test || name == "TestMain" })
		if len(names) > 0 {
			found = append(found, Target{File: file, Test: names[0], Race: t.Race})
		}
	}
	return found, nil
}

// testFilesNear lists the files that may hold b's tests, the nearest to file first.
func (s Source) testFilesNear(b *Builtin, file string) (files []string) {
	for _, entry := range s.Entries {
		if entry.Regular() && b.mayHoldTests(entry.Path) && builtinFor(s.Tree, entry.Path) == b && !ThirdParty.MatchString(entry.Path) {
			files = append(files, entry.Path)
		}
	}
	own := strings.Split(file, "/")
	distance := func(other string) (unshared, depth int) {
		parts, shared := strings.Split(other, "/"), 0
		for shared < min(len(own), len(parts)) && own[shared] == parts[shared] {
			shared++
		}
		return len(own) - shared, len(parts)
	}
	slices.SortStableFunc(files, func(x, y string) int {
		unsharedX, depthX := distance(x)
		unsharedY, depthY := distance(y)
		return cmp.Or(unsharedX-unsharedY, depthX-depthY)
	})
	return files
}

// testsIn returns the names of the tests that a source text defines.
func (b *Builtin) testsIn(file, text string) (names []string) {
	if b.tests != nil {
		return slices.DeleteFunc(b.tests(file, text), func(name string) bool { return !b.testName.MatchString(name) })
	}
	name := "(?P<test>" + strings.Trim(b.testName.String(), "^$") + ")"
	definition := regexp.MustCompile("(?m)" + strings.Replace(b.definition, "NAME", name, 1))
	for _, match := range definition.FindAllStringSubmatch(text, -1) {
		if test := match[definition.SubexpIndex("test")]; test != "" {
			names = append(names, test)
		}
	}
	return names
}
