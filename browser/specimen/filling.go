package specimen

import (
	"fmt"
	"regexp"
	"strings"
	"text/template"
)

// functions are what the pages' templates fill themselves with.
func (s *Server) functions() template.FuncMap {
	notWord := regexp.MustCompile(`[^\pL\d]+`)
	return template.FuncMap{
		"site":    func() string { return s.URL },
		"partner": func() string { return s.partnerURL },
		"visit": func() int {
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.visit
		},
		"slug": func(name string) string { return notWord.ReplaceAllString(strings.ToLower(name), "-") },
		"list": func(items string) []string { return strings.Split(items, "|") },
		"rows": func(table string) (rows [][]string) {
			for row := range strings.SplitSeq(table, "|") {
				rows = append(rows, strings.Split(row, ";"))
			}
			return rows
		},
		"count": func(last int) (numbers []int) {
			for i := range last {
				numbers = append(numbers, i+1)
			}
			return numbers
		},
		"products": products,
	}
}

type product struct {
	Name, Brand, SKU, Price string
	Stars, Reviews          int
}

// products returns a run of the catalogue. Its 437 names differ, and each shares a word with many others.
func products(first, count int) []product {
	ranges := strings.Fields("Alpine Boulder Cairn Delta Ember Fjord Glacier Harrier Isle Juniper Kestrel Lichen Moraine Nomad Osprey Pennine Quartz Rowan Scree")
	kinds := strings.Split("tent,stove,rucksack,head torch,sleeping bag,flask,jacket,gaiters,compass,mat,lantern,hammock,kettle,tarp,poles,gloves,dry bag,stool,rope,helmet,map case,cool box,towel", ",")
	brands := []string{"Northway", "Tarn & Co", "Hollin", "Brackwater", "Skye Works"}
	run := make([]product, count)
	for i := range run {
		n := first + i
		run[i] = product{
			Name: ranges[n%len(ranges)] + " " + kinds[n%len(kinds)], Brand: brands[n%len(brands)],
			SKU: fmt.Sprint("FG", 40100+n), Price: fmt.Sprintf("%d.99", 9+n*53%190), Stars: 3 + n%3, Reviews: 4 + n*29%310,
		}
	}
	return run
}
