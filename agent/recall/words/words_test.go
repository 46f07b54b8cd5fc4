package words_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/oa/oa/agent/recall/words"
)

func finds(query, text string) bool {
	terms, stream := words.Terms(query), words.Read(text)
	return len(terms) > 0 && !slices.ContainsFunc(terms, func(t words.Term) bool { return t.Count(stream) == 0 })
}

func TestWhatAQueryFinds(t *testing.T) {
	for text, queries := range map[string][]string{
		"测试数据库的端口是5433":                       {"库", "端口", "数据库", "端口是5433", "5433", "!口端", "!数库"},
		"我们使用Go语言":                            {"用Go", "go语言", "GO"},
		"サーバーを再起動しました":                        {"サーバー", "ｻｰﾊﾞｰ", "再起動", "!サーハー"},
		"데이터베이스를 백업했다":                        {"데이터베이스", "백업"},
		"รีสตาร์ทเซิร์ฟเวอร์แล้ว":             {"เซิร์ฟเวอร์", "!ฐานข้อมูล"},
		"Le café de Zürich, Straße":           {"cafe", "CAFÉ", "cafe\u0301", "zurich", "strasse", "!caf"},
		"Ёлка и ΟΔΟΣ, İstanbul":               {"елка", "οδός", "istanbul"},
		"كَتَبَ שָׁלוֹם किताब":                {"كتب", "שלום", "किताब", "!कताब"},
		"call parseHTTPHeader(max_retries)":   {"parsehttpheader", "HTTP", "httpHeader", "maxRetries", "max_retries", "retry", "parse*", "par*", "!pa*", "!retries_max"},
		"pushed to GitHub 🚀":                  {"github", "🚀", "push", "!🔥"},
		"noted: caching uses planned queries": {"note", "cache", "used", "plan", "query", "!not", "!plane"},
		"connection was refused":              {"refused connection", `"was refused"`, `"refused`, `!"connection refused"`},
		"a AND b OR NOT c:d (x) ^y":           {"AND", "NOT c:d", "(x", "-b", "^y", "!NEAR(a b)"},
	} {
		for _, query := range queries {
			if query, absent := strings.CutPrefix(query, "!"); finds(query, text) == absent {
				t.Errorf("%q finds %q: %t", query, text, absent)
			}
		}
	}
}

func TestATextFindsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("abEDsing1 _.\"*-数据库ーéß🚀\n"))).Draw(t, "text")
		if len(words.Terms(text)) > 0 && !finds(text, text) {
			t.Fatalf("terms %q are not in %q", words.Terms(text), words.Read(text))
		}
	})
}

func TestKeywordsLeaveOutCommonWords(t *testing.T) {
	if got, want := words.Keywords("What is the port of the servers? 端口"), []string{"port", "server", "端口"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
