package extract

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/tailscale/hujson"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// loadSaved reads a file that "rollcall tools --format json" wrote, which holds
// a roster for each platform that was asked for.
func loadSaved(path string) ([]*roster.Roster, error) {
	if prefix := imagePrefix(path); prefix != "" {
		return nil, &ociread.Error{
			Err:    fmt.Errorf("%s is not a saved roster, but looks like an image", path),
			Advice: "name it as " + prefix + path,
		}
	}
	text, err := document.ReadText(path)
	var rosters []*roster.Roster
	if err == nil {
		if rosters, err = parseSaved(text); err != nil {
			err = fmt.Errorf("%s is not a saved roster: %w", path, err)
		}
	}
	if err != nil {
		return nil, &ociread.Error{Err: err, Advice: "a path names a file saved from \"rollcall tools --format json\"; " +
			"name an image on disk as oci:DIR, oci-archive:FILE or docker-archive:FILE"}
	}
	return rosters, nil
}

// imagePrefix returns what a path lacks to name an image on disk, or "".
func imagePrefix(path string) string {
	if _, err := os.Stat(filepath.Join(path, v1.ImageLayoutFile)); err == nil {
		return "oci:"
	}
	if _, err := os.Stat(path); err != nil || !regexp.MustCompile(`(?i)\.(tar|tgz|tar\.\w+)$`).MatchString(path) {
		return ""
	}
	return "docker-archive:"
}

func parseSaved(text string) ([]*roster.Roster, error) {
	data := []byte(text + "\n") // which ends a last comment
	if !json.Valid(data) {
		// It may have gained comments. Parse bounds the nesting, and names a bad line.
		_, err := document.Parse("saved.json", text)
		if err == nil {
			data, err = hujson.Standardize(data)
		}
		if err != nil {
			return nil, err
		}
	}
	var saved struct {
		roster.Roster
		Platforms []*roster.Roster `json:"platforms"`
	}
	var target any = &saved
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		target = &saved.Platforms
	}
	if err := json.Unmarshal(data, target); err != nil {
		return nil, err
	}
	if len(saved.Platforms) == 0 {
		saved.Platforms = []*roster.Roster{&saved.Roster}
	}
	for _, r := range saved.Platforms {
		if err := checkSaved(r); err != nil {
			return nil, err
		}
	}
	return saved.Platforms, nil
}

// checkSaved refuses what would pass for a roster with fewer tools than it has.
func checkSaved(r *roster.Roster) error {
	switch {
	case r == nil || r.Format == 0:
		return errors.New(`it has no "format"`)
	case r.Format != roster.Format:
		return fmt.Errorf("it has format %d, and this version reads format %d", r.Format, roster.Format)
	case r.Reading != roster.Static && r.Reading != roster.Emulated && r.Reading != roster.Live:
		return fmt.Errorf(`its "reading" is %.40q, not static, emulated or live`, r.Reading)
	case r.Status != roster.Complete && r.Status != roster.Partial && r.Status != roster.Absent:
		return fmt.Errorf(`its "status" is %.40q, not complete, partial or absent`, r.Status)
	case r.Status != roster.Absent && r.Tools == nil:
		return fmt.Errorf(`it is %s, but has no "tools"`, r.Status)
	case r.Status == roster.Absent && len(r.Tools) > 0:
		return errors.New(`it is absent, but has "tools"`)
	case slices.Contains(roster.Names(slices.Concat(r.Tools, r.OptionalTools, r.PossibleTools)), ""):
		return errors.New("a tool has no name")
	}
	return nil
}

// loadPlatform returns the saved rosters for a platform. A lone roster needs no
// platform to be named, whichever it is for.
func loadPlatform(path, platform string) ([]*roster.Roster, error) {
	rosters, err := loadSaved(path)
	if err != nil || platform == AllPlatforms || platform == "" && len(rosters) == 1 {
		return rosters, err
	}
	wanted, err := ociread.NormalizePlatform(cmp.Or(platform, ociread.DefaultPlatform))
	if err != nil {
		return nil, err
	}
	var offered []string
	for _, r := range rosters {
		// The roster of a hosted server is for no platform in particular.
		if r.Image.Platform == wanted || r.Image.Platform == "" {
			return []*roster.Roster{r}, nil
		}
		offered = append(offered, r.Image.Platform)
	}
	return nil, &ociread.Error{
		Err:    fmt.Errorf("%s has no %s roster", path, wanted),
		Advice: fmt.Sprintf("it holds %s; choose with --platform", strings.Join(offered, ", ")),
	}
}
