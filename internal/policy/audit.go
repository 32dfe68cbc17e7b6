package policy

// Audit adjusts the verdict table.
type Audit struct{}

func (a *Audit) check() error { return nil }
