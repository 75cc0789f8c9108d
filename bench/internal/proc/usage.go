package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// tick is the unit of times in /proc, whatever the kernel's own clock.
const tick = 10 * time.Millisecond

// Usage is what a process has used so far, and the bytes that it holds now.
type Usage struct {
	CPU       time.Duration // in user and kernel mode
	Written   int64         // bytes bound for a disk
	Resident  int64
	Anonymous int64 // the part of Resident that is no mapped file
}

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		CPU:       u.CPU + v.CPU,
		Written:   u.Written + v.Written,
		Resident:  u.Resident + v.Resident,
		Anonymous: u.Anonymous + v.Anonymous,
	}
}

// Self returns what the harness uses.
func Self() (Usage, error) { return usageOf(os.Getpid()) }

// FamilyCPU returns the time that the server and its children have used, those
// that have ended included.
func (p *Process) FamilyCPU() (time.Duration, error) {
	pid := p.cmd.Process.Pid
	own, reaped, err := cpuOf(pid)
	if err != nil {
		return 0, err
	}
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	for _, child := range strings.Fields(string(children)) {
		used, _, _ := cpuOf(int(number(child))) // it may just have ended
		own += used
	}
	return own + reaped, err
}

func usageOf(pid int) (Usage, error) {
	cpu, _, err := cpuOf(pid)
	if err != nil {
		return Usage{}, err
	}
	values := map[string]int64{}
	for _, file := range []string{"status", "io"} {
		text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
		if err != nil {
			return Usage{}, err
		}
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); len(fields) > 1 {
				values[fields[0]] = number(fields[1])
			}
		}
	}
	return Usage{
		CPU:       cpu,
		Written:   values["write_bytes:"],
		Resident:  values["VmRSS:"] << 10,
		Anonymous: values["RssAnon:"] << 10,
	}, nil
}

// cpuOf returns the time used by a process, and by the children that it has waited for.
func cpuOf(pid int) (own, reaped time.Duration, err error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, 0, err
	}
	// The name may hold spaces. The 12th field after it starts utime, stime, cutime, cstime.
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	times := strings.Fields(string(afterName))[11:]
	sum := func(user, kernel string) time.Duration {
		return time.Duration(number(user)+number(kernel)) * tick
	}
	return sum(times[0], times[1]), sum(times[2], times[3]), nil
}

// number returns 0 for text that is no number.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
