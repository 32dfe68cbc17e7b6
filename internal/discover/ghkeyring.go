package discover

func (s *search) findGHKeyring() {
	for _, f := range s.gh().files {
		for name, host := range f.hosts {
			if len(host.nodes())+len(host.Users[host.User].nodes()) == 0 {
				s.miss(Unchecked{"gh's login to " + name, f.from.Inherited, "it is in the system keyring", f.logout(name, host.User)})
			}
		}
	}
}
