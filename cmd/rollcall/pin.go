package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/lock"
)

type pinFlags struct {
	rosterFlags
	decisions     decisionFlags
	signatures    signatureFlags
	path, name    string
	yes, withdraw bool
	format        *string
}

func newPinCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pin IMAGE --approver NAME [-- ARG...]",
		Short: "Approve an image's tool definitions in a lock file",
		Long: `Record in a lock file that you approve IMAGE: its digests, the definition of
each tool, and what you make of them. From then on, "rollcall verify --claim
rollcall.lock.json" fails when any of that changes.

Pinning a server again shows what changed and asks before it writes. Earlier
approvals are kept, and so are the decisions that you do not give anew. No tool
is exposed until --expose says so.

Exits with 3, and writes nothing, if the roster is partial or absent.`,
		Example: `  rollcall pin ghcr.io/acme/server:1.2 --approver "$USER"
  rollcall pin ghcr.io/acme/server:1.3 --approver "$USER" --trust vendor \
      --class 'get_*=read' --expose 'get_*' --egress send_mail
  rollcall pin ghcr.io/acme/server --approver "$USER" --withdraw`,
		Args: operands("IMAGE", "--"),
	}
	var f pinFlags
	f.register(cmd)
	f.decisions.register(cmd)
	f.signatures.register(cmd)
	lockFlag(cmd, &f.path)
	cmd.Flags().StringVar(&f.name, "name", "", "the server's `name` in the lock file (default its repository)")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "replace an earlier approval without asking")
	cmd.Flags().BoolVar(&f.withdraw, "withdraw", false, "end the approval of IMAGE, or of the server of that name, without a new one")
	f.format = formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args, err := f.parse(cmd, args)
		if err == nil {
			err = cmp.Or(f.decisions.check(cmd), f.signatures.parse(cmd))
		}
		switch {
		case err != nil:
			return err
		case f.withdraw:
			return f.withdrawApproval(cmd, args[0])
		}
		return f.pin(cmd, args[0])
	}
	return cmd
}

func lockFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "lock", lock.DefaultPath, "the lock `file`")
}

func (f *pinFlags) pin(cmd *cobra.Command, source string) error {
	file, err := lock.Open(f.path)
	if err != nil {
		return err
	}
	var masked int
	if f.args, masked = lock.MaskSecrets(f.args, f.env); masked > 0 {
		warnf(cmd, "the lock file keeps no secrets, so the server is read and pinned with %s in %s", lock.Masked, term.Count(masked, "argument"))
	}
	seen, err := f.read(cmd, source)
	if err != nil {
		return err
	}
	shown, err := f.propose(file, seen)
	if err != nil {
		return err
	}
	// Where stdout is for a program, the person is shown the change on stderr.
	p := term.NewPrinter(cmd.OutOrStdout())
	if *f.format == "json" {
		p = term.NewPrinter(cmd.ErrOrStderr())
	}
	if shown.previous != nil {
		printStep(p, shown.name, shown.previous, shown.approval)
		if err := errors.Join(p.Flush(), f.confirm(cmd)); err != nil {
			return err
		}
	}
	var written *proposal
	err = lock.Update(cmd.Context(), f.path, func(file *lock.File) error {
		if written, err = f.propose(file, seen); err != nil {
			return err
		}
		if !f.yes && !written.replacesSameAs(shown) {
			return withHint(fmt.Errorf("%s was pinned by someone else meanwhile", written.name), "pin again to see the change from their approval")
		}
		return file.Approve(written.name, written.approval)
	})
	switch {
	case err != nil:
		return err
	case *f.format == "json":
		return plain.JSON(cmd.OutOrStdout(), lock.Server{Name: written.name, Approval: *written.approval})
	}
	printPinned(p, f.path, written.name, written.approval)
	return p.Flush()
}

// A pinSubject is an image as it was read for an approval.
type pinSubject struct {
	ref     ociread.Reference
	roster  *roster.Roster
	image   lock.Image
	reading lock.Reading
}

func (f *pinFlags) read(cmd *cobra.Command, source string) (*pinSubject, error) {
	ctx, r := cmd.Context(), f.newReader(cmd, true)
	defer r.Close()
	root, err := r.resolve(ctx, source)
	if err != nil {
		return nil, err
	}
	r.verifier = f.signatures.verifier
	signer, err := r.signer(ctx, root)
	if err != nil {
		return nil, err
	}
	rosters, err := r.extract.ReadRoot(ctx, root, f.platform, r.options)
	if err != nil {
		return nil, err
	}
	if err := checkPinnable(rosters); err != nil {
		return nil, err
	}
	first := rosters[0]
	s := &pinSubject{ref: root.Reference, roster: first, reading: lock.Reading{
		Platform: first.Image.Platform, Args: f.args, Env: variableNames(f.env), Marker: f.marker, File: f.file,
	}}
	if f.platform == extract.AllPlatforms {
		s.reading.Platform = lock.AllPlatforms
	}
	s.image, err = provenance(ctx, root, first.Image)
	s.image.Signer = signer
	return s, err
}

