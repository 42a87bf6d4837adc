package inspect

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/secret"
)

// mask replaces each secret where it looks like one, and wherever else it is
// repeated. It copies what it changes, which the image's reader may share.
func (r *Report) mask() {
	var found []secret.Value
	for _, image := range r.Images {
		found = append(found, image.secrets()...)
	}
	known := secret.NewMasker(found)
	r.Annotations = maskPairs(known, r.Annotations)
	for i := range r.Images {
		image, config := &r.Images[i], &r.Images[i].Config
		image.Annotations, config.Labels = maskPairs(known, image.Annotations), maskPairs(known, config.Labels)
		config.Env = maskEach(known, secret.RedactEnv(config.Env))
		// The last flag of the entry point may name the first word of the command.
		command, split := maskEach(known, secret.RedactArgs(slices.Concat(config.Entrypoint, config.Cmd))), len(config.Entrypoint)
		config.Entrypoint, config.Cmd = command[:split:split], command[split:]
		for j := range image.Layers {
			image.Layers[j].CreatedBy = known.Text(secret.Redact("", image.Layers[j].CreatedBy))
		}
	}
}

// secrets also looks at the words of scripts, where a flag names the next one.
func (image Image) secrets() []secret.Value {
	scripts := slices.Concat(image.Config.Entrypoint, image.Config.Cmd)
	found := secret.FoundIn(image.Config.Env, scripts)
	for _, layer := range image.Layers {
		scripts = append(scripts, layer.CreatedBy)
	}
	for _, pair := range image.Config.Env {
		_, value, _ := strings.Cut(pair, "=")
		scripts = append(scripts, value)
	}
	for _, script := range scripts {
		words := strings.Fields(script)
		for i, word := range words {
			words[i] = strings.Trim(word, `"';`)
		}
		found = append(found, secret.FoundIn(nil, append(words, script))...)
	}
	// In a config, ${NAME} would read as a reference to that variable.
	for i := range found {
		found[i].Name = ""
	}
	return found
}

func maskEach(known *secret.Masker, texts []string) []string {
	for i, text := range texts {
		texts[i] = known.Text(text)
	}
	return texts
}

func maskPairs(known *secret.Masker, pairs map[string]string) map[string]string {
	masked := make(map[string]string, len(pairs))
	for name, value := range pairs {
		masked[name] = known.Text(secret.Redact(name, value))
	}
	return masked
}
