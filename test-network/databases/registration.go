package databases

import "testing"

// Sandbox starts a server as its operator must leave it, and gives its registration.
func Sandbox(t testing.TB) (*Server, map[string]any) {
	t.Helper()
	db := PostgreSQL(t)
	db.Exec(t, `CREATE ROLE keeper LOGIN CREATEDB CREATEROLE PASSWORD 'keeper secret';
		REVOKE CONNECT ON DATABASE postgres, template1 FROM PUBLIC; GRANT CONNECT ON DATABASE postgres TO keeper`)
	return db, map[string]any{"host": db.Host, "port": db.Port, "user": "keeper", "password": "keeper secret", "ca": db.CA}
}

// Registration is the body that registers the server with a node.
func (f *FileServer) Registration(name string) map[string]any {
	s, c := f.Settings, f.Credentials
	return map[string]any{
		"name": name, "kind": s.Kind, "host": s.Host, "port": s.Port, "host_key": s.HostKey, "ca": s.CA,
		"user": c.User, "password": c.Password, "private_key": c.PrivateKey,
	}
}