func checkPinnable(rosters []*roster.Roster) error {
	for _, r := range rosters {
		if r.Status != roster.Complete {
			err := fmt.Errorf("the roster of %s is %s, so it is not pinned", r.Image.Reference, r.Status)
			return withCode(withHint(err, "%s", cmp.Or(r.Hint, "rollcall tools says why; --live asks the server itself")), exitUnknown)
		}
		if d := roster.Diff(rosters[0], r); d.Differs() {
			err := fmt.Errorf("%s and %s have different rosters: %s", rosters[0].Image.Platform, r.Image.Platform, d.Summary())
			return withCode(withHint(err, "pin each with its own --platform and --name"), exitFalse)
		}
	}
	return nil
}

// provenance returns the digests of every platform, and what the one that was
// read says it was built from.
func provenance(ctx context.Context, root *ociread.Root, read roster.Image) (lock.Image, error) {
	image := lock.Image{Digest: root.Descriptor.Digest.String(), Platforms: map[string]string{}}
	children, err := root.Platforms(ctx)
	if err != nil {
		return image, err
	}
	for _, child := range children {
		image.Platforms[child.Platform] = child.Digest.String()
	}
	image.Platforms[read.Platform] = read.ManifestDigest
	opened, err := root.Image(ctx, read.Platform)
	if err != nil {
		return image, err
	}
	config, err := opened.Config(ctx)
	if err != nil {
		return image, err
	}
	said := func(key string) string {
		value := cmp.Or(config.Config.Labels[key], opened.Manifest.Annotations[key])
		if value == "" && root.Index != nil {
			return root.Index.Annotations[key]
		}
		return value
	}
	image.Source, image.Revision = said(v1.AnnotationSource), said(v1.AnnotationRevision)
	return image, nil
}

// A proposal is an approval that is not yet in the file.
type proposal struct {
	name               string
	approval, previous *lock.Approval
}

func (p *proposal) replacesSameAs(other *proposal) bool {
	if p.previous == nil || other.previous == nil {
		return p.previous == other.previous
	}
	return p.previous.ApprovedAt.Equal(other.previous.ApprovedAt) && p.previous.Image.Digest == other.previous.Image.Digest
}

func (f *pinFlags) propose(file *lock.File, s *pinSubject) (*proposal, error) {
	p := &proposal{name: f.name}
	if p.name == "" {
		switch servers := file.Find(s.ref, s.roster); len(servers) {
		case 0:
			p.name = file.NameFor(s.ref)
		case 1:
			p.name = servers[0].Name
		default:
			return nil, errSeveralServers(s.ref.String(), servers)
		}
	}
	if server := file.Server(p.name); server != nil {
		p.previous = new(server.Approval)
	}
	image := s.image
	image.Reference = file.Relative(s.ref).String()
	var err error
	if p.approval, err = lock.Draft(s.roster, image, s.reading, p.previous); err != nil {
		return nil, err
	}
	return p, f.decisions.apply(p.approval)
}

func errSeveralServers(image string, servers []*lock.Server) error {
	var names []string
	for _, server := range servers {
		names = append(names, server.Name)
	}
	return withHint(fmt.Errorf("%s could be %s", image, term.List(names, "or")), "say which with --name")
}

func (f *pinFlags) confirm(cmd *cobra.Command) error {
	if f.yes {
		return nil
	}
	if !term.IsTerminal(cmd.InOrStdin()) {
		return withHint(errors.New("replacing an approval needs a confirmation, so nothing was written"), "read the change above, and add --yes; to keep both approvals, give this one a --name")
	}
	p := term.NewPrinter(cmd.ErrOrStderr())
	p.Printf("Approve this? [y/N] ")
	if err := p.Flush(); err != nil {
		return err
	}
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // the end of input is a no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-cmd.Context().Done():
		return cmd.Context().Err()
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
		return errors.New("not approved, so nothing was written")
	}
}

func (f *pinFlags) withdrawApproval(cmd *cobra.Command, name string) error {
	var server *lock.Server
	err := lock.Update(cmd.Context(), f.path, func(file *lock.File) error {
		name = cmp.Or(f.name, name)
		servers := file.Called(name)
		switch {
		case len(servers) == 0:
			return errNoServer(f.path, name)
		case len(servers) > 1:
			return errSeveralServers(name, servers)
		}
		server = servers[0]
		when, _ := f.decisions.moment()
		return server.Withdraw(strings.TrimSpace(f.decisions.approver), when, f.decisions.note)
	})
	switch {
	case err != nil:
		return err
	case *f.format == "json":
		return plain.JSON(cmd.OutOrStdout(), lock.Server{Name: server.Name, Approval: server.Approval})
	}
	p := term.NewPrinter(cmd.OutOrStdout())
	p.Printf("withdrew the approval of %s in %s\n", server.Name, f.path)
	return p.Flush()
}
