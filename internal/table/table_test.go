package table

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Name\tCity\r\nZoë\tA, B\r\n")
	for _, text := range []string{
		"Name,City\nZoë,\"A, B\"", "\uFEFFName,City\r\nZoë,\"A, B\"\r\n,\r\n\r\n", "Name;City\nZo\xeb;A, B\n", "sep=;\nName;City\nZoë;A, B;\n",
		"Name, City\rZoë, \"A, B\"\r", wide,
	} {
		got, err := parse([]byte(text))
		if fmt.Sprintf("%q %v", got, err) != `{["Name" "City"] [["Zoë" "A, B"]]} <nil>` {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestBadTablesNameTheirFault(t *testing.T) {
	for text, want := range map[string]string{
		"": "empty", "a,b\n1,2\n1,2,3\n": "line 3 has 3 cells", "a,b\n1,\"2\n3,4\n": "line 2", "PK\x03\x04\x00\x00": "save the table as CSV",
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
