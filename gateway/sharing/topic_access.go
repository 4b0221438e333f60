package sharing

import (
	"cmp"
	"context"
	"net/netip"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// maxKafkaReaders bounds the pairs of credential and address that Kafka is told of for one grant.
const maxKafkaReaders = 100

const alignTimeout = 30 * time.Second

// Topic says where a grant's messages are read.
type Topic struct {
	Grant     string   `json:"grant"`
	Broker    string   `json:"broker" enum:"nats,kafka"`
	Servers   []string `json:"servers"`
	TLS       bool     `json:"tls" doc:"False only where the servers are on loopback"`
	Name      string   `json:"topic" doc:"For NATS, the name of a JetStream stream and of its subject"`
	User      string   `json:"user,omitempty" doc:"The password is the application's credential. Kafka's user is known once the application has asked to connect"`
	Mechanism string   `json:"mechanism,omitempty" doc:"For Kafka"`
	Group     string   `json:"group,omitempty" doc:"For Kafka: the consumer group, to which a dot and more may be added"`
	KeptDays  int      `json:"kept_days" doc:"How long a message stays"`
}

// Topic describes the topic of a grant in force, to the consumer's people.
func (s *Service) Topic(ctx context.Context, p access.Principal, grant string) (Topic, error) {
	permit, err := s.admitToTopic(ctx, p, grant, 0)
	if err != nil {
		return Topic{}, err
	}
	return s.describeTopic(ctx, permit)
}

func (s *Service) describeTopic(ctx context.Context, permit *Permit) (t Topic, err error) {
	b, name := s.topics.broker, topicName(permit.Grant.Id)
	if err := s.align(ctx, permit); err != nil {
		return t, err
	}
	t = Topic{Grant: permit.Grant.Id, Broker: b.Kind, Name: name, User: name, KeptDays: int(broker.Retention.Hours() / 24)}
	if b.Kind == broker.Kafka {
		t.User, t.Mechanism, t.Group = "", broker.Mechanism, name
	}
	t.Servers, t.TLS, err = b.Address(ctx)
	return t, err
}

// align returns once a topic is open under a permit's terms. A delivery that is under way has seen
// to that, is about to, or is about to be stopped by its watch.
func (s *Service) align(ctx context.Context, permit *Permit) error {
	ctx, cancel := context.WithTimeout(ctx, alignTimeout)
	defer cancel()
	id := permit.Grant.Id
	v, err := s.compile(permit, Reading{Identify: true})
	for aligned := false; err == nil; {
		err = s.platform.Cluster.Try(ctx, topicLease(id), func(ctx context.Context) (err error) {
			_, err = s.openTopic(ctx, permit)
			return err
		})
		if err == nil {
			aligned, err = store.Value[bool](s.platform.DB.QueryRowContext(ctx, "SELECT count(*) > 0 FROM grant_topics WHERE grant_id = $1 AND terms = $2", id, v.Digest))
		}
		if aligned {
			return s.topics.broker.Refresh(ctx, topicName(id), 0)
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}

func (s *Service) mayConnect(ctx context.Context, caller apps.Caller, grant string, from netip.Addr, calls uint64) (*Permit, error) {
	if err := caller.MayRead(grant); err != nil {
		return nil, err
	}
	return s.Permit(ctx, Use{Grant: grant, Mode: rules.DeliverQueue, App: caller.App, Address: from, Calls: calls})
}

// admitReader counts one call under a grant, which by default is the credential's.
func (s *Service) admitReader(ctx context.Context, secret, grant string, from netip.Addr) (caller apps.Caller, permit *Permit, err error) {
	began := time.Now()
	if caller, err = s.apps.Authenticate(ctx, secret); err == nil {
		permit, err = s.mayConnect(ctx, caller, cmp.Or(grant, caller.Grant), from, 1)
	}
	s.Observe(caller.Grant, err, time.Since(began))
	return caller, permit, err
}

// door is the NATS outlet's question. A connection counts as one call.
func (s *Service) door(ctx context.Context, secret string, from netip.Addr) (string, func(context.Context) error, error) {
	caller, permit, err := s.admitReader(ctx, secret, "", from)
	if err != nil {
		return "", nil, err
	}
	return topicName(caller.Grant), func(ctx context.Context) error {
		_, err := s.mayConnect(ctx, caller, caller.Grant, from, 0)
		return cmp.Or(s.apps.Recheck(ctx, caller), err)
	}, s.align(ctx, permit)
}

// Connect tells an application where its topic is, or why it would be turned away, which a broker's
// own refusal does not say. Kafka learns of the credential here, so it needs one such call for each.
func (s *Service) Connect(ctx context.Context, secret, grant string) (Topic, error) {
	caller, permit, err := s.admitReader(ctx, secret, grant, access.Address(ctx))
	if err != nil {
		return Topic{}, err
	}
	reader := kafkaReader{grant: grant, credential: caller.Credential, address: access.Address(ctx).String()}
	t, err := s.describeTopic(ctx, permit)
	if err != nil || t.Broker != broker.Kafka {
		return t, err
	}
	t.User = reader.pass().User
	others, err := store.Value[int](s.platform.DB.QueryRowContext(ctx,
		"SELECT count(*) FROM kafka_readers WHERE grant_id = $1 AND NOT (credential = $2 AND address = $3)", grant, reader.credential, reader.address))
	if err != nil {
		return Topic{}, err
	} else if others >= maxKafkaReaders {
		return Topic{}, fault.ErrTooMany.New(maxKafkaReaders)
	}
	ctx, release, err := s.platform.Cluster.Lock(ctx, readersLease)
	if err != nil {
		return Topic{}, err
	}
	defer release()
	err = s.platform.DB.QueryRowContext(ctx, `INSERT INTO kafka_readers (grant_id, credential, address) VALUES ($1, $2, $3)
		ON CONFLICT (grant_id, credential, address) DO UPDATE SET admitted = FALSE RETURNING host`, grant, reader.credential, reader.address).Scan(&reader.host)
	if err == nil {
		err = s.topics.broker.Enrol(ctx, t.User, secret)
	}
	if err != nil {
		return Topic{}, err
	}
	return t, s.review(ctx, reader)
}
