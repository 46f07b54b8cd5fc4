package main

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// tableMemoryTarget is for the whole daemon, with the pages of its program. A workbook has none, as its distinct texts are held.
const tableMemoryTarget = 100

// A sale is one row of the tables that are measured.
type sale struct {
	number, cents, day int
	customer, town     string
}

func (s sale) amount() string { return fmt.Sprintf("%d.%02d", s.cents/100, s.cents%100) }
func (s sale) date() string {
	return time.Date(2024, 1, 1+s.day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// eachSale gives the same rows every time, each with a customer of its own, and returns the sum of their amounts.
func eachSale(count int, visit func(sale)) (sum float64) {
	random, cents := rand.New(rand.NewPCG(1, 2)), 0
	towns := []string{"Zürich", "Oslo", "Rome", "Lyon", "Porto"}
	for i := range count {
		s := sale{i + 1, random.IntN(100_000), random.IntN(366), fmt.Sprintf("Customer %x", random.Uint64()), towns[random.IntN(len(towns))]}
		cents += s.cents
		visit(s)
	}
	return float64(cents) / 100
}

// tables has a new daemon summarise each file, so that its peak of memory is that file's.
func (b *bench) tables(ctx context.Context) error {
	dir, err := b.newProject(ctx, files{"README.md": "# Sales\n"})
	if err != nil {
		return err
	}
	for _, t := range []struct {
		format string
		rows   int
		write  func(io.Writer, int) (float64, error)
	}{
		{"CSV", 1_000_000, writeSalesCSV}, {"CSV", 4_000_000, writeSalesCSV}, {"JSON", 1_000_000, writeSalesJSON}, {"XLSX", 1_000_000, writeSalesXLSX},
	} {
		progress("summarising %d rows of %s", t.rows, t.format)
		file, err := os.Create(filepath.Join(dir, "sales"))
		if err != nil {
			return err
		}
		out := bufio.NewWriter(file)
		sum, err := t.write(out, t.rows)
		err = errors.Join(err, out.Flush())
		size, _ := file.Seek(0, io.SeekCurrent)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		if err := b.summariseSales(ctx, dir, fmt.Sprintf("%s of %d rows (%d MB)", t.format, t.rows, size/1e6), t.rows, sum); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) summariseSales(ctx context.Context, dir, figure string, rows int, sum float64) error {
	o, err := b.scriptedOA()
	if err != nil {
		return err
	}
	defer o.shutdown()
	cmd := o.command(ctx, "--yes", "--json", "tool", "read_structured_file", `{"path":"sales"}`)
	cmd.Dir = dir
	started := time.Now()
	out, err := cmd.Output()
	took := time.Since(started)
	var result struct {
		Data struct {
			TotalRows int `json:"total_rows"`
			Summaries []struct{ Sum string }
		}
	}
	if err := errors.Join(err, json.Unmarshal(out, &result)); err != nil {
		return fmt.Errorf("%s: %w: %.300s", figure, err, out)
	}
	const amountColumn = 4
	if data := result.Data; data.TotalRows != rows || len(data.Summaries) <= amountColumn || data.Summaries[amountColumn].Sum != strconv.FormatFloat(sum, 'f', -1, 64) {
		return fmt.Errorf("%s should add up to %.2f, and gave %+v", figure, sum, data)
	}
	b.report.note(figure, fmt.Sprintf("%.1f s", took.Seconds()))
	if runtime.GOOS != "linux" {
		return nil
	}
	pid, err := o.daemonPid(ctx)
	if err != nil {
		return err
	}
	peak, err := strconv.Atoi(strings.TrimSuffix(procField(fmt.Sprintf("/proc/%d/status", pid), "VmHWM"), " kB"))
	if err != nil {
		return err
	}
	if strings.HasPrefix(figure, "XLSX") {
		b.report.note("  the daemon's peak memory, with a million distinct texts", fmt.Sprintf("%d MiB", peak>>10))
		return nil
	}
	b.report.check("  the daemon's peak memory", fmt.Sprintf("%d MiB", peak>>10), fmt.Sprintf("≤ %d MiB", tableMemoryTarget), peak>>10 <= tableMemoryTarget)
	return nil
}

func writeSalesCSV(w io.Writer, rows int) (float64, error) {
	_, err := io.WriteString(w, "number,customer,town,date,amount\r\n")
	return eachSale(rows, func(s sale) {
		fmt.Fprintf(w, "%d,\"%s\",%s,%s,%s\r\n", s.number, s.customer, s.town, s.date(), s.amount())
	}), err
}

func writeSalesJSON(w io.Writer, rows int) (float64, error) {
	before := "["
	sum := eachSale(rows, func(s sale) {
		fmt.Fprintf(w, `%s{"number":%d,"customer":%q,"town":%q,"date":%q,"amount":%s}`, before, s.number, s.customer, s.town, s.date(), s.amount())
		before = ",\n"
	})
	_, err := io.WriteString(w, "]")
	return sum, err
}

// writeSalesXLSX puts the customers among the shared texts, as Excel does. Those have to be held in memory.
func writeSalesXLSX(w io.Writer, rows int) (sum float64, err error) {
	text := func(s string) string { return `<c t="inlineStr"><is><t>` + s + `</t></is></c>` }
	fixed := func(xml string) func(io.Writer) { return func(w io.Writer) { fmt.Fprint(w, xml) } }
	zipped := zip.NewWriter(w)
	for name, write := range map[string]func(io.Writer){
		"xl/workbook.xml": fixed(`<workbook><sheets><sheet name="Sales" id="a"/></sheets></workbook>`),
		"xl/styles.xml":   fixed(`<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`),
		"xl/_rels/workbook.xml.rels": fixed(`<Relationships><Relationship Id="a" Type="worksheet" Target="sheet.xml"/>` +
			`<Relationship Type="styles" Target="styles.xml"/><Relationship Type="sharedStrings" Target="texts.xml"/></Relationships>`),
		"xl/texts.xml": func(w io.Writer) {
			fmt.Fprint(w, "<sst>")
			eachSale(rows, func(s sale) { fmt.Fprintf(w, "<si><t>%s</t></si>", s.customer) })
			fmt.Fprint(w, "</sst>")
		},
		"xl/sheet.xml": func(w io.Writer) {
			const firstDay = 45_292 // 2024-01-01
			fmt.Fprint(w, "<worksheet><sheetData><row>"+text("number")+text("customer")+text("town")+text("date")+text("amount")+"</row>")
			sum = eachSale(rows, func(s sale) {
				fmt.Fprintf(w, `<row r="%[1]d"><c r="A%[1]d"><v>%[2]d</v></c><c r="B%[1]d" t="s"><v>%[3]d</v></c>%[4]s<c r="D%[1]d" s="1"><v>%[5]d</v></c><c r="E%[1]d"><v>%[6]s</v></c></row>`,
					s.number+1, s.number, s.number-1, text(s.town), firstDay+s.day, s.amount())
			})
			fmt.Fprint(w, "</sheetData></worksheet>")
		},
	} {
		part, err := zipped.Create(name)
		if err != nil {
			return 0, err
		}
		write(part)
	}
	return sum, zipped.Close()
}
