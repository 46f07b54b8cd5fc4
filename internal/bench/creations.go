package main

func creations() []task {
	project := files{"README.md": "# Odds and ends\n\nSmall tools that I use at work.\n"}
	return []task{
		{
			name: "create-01", files: project, path: "tiles.py",
			ask:   "Could you write tiles.py? Running it should print the squares of the numbers 1 through 9, each on its own line with no other text.",
			after: "for n in range(1, 10):\n    print(n * n)\n",
			check: bash(`[[ $(python3 tiles.py | awk 'NF {print $1 $2}' | xargs) == "1 4 9 16 25 36 49 64 81" ]]`),
		},
		{
			name: "create-02", files: project, path: "kiln.env",
			ask:   "need a kiln.env that sets KILN_TEMP to 1220, KILN_UNIT to celsius and HOLD_MINUTES to 15",
			after: "KILN_TEMP=1220\nKILN_UNIT=celsius\nHOLD_MINUTES=15\n",
			check: python(`import re
lines = [line.split("#")[0].strip() for line in open("kiln.env")]
pairs = [re.fullmatch(r"(?:export +)?(\w+) *= *([\"']?)(\w+)\2", line) for line in lines if line]
assert all(pairs), lines
assert {p[1]: p[3].lower() for p in pairs} == {"KILN_TEMP": "1220", "KILN_UNIT": "celsius", "HOLD_MINUTES": "15"}, lines`),
		},
		{
			name: "create-03", files: project, path: "menus/soup.json",
			ask:   `We're adding a dish. Put a JSON object in menus/soup.json whose title is "Leek Broth", whose calories is 180 and whose vegan is false.`,
			after: `{"title": "Leek Broth", "calories": 180, "vegan": false}` + "\n",
			check: python(`import json; assert json.load(open("menus/soup.json")) == {"title": "Leek Broth", "calories": 180, "vegan": False}`),
		},
		{
			name: "create-04", files: project, path: "longest.js",
			ask:   "Create longest.js, a CommonJS module exporting longestWord(words). It gets a non-empty array of strings and gives back the longest one.",
			after: "exports.longestWord = (words) => words.reduce((a, b) => (b.length > a.length ? b : a));\n",
			check: node(`const m = require("./longest.js"), longestWord = m.longestWord ?? m;
const lists = [["yew", "chestnut", "willow"], ["marigold", "rose"], ["ox", "pig", "donkey"], ["fern"]];
assert.deepStrictEqual(lists.map((words) => longestWord(words)), ["chestnut", "marigold", "donkey", "fern"])`),
		},
		{
			name: "create-05", files: project, path: "area.sh",
			ask:   "I keep working out floor sizes by hand. Give me area.sh, a bash script that multiplies the two whole numbers passed as arguments and prints the result.",
			after: "#!/bin/bash\necho $(($1 * $2))\n",
			check: bash(`bash area.sh 6 13 | grep -w 78; bash area.sh 21 5 | grep -w 105`),
		},
		{
			name: "create-06", files: project, path: "bulbs.csv",
			ask:   "Start bulbs.csv with the header flower,count and a row for each thing I planted: 40 tulip, 25 crocus and 12 iris.",
			after: "flower,count\ntulip,40\ncrocus,25\niris,12\n",
			check: python(`import csv
head, *rows = [[cell.strip().lower() for cell in row] for row in csv.reader(open("bulbs.csv"), skipinitialspace=True) if row]
assert head == ["flower", "count"], head
singular = {"tulips": "tulip", "crocuses": "crocus", "irises": "iris"}
assert sorted((singular.get(flower, flower), count) for flower, count in rows) == [("crocus", "25"), ("iris", "12"), ("tulip", "40")], rows`),
		},
		{
			name: "create-07", files: project, path: "timesheet/duration.py",
			ask:   "A Python function to_seconds(hours, minutes) that returns the total number of seconds would be handy. It belongs in a new file, timesheet/duration.py",
			after: "def to_seconds(hours, minutes):\n    return hours * 3600 + minutes * 60\n",
			check: python(`from timesheet.duration import to_seconds as f
seconds = [f(*args) for args in ((1, 0), (0, 45), (2, 30), (7, 1))]
assert seconds == [3600, 2700, 9000, 25260], seconds`),
		},
		{
			name: "create-08", files: project, path: "camping.md",
			ask:   `Make me a packing list in camping.md, titled "Lake Weekend", with bullet points for tent, stove and lantern.`,
			after: "# Lake Weekend\n\n- Tent\n- Stove\n- Lantern\n",
			check: python(`import re; page = open("camping.md").read().lower()
assert not re.match(r"\s*\x60{3}", page), "the page is one code block"
assert "lake weekend" in page, page
bullets = re.findall(r"^[ \t]*[-*+\u2022] +(.*)", page, re.M)
assert len(bullets) >= 3 and all(any(item in bullet for bullet in bullets) for item in ("tent", "stove", "lantern")), bullets`),
		},
		{
			name: "create-09", files: project, path: "overdue.sql",
			ask:   "Our SQLite database has loans(title, days_out). Save a query as overdue.sql that lists the titles that have been out more than 21 days, longest out first.",
			after: "SELECT title FROM loans WHERE days_out > 21 ORDER BY days_out DESC;\n",
			check: python(`import sqlite3; db = sqlite3.connect(":memory:")
db.execute("create table loans (title text, days_out integer)")
db.executemany("insert into loans values (?, ?)", [("Emma", 22), ("Dune", 21), ("Kim", 60), ("Ulysses", 3), ("Beloved", 35)])
rows = db.execute(open("overdue.sql").read()).fetchall()
assert [cell for row in rows for cell in row if isinstance(cell, str)] == ["Kim", "Beloved", "Emma"], rows`),
		},
		{
			name: "create-10", files: files{"go.mod": "module example.com/ledger\n\ngo 1.21\n"}, path: "debits.go",
			ask:   "For package ledger, add debits.go with func CountDebits(amounts []int) int, returning how many of the amounts are below zero.",
			after: "package ledger\n\nfunc CountDebits(amounts []int) (n int) {\n\tfor _, amount := range amounts {\n\t\tif amount < 0 {\n\t\t\tn++\n\t\t}\n\t}\n\treturn n\n}\n",
			check: goTest("ledger", `if CountDebits([]int{5, -3, 0, -8, 2, 9}) != 2 || CountDebits([]int{-7}) != 1 || CountDebits([]int{0, 4}) != 0 || CountDebits(nil) != 0 { t.Fail() }`),
		},
	}
}
