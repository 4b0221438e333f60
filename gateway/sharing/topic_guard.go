package sharing

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/wait"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// GuardTopics keeps the topics in step with their grants, until ctx ends. It deletes a topic whose
// grant is over, empties one whose terms have changed, and tells Kafka who may read.
func (s *Service) GuardTopics(ctx context.Context) {
	aligned := map[string]*Permit{}
	var reported time.Time
	for range wait.Rounds(ctx, watchEvery) {
		// Readers come first: nothing else may hold up the end of their access.
		if err := errors.Join(s.reviewReaders(ctx), s.reviewTopics(ctx, aligned)); err != nil && ctx.Err() == nil && time.Since(reported) > time.Minute {
			s.platform.Log.WarnContext(ctx, "guarding the grants' topics", "error", err)
			reported = time.Now()
		}
	}
}

// reviewTopics keeps in aligned the permit that each topic was last opened under.
func (s *Service) reviewTopics(ctx context.Context, aligned map[string]*Permit) error {
	grants, err := store.All(ctx, s.platform.DB, store.Value[string], "SELECT grant_id FROM grant_topics")
	for _, id := range grants {
		err = errors.Join(err, s.platform.Cluster.Try(ctx, topicLease(id), func(ctx context.Context) error { return s.reviewTopic(ctx, id, aligned) }))
	}
	return err
}

func (s *Service) reviewTopic(ctx context.Context, id string, aligned map[string]*Permit) error {
	item, err := s.platform.Index.Get(ledgerpb.GrantKey(id))
	if err != nil || !item.Found() {
		return err
	}
	if !rules.GrantOpen(item.GetGrant(), time.Now().UnixMilli()) {
		delete(aligned, id)
		if err := s.topics.broker.Outlet.Remove(ctx, topicName(id)); err != nil {
			return err
		}
		_, err := s.platform.DB.ExecContext(ctx, "DELETE FROM grant_topics WHERE grant_id = $1", id)
		return err
	}
	permit, _, err := s.permits.get(ctx, id)
	if err != nil || permit == aligned[id] || permit.refusal != nil { // nobody can read it meanwhile
		return err
	}
	if _, err = s.openTopic(ctx, permit); err == nil {
		aligned[id] = permit
	}
	return err
}

// kafkaReader is a credential that Kafka has been told of, and the address that it called from.
type kafkaReader struct {
	grant, credential, address string
	host                       string // for which Kafka may have a rule
	admitted                   bool
}

func (r kafkaReader) pass() broker.Pass {
	return broker.Pass{User: topicName(r.grant) + "." + r.credential, Topic: topicName(r.grant), Host: r.host}
}

func (s *Service) reviewReaders(ctx context.Context) error {
	if s.topics.broker.Kind != broker.Kafka {
		return nil
	}
	ctx, release, err := s.platform.Cluster.Lock(ctx, readersLease)
	if err != nil {
		return err
	}
	defer release()
	readers, err := store.All(ctx, s.platform.DB, func(row store.Row) (r kafkaReader, err error) {
		err = row.Scan(&r.grant, &r.credential, &r.address, &r.host, &r.admitted)
		return r, err
	}, "SELECT grant_id, credential, address, host, admitted FROM kafka_readers")
	for _, r := range readers {
		err = errors.Join(err, s.review(ctx, r))
	}
	return err
}

// hostFor is where a reader may read from now: anywhere, only the address that the grant's allow-list
// has admitted, or "" for nowhere. Any doubt, such as a ledger out of reach, means nowhere.
func (s *Service) hostFor(ctx context.Context, r kafkaReader) (host string, ended bool) {
	ctx, cancel := context.WithTimeout(ctx, 3*watchEvery)
	defer cancel()
	caller, err := s.apps.Recall(ctx, r.credential)
	if err != nil {
		return "", apps.ErrCredential.Is(err)
	}
	from, _ := netip.ParseAddr(r.address) // without one, no allow-list admits it
	switch permit, err := s.mayConnect(ctx, caller, r.grant, from, 0); {
	case err != nil:
		item, err := s.platform.Index.Get(ledgerpb.GrantKey(r.grant))
		return "", err == nil && item.Found() && !rules.GrantOpen(item.GetGrant(), time.Now().UnixMilli())
	case len(permit.networks) > 0:
		return r.address, false
	}
	return "*", false
}

// review makes Kafka's rules for a reader what they should be. The database hears of a rule before
// Kafka does, so no crash leaves one that the node would not take away.
func (s *Service) review(ctx context.Context, r kafkaReader) error {
	const where = " WHERE grant_id = $1 AND credential = $2 AND address = $3"
	b := s.topics.broker
	note := func(statement string, more ...any) error {
		_, err := s.platform.DB.ExecContext(ctx, statement, append([]any{r.grant, r.credential, r.address}, more...)...)
		return err
	}
	host, ended := s.hostFor(ctx, r)
	if host != r.host && r.host != "" {
		if err := b.Expel(ctx, r.pass()); err != nil {
			return err
		}
	}
	switch {
	case ended:
		if err := b.Enrol(ctx, r.pass().User, ""); err != nil {
			return err
		}
		return note("DELETE FROM kafka_readers" + where)
	case host == r.host && (r.admitted || host == ""):
		return nil
	}
	if r.host = host; host == "" {
		return note("UPDATE kafka_readers SET host = '', admitted = FALSE" + where)
	}
	if err := note("UPDATE kafka_readers SET host = $4, admitted = FALSE"+where, host); err != nil {
		return err
	}
	if err := b.Admit(ctx, r.pass()); err != nil {
		return err
	}
	return note("UPDATE kafka_readers SET admitted = TRUE" + where)
}
