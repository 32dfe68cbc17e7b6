package api

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

type silentIssuer struct{}

func (silentIssuer) RoundTrip(req *http.Request) (*http.Response, error) {
	<-req.Context().Done()
	return nil, req.Context().Err()
}

func TestASilentIssuerIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		resp, err := IssuerClient(&http.Client{Transport: silentIssuer{}}).Get("https://id.acme.example")
		if err == nil {
			resp.Body.Close()
		}
		if err == nil || time.Since(start) != 10*time.Second {
			t.Errorf("after %s: %v", time.Since(start), err)
		}
	})
}
