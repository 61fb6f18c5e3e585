package cluster

import (
	"encoding/json"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/platform/store"
	"github.com/skeptic/skeptic/workflows"
)

// bulkyBytes is the size from which a value goes by reference. The inputs and results
// of the longest contract's checks then stay within the 50 MiB of a history.
const bulkyBytes = 100 << 10

// bulkyValues has the SDK keep bulky values in the store, and their keys in histories.
func bulkyValues(s *store.Store) converter.ExternalStorage {
	driver := payloadStore{s}
	return converter.ExternalStorage{Drivers: []converter.StorageDriver{driver}, DriverSelector: driver, PayloadSizeThreshold: bulkyBytes}
}

type payloadStore struct{ store *store.Store }

// Name is stored in histories, and so is claimKey.
func (payloadStore) Name() string { return "skeptic-store" }

const claimKey = "sha256"

func (p payloadStore) Type() string { return p.Name() }

// SelectDriver keeps two things in the history if they fit: a ratification, and the
// details for the UI. The programs that read those may have no access to the store.
func (p payloadStore) SelectDriver(_ converter.StorageDriverSelectContext, payload *commonpb.Payload) (converter.StorageDriver, error) {
	if len(payload.GetData()) > workflows.MaxResultBytes {
		return p, nil
	}
	var ratification struct {
		Contract *string `json:"contract_digest"`
	}
	forUI := string(payload.GetMetadata()[converter.MetadataEncoding]) == converter.MetadataEncodingProtoJSON
	if forUI || json.Unmarshal(payload.GetData(), &ratification) == nil && ratification.Contract != nil {
		return nil, nil
	}
	return p, nil
}

func (p payloadStore) Store(ctx converter.StorageDriverStoreContext, payloads []*commonpb.Payload) ([]converter.StorageDriverClaim, error) {
	claims := make([]converter.StorageDriverClaim, len(payloads))
	for i, payload := range payloads {
		data, err := payload.Marshal()
		if err != nil {
			return nil, err
		}
		hash := store.Hash(data)
		if err := ctx.GetLimiter().Permit(ctx.Context, payload, func() error { return p.store.Put(ctx.Context, storekey.Payload(hash), data) }); err != nil {
			return nil, err
		}
		claims[i].ClaimData = map[string]string{claimKey: hash}
	}
	return claims, nil
}

func (p payloadStore) Retrieve(ctx converter.StorageDriverRetrieveContext, claims []converter.StorageDriverClaim) ([]*commonpb.Payload, error) {
	payloads := make([]*commonpb.Payload, len(claims))
	for i, claim := range claims {
		payloads[i] = &commonpb.Payload{}
		err := ctx.GetLimiter().Permit(ctx.Context, claim, func() error {
			data, err := p.store.Get(ctx.Context, storekey.Payload(claim.ClaimData[claimKey]))
			if err != nil {
				return err
			}
			return payloads[i].Unmarshal(data)
		})
		if err != nil {
			return nil, err
		}
	}
	return payloads, nil
}
