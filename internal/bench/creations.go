package main

func creations() []task {
	project := files{"README.md": "# Odds and ends\n\nSmall tools that I use at work.\n"}
	return []task{
		{
			name: "create-01", files: project, path: "fizzbuzz.py",
			ask:   "Write fizzbuzz.py that prints FizzBuzz for the numbers 1 to 20, one per line.",
			after: "for n in range(1, 21):\n    print(\"Fizz\" * (n % 3 == 0) + \"Buzz\" * (n % 5 == 0) or n)\n",
			check: bash(`[[ $(python3 fizzbuzz.py | xargs) == "1 2 Fizz 4 Buzz Fizz 7 8 Fizz Buzz 11 Fizz 13 14 FizzBuzz 16 17 Fizz 19 Buzz" ]]`),
		},
		{
			name: "create-02", files: project, path: ".gitignore",
			ask:   "add a .gitignore that ignores node_modules, the dist folder and all .log files",
			after: "node_modules/\ndist/\n*.log\n",
			check: bash(`ignored() { git -c core.excludesFile= check-ignore -q "$1"; }
for path in node_modules/a/b.js dist/app.js debug.log src/x.log; do ignored $path; done; ! ignored src/app.js`),
		},
		{
			name: "create-03", files: project, path: "config/server.json",
			ask:   "I need a config/server.json with host set to localhost, port 8443 and debug false.",
			after: `{"host": "localhost", "port": 8443, "debug": false}` + "\n",
			check: python(`import json; assert json.load(open("config/server.json")) == {"host": "localhost", "port": 8443, "debug": False}`),
		},
		{
			name: "create-04", files: project, path: "clamp.js",
			ask:   "Create clamp.js, a CommonJS module that exports a function clamp(value, min, max).",
			after: "exports.clamp = (value, min, max) => Math.min(Math.max(value, min), max);\n",
			check: node(`const m = require("./clamp.js"), clamp = m.clamp ?? m;
assert.deepEqual([clamp(5, 0, 3), clamp(-2, 0, 3), clamp(2, 0, 3)], [3, 0, 2])`),
		},
		{
			name: "create-05", files: project, path: "greet.sh",
			ask:   `Can you make a bash script called greet.sh that prints "Hello, " followed by its first argument?`,
			after: "#!/bin/bash\necho \"Hello, $1\"\n",
			check: bash(`[[ $(bash greet.sh Ada) =~ ^Hello,\ Ada.?$ && $(bash greet.sh Linus) =~ ^Hello,\ Linus.?$ ]]`),
		},
		{
			name: "create-06", files: project, path: "people.csv",
			ask:   "Save this as people.csv with the columns name and age: Maya is 34, Tom is 28, Ines is 51.",
			after: "name,age\nMaya,34\nTom,28\nInes,51\n",
			check: python(`import csv
rows = [[cell.strip().lower() for cell in row] for row in csv.reader(open("people.csv")) if row]
assert rows == [["name", "age"], ["maya", "34"], ["tom", "28"], ["ines", "51"]], rows`),
		},
		{
			name: "create-07", files: project, path: "utils/temperature.py",
			ask:   "Put a function celsius_to_fahrenheit(c) in a new file utils/temperature.py",
			after: "def celsius_to_fahrenheit(c):\n    return c * 9 / 5 + 32\n",
			check: python(`from utils.temperature import celsius_to_fahrenheit as f; assert [round(f(c), 1) for c in (0, 100, 37)] == [32, 212, 98.6]`),
		},
		{
			name: "create-08", files: project, path: "index.html",
			ask:   `Make a simple index.html with the page title "Bake Sale" and an h1 that says "Saturday at noon".`,
			after: "<!doctype html>\n<title>Bake Sale</title>\n<h1>Saturday at noon</h1>\n",
			check: python(`import re; page = open("index.html").read().strip()
assert page[0] == "<" and page[-1] == ">"
assert re.search(r"<title>\s*Bake Sale\s*</title>", page) and re.search(r"<h1[^>]*>\s*Saturday at noon\.?\s*</h1>", page)`),
		},
		{
			name: "create-09", files: project, path: "schema.sql",
			ask:   "Write schema.sql for SQLite: a books table with an integer primary key id, a title that can't be null, and a year.",
			after: "CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT NOT NULL, year INTEGER);\n",
			check: python(`import sqlite3; db = sqlite3.connect(":memory:"); db.executescript(open("schema.sql").read())
columns = {row[1]: row for row in db.execute("pragma table_info(books)")}
assert set(columns) == {"id", "title", "year"} and columns["id"][5] and columns["title"][3], columns`),
		},
		{
			name: "create-10", files: files{"go.mod": "module example.com/sum\n\ngo 1.21\n"}, path: "main.go",
			ask:   "new Go program in main.go: print the sum of the numbers from 1 to 100",
			after: "package main\n\nimport \"fmt\"\n\nfunc main() { fmt.Println(100 * 101 / 2) }\n",
			check: bash(`GOWORK=off GOFLAGS= GOPROXY=off go run main.go | grep -w 5050`),
		},
	}
}
