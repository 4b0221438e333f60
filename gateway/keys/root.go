package keys

import (
	"slices"
	"time"
)

// A root is a key from which secrets are worked out again instead of being stored. A ring starts with
// one, and each rotation brings another. None is destroyed, since what came from it, such as a
// consumer's pseudonyms, is still out there.

// Settle is how long after a rotation every process of the node has the new key and root.
const Settle = 2 * Recheck

// Derive returns 32 secret bytes that are the same for one purpose for the life of the node.
func (r *Ring) Derive(purpose string) []byte { return expand(r.state.Load().Root, purpose) }

// DeriveAt is Derive with the root that was in use when something began, which must not be in the
// future. Whoever has only a ring from before a rotation thus knows no secret of what began after it.
func (r *Ring) DeriveAt(began time.Time, purpose string) []byte {
	s := r.current()
	for _, key := range slices.Backward(s.Keys) {
		if key.Root != nil && !began.Before(key.CreatedAt.Add(Settle)) {
			return expand(key.Root, purpose)
		}
	}
	return expand(s.Root, purpose)
}

// DeriveAll gives all that DeriveAt may have given for a purpose, the newest first.
func (r *Ring) DeriveAll(purpose string) (secrets [][]byte) {
	s := r.current()
	for _, key := range slices.Backward(s.Keys) {
		if key.Root != nil {
			secrets = append(secrets, expand(key.Root, purpose))
		}
	}
	return append(secrets, expand(s.Root, purpose))
}
