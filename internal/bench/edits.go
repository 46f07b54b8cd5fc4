package main

import (
	_ "embed"
	"fmt"
	"strings"
)

//nolint:misspell // One task is to correct a typo.
func shortEdits() []task {
	return []task{
		{
			name: "edit-01", path: "stats.py",
			ask: "mean() in stats.py gives the wrong result, it divides by one too many. Please fix it.",
			files: files{"stats.py": `"""Small statistics helpers."""


def mean(values):
    return sum(values) / (len(values) + 1)


def spread(values):
    return max(values) - min(values)


def count_above(values, limit):
    return len([v for v in values if v > limit])
`},
			before: "    return sum(values) / (len(values) + 1)\n", after: "    return sum(values) / len(values)\n",
			check: python(`from stats import mean; assert (mean([2, 4, 9]), mean([5])) == (5, 5)`),
		},
		{
			name: "edit-02", path: "package.json",
			ask: "Bump the version in package.json to 2.4.0",
			files: files{"package.json": `{
  "name": "invoice-mailer",
  "version": "2.3.1",
  "private": true,
  "main": "src/index.js",
  "scripts": {
    "start": "node src/index.js",
    "test": "node --test"
  },
  "dependencies": {
    "dayjs": "^1.11.10",
    "nodemailer": "^6.9.7"
  }
}
`},
			before: "  \"version\": \"2.3.1\",\n", after: "  \"version\": \"2.4.0\",\n",
			check: node(`assert.equal(require("./package.json").version, "2.4.0")`),
		},
		{
			name: "edit-03", path: "src/users.js",
			ask: "In src/users.js, isAdult should also be true for someone who is exactly 18.",
			files: files{"README.md": "# Accounts\n", "src/users.js": `function fullName(user) {
  return user.first + " " + user.last;
}

function isAdult(user) {
  return user.age > 18;
}

function isActive(user) {
  return user.logins > 0;
}

module.exports = { fullName, isAdult, isActive };
`},
			before: "  return user.age > 18;\n", after: "  return user.age >= 18;\n",
			check: node(`assert.deepEqual([17, 18, 40].map((age) => require("./src/users.js").isAdult({ age })), [false, true, true])`),
		},
		{
			name: "edit-04", path: "geometry.py",
			ask: "add a function perimeter(width, height) for rectangles to geometry.py",
			files: files{"geometry.py": `import math


def area(width, height):
    return width * height


def diagonal(width, height):
    return math.hypot(width, height)
`},
			after: "\n\ndef perimeter(width, height):\n    return 2 * (width + height)\n",
			check: python(`from geometry import *; assert (perimeter(3, 4), perimeter(1, 1), area(3, 4), diagonal(3, 4)) == (14, 4, 12, 5)`),
		},
		{
			name: "edit-05", path: "docs/install.md",
			ask: `There's a typo in docs/install.md: "enviroment". Can you correct it?`,
			files: files{"README.md": "# Ledger\n", "docs/install.md": "# Installing\n\nYou need Python 3.10 or later.\n\n" +
				"## Steps\n\nFirst create a virtual enviroment and activate it:\n\n```sh\npython3 -m venv .venv\n. .venv/bin/activate\n```\n\n" +
				"Then install the package with `pip install .` and run `ledger --help`.\n"},
			before: "First create a virtual enviroment and activate it:\n", after: "First create a virtual environment and activate it:\n",
			check: bash(`grep -qx 'First create a virtual environment and activate it:' docs/install.md && ! grep -q enviroment docs/install.md`),
		},
		{
			name: "edit-06", path: "backup.sh",
			ask: "backup.sh keeps old backups for 7 days. Make that 30.",
			files: files{"backup.sh": `#!/bin/sh
set -eu

SOURCE=data
TARGET=backups
KEEP_DAYS=7

mkdir -p "$TARGET"
tar -czf "$TARGET/data-$(date +%F).tar.gz" "$SOURCE"
find "$TARGET" -name '*.tar.gz' -mtime +"$KEEP_DAYS" -delete
echo "Backup finished."
`},
			before: "KEEP_DAYS=7\n", after: "KEEP_DAYS=30\n",
			check: bash(`eval "$(grep '^KEEP_DAYS=' backup.sh)"; [[ $KEEP_DAYS == 30 ]]`),
		},
	}
}

