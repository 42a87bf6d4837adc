package verify_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/claim"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/verify"
)

// Docker's catalogue has about 330 records. These all name one image, so that the
// time is not that of reading.
func BenchmarkFix(b *testing.B) {
	const record = `{"image": "oci:../../testdata/demo:0.8.0", "description": "Has two tools.", "tools": ["note_get", "note_burn"]}`
	client := ociread.NewClient(ociread.Options{})
	defer client.Close()
	reader := extract.New(client, extract.Config{})
	defer reader.Close()
	for _, records := range []int{330, 3300} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "catalog.json")
			for b.Loop() {
				if err := os.WriteFile(path, []byte("["+strings.Repeat(record+",", records-1)+record+"]"), 0o666); err != nil {
					b.Fatal(err)
				}
				report, err := verify.Run(b.Context(), reader, verify.Request{Paths: []string{path}, Fix: true})
				if err != nil || report.Verdict != claim.Holds || len(report.Fixed) != 2*records {
					b.Fatal(err, report)
				}
			}
		})
	}
}
