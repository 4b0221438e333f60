package source

import (
	"log/slog"
	"strings"
	"time"

	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"
)

// Replica prepares to read a MySQL server's binary log, under an id that no other replica has.
// version is the server's own. The caller closes the result.
func (c *Conn) Replica(id uint32, version string) *replication.BinlogSyncer {
	flavor := mysql.MySQLFlavor
	if strings.Contains(version, "MariaDB") {
		flavor = mysql.MariaDBFlavor
	}
	return replication.NewBinlogSyncer(replication.BinlogSyncerConfig{
		ServerID: id, Flavor: flavor, Host: c.Settings.Host, Port: uint16(c.Settings.Port), Localhost: "catalogchain",
		User: c.credentials.User, Password: c.credentials.Password, TLSConfig: c.Settings.tlsConfig(), Dialer: c.dial,
		TimestampStringLocation: time.FixedZone("", 8*60*60), RenderJSONAsMySQLText: true, VerifyChecksum: true, FillZeroLogPos: true,
		DisableRetrySync: true, HeartbeatPeriod: 10 * time.Second, ReadTimeout: time.Minute, EventCacheCount: 64,
		Logger: slog.New(slog.DiscardHandler),
	})
}
