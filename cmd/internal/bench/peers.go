package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// timePeers prints a line for each row, and logs the costs of each trial.
func timePeers(ctx context.Context, selected *regexp.Regexp) error {
	registry, err := startRegistry(ctx)
	if err != nil {
		return err
	}
	defer registry.stop()
	blobs, err := ownBlobs(ctx)
	if err := errors.Join(err, publish(ctx, registry.host)); err != nil {
		return err
	}
	fmt.Printf("Measured on %s/%s with %d cores (%s), against crane %s, regctl %s and dive %s.\n\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(),
		outputOf(ctx, `sed -n 's/^model name.*: //p' /proc/cpuinfo | head -n 1`),
		outputOf(ctx, "crane version"), outputOf(ctx, `regctl version --format '{{.VCSTag}}'`),
		// conda-forge's build does not know its version, but its package does.
		outputOf(ctx, `(dive --version; ls "$(dirname "$(command -v dive)")/../conda-meta") | grep -m 1 -oP '^dive[ -]v?\K[0-9.]+'`))
	fmt.Println("| Work | Link | Peer | Time, ms | Memory, MB | Times as fast | Target |\n|---|---|---|--:|--:|--:|---|")
	var failures []error
	for _, r := range rows(blobs) {
		failures = append(failures, r.measure(ctx, registry, selected))
	}
	return errors.Join(failures...)
}

func (r row) measure(ctx context.Context, reg *registry, selected *regexp.Regexp) error {
	var costs string
	var ratios []float64
	var shown []string
	for _, t := range r.trials {
		name := fmt.Sprintf("%s, %s, %s", strings.ReplaceAll(r.work, "`", ""), r.link, t.image)
		if !selected.MatchString(name) || ctx.Err() != nil {
			continue
		}
		ours, peer, err := t.measure(ctx, reg, r.link)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		log.Printf("%s: %s; the peer: %s", name, ours, peer)
		if costs == "" {
			costs = fmt.Sprintf("%d/%d | %.0f/%.0f", ours.wall.Milliseconds(), peer.wall.Milliseconds(), megabytes(ours.memory), megabytes(peer.memory))
		}
		ratio := float64(peer.wall) / float64(ours.wall)
		ratios, shown = append(ratios, ratio), append(shown, fmt.Sprintf("%.3g", ratio))
	}
	if len(ratios) > 0 {
		fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", r.work, r.link, r.peerName, costs, strings.Join(shown, ", "), verdict(slices.Min(ratios), r.target))
	}
	return nil
}

func verdict(ratio, target float64) string {
	switch {
	case target == 0:
		return "none"
	case ratio < target:
		return fmt.Sprintf("%.2g, **missed**", target)
	}
	return fmt.Sprintf("%.2g, met", target)
}

func outputOf(ctx context.Context, line string) string {
	out, err := exec.CommandContext(ctx, "bash", "-c", line).Output()
	if err != nil {
		return "unknown"
	}
	return strings.TrimSpace(string(out))
}
