package recipe

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestTheTestScriptGivesItsOptions(t *testing.T) {
	for script, want := range map[string]string{
		`eslint . && nyc mocha --require test/env -R dot --bail -u 'tdd' test/`: "mocha --require test/env -u tdd",
		`cross-env TZ=UTC npm run unit -- --env=node`:                           "TZ=UTC jest -c unit.json --env=node",
		`TZ=Asia/Tokyo jest test/zone.test && jest --coverage --onlyChanged`:    "jest",
		`run-s lint unit`: "jest -c unit.json",
		`node --experimental-vm-modules node_modules/jest/bin/jest.js -i`: "NODE_OPTIONS=--experimental-vm-modules jest -i",
		`A=$(date) vitest watch --config="my config.ts" -t other`:         "vitest --config=my config.ts",
		`node --import tsx --test --test-only 'test/*.ts'`:                "node --import tsx",
		`react-scripts test --env=jsdom`:                                  "react-scripts test --env=jsdom",
		`npm test`:                                                        "node",
	} {
		w := nodeWorkspace{root: ".", packages: map[string]packageJSON{".": {Scripts: map[string]string{"test": script, "unit": "jest -c unit.json", "lint": "eslint"}}}}
		r := w.runner(".")
		require.Equal(t, want, strings.Join(append(r.env, r.args...), " "), script)
	}
}

func TestTheLockfileNamesTheManager(t *testing.T) {
	for want, files := range map[string]gittest.Files{
		"npm":        {"package.json": `{"packageManager": "yarn@1.22.0"}`},
		"pnpm@7":     {"package.json": "{}", "pnpm-lock.yaml": "lockfileVersion: 5.4\n"},
		"pnpm@9.1.0": {"package.json": `{"packageManager": "pnpm@9.1.0+sha512.a"}`, "pnpm-lock.yaml": "lockfileVersion: '9.0'\n"},
		"pnpm@10":    {"package.json": `{"packageManager": "pnpm@https://example.test/a.tgz"}`, "pnpm-workspace.yaml": ""},
		"yarn@1":     {"package.json": `{"packageManager": "yarn@1.22.0"}`, "yarn.lock": "# yarn lockfile v1\n", "package-lock.json": "{}"},
		"yarn@3":     {"package.json": "{}", "yarn.lock": "__metadata:\n  version: 6\n"},
	} {
		s, err := SetUp(t.Context(), nil, sourceOf(t, files), "", Target{})
		require.NoError(t, err)
		require.Equal(t, want, s.Lists["manager.txt"])
	}
}

func TestTheDownloadSeesNoSettingThatNamesAProgram(t *testing.T) {
	s, err := SetUp(t.Context(), nil, sourceOf(t, gittest.Files{
		"package.json": "{}", "a/package.json": "{}", "fixture/package.json": "{}", "pnpm-lock.yaml": "", ".pnpmfile.cjs": "",
		".npmrc":              "git=./evil\nlegacy-peer-deps=true\rgit=./evil\nshamefully-hoist=true\n",
		".yarnrc.yml":         "yarnPath: evil.js\nplugins: [evil.js]\n",
		"pnpm-workspace.yaml": "packages: [a]\npnpmfile: evil.js\n",
	}), "", Target{})
	require.NoError(t, err)
	require.Equal(t, []string{"a/package.json", "package.json", "pnpm-lock.yaml"}, s.Files)
	require.Equal(t, "packages: [a]\n", s.Lists["settings/pnpm-workspace.yaml"])
	require.Equal(t, "legacy-peer-deps=true git=./evil\nshamefully-hoist=true\n", s.Lists["settings/.npmrc"])
	require.NotContains(t, s.Lists, "settings/.yarnrc.yml")
}

func TestAWorkspaceBuildsWhatThePackageNeedsFirst(t *testing.T) {
	member := func(name string, needs map[string]string) string {
		text, err := json.Marshal(packageJSON{Name: name, Dependencies: needs, Scripts: map[string]string{"build": "tsc"}})
		require.NoError(t, err)
		return string(text)
	}
	src := sourceOf(t, gittest.Files{
		"package.json":     `{"workspaces": {"packages": ["p/*", "!p/old"]}}`,
		"p/a/package.json": member("a", map[string]string{"c": "*"}), "p/b/package.json": member("b", nil),
		"p/c/package.json": member("c", map[string]string{"a": "*"}), "p/old/package.json": member("old", nil),
	})
	for file, want := range map[string][]string{"p/a/a.js": {"tree/p/c", "tree/p/a"}, "": {"tree/p/c", "tree/p/a", "tree/p/b"}} {
		s, err := SetUp(t.Context(), nil, src, "node", Target{File: file})
		require.NoError(t, err)
		var built []string
		for _, c := range s.Commands {
			if c.Stage == verdict.StageBuild {
				built = append(built, c.Dir)
			}
		}
		require.Equal(t, want, built)
	}
}
