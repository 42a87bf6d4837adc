package signature_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rollcall/rollcall/ociread/internal/realregistry"
	"github.com/rollcall/rollcall/ociread/signature"
)

func TestRealCosign(t *testing.T) {
	realregistry.Need(t, "cosign")
	registry, keys := realregistry.Start(t), t.TempDir()
	// Loopback bypasses a proxy, so this one sees only what should not be sent.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		t.Errorf("cosign tried to reach %s", req.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	for name, value := range map[string]string{"HTTPS_PROXY": proxy.URL, "HTTP_PROXY": proxy.URL, "NO_PROXY": "", "no_proxy": "", "COSIGN_PASSWORD": "", "HOME": keys} {
		t.Setenv(name, value)
	}
	ours, theirs := filepath.Join(keys, "ours"), filepath.Join(keys, "theirs")
	for _, key := range []string{ours, theirs} {
		realregistry.Run(t, "cosign", "generate-key-pair", "--output-key-prefix", key)
	}
	policy, other := signature.Policy{KeyFile: ours + ".pub"}, signature.Policy{KeyFile: theirs + ".pub"}
	provenance := save(t, []byte(`{"builder":{"id":"ci"},"buildType":"test","invocation":{"configSource":{"uri":"git+https://example.org/acme@refs/heads/main","digest":{"sha1":"abc123"}}}}`))

	for format, suffix := range map[signature.Format]string{signature.Bundle: "", signature.Legacy: ".sig"} {
		t.Run(string(format), func(t *testing.T) {
			cosign := func(verb, key string, args ...string) {
				offline := []string{verb, "--yes", "--key", key + ".key", "--use-signing-config=false", "--tlog-upload=false", fmt.Sprint("--new-bundle-format=", format == signature.Bundle)}
				realregistry.Run(t, "cosign", append(offline, args...)...)
			}
			signed := registry.Push(t, "oci:../../testdata/demo:0.8.0", string(format)+":signed")
			wantUnsigned(t, signed, policy, "is not signed")

			cosign("attest", ours, "--type", "slsaprovenance", "--predicate", provenance, signed)
			wantUnsigned(t, signed, policy, "is not signed")

			attested := signature.Policy{KeyFile: policy.KeyFile, PredicateType: "https://slsa.dev/provenance/v0.2"}
			wantSigned(t, signed, attested, format)
			wantUnsigned(t, signed, signature.Policy{KeyFile: other.KeyFile, PredicateType: attested.PredicateType}, "not made with this key")
			wantUnsigned(t, signed, signature.Policy{KeyFile: policy.KeyFile, PredicateType: "https://spdx.dev/Document"}, "has no attestation of type")

			apart := registry.Push(t, "oci:../../testdata/demo:0.7.0", string(format)+":apart")
			elsewhere := signature.Policy{KeyFile: policy.KeyFile, Repository: registry.Host + "/signatures-" + string(format)}
			t.Setenv("COSIGN_REPOSITORY", elsewhere.Repository)
			cosign("sign", ours, apart)
			t.Setenv("COSIGN_REPOSITORY", "")
			wantUnsigned(t, apart, policy, "--signature-repository")
			wantSigned(t, apart, elsewhere, format)

			cosign("sign", ours, signed)
			wantSigned(t, signed, policy, format)
			wantUnsigned(t, signed, other, "not made with this key")

			found := must(signature.List(t.Context(), resolve(t, signed), must(signature.NewVerifier(policy))))
			for _, a := range found {
				if len(found) != 2 || !a.Verified || a.Kind == signature.Attestation && a.Repository+" "+a.Commit != "https://example.org/acme abc123" {
					t.Errorf("listed %+v", found)
				}
			}

			cosign("sign", theirs, signed)
			wantSigned(t, signed, policy, format)
			wantSigned(t, signed, other, format)

			asWindowsSavesIt := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
				strings.ReplaceAll(string(must(os.ReadFile(policy.KeyFile))), "\n", "\r\n")))
			wantSigned(t, signed, signature.Policy{KeyFile: save(t, []byte(asWindowsSavesIt))}, format)

			// A genuine signature, moved to where another image's would be.
			substitute := registry.Push(t, "oci:../../testdata/demo:latest", string(format)+":substitute")
			tagOf := func(reference string) string {
				return string(format) + ":sha256-" + resolve(t, reference).Descriptor.Digest.Encoded() + suffix
			}
			registry.Push(t, "docker://"+registry.Host+"/"+tagOf(signed), tagOf(substitute), "--src-tls-verify=false")
			wantUnsigned(t, substitute, policy, "for another digest")
		})
	}
}
