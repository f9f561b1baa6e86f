# From the top of a clone: docker build -f deploy/Dockerfile -t shorten .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY . .
ARG TARGETARCH
ARG VERSION
# Of .git, only the references come in. With an empty objects folder, git can name the commit.
RUN mkdir -p .git/objects .git/refs && commit=$(git rev-parse --verify --quiet HEAD || true) && \
    CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -buildvcs=false -o /out/shorten \
    -ldflags "-s -w -X shorten/internal/cli.linkedRelease=$VERSION -X shorten/internal/cli.linkedCommit=$commit" .
RUN mkdir -p /out/writable/data && mkdir -m 1777 /out/writable/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/shorten /usr/bin/shorten
COPY --from=build --chown=65532:65532 /out/writable/ /
USER 65532:65532
WORKDIR /data
VOLUME /data
# PORT is only a default, whereas SHORTEN_LISTEN would contradict --domain.
ENV PATH=/usr/bin PORT=8080 SHORTEN_DB=/data/shorten.db
EXPOSE 8080
ENTRYPOINT ["shorten"]
CMD ["serve"]
