package sharing

import (
	"context"
	"errors"
	"io"
	"net/netip"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// A sandbox is filled by a continuing delivery that the node orders, to this destination and table.
const (
	SandboxDestination = "sandbox"
	SandboxTable       = "data"
)

// Sandboxes keeps the databases in which data is used without leaving.
type Sandboxes interface {
	// Load has send deliver into a grant's sandbox, and then lets the sandbox's role read the table.
	Load(ctx context.Context, p *Permit, send func(*source.Session) error) error
}

// UseSandboxes lets deliveries reach sandboxes. Call it before the node starts.
func (s *Service) UseSandboxes(sandboxes Sandboxes) { s.sandboxes = sandboxes }

func (s *Service) sendToSandbox(ctx context.Context, r *request, permit *Permit) error {
	inside := *permit
	inside.inside = true
	var sent error
	err := s.sandboxes.Load(ctx, permit, func(session *source.Session) error {
		if sent = s.sendTable(ctx, r, &inside, session); errors.Is(sent, errUnchanged) {
			return nil
		}
		return sent
	})
	if err != nil {
		return err
	}
	return sent
}

// Feed starts the delivery that fills a sandbox, or has it look at the sandbox afresh.
func (s *Service) Feed(ctx context.Context, p *Permit) error {
	order := Order{Destination: SandboxDestination, Table: SandboxTable, Format: source.PostgreSQL}
	_, err := s.platform.DB.ExecContext(ctx, "UPDATE subscriptions SET problem = 'null' WHERE grant_id = $1 AND destination = $2", p.Grant.Id, SandboxDestination)
	if err == nil {
		_, err = s.subscribe(ctx, access.Node, p, order)
	}
	return err
}

// StopFeeding ends that delivery.
func (s *Service) StopFeeding(ctx context.Context, grant string) error {
	_, err := s.platform.DB.ExecContext(ctx, "UPDATE subscriptions SET state = $3 WHERE grant_id = $1 AND destination = $2", grant, SandboxDestination, Ended)
	return err
}

// Feeding returns that delivery, or the zero one.
func (s *Service) Feeding(ctx context.Context, grant string) (Subscription, error) {
	subs, err := store.All(ctx, s.platform.DB, scanSubscription, selectSubscriptions+"WHERE grant_id = $1 AND destination = $2", grant, SandboxDestination)
	if len(subs) == 0 {
		return Subscription{}, err
	}
	return subs[0], nil
}

// Find returns a grant and its parties to whoever may see it.
func (s *Service) Find(p access.Principal, id string) (*ledgerpb.Grant, Parties, error) {
	if err := mayRead(p); err != nil {
		return nil, Parties{}, err
	}
	item, err := s.find(p, id)
	if err != nil {
		return nil, Parties{}, err
	}
	grant, x := item.GetGrant(), s.platform.Index.Reader()
	return grant, parties(x, grant.Entry, grant.Provider, grant.Consumer), x.Err
}

// InForce is Permit for a check that the node repeats every second: it answers from memory.
func (s *Service) InForce(ctx context.Context, grant string) (*Permit, error) {
	p, _, err := s.permits.get(ctx, grant)
	if err != nil {
		return nil, err
	}
	return p, p.checkInForce(time.Now())
}

// Ends is when a permit runs out with no further block: with its grant, or with one that its entry is derived under.
func (p *Permit) Ends() time.Time {
	if p.lapsing != nil {
		return instant(min(p.Grant.ExpiresAt, p.lapsing.ExpiresAt))
	}
	return instant(p.Grant.ExpiresAt)
}

// CheckAddress refuses an address that is not on the grant's allow-list, if it has one.
func (p *Permit) CheckAddress(address netip.Addr) error {
	return p.checkChannel(Use{Mode: p.Grant.Mode, Address: address})
}

// Leave makes a download of a file that comes from a grant's data. It stops when the grant does,
// and is encrypted to the consumer's key where the data itself would be.
func (s *Service) Leave(ctx context.Context, p *Permit, file File, open func(context.Context) (io.ReadCloser, error)) (File, error) {
	key, err := s.keyFor(ctx, p)
	if key.ID != "" {
		file = File{Name: file.Name + ".age"}
	}
	file.Write = func(w io.Writer) error {
		ctx, stop := s.Watch(ctx, p)
		defer stop()
		from, err := open(ctx)
		if err != nil {
			return CauseOf(ctx, err)
		}
		defer func() { _ = from.Close() }() // only read
		_, err = encrypted(w, key, s.platform.Lake.Algorithm(), func(w io.Writer) error {
			_, err := io.Copy(w, watched{ctx, from})
			return err
		})
		return CauseOf(ctx, err)
	}
	return file, err
}
