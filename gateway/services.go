package gateway

import (
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/activity"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/assessment"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/backup"
	"github.com/catalogchain/catalogchain/gateway/broker"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/cascade"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/compliance"
	"github.com/catalogchain/catalogchain/gateway/destinations"
	"github.com/catalogchain/catalogchain/gateway/erasure"
	"github.com/catalogchain/catalogchain/gateway/files"
	"github.com/catalogchain/catalogchain/gateway/health"
	"github.com/catalogchain/catalogchain/gateway/importer"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/interfaces"
	"github.com/catalogchain/catalogchain/gateway/monitor"
	"github.com/catalogchain/catalogchain/gateway/norms"
	"github.com/catalogchain/catalogchain/gateway/objections"
	"github.com/catalogchain/catalogchain/gateway/opendata"
	"github.com/catalogchain/catalogchain/gateway/partners"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/probe"
	"github.com/catalogchain/catalogchain/gateway/push"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/rotation"
	"github.com/catalogchain/catalogchain/gateway/sandbox"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/tables"
	"github.com/catalogchain/catalogchain/gateway/thematic"
	"github.com/catalogchain/catalogchain/gateway/tracing"
)

// Services is a node's use cases, by concept.
type Services struct {
	Accounts     *accounts.Service
	Activity     *activity.Service
	Agencies     *agencies.Service
	Alerts       *alerts.Service
	Apps         *apps.Service
	Assessments  *assessment.Service
	Audit        *audit.Service
	Backups      *backup.Service
	Broker       *broker.Broker
	Calendar     *calendar.Service
	Cascade      *cascade.Service
	Catalog      *catalog.Service
	Collection   *collection.Service
	Compliance   *compliance.Service
	Destinations *destinations.Service
	Erasures     *erasure.Service
	Files        *files.Service
	Health       *health.Checker
	Imports      *importer.Service
	Inbox        *inbox.Service
	Interfaces   *interfaces.Service
	Monitor      *monitor.Service
	Norms        *norms.Service
	Objections   *objections.Service
	OpenData     *opendata.Service
	Partners     *partners.Service
	Probes       *probe.Service
	Pushes       *push.Service
	Quality      *quality.Service
	Rotation     *rotation.Service
	Sandboxes    *sandbox.Service
	Serving      *serving.Service
	Sharing      *sharing.Service
	Sources      *source.Service
	Tables       *tables.Service
	Thematic     *thematic.Service
	Tracing      *tracing.Service
}

// join makes the services, before the ledger client and the jobs start.
func (s *Services) join(p *platform.Platform) (err error) {
	s.Agencies = agencies.New(p)
	s.Accounts = accounts.New(p.DB, s.Agencies)
	if s.Catalog, err = catalog.New(p, s.Agencies); err != nil {
		return err
	}
	s.Sources = source.New(p.DB, p.Keys, s.Catalog)
	s.Calendar = calendar.New(p.DB)
	if s.Inbox, err = inbox.New(p, s.Accounts, s.Calendar, s.Sources.Dial); err != nil {
		return err
	}
	s.Alerts = alerts.New(p, s.Accounts, s.Inbox)
	s.Backups = backup.New(p, s.Alerts)
	s.Assessments = assessment.New(p, s.Agencies, s.Calendar)
	s.Apps = apps.New(p, s.Agencies)
	s.Activity = activity.New(p, s.Accounts)
	s.Audit = audit.New(p, s.Catalog, s.Accounts, s.Activity, s.Inbox)
	if s.Imports, err = importer.New(p, s.Agencies, s.Catalog); err != nil {
		return err
	}
	s.Quality = quality.New(p, s.Catalog)
	if s.Collection, err = collection.New(p, s.Catalog, s.Alerts, s.Quality); err != nil {
		return err
	}
	s.Destinations = destinations.New(p.DB, s.Sources)
	if s.Sharing, err = sharing.New(p, s.Catalog, s.Accounts, s.Apps, s.Inbox, s.Destinations, s.Agencies); err != nil {
		return err
	}
	s.Thematic = thematic.New(p, s.Catalog, s.Collection, s.Sharing, s.Inbox)
	s.Tracing = tracing.New(p, s.Sharing)
	s.Audit.AddLog(s.Thematic.Previews)
	s.Sandboxes = sandbox.New(p, s.Sharing, s.Sources, s.Accounts, s.Inbox, s.Alerts, s.Activity)
	s.Tables = tables.New(p, s.Collection, s.Sources, s.Quality)
	s.Sharing.UseBroker(s.Broker)
	s.Interfaces = interfaces.New(p, s.Collection, s.Sources)
	s.Pushes = push.New(p, s.Collection, s.Apps, s.Broker)
	s.Files = files.New(p, s.Collection, s.Sources)
	s.Serving = serving.New(p, s.Apps, s.Sharing, s.Interfaces, s.Audit)
	if s.Cascade, err = cascade.New(p, s.Sharing, s.Serving, s.Sources.Dial); err != nil {
		return err
	}
	s.Erasures = erasure.New(p, s.Collection, s.Pushes, s.Inbox)
	s.Erasures.Also(s.Sharing.Purge, s.Serving.Purge, s.Sandboxes.Purge)
	s.Erasures.AlsoForFiles(s.Cascade.Purge)
	if s.Rotation, err = rotation.New(p, s.Pushes); err != nil {
		return err
	}
	s.Probes = probe.New(p, s.Sources, s.Catalog, s.Inbox)
	s.Quality.Granted = s.Sharing.Consult
	s.Objections = objections.New(p, s.Sharing, s.Inbox)
	s.Norms = norms.New(p, s.Sharing, s.Inbox)
	s.Partners = partners.New(p, s.Agencies, s.Catalog, s.Sharing, s.Sources.Dial)
	s.Partners.Address = func() string { return s.Accounts.PublicURL }
	s.OpenData = opendata.New(p, s.Catalog)
	s.watch(p)
	return nil
}
