package signature

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/ociread"
)

// docs/limits.md lists these.
const (
	maxAttachments    = 1024
	maxAttachmentSize = 32 << 20
)

// List returns what is attached to the digest that root was resolved to, and
// BuildKit's attestations within it. With a verifier, which may be nil, it marks
// those that verify. It looks in root's own repository, the verifier's and any
// others that are given.
//
// If some could not be fetched, it returns the rest as well as an error: anyone
// who may push can attach something broken.
func List(ctx context.Context, root *ociread.Root, verifier *Verifier, others ...ociread.Reference) ([]Attachment, error) {
	return (&search{root: root, verifier: verifier, attestations: true}).run(ctx, others)
}

// Start runs [List] in the background, and returns a function that waits for it.
// With a verifier, it first waits for what [Verifier.Verify] would say.
func Start(ctx context.Context, root *ociread.Root, verifier *Verifier, others ...ociread.Reference) (wait func() ([]Attachment, error), err error) {
	wait = sync.OnceValues(func() ([]Attachment, error) { return List(ctx, root, verifier, others...) })
	if verifier == nil {
		go func() { _, _ = wait() }()
		return wait, nil
	}
	found, unread := wait()
	_, err = verifier.Conclude(root, found, unread)
	return wait, err
}

type search struct {
	root     *ociread.Root
	verifier *Verifier
	// attestations is false if only signatures are wanted.
	attestations bool
	count        atomic.Int64
}

// A stored is the blob of an attachment, not yet read.
type stored struct {
	source  *ociread.Source
	subject digest.Digest
	layer   v1.Descriptor
}

type finder func(context.Context) ([]stored, error)

func (s *search) run(ctx context.Context, others []ociread.Reference) ([]Attachment, error) {
	repositories := append([]ociread.Reference{s.root.Reference}, others...)
	if s.verifier != nil {
		repositories = append(repositories, s.verifier.elsewhere...)
	}
	var finders []finder
	searched := map[*ociread.Source]bool{}
	for _, repo := range repositories {
		source, err := s.root.Source.Client().Source(ctx, repo)
		if err != nil {
			return nil, err
		}
		if searched[source] {
			continue
		}
		searched[source] = true
		finders = append(finders, s.referrers(source), s.tagged(source, repo, ".sig"))
		if s.attestations {
			finders = append(finders, s.tagged(source, repo, ".att"))
		}
	}
	if s.attestations {
		finders = append(finders, s.withinIndex)
	}
	layers, unlisted := gather(finders, func(find finder) ([]stored, error) { return find(ctx) })
	found, unread := gather(layers, func(l stored) ([]Attachment, error) {
		a, err := s.read(ctx, l)
		return []Attachment{a}, err
	})
	return found, gravest(unlisted, unread)
}

// gather calls f on a few inputs at a time, and joins the results in order.
func gather[In, Out any](inputs []In, f func(In) ([]Out, error)) ([]Out, error) {
	results, errs := make([][]Out, len(inputs)), make([]error, len(inputs))
	var group errgroup.Group
	group.SetLimit(4)
	for i, input := range inputs {
		group.Go(func() error {
			results[i], errs[i] = f(input)
			return nil
		})
	}
	_ = group.Wait()
	return slices.Concat(results...), gravest(errs...)
}

// gravest returns the first failure of integrity, or else the first of any kind.
func gravest(errs ...error) error {
	if damaged, ok := errors.AsType[*ociread.IntegrityError](errors.Join(errs...)); ok {
		return damaged
	}
	return cmp.Or(errs...)
}

func isMissing(err error) bool {
	_, missing := errors.AsType[*ociread.NotFoundError](err)
	return missing
}

// referrers does not filter by artifact type, which the fallback tag misstates.
func (s *search) referrers(source *ociread.Source) finder {
	return func(ctx context.Context) ([]stored, error) {
		subject := s.root.Descriptor.Digest
		listed, err := source.Referrers(ctx, subject)
		if err != nil {
			return nil, err
		}
		return s.open(ctx, source, listed, func(v1.Descriptor) digest.Digest { return subject })
	}
}

