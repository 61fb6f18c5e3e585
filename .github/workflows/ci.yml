name: CI
on:
  pull_request:
  push:
    branches: [main]
  workflow_call:
permissions: {contents: read}
jobs:
  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod}
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
  demo:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    defaults:
      run: {shell: bash}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod}
      - run: go install -trimpath ./starter/skeptic
        env: {CGO_ENABLED: "0"}
      - run: skeptic demo | tee demo.txt
      - name: The demo's build ran in the sandbox
        if: runner.os == 'macOS'
        run: "grep 'Basis: ran' demo.txt"
