// Creates, limits and removes a cgroup so many times with containerd/cgroups, and prints the milliseconds.
package main

import (
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/containerd/cgroups"
	v2 "github.com/containerd/cgroups/v2"
	specs "github.com/opencontainers/runtime-spec/specs-go"
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	cycles, err := strconv.Atoi(os.Args[1])
	must(err)
	shares, quota, period, memory := uint64(512), int64(50000), uint64(100000), int64(1<<26)
	resources := &specs.LinuxResources{
		CPU:    &specs.LinuxCPU{Shares: &shares, Quota: &quota, Period: &period},
		Memory: &specs.LinuxMemory{Limit: &memory},
		Pids:   &specs.LinuxPids{Limit: 64},
	}
	var subsystems []cgroups.Subsystem
	if cgroups.Mode() != cgroups.Unified {
		subsystems, err = cgroups.V1()
		must(err)
	}
	known := func() ([]cgroups.Subsystem, error) { return subsystems, nil }

	start := time.Now()
	for index := 0; index < cycles; index++ {
		path := fmt.Sprintf("/peer/cycle-%d", index)
		var group interface{ Delete() error }
		if subsystems == nil {
			group, err = v2.NewManager("/sys/fs/cgroup", path, v2.ToResources(resources))
		} else {
			group, err = cgroups.New(known, cgroups.StaticPath(path), resources)
		}
		must(err)
		must(group.Delete())
	}
	fmt.Println(time.Since(start).Seconds() * 1000)
}
