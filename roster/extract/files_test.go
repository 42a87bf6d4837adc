package extract_test

import (
	"net/http"
	"testing"

	"github.com/rollcall/rollcall/roster/extract"
)

func TestGateFetchesOnceFromEachRegistry(t *testing.T) {
	w := newWorld(t)
	reader := newReader(t, extract.Config{})
	for _, repo := range []string{w.repo, w.registry.Serve("copy", w.layout.Dir)} {
		if _, err := reader.Roster(t.Context(), repo+":v1", "", extract.Options{Gate: true}); err != nil {
			t.Fatal(err)
		}
	}
	methods := map[string]string{}
	for _, request := range w.registry.Requests() {
		if request.ID == w.base.String() {
			methods[request.Repository] += request.Method
		}
	}
	if methods["server"] != http.MethodGet || methods["copy"] != http.MethodHead {
		t.Errorf("the base was asked for by %v", methods)
	}
}
