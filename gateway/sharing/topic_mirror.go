package sharing

import (
	"context"
	"time"

	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/wait"
)

const mirrorEvery = 500 * time.Millisecond

// MirrorTopics keeps this gateway's copies of the NATS topics up to date, where a node has several, until ctx ends.
func (s *Service) MirrorTopics(ctx context.Context) {
	if !s.platform.Cluster.Shared() || s.topics.broker.Name != broker.NATS {
		return
	}
	var reported time.Time
	for range wait.Rounds(ctx, mirrorEvery) {
		names, err := store.All(ctx, s.platform.DB, func(row store.Row) (string, error) {
			grant, err := store.Value[string](row)
			return topicName(grant), err
		}, "SELECT grant_id FROM grant_topics")
		if err == nil {
			err = s.topics.broker.Mirror(ctx, names)
		}
		if err != nil && ctx.Err() == nil && time.Since(reported) > time.Minute {
			s.platform.Log.WarnContext(ctx, "copying the grants' topics to this gateway", "error", err)
			reported = time.Now()
		}
	}
}
