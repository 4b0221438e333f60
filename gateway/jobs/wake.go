package jobs

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// wakingDriver is River's SQLite driver with notifications passed in memory. The stock driver
// writes them to a table and polls it, which delays each job and keeps an idle node busy.
type wakingDriver struct {
	*riversqlite.Driver
	queues chan string
}

func newWakingDriver(db *sql.DB) *wakingDriver {
	return &wakingDriver{riversqlite.New(db), make(chan string, 256)}
}

// wake makes a queue look for jobs now. If the call is dropped, River's poll finds them.
func (d *wakingDriver) wake(queue string) {
	select {
	case d.queues <- queue:
	default:
	}
}

func (d *wakingDriver) SupportsListenNotify() bool { return false }

func (d *wakingDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return listener{d.Driver.GetListener(params), d.queues}
}

type listener struct {
	riverdriver.Listener
	queues <-chan string
}

func (l listener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case queue := <-l.queues:
		return &riverdriver.Notification{Topic: "river_insert", Payload: fmt.Sprintf(`{"queue":%q}`, queue)}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
