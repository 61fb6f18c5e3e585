version: "2"
run:
  allow-serial-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, gocyclo, nolintlint, revive, unconvert, usetesting]
  settings:
    # A package imports only its own group and those before it. See docs/design/architecture.md.
    depguard:
      rules:
        below-platform:
          files: ["${base-path}/internal/core/**", "!$test"]
          deny: [{pkg: github.com/skeptic/skeptic/internal/platform, desc: it is in a higher group}]
        below-evidence:
          files: ["${base-path}/{internal/core,internal/platform}/**", "!$test"]
          deny: [{pkg: github.com/skeptic/skeptic/internal/evidence, desc: it is in a higher group}]
        below-scratch:
          files: ["${base-path}/{internal/core,internal/platform,internal/evidence}/**", "!$test"]
          deny: [{pkg: github.com/skeptic/skeptic/internal/scratch, desc: it is in a higher group}]
        below-judge:
          files: ["${base-path}/{internal/core,internal/platform,internal/evidence,internal/scratch}/**", "!$test"]
          deny: [{pkg: github.com/skeptic/skeptic/internal/judge, desc: it is in a higher group}]
        below-backlog:
          files: ["${base-path}/{internal/core,internal/platform,internal/evidence,internal/scratch,internal/judge}/**", "!$test"]
          deny: [{pkg: github.com/skeptic/skeptic/internal/backlog, desc: it is in a higher group}]
        below-activities:
          files: ["${base-path}/{internal/core,internal/platform,internal/evidence,internal/scratch,internal/judge,internal/backlog}/**", "!$test"]
          deny: [{pkg: github.com/skeptic/skeptic/activities, desc: it is in a higher group}]
        below-workflows:
          files: ["${base-path}/{internal/core,internal/platform,internal/evidence,internal/scratch,internal/judge,internal/backlog,activities}/**", "!$test"]
          deny: [{pkg: github.com/skeptic/skeptic/workflows, desc: it is in a higher group}]
        below-app:
          files: ["${base-path}/{internal/core,internal/platform,internal/evidence,internal/scratch,internal/judge,internal/backlog,activities,workflows}/**", "!$test"]
          deny: [{pkg: github.com/skeptic/skeptic/internal/app, desc: it is in a higher group}]
        below-ui:
          files: ["${base-path}/{internal/core,internal/platform,internal/evidence,internal/scratch,internal/judge,internal/backlog,activities,workflows,internal/app}/**", "!$test"]
          deny: [{pkg: github.com/skeptic/skeptic/internal/ui, desc: it is in a higher group}]
        workflows:
          files: ["${base-path}/workflows/**", "!$test"]
          list-mode: strict
          allow: [$gostd, go.temporal.io, github.com/skeptic/skeptic/internal/core, github.com/skeptic/skeptic/activities]
        temporal:
          files: ["${base-path}/internal/{core,platform,evidence,scratch,judge,backlog}/**", "!${base-path}/internal/platform/{engine,metrics}/**", "!$test"]
          deny: [{pkg: go.temporal.io, desc: Temporal starts at activities}]
        engine:
          files: ["!${base-path}/starter/**", "!$test"]
          deny: [{pkg: github.com/skeptic/skeptic/internal/platform/engine, desc: only starter links the server}]
        githubwrite:
          files: ["!${base-path}/internal/backlog/publish/**", "!$test"]
          deny: [{pkg: github.com/skeptic/skeptic/internal/platform/githubwrite, desc: only publishing writes to GitHub}]
        no-model:
          files: ["${base-path}/internal/{evidence,scratch}/**", "!$test"]
          deny: [{pkg: github.com/skeptic/skeptic/internal/platform/model, desc: code alone establishes these facts}]
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocyclo:
      min-complexity: 20
    nolintlint:
      require-explanation: true
      require-specific: true
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
