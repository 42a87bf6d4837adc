package secret_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/roster/internal/secret"
)

func TestHarmlessArgumentsAreKept(t *testing.T) {
	for _, line := range []string{
		"stdio --read-only --toolsets=repos,issues,secret_protection -v -t sse", "--auth service-account --no-auth serve --auth=none",
		"--port 8080 --timeout 300000 --wait 30s --host 0.0.0.0 --listen :8080 --ratio 0.5", "node dist/index.js /data ./a/b.json ~/notes C:\\Users\\ada",
		"--url https://api.example.com/v1 --bind localhost:3000", "--key-file /run/key.pem --private-key /run/key.pem --max-tokens 5000",
		"python3 -m mcp_server_time --local-timezone Europe/Paris --k8s --readOnly", "--token --verbose mode=fast --",
	} {
		args := strings.Fields(line)
		if kept, _ := secret.Placeholders(args, nil); !slices.Equal(kept, args) {
			t.Errorf("%s: got %q", line, kept)
		}
	}
}

func TestOtherArgumentsBecomePlaceholders(t *testing.T) {
	env := []string{"DB_PASSWORD=swordfish", "TOKEN=other"}
	for line, want := range map[string]string{
		"--privateKey|sesame": "--privateKey|${PRIVATE_KEY}", "--passphrase=sesame": "--passphrase=${PASSPHRASE}",
		"--header|X-Api-Key:sesame": "--header|${HEADER}", "-H|Authorization: Token sesame": "-H|${ARG_2}",
		"AccountKey=sesame": "${ARG_1}", `{"a":"sesame"}`: "${ARG_1}", "pplx-4f9aK2": "${ARG_1}", "-pSesame12": "${ARG_1}",
		"postgres://ada:a/b@db/main": "${ARG_1}", "https://example.org/?k=sesame": "${ARG_1}", "ada:sesame": "${ARG_1}",
		"/k3J9x/Qp2Lm8Zz": "${ARG_1}", "48213957": "${ARG_1}", "correct-horse-battery-staple": "${ARG_1}", "hunter2": "${ARG_1}",
		"CorrectHorse": "${ARG_1}", "my-secret-word": "${ARG_1}",
		"swordfish": "${DB_PASSWORD}", "--token|sesame": "--token|${TOKEN_2}", "${HOME}": "${ARG_1}", "--password|-sesame": "--password|${PASSWORD}",
	} {
		args := strings.Split(line, "|")
		kept, values := secret.Placeholders(args, env)
		if strings.Join(kept, "|") != want {
			t.Errorf("%s: got %q, want %s", line, kept, want)
			continue
		}
		if _, missing := secret.Fill(kept, nil); !slices.Equal(missing, []string{values[0].Name}) {
			t.Errorf("%s: missing %q", line, missing)
		}
		if filled, _ := secret.Fill(kept, []string{values[0].Name + "=" + values[0].Text}); !slices.Equal(filled, args) {
			t.Errorf("%s: filled as %q", line, filled)
		}
	}
}

