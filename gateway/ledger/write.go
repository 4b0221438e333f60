package ledger

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

type keyInContext struct{}

// WithKey gives a write the caller's idempotency key: a repeat of the same request by the same
// account then gets the first outcome, and another request is refused.
func WithKey(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, keyInContext{}, key)
}

// Key returns the idempotency key in ctx, or "".
func Key(ctx context.Context) string {
	key, _ := ctx.Value(keyInContext{}).(string)
	return key
}

// Part derives the key for one of several writes that a request makes.
func Part(ctx context.Context, name string) context.Context {
	if key := Key(ctx); key != "" {
		return WithKey(ctx, key+"\x00"+name)
	}
	return ctx
}

// Actor is how the ledger names a principal.
func Actor(who access.Principal) *ledgerpb.Actor {
	return &ledgerpb.Actor{Account: who.Account, Role: string(who.Role), Agency: who.Agency}
}

// Write is one command on its way to the ledger. It ends with an Outcome or an Err.
type Write struct {
	Outcome *ledgerpb.Outcome
	Err     error

	command *ledgerpb.Command
}

// Prepare makes a write for Commit. asked is what the caller sent, in any form that encodes as
// JSON; it tells a repeat from a reused key. For a repeat, build is not called, so it may take
// serial numbers and salts, and check what the first write has since changed.
func (c *Client) Prepare(ctx context.Context, who access.Principal, asked any, build func() (*ledgerpb.Command, error)) *Write {
	key, request := make([]byte, 16), []byte{0}
	if given := Key(ctx); given == "" {
		_, _ = rand.Read(key) // never fails
	} else {
		encoded, err := json.Marshal(asked)
		if err != nil {
			return &Write{Err: err}
		}
		key, request = c.mac([]byte("key\x00"+who.Account+"\x00"+given)), c.mac(encoded)
		earlier, err := c.index.Get(ledgerpb.OutcomeKey(c.conn.MSPID(), base64.RawURLEncoding.EncodeToString(key)))
		switch outcome := earlier.GetOutcome(); {
		case err != nil:
			return &Write{Err: err}
		case outcome != nil && bytes.Equal(outcome.Request, request):
			return &Write{Outcome: outcome}
		case outcome != nil:
			return &Write{Err: rules.ErrKeyReused.New()}
		}
	}
	command, err := build()
	if err != nil {
		return &Write{Err: err}
	}
	if command.Actor = Actor(who); Key(ctx) != "" || !rules.NamesItself(command) {
		command.Key, command.Request = base64.RawURLEncoding.EncodeToString(key), request
	}
	return &Write{command: command}
}

// mac keeps other members, who read every block, from testing guesses at a key or a request.
func (c *Client) mac(message []byte) []byte {
	h := hmac.New(sha256.New, c.secret)
	h.Write(message)
	return h.Sum(nil)[:16]
}

// Do prepares and commits one write. On success the index shows it.
func (c *Client) Do(ctx context.Context, who access.Principal, asked any, build func() (*ledgerpb.Command, error)) (*ledgerpb.Outcome, error) {
	w := c.Prepare(ctx, who, asked, build)
	c.Commit(ctx, w)
	return w.Outcome, w.Err
}

// Ready reports whether the write has a command to send, rather than its end already.
func (w *Write) Ready() bool { return w.Outcome == nil && w.Err == nil }
