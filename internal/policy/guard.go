package policy

// Guard adjusts what the guard denies.
type Guard struct{}

func (g *Guard) check() error { return nil }
