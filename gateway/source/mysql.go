package source

import (
	"database/sql/driver"

	"github.com/go-sql-driver/mysql"
)

// mysqlConnector builds its configuration field by field, so no name can smuggle in an option.
// LOAD DATA LOCAL stays refused: AllowAllFiles is off and the product registers no file or reader.
func mysqlConnector(s Settings, c Credentials, dial dialFunc) (driver.Connector, error) {
	config := mysql.NewConfig()
	config.Net, config.Addr, config.DBName = "tcp", s.Address(), s.Database
	config.User, config.Passwd = c.User, c.Password
	config.TLS, config.DialFunc, config.Logger = s.tlsConfig(), dial, &mysql.NopLogger{}
	// A server goes on waiting for a lock after its client has gone, for a day or a year by default.
	config.Params = map[string]string{"lock_wait_timeout": "30"}
	if err := config.Apply(mysql.Charset("utf8mb4", "")); err != nil {
		return nil, err
	}
	return mysql.NewConnector(config)
}

var mysqlDialect = dialect{
	connector:    mysqlConnector,
	tableName:    "table_name",
	textType:     "char",
	schemaExists: `SELECT count(*) > 0 FROM information_schema.schemata WHERE schema_name = ?`,
	// A view's comment is always the word VIEW.
	tables: `SELECT table_name, IF(table_type = 'VIEW', '', coalesce(table_comment, '')), table_type = 'VIEW'
		FROM information_schema.tables WHERE table_schema = ? AND table_type <> 'SEQUENCE'`,
	columns: `SELECT table_name, column_name, column_comment, column_type, is_nullable = 'NO', column_key = 'PRI'
		FROM information_schema.columns WHERE table_schema = ? ORDER BY ordinal_position`,
}
