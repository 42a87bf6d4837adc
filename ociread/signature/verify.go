package signature

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/opencontainers/go-digest"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/tuf"
	"github.com/sigstore/sigstore-go/pkg/verify"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
	sigstore "github.com/sigstore/sigstore/pkg/signature"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/internal/textfile"
)

// A Policy says whose signature to accept: that of a key, or that of an identity.
type Policy struct {
	// KeyFile names a PEM public key, such as cosign.pub.
	KeyFile string
	// Identity, or else IdentityRegexp, must match the whole subject of a keyless
	// signature's certificate, and Issuer must be its OIDC issuer.
	Identity, IdentityRegexp, Issuer string
	// TrustedRootFile names the authorities and logs to trust, in Sigstore's
	// trusted_root.json format. Without it, an identity is checked against
	// Sigstore's public root, which is fetched, and a key against no log.
	TrustedRootFile string
	// PredicateType, if set, asks for a signed attestation of that type, such as
	// https://slsa.dev/provenance/v1, in place of a signature.
	PredicateType string
	// Repository names one that holds signatures besides the image's own, as
	// cosign's COSIGN_REPOSITORY does.
	Repository string
}

// wants reports whether an attachment is of the kind that the policy asks for.
func (p Policy) wants(a *Attachment) bool {
	if p.PredicateType == "" {
		return a.Kind == Signature
	}
	return a.PredicateType == p.PredicateType && a.Format != BuildKit
}

// ErrPolicy reports a [Policy] that does not say whom to accept.
var ErrPolicy = errors.New("a policy needs either a key, or an identity and its issuer")

// A Verifier applies a [Policy]. It is safe for concurrent use.
type Verifier struct {
	policy Policy
	signer verify.PolicyOption
	// elsewhere holds the policy's repository, if it has one.
	elsewhere []ociread.Reference
	// keys holds the key under each hash that cosign has used with its kind.
	keys []sigstore.Verifier

	mu      sync.Mutex
	trusted root.TrustedMaterial
	// unfetched is why there is no trusted root.
	unfetched error
}

// NewVerifier reads the policy's files.
func NewVerifier(policy Policy) (*Verifier, error) {
	v := &Verifier{policy: policy}
	var err error
	switch identity := policy.Identity + policy.IdentityRegexp; {
	case policy.KeyFile != "" && identity+policy.Issuer != "":
		return nil, ErrPolicy
	case policy.KeyFile != "":
		v.signer = verify.WithKey()
		v.keys, err = readKey(policy.KeyFile)
	case identity == "" || policy.Issuer == "" || policy.Identity != "" && policy.IdentityRegexp != "":
		return nil, ErrPolicy
	default:
		pattern := policy.IdentityRegexp
		if pattern != "" {
			// Or "https://example.org/acme" would also match "https://example.org/acme-fake".
			pattern = "^(?:" + pattern + ")$"
		}
		var id verify.CertificateIdentity
		id, err = verify.NewShortCertificateIdentity(policy.Issuer, "", policy.Identity, pattern)
		v.signer = verify.WithCertificateIdentity(id)
	}
	if err == nil && policy.TrustedRootFile != "" {
		v.trusted, err = readTrustedRoot(policy.TrustedRootFile)
	}
	if err == nil {
		v.elsewhere, err = ParseRepository(policy.Repository)
	}
	if err != nil {
		return nil, err
	}
	return v, nil
}

// ParseRepository returns the repository that s names, or none if s is empty.
func ParseRepository(s string) ([]ociread.Reference, error) {
	if s == "" {
		return nil, nil
	}
	ref, err := ociread.ParseReference(s)
	if err != nil {
		return nil, fmt.Errorf("the repository of signatures: %w", err)
	}
	if ref.Tag != "" || ref.Digest != "" {
		return nil, fmt.Errorf("the repository of signatures, %s, must have no tag or digest", ref)
	}
	return []ociread.Reference{ref}, nil
}

func readKey(file string) ([]sigstore.Verifier, error) {
	text, err := textfile.Read(file)
	if err != nil {
		return nil, err
	}
	key, err := cryptoutils.UnmarshalPEMToPublicKey(text)
	if err != nil {
		return nil, &ociread.Error{Err: fmt.Errorf("%s holds no PEM public key", file), Advice: "name cosign.pub; cosign public-key --key KEY prints it"}
	}
	older, err := sigstore.LoadVerifier(key, crypto.SHA256)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if newer, err := sigstore.LoadDefaultVerifier(key); err == nil {
		return []sigstore.Verifier{newer, older}, nil
	}
	return []sigstore.Verifier{older}, nil
}

func readTrustedRoot(file string) (root.TrustedMaterial, error) {
	text, err := textfile.Read(file)
	if err != nil {
		return nil, err
	}
	trusted, err := root.NewTrustedRootFromJSON(text)
	if err != nil {
		return nil, &ociread.Error{Err: fmt.Errorf("%s is not a Sigstore trusted root: %w", file, err), Advice: "cosign trusted-root create writes one"}
	}
	return trusted, nil
}

// prepare fetches Sigstore's public root, the first time that it is needed.
func (v *Verifier) prepare(ctx context.Context) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.keys != nil || v.trusted != nil || v.unfetched != nil {
		return v.unfetched
	}
	// The fetch cannot be cancelled, so it may be left to finish alone.
	var trusted *root.TrustedRoot
	fetched := make(chan error, 1)
	go func() {
		var err error
		trusted, err = root.FetchTrustedRootWithOptions(tuf.DefaultOptions())
		fetched <- err
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case err := <-fetched:
		if err != nil {
			v.unfetched = &ociread.Error{Err: fmt.Errorf("fetching Sigstore's trusted root: %w", err), Advice: "to work offline, name a copy with --trusted-root"}
			return v.unfetched
		}
	}
	v.trusted = trusted
	return nil
}

