package telegramtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"unicode/utf8"
)

// Params are a request's parameters, whether they came as JSON, in a form or in the URL.
type Params map[string]Param

// A Param is one parameter.
type Param struct {
	// Raw is JSON, or a form's text when InForm is set.
	Raw    string
	InForm bool
	Upload *File
}

// String returns a parameter's text, or "".
func (p Params) String(name string) string {
	text := p[name].Raw
	if !p[name].InForm {
		// What is not a JSON string stands for itself.
		_ = json.Unmarshal([]byte(text), &text)
	}
	return text
}

// Int returns a parameter's number, or 0.
func (p Params) Int(name string) int64 {
	n, _ := strconv.ParseInt(p.String(name), 10, 64)
	return n
}

// Bool reports whether a parameter is true.
func (p Params) Bool(name string) bool { return p.String(name) == "true" }

// Has reports whether a parameter was sent.
func (p Params) Has(name string) bool {
	_, sent := p[name]
	return sent
}

// Decode reads a parameter that is an object or a list. One that was not sent leaves into as it is.
func (p Params) Decode(name string, into any) error {
	if !p.Has(name) {
		return nil
	}
	if err := json.Unmarshal([]byte(p.String(name)), into); err != nil {
		return fmt.Errorf("can't parse %s: %w", name, err)
	}
	return nil
}

// errLeft means that the client went away before its request was whole.
var errLeft = errors.New("the request was cut short")

func readParams(r *http.Request) (Params, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, errLeft
	}
	params := Params{}
	if err := params.addForm(r.URL.RawQuery); err != nil || len(body) == 0 {
		return params, err
	}
	switch kind, options, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind {
	case "application/json":
		return params, params.addJSON(body)
	case "application/x-www-form-urlencoded":
		return params, params.addForm(string(body))
	case "multipart/form-data":
		return params, params.addParts(multipart.NewReader(bytes.NewReader(body), options["boundary"]))
	default:
		return params, fmt.Errorf("unsupported content type %q", kind)
	}
}

func (p Params) addJSON(body []byte) error {
	if !utf8.Valid(body) {
		return errors.New("strings must be encoded in UTF-8")
	}
	var members map[string]json.RawMessage
	err := json.Unmarshal(body, &members)
	for name, value := range members {
		p[name] = Param{Raw: string(value)}
	}
	return err
}

func (p Params) addForm(encoded string) error {
	values, err := url.ParseQuery(encoded)
	for name := range values {
		p[name] = Param{Raw: values.Get(name), InForm: true}
	}
	return err
}

func (p Params) addParts(parts *multipart.Reader) error {
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		// Part.FileName would hide a path that the client let slip.
		_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		if name, isFile := disposition["filename"]; isFile {
			p[part.FormName()] = Param{Upload: &File{Kind: part.FormName(), Name: name, MIME: part.Header.Get("Content-Type"), Data: data}}
		} else {
			p[part.FormName()] = Param{Raw: string(data), InForm: true}
		}
	}
}
