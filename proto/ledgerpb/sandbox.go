package ledgerpb

// ResultKey is the key of a SandboxResult.
func ResultKey(id string) string { return "result/" + id }

func (r *Record_SandboxResult) entry() string { return r.SandboxResult.Entry }
