package sharing

import (
	"time"

	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/inbox"
)

// governance is the part of the service that decides and enforces grants.
type governance struct {
	// Observe is told of each application that asks for its topic.
	Observe func(grant string, refusal error, took time.Duration)

	agencies *agencies.Service
	apps     *apps.Service
	inbox    *inbox.Service
	permits  permits
	meters   meters
}

func (s *Service) govern(directory *agencies.Service, applications *apps.Service, box *inbox.Service) {
	s.agencies, s.apps, s.inbox, s.meters.db, s.meters.cluster = directory, applications, box, s.platform.DB, s.platform.Cluster
	s.permits.platform, s.permits.read, s.permits.kept = s.platform, s.fromLedger, map[string]*keptPermit{}
	s.platform.Index.After(s.permits.drop)
	box.Track(s.track)
}
