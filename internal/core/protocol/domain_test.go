package protocol_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestARecordSaysWhatRaisedItsDomain(t *testing.T) {
	critical := protocol.Critical{verdict.Money: {Labels: []string{"Kasse"}, Paths: []string{"cart/**"}}}
	cited := func(path string) protocol.Raised {
		return protocol.PathDomain(critical, []verdict.Evidence{{Path: path}})
	}
	for want, raised := range map[string]protocol.Raised{
		"ordinary: ":                                        protocol.GivenDomain(verdict.Ordinary, critical, []string{"bug"}),
		"deploy: --domain":                                  protocol.GivenDomain(verdict.Deploy, critical, []string{"security"}),
		"money: the config's label “kasse”":                 protocol.GivenDomain("", critical, []string{"bug", "kasse"}),
		"security: the label “t: security”":                 protocol.GivenDomain("", critical, []string{"t: security"}),
		"schema: the words “data loss”":                     protocol.TextSign{Domain: verdict.Schema, Words: "data loss"}.Raised(),
		"schema: the cited path “a.sql”":                    cited("a.sql"),
		"money: the config's paths, which hold “cart/a.go”": cited("cart/a.go"),
	} {
		record := raised.Onto(verdict.Record{})
		require.Equal(t, want, string(record.Domain)+": "+record.RaisedBy)
		require.Equal(t, record, protocol.TextSign{}.Raised().Onto(record), "nothing lowers it")
		if record.Domain.Critical() {
			require.Equal(t, record, cited("auth/a.go").Onto(record), "the first cause stays")
		}
	}
}

func TestAFormsAdviceAndAJointDenialAreNoSign(t *testing.T) {
	for text, want := range map[string]verdict.Domain{
		"**Please do not report security vulnerabilities here.**":  "",
		"If you have found a security hole, write to us.":          "",
		"Cosmetic, no data loss or security impact.":               "",
		"Do not report security holes here.\nThe name allows XSS.": verdict.Security,
		"Expected: no data loss":                                   verdict.Schema,
	} {
		require.Equal(t, want, protocol.FindTextSign(text).Domain, text)
	}
}
