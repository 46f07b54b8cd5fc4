package config

import (
	"strings"
	"testing"
)

func TestAFileIsReadAsItWasMeantOrRefusedWithTheCause(t *testing.T) {
	schema := NewSchema(String("name", "", ""), Int("count", 0, 0, ""))
	for _, saved := range []string{
		`{"name": "Jürgen", "count": 8.0}`,
		"{\"name\": \"J\xfcrgen\", \"count\": 8}",
		"// mine\r{\"name\": \"Jürgen\",\r\"count\": 8}\r",
		"{\n\u00a0\u00a0“name”: “Jürgen”, “count”: 8}",
	} {
		values, err := schema.parse("config.json", []byte(saved), FromHome)
		if err != nil || values["name"].value != "Jürgen" || values["count"].value != 8 {
			t.Errorf("%q: %v, %v", saved, values, err)
		}
	}
	for saved, want := range map[string]string{
		"{\n" + `"name": "C:\temp\new"}`: "config.json:2: a backslash in a path must be doubled",
		`{"name": ".\bin"}`:              "must be doubled",
		`{"count": 16.000}`:              "whole number",
	} {
		if _, err := schema.parse("config.json", []byte(saved), FromHome); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", saved, err)
		}
	}
}
