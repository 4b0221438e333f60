// Package rotation holds the use cases of a node's keys: putting all that is encrypted under a new
// one while the node runs, and destroying those before it.
package rotation

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/jobs"
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The leases: one for changing the ring, and one for the long work.
const (
	ringLease = "keys"
	workLease = "rotation"
)

// The states of a ring.
const (
	Settled    = "settled"    // it has one key
	Rewrapping = "rewrapping" // earlier keys may still be in use
	Rewrapped  = "rewrapped"  // they can be destroyed
	Destroying = "destroying"
)

// Faults of a rotation.
var (
	ErrNothingEarlier = fault.Define(fault.Conflict, "keys.nothing_earlier",
		"there is no earlier key to destroy; rotate first", "没有可销毁的旧密钥，请先轮换")
	ErrNotShared = fault.Define(fault.Conflict, "keys.not_shared",
		"the gateway %q does not use the same keys folder as this one, so it would not get the new key", "网关 %q 与本网关未使用同一个密钥目录，无法获得新密钥")
	ErrHeld = fault.Define(fault.Conflict, "keys.held",
		"pushes under an earlier key still wait in the queue: %d; let their tasks run", "消息队列中仍有 %d 次推送使用旧密钥；请让相应任务运行")
	ErrUnseen = fault.Define(fault.Conflict, "keys.unseen",
		"batch %d of %s was not found under the new key, so no key is destroyed; check that the whole lake is mounted, or withdraw the batch if it is lost",
		"未能确认第 %d 批次（%s）已改用新密钥，因此未销毁任何密钥；请确认数据湖已完整挂载，如该批次已丢失请将其撤回")
)

// Overseers may see the state of the keys.
var Overseers = []access.Role{access.SecAdmin, access.SysAdmin, access.Auditor}

// Queue has sealed values that cannot be changed where they lie.
type Queue interface {
	// SealedBefore counts those that it took before some time and still needs.
	SealedBefore(ctx context.Context, at time.Time) (int, error)
}

// Service holds the use cases of keys.
type Service struct {
	platform *platform.Platform
	queue    Queue
}

// New returns the service. Call it before the jobs start.
func New(p *platform.Platform, queue Queue) (*Service, error) {
	s := &Service{p, queue}
	jobs.Handle(p.Jobs, s.work)
	p.Jobs.Every(time.Hour, rotateJob{}) // for a crash between the ring's change and its job
	s.sign()
	return s, p.Jobs.AddQueue(queueName, 1)
}

// KeyRing is what anyone who oversees the keys may know of them.
type KeyRing struct {
	State      string      `json:"state" enum:"settled,rewrapping,rewrapped,destroying"`
	Key        int         `json:"key" doc:"The number of the key in use"`
	Cipher     string      `json:"cipher"`
	Digest     string      `json:"digest"`
	Master     string      `json:"master,omitempty" doc:"The master key's file; without one, the keys lie open in the data folder"`
	Files      int         `json:"files" doc:"Put under this key so far"`
	Secrets    int         `json:"secrets" doc:"Values in the database, likewise"`
	Unreadable int         `json:"unreadable" doc:"Files and values that no key of the ring opens; the server's log names them"`
	Problem    *fault.Text `json:"problem,omitempty" doc:"Why the work waits"`
	FinishedAt time.Time   `json:"finished_at,omitzero"`
	Keys       []keys.Key  `json:"keys" doc:"The latest, newest first"`
}

const shownKeys = 50

// Status shows the keys and how far their rotation has come.
func (s *Service) Status(ctx context.Context, who access.Principal, _ struct{}) (KeyRing, error) {
	if err := who.Require(Overseers...); err != nil {
		return KeyRing{}, err
	}
	return s.status(ctx)
}

func (s *Service) status(ctx context.Context) (KeyRing, error) {
	ring := s.platform.Keys
	all := ring.Keys()
	slices.Reverse(all)
	status := KeyRing{Key: all[0].Number, Cipher: all[0].Cipher, Digest: ring.Digest(), Master: ring.Master(), Keys: all[:min(len(all), shownKeys)]}
	var destroy bool
	var finished int64
	problem := "null"
	err := s.platform.DB.QueryRowContext(ctx, "SELECT files, secrets, unreadable, destroy, problem, finished_at FROM rotations WHERE number = $1", status.Key).
		Scan(&status.Files, &status.Secrets, &status.Unreadable, &destroy, &problem, &finished)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return KeyRing{}, err
	}
	switch {
	case len(all) == 1 || !all[1].DestroyedAt.IsZero():
		status.State = Settled
	case destroy:
		status.State = Destroying
	case finished == 0:
		status.State = Rewrapping
	default:
		status.State = Rewrapped
	}
	if finished != 0 {
		status.FinishedAt = time.UnixMilli(finished).UTC()
	}
	return status, json.Unmarshal([]byte(problem), &status.Problem)
}

// Rotation asks for a new key. What it leaves out stays as it is.
type Rotation struct {
	Cipher string `json:"cipher,omitempty" doc:"For new data: aes-256-gcm or sm4-gcm"`
	Digest string `json:"digest,omitempty" doc:"For new data: sha256 or sm3"`
}

// Rotate adds a key, and has everything put under it in the background.
func (s *Service) Rotate(ctx context.Context, who access.Principal, in Rotation) (KeyRing, error) {
	if err := who.Require(access.SecAdmin); err != nil {
		return KeyRing{}, err
	}
	ring := s.platform.Keys
	cipher, digest := cmp.Or(in.Cipher, ring.Newest().Cipher), cmp.Or(in.Digest, ring.Digest())
	if !slices.Contains(keys.Ciphers, cipher) {
		return KeyRing{}, fault.ErrChoice.New(fmt.Sprintf("%.40s", cipher), strings.Join(keys.Ciphers, ", ")).At("cipher")
	} else if !slices.Contains(keys.Digests, digest) {
		return KeyRing{}, fault.ErrChoice.New(fmt.Sprintf("%.40s", digest), strings.Join(keys.Digests, ", ")).At("digest")
	}
	if err := s.changeRing(ctx, func() error { return ring.Rotate(cipher, digest) }); err != nil {
		return KeyRing{}, err
	}
	access.Concerns(ctx, fmt.Sprint("key ", ring.Newest().Number, " ", cipher, " ", digest))
	return s.start(ctx)
}

// Destroy has the earlier keys destroyed, once a fresh search finds nothing under them.
func (s *Service) Destroy(ctx context.Context, who access.Principal, _ struct{}) (KeyRing, error) {
	status, err := s.status(ctx)
	if err := cmp.Or(who.Require(access.SecAdmin), err); err != nil {
		return KeyRing{}, err
	} else if status.State == Settled {
		return KeyRing{}, ErrNothingEarlier.New()
	}
	access.Concerns(ctx, fmt.Sprint("keys before ", status.Key))
	_, err = s.platform.DB.ExecContext(ctx, "INSERT INTO rotations (number, destroy) VALUES ($1, TRUE) ON CONFLICT (number) DO UPDATE SET destroy = TRUE, problem = 'null'", status.Key)
	if err != nil {
		return KeyRing{}, err
	}
	return s.start(ctx)
}

func (s *Service) start(ctx context.Context) (KeyRing, error) {
	if err := s.platform.Jobs.Enqueue(ctx, rotateJob{}); err != nil {
		return KeyRing{}, err
	}
	return s.status(ctx)
}
