# Try it with: goreleaser release --snapshot --clean
version: 2
project_name: skeptic

builds:
  - id: skeptic
    main: ./starter
    binary: skeptic
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: &env [CGO_ENABLED=0]
    flags: &flags [-trimpath]
    ldflags: &ldflags ["-s -w -X {{ .ModulePath }}/internal/platform/version.stamped=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - id: worker
    main: ./worker
    binary: skeptic-worker
    targets: [linux_amd64, linux_arm64]
    env: *env
    flags: *flags
    ldflags: *ldflags
    mod_timestamp: "{{ .CommitTimestamp }}"

# .github/actions/skeptic/install.sh asks for these names.
archives:
  - id: skeptic
    ids: [skeptic]
    name_template: "skeptic_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides: [{goos: windows, formats: [zip]}]
    files: [LICENSE, README.md, CHANGELOG.md]
  - id: worker
    ids: [worker]
    name_template: "skeptic-worker_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    files: [LICENSE]

# The release workflow puts the worker's images into images/.
checksum:
  name_template: checksums.txt
  extra_files: &images
    - glob: "{{ if not .IsSnapshot }}images/*.tar.gz{{ end }}"

release:
  prerelease: auto
  header: "`CHANGELOG.md`, in the archive, says what changed and how to upgrade."
  extra_files: *images

changelog:
  disable: true
