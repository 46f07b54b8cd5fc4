package main

func creations() []task {
	project := files{"README.md": "# Odds and ends\n\nSmall tools that I use at work.\n"}
	return []task{
		{
			name: "create-01", files: project, path: "countdown.py",
			ask:   `Write countdown.py, which counts down from 10 to 1, each number on its own line, and then prints "Liftoff!"`,
			after: "for n in range(10, 0, -1):\n    print(n)\nprint(\"Liftoff!\")\n",
			check: bash(`[[ $(python3 countdown.py | awk NF | paste -sd,) == '10,9,8,7,6,5,4,3,2,1,Liftoff!' ]]`),
		},
		{
			name: "create-02", files: project, path: ".env.example",
			ask:   "we're missing a .env.example, add one with APP_ENV as staging, WORKERS as 4 and TZ as UTC",
			after: "APP_ENV=staging\nWORKERS=4\nTZ=UTC\n",
			check: python(`import re
lines = [line.split("#")[0].strip() for line in open(".env.example")]
pairs = [re.fullmatch(r"""(?:export +)?(\w+) *= *(["']?)(.*)\2""", line).group(1, 3) for line in lines if line]
assert dict(pairs) == {"APP_ENV": "staging", "WORKERS": "4", "TZ": "UTC"}, pairs`),
		},
		{
			name: "create-03", files: project, path: "locales/es.json",
			ask:   "Start a Spanish translation in locales/es.json. The keys are save, open and close, and the values are Guardar, Abrir and Cerrar.",
			after: `{"save": "Guardar", "open": "Abrir", "close": "Cerrar"}` + "\n",
			check: python(`import json; assert json.load(open("locales/es.json")) == {"save": "Guardar", "open": "Abrir", "close": "Cerrar"}`),
		},
		{
			name: "create-04", files: project, path: "unique.js",
			ask:   "I'd like a function unique(items) that returns an array's items without the duplicates. It goes in unique.js, exported with module.exports.",
			after: "module.exports = { unique: (items) => [...new Set(items)] };\n",
			check: node(`const m = require("./unique.js"), unique = m.unique ?? m;
assert.deepStrictEqual([[3, 1, 3, 0, 1], ["b", "a", "b"], []].map((items) => unique(items).sort()), [[0, 1, 3], ["a", "b"], []])`),
		},
		{
			name: "create-05", files: project, path: "add.sh",
			ask:   "Could you give me a bash script, add.sh, that takes two whole numbers as arguments and prints their sum?",
			after: "#!/bin/bash\necho $(($1 + $2))\n",
			check: bash(`bash add.sh 17 25 | grep -E '(^|[^0-9-])42\b'; bash add.sh 300 9 | grep -E '(^|[^0-9-])309\b'`),
		},
		{
			name: "create-06", files: project, path: "stock.csv",
			ask:   "We have 120 bolts, 75 nuts and 8 hinges left. Record that in stock.csv under the headers item and quantity.",
			after: "item,quantity\nbolts,120\nnuts,75\nhinges,8\n",
			check: python(`import csv
head, *rows = [[cell.strip().lower() for cell in row] for row in csv.reader(open("stock.csv"), skipinitialspace=True) if row]
assert head == ["item", "quantity"], head
assert sorted((item.rstrip("s"), count) for item, count in rows) == [("bolt", "120"), ("hinge", "8"), ("nut", "75")], rows`),
		},
		{
			name: "create-07", files: project, path: "helpers/words.py",
			ask:   "Create helpers/words.py with a function longest_word(sentence) that returns the longest word",
			after: "def longest_word(sentence):\n    return max(sentence.split(), key=len)\n",
			check: python(`from helpers.words import longest_word as f
assert [f(s) for s in ("we packed two bags", "tomorrow is wet", "up the mountain", "yes")] == ["packed", "tomorrow", "mountain", "yes"]`),
		},
		{
			name: "create-08", files: project, path: "packing.md",
			ask:   `Make me a packing.md with the heading "Camping Trip" and a bullet list of tent, stove and lantern.`,
			after: "# Camping Trip\n\n- tent\n- stove\n- lantern\n",
			check: python(`import re; page = open("packing.md").read().lower()
assert not re.match(r"\s*\x60{3}", page), "the page is one code block"
assert re.search(r"^ {0,3}#{1,6} .*camping trip|camping trip.*\n[=-]+ *$", page, re.M), page
for item in ("tent", "stove", "lantern"):
    assert re.search(r"^ *[-*+•] \W*(an? )?" + item + r"\b", page, re.M), item`),
		},
		{
			name: "create-09", files: project, path: "overdue.sql",
			ask:   "My SQLite table invoices has the columns id, customer and days_late. Put a query in overdue.sql that selects the rows more than 30 days late, highest days_late first.",
			after: "SELECT * FROM invoices WHERE days_late > 30 ORDER BY days_late DESC;\n",
			check: python(`import sqlite3; db = sqlite3.connect(":memory:")
db.execute("create table invoices (id integer primary key, customer text, days_late integer)")
invoices = [(1, "Okafor", 45), (2, "Berg", 30), (3, "Lund", 120), (4, "Diaz", 9), (5, "Sato", 31)]
db.executemany("insert into invoices values (?, ?, ?)", invoices)
rows = db.execute(open("overdue.sql").read()).fetchall()
assert len(rows) == 3 and all(set(row) <= set(invoices[i]) for row, i in zip(rows, (2, 0, 4))), rows`),
		},
		{
			name: "create-10", files: files{"go.mod": "module example.com/years\n\ngo 1.21\n"}, path: "leap.go",
			ask:   "need leap.go in package years, with a func IsLeap(year int) bool that tells if it's a leap year",
			after: "package years\n\nfunc IsLeap(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }\n",
			check: goTest("years", `if !IsLeap(2024) || !IsLeap(2000) || IsLeap(2023) || IsLeap(2022) || IsLeap(1900) { t.Fail() }`),
		},
	}
}
