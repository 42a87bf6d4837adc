package tarwalk_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/tarwalk"
)

func TestListings(t *testing.T) {
	fsys := merge(t,
		blobOf(file("usr/bin/gone", "1"), file("usr/bin/sh", "1"), symlink("bin", "usr/bin"), file("app/[id].js", "1"), file("app/[old].js", "1")),
		blobOf(file("usr/bin/.wh.gone", ""), file("app/.wh.[old].js", ""), file("app/i.js", "123"), file("app/lib/x.js", "12"), file("usr/bin/sh", "2")),
	)
	at := func(path string) tarwalk.Query { return tarwalk.Query{Path: path} }
	for _, c := range []struct {
		listing tarwalk.Listing
		want    string
	}{
		{fsys.List(at("*.js")), "/app/[id].js /app/i.js /app/lib/x.js"},
		{fsys.List(tarwalk.Query{Path: "*.js", Depth: 2}), "/app/[id].js /app/i.js"},
		{fsys.List(at("app/*")), "/app/[id].js /app/i.js /app/lib"},
		{fsys.List(at("/app/[id].js")), "/app/[id].js"},
		{fsys.List(at("/app/[hi].js")), "/app/i.js"},
		{fsys.List(at("/bin/s?")), "/bin/sh"},
		{fsys.List(at("/*")), "/app /bin /usr"},
		{fsys.List(at("/**/{x.js,sh}")), "/app/lib/x.js /usr/bin/sh"},
		{fsys.List(at("/app/*.py")), "list /app/*.py: file does not exist"},
		{fsys.List(at("/app/[")), "/app/[: syntax error in pattern"},
		{tarwalk.BySize(fsys.List(at("*.js"))), "/app/i.js /app/lib/x.js /app/[id].js"},
		{fsys.ListLayer(1, at("/bin/*")), "deleted1/usr/bin/gone changed1/usr/bin/sh"},
		{fsys.ListLayer(0, at("/app/lib")), ""},
		{fsys.History(at("/bin/gone")), "added0/usr/bin/gone deleted1/usr/bin/gone"},
		{fsys.History(at("/app/[old].js")), "added0/app/[old].js deleted1/app/[old].js"},
		{fsys.History(at("/usr/bin/*")), "added0/usr/bin/gone deleted1/usr/bin/gone added0/usr/bin/sh changed1/usr/bin/sh"},
		{fsys.History(at("/typo")), "list /typo: file does not exist"},
	} {
		var got []string
		for item, err := range c.listing {
			switch {
			case err != nil:
				got = append(got, err.Error())
			case item.Change != "":
				got = append(got, fmt.Sprint(string(item.Change), item.Layer, item.Path))
			default:
				got = append(got, item.Path)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
