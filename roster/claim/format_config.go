package claim

import (
	"errors"

	"github.com/rollcall/rollcall/roster/internal/clientconfig"
	"github.com/rollcall/rollcall/roster/internal/dockerrun"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// clientConfig reads the images that a client starts. It claims nothing: where
// an entry lists tools, they are those that the user allows.
func (f file) clientConfig(root *document.Node) ([]*Record, bool) {
	entries, ok := clientconfig.Entries(root)
	var records []*Record
	for _, entry := range entries {
		r := f.record(ClientConfig, entry.Line, entry.Name)
		r.addLaunch(entry)
		records = append(records, r)
	}
	return records, ok
}

func (r *Record) addLaunch(entry clientconfig.Entry) {
	switch run, err := entry.Run(); {
	case err == nil:
		r.addImage(run.Image)
		r.Launch = Launch{private: true}
		r.Launch.addRun(run, entry.Env)
	case !errors.Is(err, dockerrun.ErrNotRun):
		r.notef("%s: %v", entry.Name, err)
	}
}
