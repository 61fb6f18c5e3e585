version: "2"
run:
  allow-serial-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, gocyclo, nolintlint, revive, unconvert, usetesting]
  settings:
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
