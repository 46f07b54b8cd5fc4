package main

func creations() []task {
	project := files{"README.md": "# Odds and ends\n\nSmall tools that I use at work.\n"}
	return []task{
		{
			name: "create-01", files: project, path: "sevens.py",
			ask:   "My kid is learning times tables. Can you make sevens.py print the multiples of 7 from 7 up to and including 84, just the numbers, one per line?",
			after: "for n in range(7, 85, 7):\n    print(n)\n",
			check: bash(`[[ $(python3 sevens.py | awk 'NF {$1 = $1; print}') == "$(seq 7 7 84)" ]]`),
		},
		{
			name: "create-02", files: project, path: "scanner.ini",
			ask:   "set up scanner.ini with a [scan] section where dpi is 300, mode is gray and format is pdf",
			after: "[scan]\ndpi = 300\nmode = gray\nformat = pdf\n",
			check: python(`import configparser; ini = configparser.ConfigParser(inline_comment_prefixes=("#", ";")); ini.read("scanner.ini")
scan = {key: value.strip("\"'").lower() for key, value in ini["scan"].items()}
assert scan == {"dpi": "300", "mode": "gray", "format": "pdf"}, scan`),
		},
		{
			name: "create-03", files: project, path: "data/room.json",
			ask:   `The booking page reads data/room.json, which doesn't exist yet. It should be an object with name "Harbour", seats 14 and projector true.`,
			after: `{"name": "Harbour", "seats": 14, "projector": true}` + "\n",
			check: python(`import json; assert json.load(open("data/room.json")) == {"name": "Harbour", "seats": 14, "projector": True}`),
		},
		{
			name: "create-04", files: project, path: "vowels.js",
			ask:   "In a new file vowels.js, write countVowels(text), which returns how many of the letters a, e, i, o and u a lowercase string has. Export it with module.exports.",
			after: "module.exports = { countVowels: (text) => text.replace(/[^aeiou]/g, \"\").length };\n",
			check: node(`const m = require("./vowels.js"), countVowels = m.countVowels ?? m;
assert.deepStrictEqual(["banana", "our quiet road", "rhythm", ""].map((text) => countVowels(text)), [3, 7, 0, 0])`),
		},
		{
			name: "create-05", files: project, path: "shout.sh",
			ask:   "I want a little bash script called shout.sh that prints its first argument in upper case.",
			after: "#!/bin/bash\necho \"$1\" | tr '[:lower:]' '[:upper:]'\n",
			check: bash(`bash shout.sh lunch | grep -w LUNCH; bash shout.sh 'Mind the gap' | grep -w 'MIND THE GAP'`),
		},
		{
			name: "create-06", files: project, path: "extensions.csv",
			ask:   "Priya is on extension 214, Tomas on 230 and Wen on 187. Please save these as extensions.csv, with the columns name and extension.",
			after: "name,extension\nPriya,214\nTomas,230\nWen,187\n",
			check: python(`import csv
head, *rows = [[cell.strip().lower() for cell in row] for row in csv.reader(open("extensions.csv"), skipinitialspace=True) if row]
assert head == ["name", "extension"], head
assert sorted(rows) == [["priya", "214"], ["tomas", "230"], ["wen", "187"]], rows`),
		},
		{
			name: "create-07", files: project, path: "shop/pricing.py",
			ask:   "Add shop/pricing.py containing discounted(price, percent), a function that returns the price with that percentage taken off (so 20 means 20%)",
			after: "def discounted(price, percent):\n    return price * (100 - percent) / 100\n",
			check: python(`from shop.pricing import discounted as f
prices = [round(float(f(*args)), 2) for args in ((50, 20), (80, 25), (25, 10), (300, 5))]
assert prices == [40, 60, 22.5, 285], prices`),
		},
		{
			name: "create-08", files: project, path: "closing.md",
			ask:   `Jot down closing.md for the staff: a heading "Closing Up", then the numbered steps empty the till, set the alarm, lock the door.`,
			after: "# Closing Up\n\n1. Empty the till\n2. Set the alarm\n3. Lock the door\n",
			check: python(`import re; page = open("closing.md").read().lower()
assert not re.match(r"\s*\x60{3}", page), "the page is one code block"
assert re.search(r"^ {0,3}#{1,6} .*closing up|closing up.*\n[=-]+ *$", page, re.M), page
steps = "\n".join(re.findall(r"^[ #*-]*(?:step )?\d+[.):](.*)", page, re.M))
assert re.search(r"empty.*till.*\n(.*\n)*.*set.*alarm.*\n(.*\n)*.*lock.*door", steps), steps`),
		},
		{
			name: "create-09", files: project, path: "rainfall.sql",
			ask:   "Given a SQLite table readings(town, mm), write rainfall.sql: one query that returns each town and its total mm.",
			after: "SELECT town, SUM(mm) FROM readings GROUP BY town;\n",
			check: python(`import sqlite3; db = sqlite3.connect(":memory:")
db.execute("create table readings (town text, mm integer)")
db.executemany("insert into readings values (?, ?)", [("Leeds", 4), ("Cork", 11), ("Leeds", 9), ("Oban", 30), ("Cork", 11), ("Leeds", 2)])
rows = db.execute(open("rainfall.sql").read()).fetchall()
assert len(rows) == 3 and set(map(frozenset, rows)) == set(map(frozenset, [("Leeds", 15), ("Cork", 22), ("Oban", 30)])), rows`),
		},
		{
			name: "create-10", files: files{"go.mod": "module example.com/dial\n\ngo 1.21\n"}, path: "clamp.go",
			ask:   "clamp.go please, package dial: func Clamp(n, low, high int) int should return n limited to the range low to high",
			after: "package dial\n\nfunc Clamp(n, low, high int) int { return min(max(n, low), high) }\n",
			check: goTest("dial", `if Clamp(5, 2, 9) != 5 || Clamp(-4, 2, 9) != 2 || Clamp(12, 2, 9) != 9 || Clamp(9, 2, 9) != 9 || Clamp(0, -8, -3) != -3 { t.Fail() }`),
		},
	}
}
