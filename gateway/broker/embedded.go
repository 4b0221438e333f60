package broker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/catalogchain/catalogchain/gateway/durable"
)

// startServer runs JetStream in this process. Left alone it would sync every two minutes, and a
// power cut would lose what it had acknowledged since.
func startServer(dir string, options *server.Options, log *slog.Logger) (*hosted, error) {
	if err := durable.MkdirAll(dir); err != nil {
		return nil, err
	}
	options.JetStream, options.StoreDir, options.SyncAlways = true, dir, true
	options.ServerName, options.NoSigs, options.DisableJetStreamBanner = "catalogchain", true, true
	s, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	h := &hosted{server: s, dir: dir}
	h.sound, h.spoil = context.WithCancel(context.Background())
	logger := &serverLog{log, make(chan error, 1), h.spoil}
	s.SetLogger(logger, false, false)
	s.Start() // returns once the streams are recovered and the port is taken, or either has failed
	select {
	case err = <-logger.fatal:
	default:
		if s.ReadyForConnections(patience) {
			return h, nil
		}
		err = errors.New("the embedded queue did not start in time")
	}
	stopServer(s)
	return nil, err
}

func stopServer(s *server.Server) {
	s.Shutdown()
	s.WaitForShutdown()
}

// intake is an embedded server with no port.
type intake struct {
	*natsClient
	*hosted
}

func startIntake(dir string, log *slog.Logger) (backend, error) {
	h, err := startServer(dir, &server.Options{DontListen: true, WriteDeadline: time.Minute}, log)
	if err != nil {
		return nil, err
	}
	client, err := connect("", nats.InProcessServer(h.server))
	if err != nil {
		stopServer(h.server)
		return nil, err
	}
	client.host = h
	return &intake{client, h}, nil
}

func (i *intake) close() {
	i.natsClient.close()
	stopServer(i.server)
}

// serverLog passes on the server's trouble, and keeps a fatal error from ending the process.
type serverLog struct {
	log   *slog.Logger
	fatal chan error
	spoil func()
}

func (l *serverLog) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}

// Errorf is the only word of a failed write: the publisher gets no answer.
func (l *serverLog) Errorf(format string, args ...any) {
	for _, arg := range args {
		if err, _ := arg.(error); errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EIO) {
			l.spoil()
		}
	}
	l.log.Warn("message queue", "said", fmt.Sprintf(format, args...))
}

func (l *serverLog) Warnf(format string, args ...any) { l.Errorf(format, args...) }
func (*serverLog) Noticef(string, ...any)             {}
func (*serverLog) Debugf(string, ...any)              {}
func (*serverLog) Tracef(string, ...any)              {}
