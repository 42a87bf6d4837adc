package inspect

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// A Limit is the most that an image may waste.
type Limit struct {
	// Most is a number of bytes or, if Percent is set, a share of the files' bytes.
	Most    float64
	Percent bool
}

var errLimit = errors.New("give a size such as 20MB, or a share from 0% to 100%")

// ParseLimit reads a size, such as "20MB" or "1GiB", or a share, such as "5%".
func ParseLimit(text string) (Limit, error) {
	text = strings.TrimSpace(text)
	if number, isShare := strings.CutSuffix(text, "%"); isShare {
		share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if err != nil || math.IsNaN(share) || share < 0 || share > 100 {
			return Limit{}, errLimit
		}
		return Limit{share, true}, nil
	}
	// "1,5MB" would read as 15 MB, and "0.1", which dive takes as a share, as no bytes.
	_, notBare := strconv.ParseFloat(text, 64)
	bytes, err := humanize.ParseBytes(text)
	if err != nil || strings.Contains(text, ",") || notBare == nil && strings.Contains(text, ".") {
		return Limit{}, errLimit
	}
	return Limit{Most: float64(bytes)}, nil
}

// Allows reports whether the image wastes no more than the limit.
func (l Limit) Allows(image Image) bool {
	if l.Percent {
		return image.WastedPercent() <= l.Most
	}
	return float64(image.WastedBytes) <= l.Most
}
