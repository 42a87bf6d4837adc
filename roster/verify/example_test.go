package verify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/verify"
)

// Each record of a catalogue is checked against the image that it names.
func Example() {
	client := ociread.NewClient(ociread.Options{})
	defer client.Close()
	reader := extract.New(client, extract.Config{})
	defer reader.Close()

	report, err := verify.Run(context.Background(), reader, verify.Request{
		Paths:   []string{"testdata/catalog.yaml"},
		Options: extract.Options{Gate: true},
	})
	if err != nil {
		log.Print(err)
		return
	}
	for _, r := range report.Results {
		fmt.Printf("%s: %s claims %s, and has %s\n", r.Outcome, r.Server, r.Claimed, r.Found)
	}
	fmt.Println("verdict:", report.Verdict)
	// Output:
	// holds: old claims 9 tools, and has 9 tools by default, and 10 with the optional ones
	// false: admin claims 15 tools, and has 16 tools
	// verdict: false
}
