package api

import (
	"errors"
	"net/http"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxIssuerAnswer = 1 << 20
	issuerTimeout   = 10 * time.Second
)

// IssuerClient returns base as it should speak to one OpenID Connect issuer:
// over HTTPS only, wherever its discovery document points; reading a bounded
// answer; and at most twice a second, since any forged token asks for its keys.
func IssuerClient(base *http.Client) *http.Client {
	c := *base
	c.Timeout = issuerTimeout
	c.Transport = issuerTransport{base.Transport, rate.NewLimiter(2, 4)}
	return &c
}

type issuerTransport struct {
	next http.RoundTripper
	pace *rate.Limiter
}

func (t issuerTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != "https" {
		return nil, errors.New("plain HTTP is refused")
	}
	if err := t.pace.Wait(req.Context()); err != nil {
		return nil, err
	}
	resp, err := t.next.RoundTrip(req)
	if err == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxIssuerAnswer)
	}
	return resp, err
}
