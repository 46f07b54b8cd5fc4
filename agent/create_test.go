package agent_test

import (
	"testing"

	ms "github.com/oa/oa/internal/testkit/modelserver"
)

func TestNewDataFilesKeepToTheirFormat(t *testing.T) {
	for _, c := range []struct {
		task, file, want string
		replies          []ms.Step
	}{
		{"Create stock.csv with item and price", "stock.csv", "item,price\n\"nuts, salted\",1.50\n",
			[]ms.Step{ms.Say(`{"header":["item","price"],"rows":[["item","price"],["nuts, salted",1.50]]}`)}},
		{"Create stock.tsv with item and price", "stock.tsv", "item\tprice\nnuts\t2\n",
			[]ms.Step{ms.Say(`{"header":["item","price"],"rows":[["nuts"]]}`), block("item\tprice\nnuts\t2\n")}},
		{"Create app.toml with the host example", "app.toml", "host = \"example\"\n",
			[]ms.Step{block("host: example\n"), ms.Say(`{"content":"host = \"example\""}`)}},
		{"Create .gitignore for .cache, .env files and .bak files", ".gitignore", ".cache\n.env\n*.bak\n",
			[]ms.Step{ms.Say(`{"content":".cache\n.env\n.bak"}`)}},
	} {
		w := weakWorld(t, c.replies...)
		if w.run(c.task); w.read(c.file) != c.want {
			t.Errorf("%s holds %q, want %q", c.file, w.read(c.file), c.want)
		}
	}
}
