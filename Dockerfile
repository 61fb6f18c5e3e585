# One image with both programs: skeptic-worker, which it runs, and skeptic.
FROM golang:1.26-trixie AS build
# The toolchain that go.mod names is fetched if the image's is older.
ENV CGO_ENABLED=0 GOTOOLCHAIN=auto
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    go build -ldflags='-s -w' -o /out/skeptic-worker ./worker && \
    go build -ldflags='-s -w' -o /out/skeptic ./starter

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
