package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/credcheck/credcheck/internal/fleet"
)

// FleetJSON writes the summary as indented JSON. Its two long lists go out an item
// at a time, since encoding/json would hold several copies of the whole text.
func FleetJSON(w io.Writer, s *fleet.Summary) error {
	head, err := indentJSON("", struct {
		*fleet.Summary
		Inventory *struct{} `json:"inventory,omitempty"` // these hide the summary's own
		Findings  *struct{} `json:"findings,omitempty"`
	}{Summary: s})
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%s", bytes.TrimSuffix(head, []byte("\n}")))
	if err := jsonList(w, "inventory", s.Inventory); err != nil {
		return err
	}
	if err := jsonList(w, "findings", s.Findings); err != nil {
		return err
	}
	_, err = fmt.Fprint(w, "\n}\n")
	return err
}

func jsonList[T any](w io.Writer, name string, items []T) error {
	fmt.Fprintf(w, ",\n  %q: [", name)
	comma, end := "", "]"
	for _, item := range items {
		text, err := indentJSON("    ", item)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%s\n    %s", comma, text)
		comma, end = ",", "\n  ]"
	}
	_, err := fmt.Fprint(w, end)
	return err
}

func indentJSON[T any](margin string, v T) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetIndent(margin, "  ")
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSpace(b.Bytes()), err
}
