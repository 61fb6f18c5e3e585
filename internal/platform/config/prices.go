package config

import (
	"maps"
	"math"
	"slices"
)

// Price is what a million of a model's tokens cost, in any one currency.
type Price struct {
	Input  *float64 `yaml:"input"`
	Output *float64 `yaml:"output"`
	// CachedInput is for input from the provider's prompt cache. Without it, that costs as Input.
	CachedInput *float64 `yaml:"cached_input"`
}

// Of returns the cost of so many tokens. The cached ones are a part of the input.
func (p Price) Of(input, cached, output float64) float64 {
	cachedPrice := *p.Input
	if p.CachedInput != nil {
		cachedPrice = *p.CachedInput
	}
	return (*p.Input*(input-cached) + cachedPrice*cached + *p.Output*output) / 1e6
}

func validatePrices(prices map[string]Price) error {
	for _, model := range slices.Sorted(maps.Keys(prices)) {
		p := prices[model]
		if p.Input == nil || p.Output == nil {
			return &KeyError{[]string{"prices", model}, "needs both input and output, each the price of a million tokens"}
		}
		keys := []string{"input", "output", "cached_input"}
		for i, price := range []*float64{p.Input, p.Output, p.CachedInput} {
			if price != nil && (*price < 0 || math.IsNaN(*price) || math.IsInf(*price, 0)) {
				return &KeyError{[]string{"prices", model, keys[i]}, "must be 0 or a positive number"}
			}
		}
	}
	return nil
}
