package ledgerpb

// ErasureKey is the key of an Erasure.
func ErasureKey(id string) string { return "erasure/" + id }

func (r *Record_Erasure) entry() string { return r.Erasure.Entry }
