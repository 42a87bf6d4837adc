package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A trial is run three times, but less if it is long, and more if it is short.
const (
	usualRuns = 3
	mostRuns  = 21
	longTime  = 8 * time.Second
	shortTime = 2 * time.Second
)

// A cost is what one run of a command took.
type cost struct {
	wall, cpu time.Duration
	// memory is the peak of its largest process.
	memory int64
	// fetched is counted on a slow link only.
	fetched int64
}

// median returns the run of middling length, and of two the shorter.
func median(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return int(a.wall - b.wall) })
	return costs[(len(costs)-1)/2]
}

// measure runs the two commands in turn.
func (t trial) measure(ctx context.Context, reg *registry, l link) (ours, peer cost, err error) {
	host, fetched := reg.host, func() int64 { return 0 }
	if l == slowLink {
		p := reg.behindSlowLink()
		defer p.Close()
		host, fetched = p.Listener.Addr().String(), func() int64 { return p.bytes.Swap(0) }
	}
	if t.ours.warm {
		if _, err := (command{line: t.ours.line}).run(ctx, host); err != nil {
			return ours, peer, err
		}
		fetched()
	}
	var costs [2][]cost
	for start := time.Now(); wantsMore(len(costs[0]), time.Since(start)); {
		for i, c := range []command{t.ours, t.peer} {
			spent, err := c.run(ctx, host)
			if err != nil {
				return ours, peer, err
			}
			spent.fetched = fetched()
			costs[i] = append(costs[i], spent)
		}
	}
	return median(costs[0]), median(costs[1]), nil
}

func wantsMore(runs int, spent time.Duration) bool {
	return runs == 0 || !*once && (runs < usualRuns && spent < longTime || runs < mostRuns && spent < shortTime)
}

// run uses GNU time, since a child's own figure for memory would start from this
// process's peak.
func (c command) run(ctx context.Context, host string) (cost, error) {
	cache, tmp, usage := filepath.Join(*dir, "cache"), filepath.Join(*dir, "tmp"), filepath.Join(*dir, "usage")
	if strings.Contains(c.line, "rollcall ") && !c.warm {
		if err := os.RemoveAll(cache); err != nil {
			return cost{}, err
		}
	}
	regctl := filepath.Join(tmp, "regctl.json")
	err := errors.Join(os.RemoveAll(tmp), os.Mkdir(tmp, 0o755),
		os.WriteFile(regctl, fmt.Appendf(nil, `{"hosts": {%q: {"tls": "disabled"}}}`, host), 0o600))
	if err != nil {
		return cost{}, err
	}
	line := strings.ReplaceAll(c.line, "rollcall ", `"$ROLLCALL" `)
	cmd := exec.CommandContext(ctx, "time", "-f", "%M", "-o", usage, "bash", "-eo", "pipefail", "-c", line)
	cmd.Dir = *dir
	cmd.Env = append(os.Environ(), "ROLLCALL="+*binary, "ROLLCALL_CACHE="+cache,
		"HOST="+host, "TMP="+tmp, "REGCTL_CONFIG="+regctl, "DOCKER_CONFIG="+tmp)
	start := time.Now()
	out, err := cmd.CombinedOutput()
	wall := time.Since(start)
	if err == nil && !bytes.Contains(out, []byte(c.shows)) {
		err = fmt.Errorf("its output lacks %q", c.shows)
	}
	if err != nil {
		return cost{}, fmt.Errorf("%.300s: %w\n%s", c.line, err, out[max(0, len(out)-2000):])
	}
	text, readErr := os.ReadFile(usage)
	kibibytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	return cost{wall: wall, cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), memory: kibibytes << 10}, errors.Join(readErr, err)
}

func (c cost) String() string {
	return fmt.Sprintf("%d ms, %d ms of CPU, %.0f MB, %.1f MB fetched", c.wall.Milliseconds(), c.cpu.Milliseconds(), megabytes(c.memory), megabytes(c.fetched))
}

func megabytes(n int64) float64 { return float64(n) / 1e6 }
