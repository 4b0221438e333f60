package accounts

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	// OWASP's least for Argon2id.
	argonMemory = 19 * 1024 // KiB
	argonPasses = 2
	hashFormat  = "$argon2id$v=19$m=%d,t=%d,p=1$%s"

	// maxWorking and maxWaiting are how many password checks may run, and queue before more are turned away.
	maxWorking = 4
	maxWaiting = 128
	// quietTime after the last check, its memory is given back.
	quietTime = 3 * time.Second
)

var errBusy = fault.Define(fault.Overloaded, "account.busy",
	"too many people are signing in; try again shortly", "登录请求过多，请稍后再试")

// hasher rations password hashing, which anyone can ask for and which is costly by design, so
// that it never takes more than half of the processors, nor keeps its memory.
type hasher struct {
	memory           uint32
	waiting, working chan struct{}
	turns            atomic.Uint64 // since the last sweep
	quiet            *time.Timer
}

func newHasher() *hasher {
	h := &hasher{memory: argonMemory, waiting: make(chan struct{}, maxWaiting), working: make(chan struct{}, min(max(1, runtime.GOMAXPROCS(0)/2), maxWorking))}
	h.quiet = time.AfterFunc(quietTime, h.sweep)
	h.quiet.Stop()
	return h
}

// inTurn runs work, which may hash, when a place is free.
func (h *hasher) inTurn(ctx context.Context, work func() error) error {
	select {
	case h.waiting <- struct{}{}:
		defer func() { <-h.waiting }()
	default:
		return errBusy.New()
	}
	select {
	case h.working <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() {
		<-h.working
		h.turns.Add(1)
		h.quiet.Reset(quietTime)
	}()
	return work()
}

// sweep collects what hashing has left: the library takes new memory for each hash, and an idle
// server would hold it for minutes. Beside a large heap it is not worth a collection.
func (h *hasher) sweep() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	if metrics.Read(live); h.turns.Swap(0)*argonMemory<<10 > live[0].Value.Uint64()/4 {
		debug.FreeOSMemory()
	}
}

// newHash returns a password's hash in the PHC string format.
func (h *hasher) newHash(password string) string {
	salt := make([]byte, 16)
	_, _ = rand.Read(salt) // never fails
	return hash(password, salt, h.memory, argonPasses)
}

// hash folds full-width characters first, since an input method may switch to them unnoticed.
func hash(password string, salt []byte, memory, passes uint32) string {
	key := argon2.IDKey([]byte(norm.NFKC.String(password)), salt, passes, memory, 1, 32)
	return fmt.Sprintf(hashFormat, memory, passes, base64.RawStdEncoding.EncodeToString(salt)+"$"+base64.RawStdEncoding.EncodeToString(key))
}

// matches takes as long to refuse an account that has no hash as one that has.
func (h *hasher) matches(stored, password string) bool {
	memory, passes, saltAndKey := h.memory, uint32(argonPasses), ""
	_, _ = fmt.Sscanf(stored, hashFormat, &memory, &passes, &saltAndKey) // what does not parse cannot match
	encodedSalt, _, _ := strings.Cut(saltAndKey, "$")
	salt, _ := base64.RawStdEncoding.DecodeString(encodedSalt)
	return subtle.ConstantTimeCompare([]byte(hash(password, salt, memory, passes)), []byte(stored)) == 1
}