func (s *search) withinIndex(ctx context.Context) ([]stored, error) {
	listed, err := s.root.Attestations(ctx)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, s.root.Source, listed, func(desc v1.Descriptor) digest.Digest {
		return digest.Digest(desc.Annotations["vnd.docker.reference.digest"])
	})
}

func (s *search) open(ctx context.Context, source *ociread.Source, listed []v1.Descriptor, subjectOf func(v1.Descriptor) digest.Digest) ([]stored, error) {
	if len(listed) > maxAttachments {
		return nil, s.tooMany()
	}
	return gather(listed, func(desc v1.Descriptor) ([]stored, error) {
		doc, err := source.Document(ctx, desc)
		if isMissing(err) || err == nil && doc.Manifest == nil {
			return nil, nil // a list outlives what is deleted from it
		} else if err != nil {
			return nil, err
		}
		return s.layersOf(source, doc.Manifest, subjectOf(desc))
	})
}

// layersOf picks the attachments out of a manifest.
func (s *search) layersOf(source *ociread.Source, manifest *v1.Manifest, subject digest.Digest) (found []stored, err error) {
	for _, layer := range manifest.Layers {
		if readerOf(layer.MediaType) == nil {
			continue
		}
		if s.count.Add(1) > maxAttachments {
			return found, s.tooMany()
		}
		if stated := manifest.Annotations["dev.sigstore.bundle.predicateType"]; stated != "" {
			layer.Annotations = map[string]string{annotationPredicateType: stated}
		}
		found = append(found, stored{source, subject, layer})
	}
	return found, nil
}

func (s *search) tooMany() error {
	return &ociread.LimitError{What: s.root.Reference.String(), Limit: maxAttachments, Unit: "signatures and attestations"}
}

func (s *search) tagged(source *ociread.Source, repo ociread.Reference, suffix string) finder {
	return func(ctx context.Context) ([]stored, error) {
		subject := s.root.Descriptor.Digest
		found, err := source.Resolve(ctx, repo.WithTag(strings.Replace(subject.String(), ":", "-", 1)+suffix))
		if isMissing(err) || err == nil && found.Manifest == nil {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		return s.layersOf(source, found.Manifest, subject)
	}
}

// read returns an error only if the attachment could not be fetched or checked.
// What is wrong with the attachment itself is its Problem.
func (s *search) read(ctx context.Context, at stored) (Attachment, error) {
	layer := at.layer
	reader := readerOf(layer.MediaType)
	a := Attachment{Kind: reader.kind, Format: reader.format, Digest: layer.Digest, Subject: at.subject}
	a.PredicateType = cmp.Or(layer.Annotations[annotationPredicateType], layer.Annotations["predicateType"])
	// A bill of materials can be larger than its image. What a label says decides
	// only whether a blob is read, never whether it counts.
	verifiable := s.verifier != nil && s.attestations && a.Format != BuildKit
	if a.PredicateType != "" && a.PredicateType != signPredicate && !isProvenance(a.PredicateType) && !verifiable && layer.Size > 1<<20 {
		return a, nil
	}
	if layer.Size > maxAttachmentSize {
		a.Problem = fmt.Sprintf("it is past the limit of %d MiB", maxAttachmentSize>>20)
		return a, nil
	}
	content, err := at.source.ReadBlob(ctx, layer, maxAttachmentSize)
	if err != nil {
		a.Problem = err.Error()
		return a, err
	}
	problem := reader.parse(&a, content, layer.Annotations)
	if problem == nil && s.verifier != nil && a.signed != nil {
		if err = s.verifier.prepare(ctx); err == nil {
			problem = s.verifier.check(&a)
			a.Verified = problem == nil
		}
	}
	if problem != nil {
		a.Problem = fmt.Sprintf("%.300s", problem)
	}
	a.signed, a.payload = nil, nil
	return a, err
}