var (
	//go:embed testdata/inventory.py
	inventorySource string
	//go:embed testdata/cart.js
	cartSource string
	//go:embed testdata/tracker.go.txt
	trackerSource string
)

func longEdits() []task {
	const search = "[search]\nhost = search.internal\nport = 8070\nworkers = 2\ntimeout = 30\n"
	return []task{
		{
			name: "long-01", path: "inventory.py", files: files{"inventory.py": inventorySource},
			ask:    "total_value in inventory.py adds the price and the quantity instead of multiplying them. Fix that.",
			before: "        total = 0\n        for item in self.items.values():\n            total += item.price + item.quantity\n        return total\n",
			after:  "        return sum(item.price * item.quantity for item in self.items.values())\n",
			check: python(`from inventory import *; store = Inventory(); store.add(Item("A", "a", 3, 4)); store.add(Item("B", "b", 10, 5))
assert store.total_value() == 62`),
		},
		{
			name: "long-02", path: "lib/cart.js", files: files{"lib/cart.js": cartSource},
			ask:    "Express shipping now costs 1499 cents instead of 1299, update lib/cart.js",
			before: "    return 1299;\n", after: "    return 1499;\n",
			check: node(`const c = require("./lib/cart.js"), cart = c.createCart();
c.addLine(cart, { id: 1, name: "Mug", price: 900, grams: 300 }, 1); c.setShipping(cart, "express"); assert.equal(c.shippingCost(cart), 1499)`),
		},
		{
			name: "long-03", path: "services.ini", files: files{"services.ini": servicesConfig()},
			ask:    "In services.ini, raise the timeout of the search service to 90. Leave the other services alone.",
			before: search, after: strings.Replace(search, "timeout = 30", "timeout = 90", 1),
			check: python(`import configparser; config = configparser.ConfigParser(); config.read("services.ini")
assert [config["search"][key] for key in ("host", "port", "workers", "timeout")] == ["search.internal", "8070", "2", "90"]`),
		},
		{
			name: "long-04", path: "tracker.go", files: files{"go.mod": "module example.com/tracker\n\ngo 1.21\n", "tracker.go": trackerSource},
			ask:    "Reopen in tracker.go leaves the ticket closed. It should set the status to Open.",
			before: "\tticket.Status = Closed\n\tticket.Reopened++\n", after: "\tticket.Status = Open\n\tticket.Reopened++\n",
			check: goTest("tracker", `b := NewBoard(); ticket, _ := b.Add("Leak", 1); b.Close(ticket.ID)
if err := b.Reopen(ticket.ID); err != nil || ticket.Status != Open || ticket.Reopened != 1 { t.Fatal(err, ticket) }`),
		},
	}
}

// servicesConfig has the same keys in every section, as such files do.
func servicesConfig() string {
	var config strings.Builder
	config.WriteString("; One section for each service behind the gateway.\n; Timeouts are in seconds.\n")
	for i, name := range strings.Fields(`accounts audit billing catalog checkout coupons email exports feeds fraud images imports
		invoices orders search payments pricing ratings refunds reports sessions shipping`) {
		fmt.Fprintf(&config, "\n[%s]\nhost = %[1]s.internal\nport = %d\nworkers = %d\ntimeout = %d\nretries = %d\nlog_level = %s\nhealth_path = /healthz\n",
			name, 8000+5*i, []int{2, 4}[i%2], []int{10, 30, 30, 60}[i%4], 1+i%3, []string{"info", "info", "warning"}[i%3])
	}
	return config.String()
}