// check verifies an attachment that is known to name its subject.
func (v *Verifier) check(a *Attachment) error {
	if v.keys == nil {
		if a.Identity == "" {
			return errors.New("it was made with a key, and names no identity")
		}
		options := []verify.VerifierOption{verify.WithTransparencyLog(1), verify.WithObserverTimestamps(1)}
		if len(v.trusted.CTLogs()) > 0 {
			options = append(options, verify.WithSignedCertificateTimestamps(1))
		}
		err := v.checkWith(a, v.trusted, options...)
		if _, other := errors.AsType[*verify.ErrNoMatchingCertificateIdentity](err); other {
			return fmt.Errorf("it was made by %s, of %s", a.Identity, a.Issuer)
		}
		return err
	}
	if a.Identity != "" {
		return fmt.Errorf("it is keyless, and names %s", a.Identity)
	}
	for _, key := range v.keys {
		material := root.NewTrustedPublicKeyMaterial(func(string) (root.TimeConstrainedVerifier, error) {
			return root.NewExpiringKey(key, time.Time{}, time.Time{}), nil
		})
		if v.checkWith(a, material, verify.WithNoObserverTimestamps()) != nil {
			continue
		}
		public, _ := key.PublicKey() // it was loaded from one
		der, _ := cryptoutils.MarshalPublicKeyToDER(public)
		a.Key = digest.FromBytes(der)
		if v.trusted == nil {
			return nil
		}
		return v.checkWith(a, root.TrustedMaterialCollection{material, v.trusted}, verify.WithTransparencyLog(1), verify.WithNoObserverTimestamps())
	}
	return errors.New("it was not made with this key")
}

func (v *Verifier) checkWith(a *Attachment, material root.TrustedMaterial, options ...verify.VerifierOption) error {
	// Reading a whole statement is slow, but strict: it is what makes sure that a
	// predicate type which counts has one reading.
	if !v.policy.wants(a) {
		options = append(options, verify.WithoutStatementPredicate())
	}
	verifier, err := verify.NewVerifier(material, options...)
	if err != nil {
		return err
	}
	artifact := verify.WithArtifact(bytes.NewReader(a.payload))
	if a.payload == nil {
		hash, _ := hex.DecodeString(a.Subject.Encoded())
		artifact = verify.WithArtifactDigest(a.Subject.Algorithm().String(), hash)
	}
	result, err := verifier.Verify(a.signed, verify.NewPolicy(artifact, v.signer))
	if err == nil && a.payload == nil && result.Statement.GetPredicateType() != a.PredicateType {
		return errors.New("its statement can be read in two ways")
	}
	return err
}

// Verify returns a signature that the policy accepts of the digest that image
// was resolved to, and so of every byte beneath it. If there is none, the error
// is an [*UnsignedError].
func (v *Verifier) Verify(ctx context.Context, image *ociread.Root) (Attachment, error) {
	found, err := (&search{root: image, verifier: v, attestations: v.policy.PredicateType != ""}).run(ctx, nil)
	return v.Conclude(image, found, err)
}

// Signer is [Verifier.Verify] for a caller that wants only to know who signed.
func (v *Verifier) Signer(ctx context.Context, image *ociread.Root) (string, error) {
	signed, err := v.Verify(ctx, image)
	return signed.Signer(), err
}

// Conclude is [Verifier.Verify] for the results of a [List] with this verifier.
func (v *Verifier) Conclude(image *ociread.Root, found []Attachment, err error) (Attachment, error) {
	unsigned := &UnsignedError{Image: image.Reference.WithDigest(image.Descriptor.Digest), Policy: v.policy}
	for _, a := range found {
		switch {
		case !v.policy.wants(&a):
			if a.Kind == Attestation {
				unsigned.Attestations++
			}
		case a.Verified && a.Subject == image.Descriptor.Digest:
			return a, nil
		default:
			unsigned.Rejected = append(unsigned.Rejected, a)
		}
	}
	// What could not be fetched might have been the signature.
	if err != nil && !isMissing(err) {
		return Attachment{}, fmt.Errorf("signatures of %s: %w", image.Reference, err)
	}
	return Attachment{}, unsigned
}

// An UnsignedError reports an image with no signature that a policy accepts.
type UnsignedError struct {
	Image    ociread.Reference
	Policy   Policy
	Rejected []Attachment
	// Attestations counts what else is attached.
	Attestations int
}

func (e *UnsignedError) Error() string {
	lack, subject := "is not signed", "a signature"
	if e.Policy.PredicateType != "" {
		lack, subject = "has no attestation of type "+e.Policy.PredicateType+" that is signed", "an attestation"
	}
	if len(e.Rejected) == 0 {
		return fmt.Sprintf("%s %s", e.Image, lack)
	}
	var problems []string
	for _, a := range e.Rejected {
		if problem := subject + " fails, since " + a.Problem; len(problems) < 5 && !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	signer := cmp.Or(e.Policy.KeyFile, e.Policy.Identity, e.Policy.IdentityRegexp)
	return fmt.Sprintf("%s %s by %s\n%s", e.Image, lack, signer, strings.Join(problems, "\n"))
}

// Hint says what to try.
func (e *UnsignedError) Hint() string {
	switch {
	case len(e.Rejected) > 0:
		return "check the key or identity with the publisher; if it is right, do not trust this image"
	case e.Attestations > 0 && e.Policy.PredicateType != "":
		return "inspect lists the types of the attestations that it has"
	case e.Attestations > 0:
		return "it has attestations, but an attestation is not a signature; to accept a signed one, name its type with --attestation"
	}
	return "most copies leave signatures behind, so name the image as it was published; if they are kept in another repository, name that with --signature-repository"
}
