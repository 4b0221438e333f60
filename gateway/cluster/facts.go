package cluster

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/catalogchain/catalogchain/gateway/store"
)

// Agree returns what the first gateway to be asked said of something that all must have alike.
func (c *Cluster) Agree(ctx context.Context, name, fact string) (first string, err error) {
	if !c.shared {
		return fact, nil
	}
	return store.Value[string](c.db.QueryRowContext(ctx,
		"INSERT INTO gateway_facts (name, fact) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET fact = gateway_facts.fact RETURNING fact", name, fact))
}

// SetFact changes what the gateways must agree with.
func SetFact(ctx context.Context, db *sql.DB, name, fact string) error {
	_, err := db.ExecContext(ctx, "INSERT INTO gateway_facts (name, fact) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET fact = $2", name, fact)
	return err
}

// checkCompany refuses to run beside a gateway that could not see all that this one stores, or the reverse.
func (c *Cluster) checkCompany(ctx context.Context) error {
	var name, setup string
	err := c.db.QueryRowContext(ctx, "SELECT name, setup FROM gateways WHERE id <> $1 AND (setup <> $2 OR setup = '') AND "+alive+" LIMIT 1",
		c.self.ID, c.setup).Scan(&name, &setup)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	case setup == "" || c.setup == "":
		return fmt.Errorf("the gateway %s is running on this database; gateways can run together only if each has its lake in an object store and an outside broker", name)
	}
	return fmt.Errorf("the gateway %s is running on this database with %s, and this one has %s", name, setup, c.setup)
}
