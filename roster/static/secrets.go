package static

import (
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
	"github.com/rollcall/rollcall/roster/static/internal/launch"
	"github.com/rollcall/rollcall/roster/static/internal/survey"
)

// secretsOf finds the inputs that hold a secret when the program starts. A
// script may have renamed or cut one, so they are those that change when the
// launch is followed without it, in a copy of the image that no script has touched.
func secretsOf(image imagefs.FS, config v1.ImageConfig, opts Options, plan *launch.Plan) survey.Secrets {
	values := secret.Given(opts.Env, opts.Args, opts.Mounts, opts.Public)
	secrets := survey.Secrets{Masker: secret.NewMasker(values), Inputs: map[string]bool{}}
	for _, v := range values {
		if v.Text != "" && !secret.Harmless(v.Name, v.Text) || secrets.Masker.Text(v.Text) != v.Text {
			secrets.Inputs[v.Text] = true
		}
	}
	if len(secrets.Inputs) == 0 {
		return secrets
	}
	without := func(list []string) []string {
		list = slices.Clone(list)
		for i, text := range list {
			if name, value, _ := strings.Cut(text, "="); secrets.Inputs[text] {
				list[i] = launch.Unread
			} else if secrets.Inputs[value] {
				list[i] = name + "=" + launch.Unread
			}
		}
		return list
	}
	public := launch.Resolve(&image, config, without(opts.Env), without(opts.Args))
	// Where a secret chose the program, the plans say nothing of each other.
	alike := public.Kind == plan.Kind
	for name, text := range plan.Env {
		if alike && public.Env[name] != text || secrets.Masker.Definition(text) != text && !slices.Contains(config.Env, name+"="+text) {
			secrets.Inputs[text] = true
		}
	}
	for _, text := range plan.Args {
		if alike && !slices.Contains(public.Args, text) || secrets.Masker.Definition(text) != text {
			secrets.Inputs[text] = true
		}
	}
	return secrets
}

// maskMessages masks what the reader itself put into words.
func maskMessages(r *roster.Roster, masker *secret.Masker) {
	for i, gap := range r.Gaps {
		r.Gaps[i].Path, r.Gaps[i].Reason = masker.Name(gap.Path), masker.Text(gap.Reason)
	}
	for i, text := range r.Assumptions {
		r.Assumptions[i] = masker.Text(text)
	}
}
