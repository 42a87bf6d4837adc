package verify

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/claim"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/lock"
)

// A plan says which claims to hold against which images. Making one contacts
// nothing.
type plan struct {
	Request
	// records are all that were chosen, in the order of their files.
	records  []*claim.Record
	jobs     []*imageJob
	bySource map[string]*imageJob
	pins     []pinJob
	// unchecked has a result for each file or record that leads to no image.
	unchecked []Result
	// matched holds the names of the targets that some record answers to.
	matched map[string]bool
}

// An imageJob is one image, with all of its records.
type imageJob struct {
	source  string
	records []*claim.Record
	// asked is set for an image that is read even if nothing is claimed of it.
	asked bool
}

func newPlan(req Request) (*plan, error) {
	p := &plan{Request: req, bySource: map[string]*imageJob{}, matched: map[string]bool{}}
	for _, t := range req.Targets {
		if err := refuseClaims(t.Source); err != nil {
			return nil, err
		}
	}
	for _, path := range req.Paths {
		p.add(filepath.Clean(path))
	}
	for _, t := range req.Targets {
		// An approval says how to read its image, which may not start any other way.
		if req.Claims != nil || t.Name == "" && p.pins == nil {
			p.job(t.Source).asked = true
		}
	}
	return p, p.checkTargets()
}

// refuseClaims catches a file or folder of claims that is given as an image,
// before its name is sent to a registry.
func refuseClaims(name string) error {
	info, err := os.Stat(name)
	isPath := extract.KindOf(name) == extract.Saved || filepath.Ext(name) != "" || strings.HasSuffix(name, "/")
	if err != nil || !isPath || !info.IsDir() && !info.Mode().IsRegular() {
		return nil
	}
	source, err := claim.Load(name)
	isClaim := func(r *claim.Record) bool { return r.Format != claim.SavedRoster || source.Folder }
	if err != nil || source.Locks == nil && !slices.ContainsFunc(source.Records, isClaim) {
		return nil
	}
	return &ociread.Error{Err: fmt.Errorf("%s holds claims, and is not an image", name), Advice: "check them with rollcall verify --claim " + name}
}

func (p *plan) job(source string) *imageJob {
	if p.bySource[source] == nil {
		p.bySource[source] = &imageJob{source: source}
		p.jobs = append(p.jobs, p.bySource[source])
	}
	return p.bySource[source]
}

// add plans a file or a folder. One that cannot be read does not stop the rest.
func (p *plan) add(path string) {
	load := claim.Load
	if p.Fix {
		load = claim.LoadToFix
	}
	source, err := load(path)
	switch {
	case errors.Is(err, claim.ErrUnknownFormat):
		p.leave(path, claim.Unknown, strings.TrimPrefix(err.Error(), path+": "), "rollcall verify --help lists the formats")
		return
	case err != nil:
		source.Broken = append(source.Broken, err)
	}
	for _, err := range source.Broken {
		p.fail(path, err)
	}
	before := len(p.records) + len(p.pins) + len(p.unchecked)
	if p.Targets == nil {
		for _, record := range source.Records {
			p.addAsNamed(record, source.Folder)
		}
	}
	for _, t := range p.Targets {
		p.addFor(t, source)
	}
	for _, path := range source.Locks {
		p.addLock(path, source.Folder)
	}
	switch {
	case err != nil, len(p.records)+len(p.pins)+len(p.unchecked) > before:
	case len(source.Records)+len(source.Locks) == 0:
		p.leave(path, claim.Skipped, "it describes no server", "")
	case slices.ContainsFunc(p.Targets, func(t Target) bool { return t.Name == "" }):
		p.leave(path, claim.Unknown, "none of its records is of this image", "choose one with --image NAME=IMAGE; --list shows them")
	default:
		p.leave(path, claim.Skipped, "none of its records was chosen", "")
	}
}

func (p *plan) leave(path string, outcome claim.Outcome, reason, hint string) {
	p.unchecked = append(p.unchecked, Result{Path: path, Hint: hint}.because(outcome, reason))
}

func (p *plan) fail(path string, err error) {
	p.unchecked = append(p.unchecked, Result{Path: path}.failed(err))
}

func (p *plan) choose(record *claim.Record) {
	p.records = append(p.records, record)
	if record.Err != nil {
		p.unchecked = append(p.unchecked, resultOf(record).failed(record.Err))
	}
}

// addAsNamed plans a record against the images that it names.
func (p *plan) addAsNamed(record *claim.Record, inFolder bool) {
	p.choose(record)
	images := record.Usable()
	for _, image := range images {
		job := p.job(image.String())
		job.records = append(job.records, record)
	}
	if images != nil {
		return
	}
	result := resultOf(record)
	result.Outcome, result.Reason = claim.Skipped, "it names no image"
	if len(record.Images) > 0 {
		result.Reason = fmt.Sprintf("it names %s, but %s", record.Images[0].Reference, record.Images[0].Unusable)
	}
	// A catalogue's remote and npm servers have no image to give.
	neverHasImage := len(record.Images) == 0 && (record.Listed || inFolder)
	if !neverHasImage && (len(record.Claims) > 0 || record.Identity != nil && len(record.Images) > 0) {
		result.Outcome, result.Hint = claim.Unknown, "name the image, as in rollcall verify IMAGE --claim FILE"
	}
	p.unchecked = append(p.unchecked, result)
}

func (p *plan) addFor(t Target, source *claim.Source) {
	var records []*claim.Record
	if t.Name == "" {
		records = source.About(t.Source)
	} else {
		records = source.Named(t.Name)
	}
	for _, record := range records {
		p.choose(record)
		job := p.job(t.Source)
		job.records = append(job.records, record)
	}
	if len(records) > 0 {
		p.matched[t.Name] = true
	}
}

func (p *plan) addLock(path string, inFolder bool) {
	file, err := lock.Load(path)
	if err != nil {
		p.fail(path, err)
		return
	}
	if p.Targets == nil {
		for _, server := range file.Servers {
			p.pins = append(p.pins, pinJob{path, file, server, nil})
		}
	}
	for _, t := range p.Targets {
		if extract.KindOf(t.Source) != extract.Image {
			p.fail(path, &ociread.Error{
				Err:    fmt.Errorf("only an image can stand in for an approved server, and %s is none", extract.Name(t.Source)),
				Advice: "a hosted server's approval is checked by rollcall verify --claim " + path,
			})
			continue
		}
		candidate, err := ociread.ParseReference(t.Source)
		if err != nil {
			p.fail(path, err)
			continue
		}
		servers := file.Find(candidate, nil)
		if t.Name != "" {
			servers = file.Called(t.Name)
		} else if len(file.Servers) == 1 && !inFolder {
			servers = file.Servers
		}
		for _, server := range servers {
			p.pins, p.matched[t.Name] = append(p.pins, pinJob{path, file, server, &candidate}), true
		}
	}
}

// checkTargets refuses a name that no record has, which is most likely a typo.
func (p *plan) checkTargets() error {
	if slices.ContainsFunc(p.unchecked, func(r Result) bool { return r.Outcome == Error }) {
		return nil // it may be in the file that could not be read
	}
	for _, t := range p.Targets {
		if t.Name != "" && !p.matched[t.Name] {
			return &ociread.Error{Err: fmt.Errorf("no record is called %q or names that image", t.Name), Advice: "--list shows the records"}
		}
	}
	return nil
}
