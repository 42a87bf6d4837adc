package extract

import (
	"regexp"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// The steps of the official images, as BuildKit and the classic builder record them.
var (
	stepPrefix = regexp.MustCompile(`^/bin/sh -c #\(nop\) +`)
	rootfsStep = regexp.MustCompile(`^(ADD (file:\w+ in|\S*(rootfs|busybox)\S*) / ?(# buildkit)?$|# debian\.sh )`)
	shellCmd   = regexp.MustCompile(`^CMD \["(/bin/)?(ba)?sh"\]$`)
	runtimeCmd = regexp.MustCompile(`^CMD \["(node|python3)"\]$`)
	runtimeEnv = regexp.MustCompile(`^ENV (NODE|PYTHON)_VERSION[= ]`)
	entrypoint = regexp.MustCompile(`^COPY (docker-entrypoint\.sh|file:\w+ in) /usr/local/bin/ ?(# buildkit)?$`)
	// foreignStep brings in more than a runtime.
	foreignStep = regexp.MustCompile(`^(ADD|COPY|WORKDIR) |\b(git clone|npm (i|install|ci|add)|yarn (global )?add|uv (pip|tool|sync)|pipx)\b`)
)

// stockLayers returns how many of an image's lowest layers its history shows to
// be an operating system and, above that, a language runtime.
func stockLayers(history []v1.History, layers int) int {
	var steps []string
	var below []int // for each step, the layers up to it
	count := 0
	for _, h := range history {
		if !h.EmptyLayer {
			count++
		}
		steps, below = append(steps, strings.TrimSpace(stepPrefix.ReplaceAllString(h.CreatedBy, ""))), append(below, count)
	}
	if count != layers {
		return 0
	}
	stock, scripts, isRuntime := 0, 0, false
	for i, step := range steps {
		switch {
		case below[i] == layers:
			return stock // the top layer is the publisher's
		case below[i] == 1 && !history[i].EmptyLayer:
			if !rootfsStep.MatchString(step) {
				return 0
			}
		case shellCmd.MatchString(step) && below[i] == 1:
			stock = 1
		case runtimeCmd.MatchString(step) && (isRuntime || below[i] == 1):
			return below[i] - scripts
		case entrypoint.MatchString(step) && isRuntime:
			scripts = 1 // the last layer, which most images start through
		case runtimeEnv.MatchString(step):
			isRuntime = true
		case strings.HasPrefix(step, "CMD "), foreignStep.MatchString(step):
			return stock
		}
	}
	return stock
}
