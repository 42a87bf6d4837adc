package extract

import (
	"strings"
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

func TestStockLayers(t *testing.T) {
	const (
		debian = "+# debian.sh --arch 'amd64' out/ 'bookworm' '@1'|CMD [\"bash\"]|"
		alpine = "+ADD alpine-minirootfs-3.21.0-x86_64.tar.gz / # buildkit|CMD [\"/bin/sh\"]|"
		node   = "ENV NODE_VERSION=22.1.0|+RUN /bin/sh -c curl node|+RUN /bin/sh -c curl yarn|" +
			"+COPY docker-entrypoint.sh /usr/local/bin/ # buildkit|ENTRYPOINT [\"docker-entrypoint.sh\"]|CMD [\"node\"]|"
		python = "+RUN /bin/sh -c apt-get install tzdata|ENV PYTHON_VERSION=3.12.8|+RUN /bin/sh -c make install|CMD [\"python3\"]|"
		app    = "WORKDIR /app|+COPY . . # buildkit|CMD [\"node\"]"
	)
	// A step that starts with + adds a layer.
	for name, c := range map[string]struct {
		steps string
		stock int
	}{
		"node on alpine":      {alpine + node + app, 3},
		"python on debian":    {debian + python + app, 3},
		"the classic builder": {`+/bin/sh -c #(nop) ADD file:a1 in / |/bin/sh -c #(nop)  CMD ["/bin/bash"]|` + app, 1},
		"no runtime image":    {debian + `+RUN apt-get install nodejs|CMD ["node"]|` + app, 1},
		"a parent's files":    {alpine + node + `+COPY .env /app|CMD ["bash"]|` + app, 3},
		"a parent's package":  {debian + `ENV NODE_VERSION=22|+RUN curl node && npm i -g server|CMD ["node"]|` + app, 1},
		"a parent's runtime":  {debian + `ENV NODE_VERSION=22|+COPY . /app|CMD ["node"]|` + app, 1},
		"a flattened image":   {`+COPY / / # buildkit|CMD ["bash"]|` + app, 0},
		"only a base":         {strings.TrimSuffix(debian, "|"), 0},
	} {
		var history []v1.History
		for step := range strings.SplitSeq(c.steps, "|") {
			step, adds := strings.CutPrefix(step, "+")
			history = append(history, v1.History{CreatedBy: step, EmptyLayer: !adds})
		}
		layers := strings.Count(c.steps, "+")
		if got := stockLayers(history, layers); got != c.stock {
			t.Errorf("%s: %d layers are stock, want %d", name, got, c.stock)
		}
		if got := stockLayers(history, layers+1); got != 0 {
			t.Errorf("%s: %d layers are stock, though the history lacks one", name, got)
		}
	}
}
