package main

import (
	"errors"
	"net/http"

	"github.com/credcheck/credcheck/broker"
	"github.com/credcheck/credcheck/internal/brokerconfig"
	"github.com/credcheck/credcheck/internal/cli"
)

func remoteIssuer(*cli.Process, brokerconfig.Config, *http.Client) (broker.Issuer, error) {
	return nil, errors.New("this build cannot use a server")
}
