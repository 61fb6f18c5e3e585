# One image with both programs: skeptic-worker, which it runs, and skeptic.
FROM --platform=$BUILDPLATFORM golang:1.26-trixie AS build
ARG TARGETARCH
# Without VERSION, the programs are named after the clone's commit.
ARG VERSION
# The toolchain that go.mod names is fetched if the image's is older.
ENV CGO_ENABLED=0 GOARCH=$TARGETARCH GOTOOLCHAIN=auto GOFLAGS=-buildvcs=false
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    flags="-s -w -X $(go list -m)/internal/platform/version.stamped=${VERSION:-$(git describe --tags --always || true)}" && \
    go build -trimpath -ldflags="$flags" -o /out/skeptic-worker ./worker && \
    go build -trimpath -ldflags="$flags" -o /out/skeptic ./starter

FROM debian:trixie-slim
# tini reaps what git and builds leave behind, and curl is for health checks.
RUN apt-get update && \
    apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git tini && \
    rm -rf /var/lib/apt/lists/* && \
    useradd --create-home --uid 10001 skeptic && \
    install -d -o skeptic -g skeptic /store
COPY --from=build /out/ /usr/local/bin/
USER skeptic
WORKDIR /home/skeptic
ENTRYPOINT ["tini", "--"]
CMD ["skeptic-worker"]
