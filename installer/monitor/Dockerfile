# A sidecar that shares the app's log volume. From the repository's root:
#   docker build -f installer/monitor/Dockerfile -t beam-monitor .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$(cat VERSION)" -o /out/beam ./cmd/beam && mkdir /out/state

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/beam /beam
COPY --from=build --chown=65532:65532 /out/state /var/lib/beam
USER 65532:65532
ENV HOME=/var/lib/beam BEAM_HOME=/var/lib/beam
VOLUME /var/lib/beam
ENTRYPOINT ["/beam", "monitor"]
