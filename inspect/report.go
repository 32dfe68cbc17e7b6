package inspect

import "time"

// Schema is the version of Report's JSON form.
const Schema = 1

// Report is the result of one audit. No field of it can hold a secret.
type Report struct {
	Schema      int          `json:"schema"`
	Version     string       `json:"version"`
	GeneratedAt time.Time    `json:"generated_at"`
	Verdict     Verdict      `json:"verdict"`
	Machine     Identity     `json:"machine"`
	Settings    Settings     `json:"settings"`
	Adoption    Adoption     `json:"adoption"`
	Credentials []Credential `json:"credentials"` // worst first
	Unchecked   []Unchecked  `json:"unchecked"`
	// Findings concern the machine rather than one credential: a disarmed guard.
	Findings []Finding `json:"findings,omitempty"`
}

// Identity says whose report this is.
type Identity struct {
	ID       string `json:"id"` // stable for a machine and user; not the raw machine id
	Hostname string `json:"hostname"`
	User     string `json:"user"`
	OS       string `json:"os"`
}

// Settings are the choices that the verdict depends on.
type Settings struct {
	Agent   string `json:"agent"`
	Offline bool   `json:"offline"`
	Strict  bool   `json:"strict"`
	Policy  string `json:"policy"` // "default", or the file's path
	// PolicyDigest is equal for policies that judge alike, exceptions aside.
	PolicyDigest string `json:"policy_digest,omitempty"`
}

// Adoption says which protections are in use.
type Adoption struct {
	Broker bool     `json:"broker"`
	Guard  []string `json:"guard"` // the agent clients whose guard is armed
}

// Exposure says how an agent would come by a credential.
type Exposure string

// The exposures.
const (
	Inherited Exposure = "inherited" // used without the agent asking for it
	Readable  Exposure = "readable"  // the agent would have to go and fetch it
)

// State says whether a credential still works.
type State string

// The states.
const (
	Live         State = "live"
	Dead         State = "dead" // its own host answered 401
	StateUnknown State = "unknown"
)

// Credential is one distinct secret or key, with every place where it was found.
type Credential struct {
	ID          string   `json:"id"`
	Kind        string   `json:"kind"`
	Name        string   `json:"name"`        // Kind in words
	Fingerprint string   `json:"fingerprint"` // "" for a password
	Exposure    Exposure `json:"exposure"`
	Host        string   `json:"host"`
	Sources     []Source `json:"sources"`
	State       State    `json:"state"`
	Login       string   `json:"login"`
	// Scopes is nil for a token type without scopes, and empty for a token with none.
	Scopes        []string          `json:"scopes"`
	ImpliedScopes []string          `json:"implied_scopes,omitempty"`
	Permissions   map[string]string `json:"permissions"` // nil when not known
	// Recorded means that Permissions and ExpiresAt are tokenbroker's record of
	// the grant, since GitHub cannot be asked for them.
	Recorded  bool       `json:"recorded_by_tokenbroker,omitempty"`
	ExpiresAt *time.Time `json:"expires_at"`
	Reach     *Reach     `json:"reach"` // nil unless it is a live token
	Verdict   Verdict    `json:"verdict"`
	Findings  []Finding  `json:"findings"`
	Exception *Exception `json:"exception,omitempty"`
}

// Source is one place that holds a credential.
type Source struct {
	Kind     string   `json:"kind"`
	Where    string   `json:"where"`
	Line     int      `json:"line,omitempty"`
	Detail   string   `json:"detail,omitempty"` // the variable, account or key within Where
	Exposure Exposure `json:"exposure"`
}

// Reach counts the repositories that a token reaches. A count that is not known
// is nil. Unless Complete, every count is a lower bound.
type Reach struct {
	Repos    *int           `json:"repos"`
	Private  *int           `json:"private"`
	Push     *int           `json:"push"`
	Admin    *int           `json:"admin"`
	Owners   map[string]int `json:"owners"`
	Names    []string       `json:"names,omitempty"` // only when asked for
	Complete bool           `json:"complete"`
	Gap      string         `json:"gap,omitempty"`      // why repositories may be missing
	PushGap  string         `json:"push_gap,omitempty"` // why Push alone may be too low
}

// Finding is one reason for a verdict. Fix is shell text that can be pasted:
// commands, and advice as # comments.
type Finding struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"verdict"`
	Message string  `json:"message"`
	Fix     string  `json:"fix"`
}

// Exception is the policy's dated exception for a credential.
type Exception struct {
	Reason  string `json:"reason"`
	Until   string `json:"until"` // the last day on which it holds, YYYY-MM-DD in UTC
	Expired bool   `json:"expired"`
}

// Unchecked is a source that exists but could not be checked.
type Unchecked struct {
	Source   string   `json:"source"`
	Exposure Exposure `json:"exposure"`
	Reason   string   `json:"reason"`
	Verdict  Verdict  `json:"verdict"`
	Fix      string   `json:"fix,omitempty"`
}

// Count returns how many credentials, unchecked sources and findings about the
// machine have verdict v.
func (r *Report) Count(v Verdict) (n int) {
	count := func(got Verdict) {
		if got == v {
			n++
		}
	}
	for _, c := range r.Credentials {
		count(c.Verdict)
	}
	for _, u := range r.Unchecked {
		count(u.Verdict)
	}
	for _, f := range r.Findings {
		count(f.Verdict)
	}
	return n
}
