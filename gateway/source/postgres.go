package source

import (
	"context"
	"database/sql/driver"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// pgx fills whatever a connection string leaves out from PG* variables and the home folder, so
// this one leaves out nothing. The real values are set afterwards, where they need no quoting.
const postgresBlanks = `host=blank port=5432 dbname=blank user=blank password=blank connect_timeout=0
	sslmode=disable sslcertmode=disable sslrootcert='' sslnegotiation=postgres channel_binding=prefer
	require_auth='' target_session_attrs=any min_protocol_version=3.0 max_protocol_version=3.0`

// largestMessage is room for any real row, and less than a broken server could make the node reserve.
const largestMessage = 256 << 20

func postgresConnector(s Settings, c Credentials, dial dialFunc) (driver.Connector, error) {
	config, err := pgx.ParseConfig(postgresBlanks)
	if err != nil {
		return nil, fmt.Errorf("preparing a PostgreSQL connection (PGSERVICE must be unset): %w", err)
	}
	config.Host, config.Port = s.Host, uint16(s.Port)
	config.Database, config.User, config.Password = s.Database, c.User, c.Password
	config.TLSConfig, config.ConnectTimeout, config.MaxProtocolMessageBodyLen = s.tlsConfig(), connectTimeout, largestMessage
	config.RuntimeParams = map[string]string{"application_name": "catalogchain", "client_encoding": "UTF8"}
	config.DialFunc = dial
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil } // dial resolves it
	// Nothing stays prepared on the server, so a pooler in between does no harm.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	return stdlib.GetConnector(*config), nil
}

// Partitions are left out: their parent stands for them.
const notPartition = ` AND NOT c.relispartition`

const postgresRelations = `pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n
	ON n.oid = c.relnamespace AND n.nspname = $1 AND c.relkind IN ('r', 'p', 'v', 'm', 'f')` + notPartition

var postgresDialect = dialect{
	connector:    postgresConnector,
	tableName:    "c.relname",
	textType:     "text",
	schemaExists: `SELECT count(*) > 0 FROM pg_catalog.pg_namespace WHERE nspname = $1`,
	tables: `SELECT c.relname, coalesce(pg_catalog.obj_description(c.oid, 'pg_class'), ''), c.relkind IN ('v', 'm')
		FROM ` + postgresRelations,
	// A domain is reported as the type it is based on.
	columns: `SELECT c.relname, a.attname, coalesce(pg_catalog.col_description(c.oid, a.attnum), ''),
			CASE t.typtype WHEN 'd' THEN pg_catalog.format_type(t.typbasetype, t.typtypmod) WHEN 'e' THEN 'enum'
				ELSE pg_catalog.format_type(a.atttypid, a.atttypmod) END,
			a.attnotnull OR t.typnotnull, coalesce(a.attnum = ANY (k.conkey), false)
		FROM ` + postgresRelations + `
		JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
		JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
		LEFT JOIN pg_catalog.pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
		WHERE true ORDER BY a.attnum`,
}
