package migration

import (
	"context"
	"errors"
	"fmt"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Ledger is the new chain, as its founder's gateway reaches it.
type Ledger interface {
	Read(ctx context.Context, keys ...string) ([]*ledgerpb.Record, error)
	// Send returns once the commands are committed. One that was committed before has no further effect.
	Send(ctx context.Context, commands ...*ledgerpb.Command) ([]*ledgerpb.Outcome, error)
}

// Accepts refuses a chain that is neither empty nor founded on this export.
func (e *Export) Accepts(ctx context.Context, target Ledger) error {
	_, err := e.progress(ctx, target)
	return err
}

// progress returns the target's founding record, which is nil while it is empty.
func (e *Export) progress(ctx context.Context, target Ledger) (*ledgerpb.Migration, error) {
	records, err := target.Read(ctx, ledgerpb.MigrationKey, ledgerpb.NetworkKey)
	switch {
	case err != nil:
		return nil, err
	case records[0] != nil:
		return records[0].GetMigration(), e.Matches(records[0].GetMigration())
	case records[1] != nil:
		return nil, errors.New("the network has records of its own already; a ledger can move only onto a new one")
	}
	return nil, nil
}

// Import founds the target on the export, imports each chunk and seals it. It goes on from wherever an earlier call
// stopped, and tells report how many chunks are in.
func (e *Export) Import(ctx context.Context, target Ledger, report func(done, all int)) error {
	founding, err := e.progress(ctx, target)
	if err != nil || founding.GetSealed() {
		return err
	}
	send := func(step string, command *ledgerpb.Command) error {
		command.Key, command.Actor = "migration."+step, &ledgerpb.Actor{Account: "network", Role: string(access.SysAdmin)}
		if _, err := target.Send(ctx, command); err != nil {
			return fmt.Errorf("%s: %w", command.Key, err)
		}
		return nil
	}
	pin := &ledgerpb.Migration{Height: e.Head.Height, Head: e.Head.Hash, Export: e.digests[0]}
	if founding == nil {
		if err := send("found", &ledgerpb.Command{Body: &ledgerpb.Command_Found{Found: pin}}); err != nil {
			return err
		}
	}
	for i := int(founding.GetChunks()); i < e.chunks(); i++ {
		chunk, err := e.chunk(i)
		if err != nil {
			return err
		}
		if err := send(fmt.Sprint("chunk.", i), &ledgerpb.Command{Body: &ledgerpb.Command_ImportChunk{ImportChunk: chunk}}); err != nil {
			return err
		}
		report(i+1, e.chunks())
	}
	return send("seal", &ledgerpb.Command{Body: &ledgerpb.Command_Seal{Seal: new(ledgerpb.Seal)}})
}
