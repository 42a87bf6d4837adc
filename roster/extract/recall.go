package extract

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/opencontainers/go-digest"

	"github.com/rollcall/rollcall/roster/internal/secret"
)

// recall fills in what an earlier run of the same program remembered of the same
// bytes and options, under the same topic.
func (j *job) recall(into, topic any) bool {
	key, ok := j.key(topic)
	if !ok {
		return false
	}
	note, ok := j.Reader.config.Cache.Get(key)
	return ok && json.Unmarshal(note, into) == nil
}

func (j *job) remember(result, topic any) {
	key, ok := j.key(topic)
	if !ok {
		return
	}
	if note, err := json.Marshal(result); err == nil {
		j.Reader.config.Cache.Put(key, note)
	}
}

// key reports false for a reading that the cache must not hold. Even the hash of
// a secret would let guesses at it be checked.
func (j *job) key(topic any) (digest.Digest, bool) {
	o := j.opts
	isSecret := func(v secret.Value) bool { return !secret.Harmless(v.Name, v.Text) }
	if j.Reader.config.Cache == nil || program() == "" ||
		len(secret.Given(nil, slices.Concat(o.Entrypoint, o.Args), o.Mounts, o.Public)) > 0 ||
		slices.ContainsFunc(secret.Given(o.Env, nil, nil, o.Public), isSecret) {
		return "", false
	}
	return digest.FromString(fmt.Sprintf("%#v", []any{
		topic, program(), j.image.Descriptor.Digest, o.Env, o.Args, o.Entrypoint, o.WorkingDir, o.Public, o.Session.Settle, o.Session.Memory,
	})), true
}

// program identifies the running code, or is "" if that cannot be done.
var program = sync.OnceValue(func() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	build := info.String()
	if info.Main.Version != "" && !strings.Contains(build, "(devel)") && !strings.Contains(build, "+dirty") {
		return build
	}
	// Code that is being worked on changes under one version.
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	file, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(build, file.Size(), file.ModTime().UnixNano())
})
