package matrix

import (
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// buildCollection makes the places that data is collected from.
func (w *World) buildCollection(name string) (string, bool) {
	switch name {
	case "database":
		w.Object("sandbox-server")
		db := w.database
		return asJSON(harness.Fields{
			"name": w.build("name"), "kind": db.Kind, "host": db.Host, "port": db.Port, "database": db.Database, "user": db.User, "password": db.Password, "ca": db.CA,
		}), true
	case "sftp":
		if w.files == nil {
			w.files = databases.SFTP(w.t)
		}
		return asJSON(w.files.Registration(w.build("name"))), true
	}
	return "", false
}
