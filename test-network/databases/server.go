// Package databases starts a front machine's throwaway servers on loopback, from Debian's programs:
// PostgreSQL and MariaDB, and for files OpenSSH and vsftpd. It also starts SeaweedFS, for a lake.
package databases

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/network/pki"
)

const startTimeout = 2 * time.Minute

// Server is a running server with an empty UTF-8 database. It offers TLS but does not demand it.
type Server struct {
	Kind     string // "postgresql" or "mysql"
	Host     string
	Port     int
	Database string
	User     string // may do anything
	Password string
	CA       string // PEM; it has certified the server for Host
	URL      string // of a PostgreSQL server, with the credentials
	// DB is signed in as User, and takes several statements at once.
	DB *sql.DB

	dir     string
	process *exec.Cmd
	stop    os.Signal
	exited  chan struct{}
	// keepUser runs the server as the present user, even if that is root.
	keepUser bool
}

// Address is the host and port.
func (s *Server) Address() string { return net.JoinHostPort(s.Host, strconv.Itoa(s.Port)) }

// Exec runs statements, and fails the test if they fail.
func (s *Server) Exec(t testing.TB, statements string) {
	t.Helper()
	if _, err := s.DB.ExecContext(t.Context(), statements); err != nil {
		t.Fatal(err)
	}
}

// Stop ends the server and deletes its data.
func (s *Server) Stop() error {
	if s.DB != nil {
		_ = s.DB.Close() // the server is about to go
	}
	if s.process != nil {
		_ = s.process.Process.Signal(s.stop) // fails only if it has exited already
		<-s.exited
	}
	return os.RemoveAll(s.dir)
}

// Each runs a test against both kinds of server, side by side.
func Each(t *testing.T, test func(t *testing.T, s *Server)) {
	for name, start := range map[string]func(testing.TB, ...string) *Server{"PostgreSQL": PostgreSQL, "MariaDB": MariaDB} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t))
		})
	}
}

func forTest(t testing.TB, s *Server, err error) *Server {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Stop(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// start makes the server's folder, port and certificate, and leaves the rest to boot.
func start(kind string, boot func(*Server) error) (*Server, error) {
	dir, err := os.MkdirTemp("", "catalogchain-"+kind+"-")
	if err != nil {
		return nil, err
	}
	s := &Server{Kind: kind, Host: "127.0.0.1", Database: "front", User: "front_owner", Password: rand.Text(), dir: dir}
	if err = errors.Join(handOver(dir), s.pickPort(), s.certify()); err == nil {
		err = boot(s)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting %s: %w", kind, err), s.Stop())
	}
	return s, nil
}

func (s *Server) pickPort() error {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(s.Host)})
	if err != nil {
		return err
	}
	s.Port = listener.Addr().(*net.TCPAddr).Port
	return listener.Close()
}

func (s *Server) certify() error {
	authority, err := pki.NewAuthority("Database")
	if err != nil {
		return err
	}
	identity, err := authority.IssueTLS("database", s.Host)
	if err != nil {
		return err
	}
	key, err := identity.KeyPEM()
	s.CA = string(authority.TLS.CertPEM())
	return errors.Join(err, s.write("key.pem", string(key)), s.write("cert.pem", string(identity.CertPEM())))
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Server) write(name, content string) error {
	if err := os.WriteFile(s.path(name), []byte(content), 0o600); err != nil {
		return err
	}
	return handOver(s.path(name))
}

// command runs with none of this process's settings, which both servers would otherwise obey.
func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.SysProcAttr = s.dir, unprivileged()
	if s.keepUser && command.SysProcAttr != nil {
		command.SysProcAttr.Credential = nil
	}
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + s.dir}
	return command
}

func (s *Server) run(ctx context.Context, program string, args ...string) error {
	if output, err := s.command(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

// serve starts the server's process and waits until it answers.
func (s *Server) serve(ctx context.Context, program string, args ...string) error {
	log, err := os.Create(s.path("log"))
	if err != nil {
		return err
	}
	process := s.command(context.WithoutCancel(ctx), program, args...)
	process.Stdout, process.Stderr = log, log
	if err := errors.Join(process.Start(), log.Close()); err != nil {
		return err
	}
	s.process, s.exited = process, make(chan struct{})
	go func() {
		_ = process.Wait() // the log says more than the exit status
		close(s.exited)
	}()
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		if err = s.ping(ctx); err == nil {
			return nil
		}
		select {
		case <-time.After(25 * time.Millisecond):
			continue
		case <-ctx.Done():
		case <-s.exited:
		}
		output, _ := os.ReadFile(s.path("log"))
		return fmt.Errorf("%w\n%s", err, output)
	}
}

func (s *Server) ping(ctx context.Context) error {
	if s.DB != nil {
		return s.DB.PingContext(ctx)
	}
	link, err := new(net.Dialer).DialContext(ctx, "tcp", s.Address())
	if err != nil {
		return err
	}
	return link.Close()
}

// locate finds a program on PATH, or else in the last of the folders that match a pattern.
func locate(name, folders string) string {
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	if found, _ := filepath.Glob(filepath.Join(folders, name)); len(found) > 0 {
		return found[len(found)-1]
	}
	return name
}
