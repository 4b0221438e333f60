package sandbox

import (
	"context"
	"fmt"

	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/sink"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// A sandbox's database has a schema that the node writes and one that the consumer does. In a
// shared one the consumer could make a table, with a trigger, for the node's account to write to.
const (
	grantedSchema = "granted"
	workSchema    = "work"
	grantedTable  = grantedSchema + "." + sharing.SandboxTable
)

// MaxSessions is the most that a sandbox's role has at one time.
const MaxSessions = 10

// reader is the role as which the node reads results. It can do no more than the sandbox's own.
func (b box) reader() string { return b.name + "_out" }

// locked runs work on a sandbox as it is once nobody else is making, loading or deleting it.
func (s *Service) locked(ctx context.Context, grant string, work func(context.Context, box) error) error {
	return s.platform.Cluster.Do(ctx, "sandbox "+grant, func(ctx context.Context) error {
		b, err := s.box(ctx, grant)
		if err != nil {
			return err
		}
		return work(ctx, b)
	})
}

// Load makes the sandbox afresh if it holds more than the permit allows, and has send deliver into it.
func (s *Service) Load(ctx context.Context, permit *sharing.Permit, send func(*source.Session) error) error {
	return s.locked(ctx, permit.Grant.Id, func(ctx context.Context, b box) error {
		if err := s.checkReady(b, permit); err != nil && !ErrLoading.Is(err) {
			return err
		}
		scope := s.scopeOf(permit)
		if !scope.covers(b.scope) {
			if err := s.empty(ctx, b); err != nil {
				return err
			} else if err := s.build(ctx, b); err != nil {
				return err
			}
			b.stage = Loading
		}
		// The scope is widened before the rows arrive, so a crash leaves none that it does not account for.
		if err := s.advance(ctx, b, b.stage, scope); err != nil {
			return err
		}
		err := s.fill(ctx, b, permit, send)
		if source.ErrLocked.Is(err) { // a consumer may not hold up a correction for ever
			if err = s.exec(ctx, b.environment, "", cutOff(b.name)); err == nil {
				err = s.fill(ctx, b, permit, send)
			}
		}
		if err != nil {
			return err
		}
		return s.advance(ctx, b, Open, scope)
	})
}

func (s *Service) advance(ctx context.Context, b box, stage string, scope *scope) error {
	_, err := s.platform.DB.ExecContext(ctx, "UPDATE sandboxes SET scope = $3, stage = CASE WHEN stage = $4 THEN stage ELSE $2 END WHERE grant_id = $1",
		b.grant, stage, store.JSON(scope), Dropping)
	return err
}

// empty deletes a sandbox's database, and tells the consumer if it had one. The scope goes last, so
// a crash leaves the work to be done again.
func (s *Service) empty(ctx context.Context, b box) error {
	if err := s.advance(ctx, b, Loading, b.scope); err != nil {
		return err
	} else if err := s.exec(ctx, b.environment, "", dropDatabase(b)); err != nil || b.scope == nil {
		return err
	}
	s.tidySoon() // for the results
	item, err := s.platform.Index.Get(ledgerpb.GrantKey(b.grant))
	if grant := item.GetGrant(); grant != nil {
		err = s.inbox.Post(ctx, inbox.Notice{
			Agency: grant.Consumer, Kind: "sandbox.emptied", Cause: fmt.Sprint(b.name, item.Revision, store.JSON(b.scope)), Entry: grant.Entry, Link: "/grants/" + b.grant + "/sandbox",
			Text: fault.Textf("Your tables and results in the sandbox of grant %s were deleted, because the grant now shows less or rows were erased.",
				"因授权范围收窄或数据被依法删除，共享授权 %s 专库中的自建表和导出结果已被清除。", b.grant),
		})
	}
	if err != nil {
		return err
	}
	return s.advance(ctx, b, Loading, nil)
}

// build gives a sandbox an empty database, and its roles if it has none. A database keeps even the
// names of its tables from the others, which a schema would not.
func (s *Service) build(ctx context.Context, b box) error {
	with := func(sql string) string {
		return fmt.Sprintf(sql, b.name, b.reader(), MaxSessions, grantedSchema, workSchema)
	}
	err := s.exec(ctx, b.environment, "",
		with(`DO $$ BEGIN IF to_regrole('%[1]s') IS NULL THEN
			CREATE ROLE %[1]s CONNECTION LIMIT %[3]d;
			CREATE ROLE %[2]s CONNECTION LIMIT %[3]d IN ROLE %[1]s;
			GRANT %[1]s, %[2]s TO CURRENT_USER;
			ALTER ROLE %[1]s SET search_path = %[5]s, %[4]s;
		END IF; END $$`),
		// Every role may connect to a new database, so it stays shut until that is revoked.
		with("CREATE DATABASE %[1]s TEMPLATE template0 ENCODING 'UTF8' ALLOW_CONNECTIONS false"),
		with("REVOKE ALL ON DATABASE %[1]s FROM PUBLIC; GRANT CONNECT, TEMPORARY ON DATABASE %[1]s TO %[1]s; ALTER DATABASE %[1]s ALLOW_CONNECTIONS true"))
	if err != nil {
		return err
	}
	return s.exec(ctx, b.environment, b.name, with(`DROP SCHEMA IF EXISTS public; CREATE SCHEMA %[4]s; CREATE SCHEMA %[5]s;
		GRANT USAGE ON SCHEMA %[4]s TO %[1]s; GRANT USAGE, CREATE ON SCHEMA %[5]s TO %[1]s`))
}

func dropDatabase(b box) string { return "DROP DATABASE IF EXISTS " + b.name + " WITH (FORCE)" }

// fill delivers the rows, and lets the role read them until the permit ends. That check is the
// table's own, so it holds in any session, with neither the node nor the warden running.
func (s *Service) fill(ctx context.Context, b box, permit *sharing.Permit, send func(*source.Session) error) error {
	session, err := s.connect(ctx, b.environment, b.name, grantedSchema)
	if err != nil {
		return err
	}
	defer session.Disconnect()
	err = session.Exec(ctx, fmt.Sprintf(`CREATE OR REPLACE FUNCTION %s.in_force() RETURNS boolean
		LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$ BEGIN
			IF clock_timestamp() >= %s THEN RAISE insufficient_privilege USING MESSAGE = 'the grant %s has expired'; END IF;
			RETURN true;
		END $$`, grantedSchema, timestamp(permit.Ends()), b.grant))
	if err != nil {
		return err
	} else if err := send(session); err != nil {
		return err
	}
	// A table that has been made again starts out closed.
	closed, err := session.Value(ctx, "SELECT NOT relrowsecurity FROM pg_class WHERE oid = '"+grantedTable+"'::regclass")
	if err != nil || closed != "t" {
		return err
	}
	return session.Exec(ctx, fmt.Sprintf(`ALTER TABLE %[1]s ENABLE ROW LEVEL SECURITY;
		CREATE POLICY in_force ON %[1]s USING ((SELECT %[2]s.in_force()));
		GRANT SELECT ON %[1]s, %[2]s.%[3]s TO %[4]s`, grantedTable, grantedSchema, sink.LogTable, b.name))
}
