package main

import (
	"net"
	"net/url"

	"github.com/spf13/pflag"

	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/server"
)

const natsPort = "4222"

func (s *serving) addQueueFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.queue.URL, "queue", "", "the `address` of outside brokers, as in nats://a:4222,b:4222 or kafka://a:9093 (default: embedded NATS JetStream)")
	flags.StringVar(&s.queue.User, "queue-user", "", "the node's `account` on those brokers")
	secretVar(flags, &s.queue.Password, "queue-password", "that account's password")
	pathVar(flags, &s.queue.CAFile, "queue-ca", "", "a PEM `file` with the authority of those brokers (default: the system's)")
	flags.StringVar(&s.queue.Listen, "queue-listen", "", "the `host:port` on which consumers read NATS topics, once a grant has one (default: port 4222 of --listen's host)")
	checked(flags, "queue-listen", checkHostPort)
}

// queueConfig lets the outlet follow the HTTP front: its interface, its public name and its certificate.
func (s *serving) queueConfig(front *server.Server) broker.Config {
	config := s.queue
	config.TLS = front.TLS()
	if public, err := url.Parse(front.URL); err == nil {
		config.Host = public.Hostname()
	}
	if host, port, _ := net.SplitHostPort(s.http.Listen); config.Listen == "" { // the front has checked it
		if port != "0" {
			port = natsPort
		}
		config.Listen = net.JoinHostPort(host, port)
	}
	return config
}
