#!/bin/sh
# Builds the peer of the `containerd` benchmark on the host, as a guest would take minutes over it.
# It needs Go and Debian's golang-github-containerd-cgroups-dev.
cd "$(dirname "$0")" && GOPATH=/usr/share/gocode GO111MODULE=off CGO_ENABLED=0 exec go build -o peer main.go
