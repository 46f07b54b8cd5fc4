package guide

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/agent/task"
)

type doubtCues struct{ spelt, dictated, prints, values, counts, function, exports, arguments, readsArguments, pythonRuns *regexp.Regexp }

var doubtsCues = sync.OnceValue(func() doubtCues {
	return doubtCues{
		// Names that only code has: snake_case, a function with its brackets, a pattern, a dotfile.
		spelt: regexp.MustCompile(`(?:^|[\s,:])(?:(\w*_\w+)|(?:function|method) (\w+)\(|(\*\.\w+)|(\.[a-z]\w+))`),
		// Words to be copied, told by their capital. They end at a mark, or at a word that goes on with the order.
		dictated: regexp.MustCompile(`\b(?:prints?|says?|saying|outputs?|titled?|heading|section|text):? ([A-Z][a-z]+(?: [\w']+)*?)` +
			`(?:$|[^\w' ]| (?:and|with|that|which|when|if|then|followed|for|as|in|on|to|having|containing|listing|saying|plus)\b)`),
		prints:   regexp.MustCompile(`(?i)\b(?:prints?|outputs?)\b`),
		function: regexp.MustCompile(`(?i)\b(?:functions?|class|methods?|module|package)\b`),
		// In an order for data, the numbers and the listed names are the data.
		values:         regexp.MustCompile(`(?:[\s=](\d+(?:\.\d+)*)\b|(?:[,:]| and| are) ([A-Z][a-z]+)\b)`),
		counts:         regexp.MustCompile(`\d+ (?:rows|lines|entries|items|keys|columns|records)\b`),
		arguments:      regexp.MustCompile(`(?i)\barguments?\b|\bcommand.line\b`),
		readsArguments: regexp.MustCompile(`argv|argparse|os\.Args|flag\.|\$\{?[1-9@*#]`),
		exports:        regexp.MustCompile(`(?i)\bexport|\bcommonjs\b`),
		pythonRuns:     regexp.MustCompile(`(?m)^(?:[\w.]+\(|(?:if|for|while|with|try)\b|\w+ *= *[\w.]+\()`),
	}
})

// doubts says in what a new file seems to fall short of its order. Each is a guess from the wording, so none refuses the text.
func doubts(file, order, text string) (found []string) {
	if len(order) > maxRepeated {
		// So long an order holds material, of which the file need not repeat anything.
		return nil
	}
	c, lower, names := doubtsCues(), strings.ToLower(text), task.Names(order)
	var lacking []string
	matches := slices.Concat(c.spelt.FindAllStringSubmatch(order, -1), c.dictated.FindAllStringSubmatch(order, -1))
	if slices.Contains([]string{".csv", ".tsv", ".json", ".yaml", ".yml", ".toml", ".ini"}, path.Ext(file)) {
		matches = append(matches, c.values.FindAllStringSubmatch(c.counts.ReplaceAllString(order, ""), -1)...)
	}
	for _, match := range matches {
		literal := strings.Join(match[1:], "")
		namesFile := slices.ContainsFunc(names, func(name string) bool {
			return strings.Contains(name, literal) && (name == file || !isIgnoreFile(file))
		})
		if quoted := fmt.Sprintf("%q", literal); !namesFile && !strings.Contains(lower, strings.ToLower(literal)) && !slices.Contains(lacking, quoted) {
			lacking = append(lacking, quoted)
		}
	}
	if len(lacking) > 0 {
		found = append(found, "lacks "+lacking[0])
		found = append(found, lacking[1:]...)
	}
	if c.exports.MatchString(order) && path.Ext(file) == ".js" && !strings.Contains(text, "export") {
		found = append(found, "exports nothing")
	}
	isScript := slices.Contains([]string{".py", ".js", ".go", ".sh"}, path.Ext(file)) && !c.function.MatchString(order)
	if isScript && c.arguments.MatchString(order) && !c.readsArguments.MatchString(text) {
		found = append(found, "does not read the command line's arguments")
	}
	if isScript && c.prints.MatchString(order) {
		switch extension := path.Ext(file); {
		case extension == ".go" && !strings.Contains(text, "func main("):
			found = append(found, "has no func main")
		case extension == ".py" && !c.pythonRuns.MatchString(text):
			found = append(found, "never calls its function")
		}
	}
	return found
}
