package when

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	// Windows and small containers have no zone files. This copy is a constant in the program's file,
	// so it takes no memory until a zone is missing from the machine.
	_ "time/tzdata"
)

// zoneNames lists the names of the IANA database, one a line, which Go cannot list.
//
//go:embed zones.txt
var zoneNames string

// zoneAliases has on each line a zone and other names for it. People write EST all year, so an abbreviation stands for its region.
// A name on several lines is ambiguous.
const zoneAliases = `UTC: utc, gmt, z, zulu
America/New_York: et, est, edt, eastern, us eastern, east coast, nyc, boston, washington dc, miami, atlanta, philadelphia
America/Chicago: ct, cst, cdt, central, us central, dallas, houston, austin
America/Denver: mt, mst, mdt, mountain, us mountain
America/Los_Angeles: pt, pst, pdt, pacific, us pacific, west coast, la, sf, san francisco, seattle, california, las vegas, san diego
America/Anchorage: akst, akdt
America/Halifax: ast, adt
America/St_Johns: nst, ndt
America/Sao_Paulo: brt, são paulo, rio de janeiro, brasilia
Pacific/Honolulu: hst
Pacific/Auckland: nzst, nzdt, new zealand, wellington
Europe/London: bst, uk, british, england, edinburgh, manchester
Europe/Dublin: ist, ireland
Europe/Lisbon: wet
Europe/Paris: cet, cest, central european, france
Europe/Berlin: germany, munich, frankfurt, hamburg
Europe/Rome: italy, milan
Europe/Madrid: spain, barcelona
Europe/Amsterdam: netherlands
Europe/Zurich: switzerland, geneva, zürich
Europe/Athens: eet, eest, eastern european, greece
Europe/Moscow: msk
Africa/Johannesburg: sast, south africa, cape town
Africa/Lagos: wat, nigeria
Asia/Jerusalem: ist, idt
Asia/Riyadh: ast
Asia/Dubai: gst, uae, abu dhabi
Asia/Karachi: pkt, pakistan
Asia/Kolkata: ist, india, indian, delhi, new delhi, mumbai, bangalore, bengaluru, chennai, hyderabad
Asia/Shanghai: cst, china, beijing, shenzhen
Asia/Hong_Kong: hkt
Asia/Singapore: sgt
Asia/Jakarta: wib
Asia/Bangkok: ict, thailand
Asia/Ho_Chi_Minh: vietnam, hanoi
Asia/Seoul: kst, korea, south korea
Asia/Tokyo: jst, japan, osaka, kyoto
Australia/Sydney: aest, aedt
Australia/Adelaide: acst, acdt
Australia/Perth: awst
`

var zones memo[string, *time.Location]

// Zone finds a zone by its IANA name, city, abbreviation or offset, in any letter case.
// The empty name is the machine's zone as it is now. Zone also accepts the name of any named zone that it returns.
func Zone(name string) (*time.Location, error) {
	if name = strings.TrimSpace(name); name == "" || strings.EqualFold(name, "local") {
		return machineZone(), nil
	}
	return zones.get(name, func(name string) (*time.Location, error) {
		zone, err := findZone(strings.ToLower(name))
		if zone == nil && err == nil {
			// The machine's database may be newer than the list.
			if zone, err = time.LoadLocation(name); err != nil {
				err = unknownZone(name)
			}
		}
		return zone, err
	})
}

func unknownZone(name string) error {
	return fmt.Errorf("no time zone is called %q; name one such as Europe/Rome, Tokyo or UTC+2", name)
}

// findZone takes a name in lower case, and returns nil and no error for what is no zone at all.
func findZone(name string) (*time.Location, error) {
	if offset := strings.TrimPrefix(strings.TrimPrefix(name, "utc"), "gmt"); len(offset) > 1 && strings.ContainsAny(offset[:1], "+-") {
		return offsetZone(offset)
	}
	found := aliased(strings.ReplaceAll(name, "_", " "))
	if len(found) == 0 {
		found = listed(strings.ReplaceAll(name, " ", "_"))
	}
	switch len(found) {
	case 0:
		return nil, nil
	case 1:
		return zones.get(found[0], time.LoadLocation)
	}
	return nil, fmt.Errorf("%q can mean %s; name one of them", strings.ToUpper(name), list(found, "or"))
}

func aliased(name string) (found []string) {
	if !strings.Contains(zoneAliases, name) {
		return nil
	}
	for line := range strings.Lines(zoneAliases) {
		if zone, aliases, _ := strings.Cut(strings.TrimSpace(line), ": "); slices.Contains(strings.Split(aliases, ", "), name) {
			found = append(found, zone)
		}
	}
	return found
}

// listed finds a whole name or else a city. Where the database has a city twice, both are one zone.
func listed(name string) (found []string) {
	for zone := range strings.FieldsSeq(zoneNames) {
		if strings.EqualFold(zone, name) {
			return []string{zone}
		}
		// Australia/North and Canada/Atlantic are no cities.
		if city := path.Base(zone); found == nil && strings.EqualFold(city, name) &&
			!slices.Contains([]string{"North", "South", "West", "East", "Center", "General", "ACT", "Wake", "Christmas", "Easter", "Reunion"}, city) {
			found = []string{zone}
		}
	}
	return found
}

// offsetZone reads +2, -0330 or +05:30. East is plus, unlike in the database's Etc/GMT+2.
func offsetZone(text string) (*time.Location, error) {
	hours, minutes, _ := strings.Cut(text[1:], ":")
	if minutes == "" && len(hours) > 2 {
		hours, minutes = hours[:len(hours)-2], hours[len(hours)-2:]
	}
	h, badHours := strconv.ParseUint(hours, 10, 8)
	m, badMinutes := strconv.ParseUint(cmp.Or(minutes, "0"), 10, 8)
	if badHours != nil || badMinutes != nil || h > 14 || m > 59 {
		return nil, fmt.Errorf("%q is no offset from UTC; write one such as UTC+2 or UTC-03:30", text)
	}
	seconds := int(h*hour + m*minute)
	if text[0] == '-' {
		seconds = -seconds
	}
	if seconds == 0 {
		return time.UTC, nil
	}
	return time.FixedZone(fmt.Sprintf("UTC%c%02d:%02d", text[0], h, m), seconds), nil
}

// ruleZone makes a zone of a POSIX rule, such as CET-1CEST,M3.5.0,M10.5.0/3. Go reads these only at the end of a zone file,
// so this is a file with no changes of its own.
func ruleZone(name, rule string) (*time.Location, error) {
	part := "TZif2" + strings.Repeat("\x00", 15+4*4) + "\x00\x00\x00\x01\x00\x00\x00\x04" + "\x00\x00\x00\x00\x00\x00UTC\x00"
	return time.LoadLocationFromTZData(name, []byte(part+part+"\n"+rule+"\n"))
}
