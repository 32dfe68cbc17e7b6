package scan

import (
	"bytes"

	"github.com/credcheck/credcheck/internal/catalog"
)

// isPasswordName reads a name's last word: DB_PASSWORD, but not PASSWORD_FILE.
func isPasswordName(name []byte) bool {
	parts := nameParts(name)
	for len(parts) > 1 && listed(" prod production dev staging test value plain text plaintext confirm confirmation ", parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == 0 || len(parts) > 1 && listed(" has is use enable disable skip require allow no show hide forgot ", parts[0]) {
		return false
	}
	last := bytes.ToLower(parts[len(parts)-1])
	if listed(" pass pw ", last) { // also a compiler's pass, and a test's
		return len(parts) > 1 && listed(passOwners, parts[len(parts)-2])
	}
	for _, ending := range []string{"password", "passwd", "passphrase", "passcode", "pwd", "dbpass", "sshpass", "storepass", "keypass", "requirepass"} {
		if bytes.HasSuffix(last, []byte(ending)) {
			return string(name) != "PWD" && string(name) != "OLDPWD"
		}
	}
	return false
}

const passOwners = " db database sql mysql pg postgres mongo redis rabbitmq mq smtp mail email imap ftp sftp ssh vpn wifi ldap bind proxy" +
	" admin root user app api auth login account default master key keystore store cert sudo become service docker registry "

// isSecretName is stricter than the catalogue, since a program calls many things a key.
func isSecretName(name []byte) bool {
	parts := nameParts(name)
	if len(parts) == 0 || !catalog.SecretName(string(name)) {
		return false
	}
	last := parts[len(parts)-1]
	if listed(" key base ", last) {
		return len(parts) > 1 && listed(keyOwners, parts[len(parts)-2])
	}
	return hasAny(last, "secret token apikey accesskey privatekey authkey")
}

const keyOwners = " api access secret private signing encryption auth app master license licence client service session subscription admin key "
