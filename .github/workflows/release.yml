name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
permissions: {contents: read}
jobs:
  checks:
    uses: ./.github/workflows/ci.yml
  release:
    needs: checks
    runs-on: ubuntu-24.04
    permissions: {contents: write}
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Build the worker's images
        shell: bash
        run: |
          mkdir images
          image="skeptic-worker:$GITHUB_REF_NAME"
          for arch in amd64 arm64; do
            docker buildx build --platform "linux/$arch" --build-arg "VERSION=$GITHUB_REF_NAME" --tag "$image" --load .
            docker run --rm --platform "linux/$arch" "$image" skeptic-worker --version | grep -F "$GITHUB_REF_NAME"
            docker save "$image" | gzip > "images/skeptic-worker-image_linux_$arch.tar.gz"
            docker buildx prune --all --force # the runner's disk cannot hold every build's cache
          done
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod, cache: false}
      - uses: goreleaser/goreleaser-action@v6
        with: {version: "~> v2", args: release --clean --timeout 2h}
        env:
          GITHUB_TOKEN: ${{ github.token }}
