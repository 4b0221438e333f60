// Package collection brings an agency's rows into the lake (归集).
//
// A task, which is on the ledger, says how an entry is fed. Each run of it reads rows from a source,
// checks them against the published entry, writes them to the lake as one batch and records that
// batch on the ledger. A run that fails changes nothing.
//
// Where the node fetches the rows itself, a Puller drives the run, which then makes a batch for each
// period that it finds. Schedules, reconciliation, alerts and recovery are the same for all of them.
package collection

import (
	"errors"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/quality"
)

// Service holds the use cases of collection.
type Service struct {
	*platform.Platform
	uploads *uploads
	sources map[string]source // by the task's source
	pullers map[string]Puller // likewise
	alerts  *alerts.Service
	quality *quality.Service
}

// New returns the service, and registers its jobs and its part in verification.
func New(p *platform.Platform, entries *catalog.Service, trouble *alerts.Service, checks *quality.Service) (*Service, error) {
	s := &Service{Platform: p, uploads: &uploads{p.Staging("uploads")}, pullers: map[string]Puller{}, alerts: trouble, quality: checks}
	s.sources = map[string]source{rules.SourceUpload: s.uploads}
	entries.CheckCopy(s.checkCopy)
	entries.CheckResource(s.checkStructure)
	jobs.Handle(p.Jobs, s.work)
	jobs.Handle(p.Jobs, s.sweep)
	p.Jobs.Every(abandonedAfter, sweepJob{})
	jobs.Handle(p.Jobs, s.anchor)
	p.Jobs.Every(anchorEvery, anchorJob{})
	return s, errors.Join(p.Jobs.AddQueue(queueName, workers), p.Jobs.AddQueue(liveQueue, liveWorkers))
}
