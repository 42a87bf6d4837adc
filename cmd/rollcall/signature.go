package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/signature"
	"github.com/rollcall/rollcall/roster/extract"
)

const repositoryFlag = "signature-repository"

// signatureFlags say whose signature an image must have.
type signatureFlags struct {
	policy signature.Policy
	names  []string
	// verifier is nil if none is asked for.
	verifier *signature.Verifier
}

func (f *signatureFlags) register(cmd *cobra.Command) {
	add := func(value *string, name, usage string) {
		cmd.Flags().StringVar(value, name, "", usage)
		f.names = append(f.names, name)
	}
	add(&f.policy.KeyFile, "key", "require a cosign signature by the public key in this `file`")
	add(&f.policy.Identity, "certificate-identity", "require a keyless signature by this `identity`")
	add(&f.policy.IdentityRegexp, "certificate-identity-regexp", "or by one that this `pattern` matches in full")
	add(&f.policy.Issuer, "certificate-oidc-issuer", "the `URL` of the issuer that vouches for that identity")
	add(&f.policy.TrustedRootFile, "trusted-root", "trust the authorities and logs in this `file`, in place of Sigstore's public ones")
	add(&f.policy.PredicateType, "attestation", "require a signed attestation of this predicate `type`, in place of a signature")
	cmd.Flags().StringVar(&f.policy.Repository, repositoryFlag, "", "also look for signatures in this `repository` (default $COSIGN_REPOSITORY)")
}

// parse reads the files that the flags name. An empty value, as from a variable
// that is not set, is an error rather than a check left out.
func (f *signatureFlags) parse(cmd *cobra.Command) error {
	f.policy.Repository = cmp.Or(f.policy.Repository, os.Getenv("COSIGN_REPOSITORY"))
	if !slices.ContainsFunc(f.names, cmd.Flags().Changed) {
		return nil
	}
	for _, name := range f.names {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return usageErrorf(cmd, "--%s is empty", name)
		}
	}
	var err error
	f.verifier, err = signature.NewVerifier(f.policy)
	if errors.Is(err, signature.ErrPolicy) {
		return usageErrorf(cmd, "give either --key, or both --certificate-identity and --certificate-oidc-issuer")
	}
	return err
}

// verify returns the check for [extract.Options], or nil if none is asked for.
func (f *signatureFlags) verify() extract.Verifier {
	if f.verifier == nil {
		return nil
	}
	return f.verifier.Signer
}

// attachments starts to list what is attached to root, and returns a function
// that waits for the list. A signature that is asked for is settled first.
func (r *reader) attachments(ctx context.Context, root *ociread.Root) (wait func() ([]signature.Attachment, error), err error) {
	others, err := signature.ParseRepository(r.cmd.Flag(repositoryFlag).Value.String())
	if err != nil {
		return nil, err
	}
	list, err := signature.Start(ctx, root, r.verifier, others...)
	return func() ([]signature.Attachment, error) {
		found, err := list()
		if err != nil && codeOf(err) != exitIntegrity {
			warnf(r.cmd, "not every signature and attestation could be read: %v", err)
			err = nil
		}
		return append([]signature.Attachment{}, found...), err
	}, err
}
