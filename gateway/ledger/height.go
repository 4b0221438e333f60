package ledger

import "context"

// Witnessed asks afresh for the height that Confirm holds the index to.
func (c *Client) Witnessed(ctx context.Context) (uint64, error) { return c.conn.witnessedHeight(ctx) }
