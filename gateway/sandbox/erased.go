package sandbox

import (
	"cmp"
	"context"

	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Purge deletes the sandboxes' databases and the results' files that were made from an entry before
// its last erasure, which is not finished until they are gone.
func (s *Service) Purge(ctx context.Context, entry string) error {
	x := s.platform.Index.Reader()
	of := func(grant string) bool { return x.Record(ledgerpb.GrantKey(grant)).GetGrant().GetEntry() == entry }
	boxes, err := store.All(ctx, s.platform.DB, scanBox, selectBoxes)
	for _, b := range boxes {
		if of(b.grant) {
			err = cmp.Or(err, s.applyErasures(ctx, b))
		}
	}
	files, filesErr := store.All(ctx, s.platform.DB, scanFile, selectFiles)
	for _, f := range files {
		if !of(f.grant) {
			continue
		}
		erased, failure := s.erasedSince(f.grant, f.scope)
		if erased {
			failure = s.removeFile(ctx, f.id)
		}
		err = cmp.Or(err, failure)
	}
	return cmp.Or(err, filesErr, x.Err)
}

// applyErasures does not wait for the next load, which a suspension or a quota could put off.
func (s *Service) applyErasures(ctx context.Context, b box) error {
	if erased, err := s.erasedSince(b.grant, b.scope); err != nil || !erased {
		return err
	}
	return s.locked(ctx, b.grant, func(ctx context.Context, b box) error {
		if erased, err := s.erasedSince(b.grant, b.scope); err != nil || !erased { // a load may have come first
			return err
		}
		return s.empty(ctx, b)
	})
}

// erasedSince reports whether rows of a grant's entry have been erased since a scope. It needs no
// permit, so it reaches a sandbox that is locked.
func (s *Service) erasedSince(grant string, earlier *scope) (bool, error) {
	x := s.platform.Index.Reader()
	resource := x.Record(ledgerpb.ResourceKey(x.Record(ledgerpb.GrantKey(grant)).GetGrant().GetEntry())).GetResource()
	return earlier != nil && resource.GetErasures() > earlier.Erasures, x.Err
}
