package discover

func (s *search) findSSH() {
	if socket := s.Env.Get("SSH_AUTH_SOCK"); socket != "" {
		s.listAgent(s.absolute(socket), "$SSH_AUTH_SOCK", true)
	}
}
