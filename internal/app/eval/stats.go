package eval

import (
	"math"
	"slices"

	"github.com/skeptic/skeptic/internal/core/subset"
)

// Rate is a count out of a total, with its 95% Wilson interval. Out of none, the
// interval is all of 0 to 1.
type Rate struct {
	Count int     `json:"count"`
	Of    int     `json:"of"`
	Rate  float64 `json:"rate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

func newRate(count, of int) Rate {
	if of == 0 {
		return Rate{High: 1}
	}
	const z = 1.959964
	n := float64(of)
	p := float64(count) / n
	centre, reach := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return Rate{count, of, round(p), round(max(centre-reach, 0) / (1 + z*z/n)), round((centre + reach) / (1 + z*z/n))}
}

func rateOf[T any](all []T, counts func(T) bool) Rate {
	return newRate(len(subset.Of(all, counts)), len(all))
}

func round(x float64) float64 { return math.Round(x*1e6) / 1e6 }

// Spread sums up one quantity over some cases.
type Spread struct {
	Cases  int     `json:"cases"`
	Total  float64 `json:"total"`
	Median float64 `json:"median"`
	Max    float64 `json:"max"`
}

func spreadOf(results []Result, quantity func(Result) float64) Spread {
	n := len(results)
	if n == 0 {
		return Spread{}
	}
	values, total := make([]float64, n), 0.0
	for i, r := range results {
		values[i] = quantity(r)
		total += values[i]
	}
	slices.Sort(values)
	return Spread{n, round(total), round((values[(n-1)/2] + values[n/2]) / 2), values[n-1]}
}
