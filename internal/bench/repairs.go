package main

// repairs name no file and no fault. Each has a second module that is not to blame.
func repairs() []task {
	unittest, nodeTest := []string{"python3", "-B", "-m", "unittest"}, []string{"node", "--test"}
	const npmProject = "{\n  \"name\": \"helpers\",\n  \"scripts\": {\"test\": \"node --test\"}\n}\n"
	return []task{
		{
			name: "repair-01", path: "ranges.py", anywhere: true, check: unittest,
			ask: "The tests are failing. Find the bug and fix it.",
			files: files{
				"ranges.py": "def sum_to(n):\n    \"\"\"Add the numbers from 1 to n.\"\"\"\n    return sum(range(1, n))\n\n\ndef evens(n):\n    return list(range(0, n, 2))\n",
				"labels.py": "def plural(word, n):\n    return word if n == 1 else word + \"s\"\n",
				"test_ranges.py": `import unittest

from ranges import evens, sum_to


class RangesTest(unittest.TestCase):
    def test_sum_to(self):
        self.assertEqual(sum_to(4), 10)
        self.assertEqual(sum_to(1), 1)

    def test_evens(self):
        self.assertEqual(evens(5), [0, 2, 4])
`},
			before: "    return sum(range(1, n))\n", after: "    return sum(range(1, n + 1))\n",
		},
		{
			name: "repair-02", path: "src/slug.js", anywhere: true, check: nodeTest,
			ask: "npm test fails, can you fix the code? Don't touch the tests.",
			files: files{
				"package.json": npmProject,
				"src/slug.js":  "function slug(title) {\n  return title.trim().toUpperCase().split(\" \").join(\"-\");\n}\n\nmodule.exports = { slug };\n",
				"src/pad.js":   "exports.pad = (n) => String(n).padStart(2, \"0\");\n",
				"test/slug.test.js": `const test = require("node:test");
const assert = require("node:assert");
const { slug } = require("../src/slug.js");

test("a title becomes a slug", () => {
  assert.strictEqual(slug("Hello Big World"), "hello-big-world");
  assert.strictEqual(slug(" News "), "news");
});
`},
			before: "  return title.trim().toUpperCase().split(\" \").join(\"-\");\n", after: "  return title.trim().toLowerCase().split(\" \").join(\"-\");\n",
		},
		{
			name: "repair-03", path: "limits.go", anywhere: true, check: goTest("limits", ""),
			ask: "go test is red. Make it pass.",
			files: files{
				"go.mod":    "module example.com/limits\n\ngo 1.21\n",
				"abs.go":    "package limits\n\n// Abs drops the sign.\nfunc Abs(n int) int { return max(n, -n) }\n",
				"limits.go": "package limits\n\n// Largest returns the greatest of the numbers.\nfunc Largest(numbers []int) int {\n\tbest := numbers[0]\n\tfor _, n := range numbers {\n\t\tif n < best {\n\t\t\tbest = n\n\t\t}\n\t}\n\treturn best\n}\n",
				"limits_test.go": `package limits

import "testing"

func TestLargest(t *testing.T) {
	if got := Largest([]int{3, 9, 4}); got != 9 {
		t.Errorf("Largest(3, 9, 4) = %d, want 9", got)
	}
	if got := Largest([]int{-2, -7}); got != -2 {
		t.Errorf("Largest(-2, -7) = %d, want -2", got)
	}
}
`},
			before: "\t\tif n < best {\n", after: "\t\tif n > best {\n",
		},
		{
			name: "repair-04", path: "club/members.py", anywhere: true, check: unittest,
			ask: "Run python3 -m unittest and fix whatever is broken.",
			files: files{
				"club/__init__.py":  "",
				"club/fees.py":      "def yearly(monthly):\n    return monthly * 12\n",
				"club/members.py":   "def new_member(name, email):\n    return {\"name\": name, \"email\": email}\n\n\ndef contact(member):\n    return member[\"name\"] + \" <\" + member[\"mail\"] + \">\"\n",
				"tests/__init__.py": "",
				"tests/test_members.py": `import unittest

from club.members import contact, new_member


class MembersTest(unittest.TestCase):
    def test_contact(self):
        self.assertEqual(contact(new_member("Ann", "ann@example.com")), "Ann <ann@example.com>")
        self.assertEqual(contact(new_member("Bo", "bo@example.org")), "Bo <bo@example.org>")
`},
			before: "    return member[\"name\"] + \" <\" + member[\"mail\"] + \">\"\n", after: "    return member[\"name\"] + \" <\" + member[\"email\"] + \">\"\n",
		},
		{
			name: "repair-05", path: "stack.js", anywhere: true, check: nodeTest,
			ask: "One of the tests started failing after my last change and I can't see why. Please sort it out.",
			files: files{
				"package.json": npmProject,
				"pair.js":      "exports.swap = ([a, b]) => [b, a];\n",
				"stack.js": `class Stack {
  constructor() {
    this.items = [];
  }

  push(item) {
    this.items.push(item);
  }

  peek() {
    return this.items[this.items.length];
  }
}

module.exports = { Stack };
`,
				"stack.test.js": `const test = require("node:test");
const assert = require("node:assert");
const { Stack } = require("./stack.js");

test("peek shows the top item and leaves it there", () => {
  const stack = new Stack();
  stack.push("a");
  assert.strictEqual(stack.peek(), "a");
  stack.push("b");
  assert.strictEqual(stack.peek(), "b");
  assert.strictEqual(stack.items.length, 2);
});
`},
			before: "    return this.items[this.items.length];\n", after: "    return this.items[this.items.length - 1];\n",
		},
	}
}
