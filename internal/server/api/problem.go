package api

import "net/http"

// Problem is the body of every answer but 200.
type Problem struct {
	Code    Code   `json:"error"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// Code is the kind of a Problem, for programs and for metrics.
type Code string

// The codes.
const (
	BadRequest      Code = "bad_request"
	Unauthenticated Code = "unauthenticated"
	Denied          Code = "denied"
	GitHubRefused   Code = "github_refused"
	NotFound        Code = "not_found"
	BadMethod       Code = "bad_method"
	TooSlow         Code = "too_slow"
	TooLarge        Code = "too_large"
	RateLimited     Code = "rate_limited"
	GitHubLimited   Code = "github_rate_limited"
	GitHubFailed    Code = "github_failed"
	IssuerFailed    Code = "issuer_failed"
	LogFailed       Code = "log_failed"
	Unavailable     Code = "unavailable"
)

// Status is the HTTP status that goes with the code.
func (c Code) Status() int {
	switch c {
	case BadRequest:
		return http.StatusBadRequest
	case Unauthenticated:
		return http.StatusUnauthorized
	case Denied, GitHubRefused:
		return http.StatusForbidden
	case NotFound:
		return http.StatusNotFound
	case BadMethod:
		return http.StatusMethodNotAllowed
	case TooSlow:
		return http.StatusRequestTimeout
	case TooLarge:
		return http.StatusRequestEntityTooLarge
	case RateLimited, GitHubLimited:
		return http.StatusTooManyRequests
	case GitHubFailed:
		return http.StatusBadGateway
	}
	return http.StatusServiceUnavailable
}
