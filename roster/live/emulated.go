package live

import (
	"context"
	"errors"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
)

// Emulate runs the image's command in the emulator, and asks it.
func Emulate(_ context.Context, img Image, _ Options) (*roster.Roster, error) {
	return nil, CanEmulate(img.Config.Platform)
}

// CanEmulate returns an error if the emulator cannot run images for the platform.
func CanEmulate(v1.Platform) error {
	return &Error{Err: errors.New("it runs no platform yet")}
}
