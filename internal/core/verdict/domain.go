package verdict

import "slices"

// Domain says how much is at stake, and so how many skeptics judge.
type Domain string

// The domains. All but [Ordinary] are critical.
const (
	Ordinary Domain = "ordinary"
	Money    Domain = "money"
	Deploy   Domain = "deploy"
	Schema   Domain = "schema"
	Security Domain = "security"
)

// Domains lists every domain.
func Domains() []Domain { return []Domain{Ordinary, Money, Deploy, Schema, Security} }

// Valid reports whether d is one of [Domains].
func (d Domain) Valid() bool { return slices.Contains(Domains(), d) }

// Critical reports whether d takes three skeptics.
func (d Domain) Critical() bool { return d != Ordinary && d.Valid() }

// Raise returns the first of d and other that is critical, or else [Ordinary]. So
// no input can lower a domain.
func (d Domain) Raise(other Domain) Domain {
	switch {
	case d.Critical():
		return d
	case other.Critical():
		return other
	}
	return Ordinary
}
