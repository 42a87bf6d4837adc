package extract

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/live"
	"github.com/rollcall/rollcall/roster/static"
	"github.com/rollcall/rollcall/tarwalk"
)

// sandboxesAtOnce is small because each holds its whole image in memory.
const sandboxesAtOnce = 2

// canRun spares the download of an image that there is no sandbox for.
func canRun(ctx context.Context, img *ociread.Image) error {
	config, err := img.Config(ctx)
	if err != nil {
		return err
	}
	return live.Available(config.Platform)
}

// readLive runs the server in fsys, all of whose layers have been read, and
// meanwhile reads its source.
func (r *Reader) readLive(ctx context.Context, ref ociread.Reference, fsys *tarwalk.FS, config *v1.Image, opts Options) (*roster.Roster, error) {
	select {
	case r.sandboxes <- struct{}{}:
		defer func() { <-r.sandboxes }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	var declared *roster.Roster
	read := make(chan error)
	go func() {
		var err error
		declared, err = static.Read(reading, forStatic(fsys), config.Config, opts.static())
		read <- err
	}()
	served, err := live.ReadImage(ctx, live.Image{Files: fsys, Config: config, Env: opts.Env, Args: opts.Args}, opts.Session)
	if err != nil {
		stopReading()
		<-read
		return nil, fmt.Errorf("%s: %w", ref, err)
	}
	if err := <-read; ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		served.Live.Notes = append(served.Live.Notes, "the source could not be read: "+err.Error())
		declared = roster.New(roster.Static)
	}
	live.Compare(served, declared, ref.Tag)
	return served, nil
}

func (r *Reader) readHosted(ctx context.Context, source string, opts Options) (*roster.Roster, error) {
	u, err := url.Parse(source)
	if err != nil {
		return nil, errors.New("the endpoint's URL is not valid") // err would quote its query
	}
	transport, err := r.client.Transport(u)
	if err != nil {
		return nil, err
	}
	defer transport.CloseIdleConnections()
	return live.ReadEndpoint(ctx, live.Endpoint{URL: source, Header: opts.Headers[source], Transport: transport}, opts.Session)
}
