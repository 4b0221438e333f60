package sandbox

import "context"

// The warden is a loop that runs in the server itself, with no client. PostgreSQL looks at a role's
// expiry only when it signs in; the warden ends open sessions too, whether or not the node is up.
// There is one for each account, and it ends a minute after the last of that account's roles.
const (
	wardenLock = `1128481623, (SELECT oid::int FROM pg_roles WHERE rolname = current_user)`
	ownRoles   = `starts_with(r.rolname, '` + rolePrefix + `') AND pg_has_role(r.oid, 'USAGE')`

	warden = `DO $$ BEGIN
		IF NOT pg_try_advisory_lock(` + wardenLock + `) THEN RETURN; END IF;
		LOOP
			PERFORM pg_terminate_backend(a.pid) FROM pg_stat_activity a JOIN pg_roles r ON r.oid = a.usesysid
				WHERE ` + ownRoles + ` AND (NOT r.rolcanlogin OR r.rolvaliduntil <= clock_timestamp());
			EXIT WHEN NOT EXISTS (SELECT FROM pg_roles r WHERE ` + ownRoles + ` AND r.rolvaliduntil > clock_timestamp() - interval '1 minute');
			COMMIT;
			PERFORM pg_sleep(0.5);
		END LOOP;
	END $$`

	// A sandbox's role can take the same lock only in its own database, where it does not count.
	wardenAtWork = `SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND (classid::int, objid::int) = (` + wardenLock + `)
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`
)

// postWarden starts the warden, unless it is at work.
func (s *Service) postWarden(ctx context.Context, environment string) error {
	session, err := s.connect(ctx, environment, "", "")
	if err != nil {
		return err
	}
	defer session.Disconnect()
	// A warning for the client, or a look at its connection, would find it gone and end the loop.
	err = session.Exec(ctx, "SET client_min_messages = error; SET client_connection_check_interval = 0; SET application_name = 'catalogchain warden'")
	if err != nil {
		return err
	}
	return session.Leave(ctx, warden)
}