func TestMaskerKnowsSpellingsAndParts(t *testing.T) {
	m := secret.NewMasker(
		secret.FromEnv([]string{`A=p"ä/ w&1`, "PEM=first Line 0ne\nSecondLine2x", `CREDS={"type":"account","password":"sesame","id":"u7Hq29xkP"}`, "DB=pg://ada:s%40fe@db"}),
		secret.FromArgs([]string{"--api-key", "k3J9xQp2"}),
		secret.FromHeader(map[string][]string{"Authorization": {"Bearer t0k3n"}}),
		secret.FromURL("https://example.org/mcp?profile=Zx81Lq0p"),
		secret.FromFiles(map[string][]byte{"/kube": []byte("users:\n- token: abracadabra\n")}),
	)
	for text, want := range map[string]string{
		`p"ä/ w&1`: "${A}", `p\"\u00e4/ w&1`: "${A}", `p\"ä/ w\u00261`: "${A}", "p%22%C3%A4%2F%20w%261": "${A}", "p%22%C3%A4%2F+w%261": "${A}",
		`first Line 0ne\nSecondLine2x`: "${PEM}", "> SecondLine2x": "> ${PEM}", "account sesame u7Hq29xkP": "account ${CREDS} ${CREDS}",
		"s@fe": "${DB}", "xk3J9xQp2x": "x${API_KEY}x", "t0k3n": "${Authorization}", "Zx81Lq0p": "${profile}", "no abracadabra for users": "no ${/kube} for users",
	} {
		if got := m.Text(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	cause := errors.New("k3J9xQp2")
	if err := m.Err(fmt.Errorf("refused %w", cause)); err.Error() != "refused ${API_KEY}" || !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func TestMaskingChangesNoAnswer(t *testing.T) {
	type object = map[string]any
	tool := object{"name": "search_latest", "description": "Run a test of the latest read-only search", "required": []any{"search"}, "properties": object{"search": 8080.0, "test": true}}
	m := secret.NewMasker(secret.FromEnv([]string{"API_KEY=test", "MODE=read-only", "PORT=8080", "TOKEN=search"}))
	m = m.Sparing(tool, func(texts []string) []string { return texts })
	if got := m.Data(tool); !reflect.DeepEqual(got, tool) {
		t.Errorf("got %v", got)
	}
	m = secret.NewMasker(secret.FromEnv([]string{"ACCOUNT=48213957", "PREFIX=acme2024", "PASSWORD=pw"}))
	got := m.Data(object{"acme2024_id": true, "default": 48213957.0, "description": "pg://ada:pw@db of acme2024"})
	if want := (object{"acme2024_id": true, "default": "${ACCOUNT}", "description": "pg://ada:${PASSWORD}@db of ${PREFIX}"}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestRedactEnv(t *testing.T) {
	for pair, want := range map[string]string{
		"RUN=curl -su ada:sesame example.org": "RUN=curl -su ada:* example.org", "RUN=curl -u ada:$PW example.org": "",
		"API_TOKEN=sesame": "API_TOKEN=*", "DB=pg://ada:a/b@db": "DB=pg://ada:*@db", "SRC=git+https://k3J9xQp2@example.org/a": "SRC=git+https://*@example.org/a",
		"C=Name=a;AccountKey=sesame": "C=Name=a;AccountKey=*", `H={"Authorization":"Bearer sesame"}`: `H={"Authorization":"Bearer *"}`,
		"GPG_KEY=A035C8C19219BA821ECEA86B64E628F8D684696D": "", "TOKEN={env:TOKEN}": "", "TOKEN={file:~/.token}": "", "TOKEN=Bearer ${TOKEN}": "",
		"TOKEN=/run/secrets/token": "", "MAX_TOKENS=4096": "", "SRC=ssh://git@example.org/a": "", "R=http://localhost:4873/@acme/a": "", "PWD=app": "",
	} {
		if want == "" {
			want = pair
		}
		if got := secret.RedactEnv([]string{pair})[0]; got != strings.ReplaceAll(want, "*", secret.Redacted) {
			t.Errorf("%s: got %s", pair, got)
		}
	}
}

func TestRedactURL(t *testing.T) {
	for raw, want := range map[string]string{
		"https://ada:pw@example.org/mcp?key=1#f": "https://example.org/mcp?…", "https://ada:a/b@example.org": "https://…", "https://ada:12/b@example.org": "https://…",
		"https://example.org/s/Hunter2Hunter2Hunter2Hunter2/mcp": "https://example.org/s/[redacted]/mcp", "http://localhost:80/@acme/mcp": "http://localhost:80/@acme/mcp",
	} {
		if got := secret.RedactURL(raw); got != want {
			t.Errorf("%s: got %s", raw, got)
		}
	}
}

func FuzzMasker(f *testing.F) {
	f.Add(`{"token":"a b"}`, "x://a:b@c")
	f.Fuzz(func(t *testing.T, value, text string) {
		const planted = "k3J9xQp2Lm8Zz"
		secret.Redact("", value)
		secret.RedactURL(value)
		m := secret.NewMasker([]secret.Value{{Name: "A", Text: value + " " + planted}})
		if got := m.Text(text + " " + planted); strings.HasSuffix(got, planted) {
			t.Errorf("got %q", got)
		}
	})
}
