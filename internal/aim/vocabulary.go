package aim

import (
	"slices"
	"strings"
	"sync"
)

const (
	separators wordList = `... : & | — · • ： "`
	shortWords wordList = "am an as at be by do go hi id if in ip is it me my no of ok on or pc so to tv ui un up us we"
	// qualifiers change what a command does, so none may be left out of a name or added to it.
	qualifiers wordList = "as all none no not non dont never without except only other others everything every permanently forever again anyway later off next previous"
	// fillers join the words of a name, and say little by themselves.
	fillers wordList = "to of for in on at with from by into or i me is it that as"
	// menuTitles stand so close in a menu bar that OCR may read them as one line.
	menuTitles wordList = "file edit view insert format tools window help go search history bookmarks options document selection run terminal table data"
	// commands are names that a following noun changes: "New folder" is not "New".
	commands wordList = `new add open close save delete remove print import export copy cut paste move rename edit view show hide reset clear
		restore create insert select find search replace share send upload download sync refresh update apply change start stop run exit quit`
	// ordinary words lie one slip from another word, and are no slip themselves.
	ordinary wordList = `contact contract content context complete compete trial trail angle angel quite quiet filter filler
		resent present preset reset recent resend resize resume latter later letter border broader header heater stating starting
		setting sitting seating string spring sorting sporting storing strong scrap scrape planet planning launch lunch chart chat
		thread tread through though thorough county country course source expert export inspect insect insert desert dessert
		internal interval external eternal relay replay reply reserve reverse revert remote remove review preview revise device
		caption capital position collection correction connection conversion conversation general generic public publish formal format
		forward foreword manage manager message massage personal personnel process protect project product produce provide provider
		receive receiver record recorder render reader sender server service severe signal single simple sample stable staple state static
		status statue window widow windows winter writer waiter`
)

// synonymRows name one thing each. An entry may be in several: inside a longer name its first row counts.
const synonymRows = `settings preferences options configuration prefs config gear cog
url web-address address-and-search-bar url-bar location-bar
delete remove erase
quit exit
close dismiss x ×
ok okay confirm accept
cancel abort
search find look-up
new add create
edit modify change
refresh reload
back go-back back-arrow previous prev
next forward continue proceed
sign-in log-in log-on sign-on
sign-out log-out log-off
sign-up register create-account
submit send
help assistance support
about about-us
info information details
properties attributes
folder directory
picture image photo pic
email mail e-mail-address
phone telephone tel phone-number telephone-number
username user-id login-name
password passphrase passcode
surname last-name family-name
first-name given-name forename
zip postcode postal-code zip-code
city town
company organization organisation
quantity qty
color colour
favorite favourite bookmark
center centre
gray grey
font typeface
sound audio
display monitor screen
app application program
start begin launch
stop halt
restart reboot
shut-down power-off
duplicate clone
clear wipe
chrome chromium google-chrome
browser chromium
browser firefox
calculator calc
zoom-in magnify enlarge
zoom-out shrink
maximize maximise
minimize minimise
trash bin recycle-bin wastebasket rubbish-bin
cart basket shopping-cart shopping-basket shopping-bag
buy purchase
enable turn-on activate
disable turn-off deactivate
mute silence
notification alert
comment remark
message msg
wallpaper background
theme color-scheme colour-scheme
shortcuts hotkeys keyboard-shortcuts
birthday date-of-birth birth-date dob
customer client
country nation
movie film
spelling spell-check
word-wrap line-wrap wrap-lines
remember-me keep-me-signed-in stay-signed-in keep-me-logged-in stay-logged-in
more ... ⋯ ⋮ more-options
menu ☰ ≡ hamburger
0 zero
1 one
2 two
3 three
4 four
5 five
6 six
7 seven
8 eight
9 nine
10 ten
11 eleven
12 twelve
+ plus plus-sign addition
+ add
- minus minus-sign subtract subtraction dash
× * x times multiply multiplication multiplied-by asterisk
÷ / divide division divided-by slash
= equals equal equals-sign equal-sign
. point dot decimal decimal-point period
, comma
% percent percentage percent-sign
√ sqrt square-root root
± +/- plus-minus negate change-sign
( open-parenthesis left-parenthesis open-bracket left-bracket
) close-parenthesis right-parenthesis close-bracket right-bracket
π pi
? question-mark help
⌫ ← <- backspace
c clear
ac all-clear clear-all
ce clear-entry
< ‹ ← back previous left-arrow
> › → next forward right-arrow`

// rivalRows hold words that are near in meaning and must never be taken for each other.
const rivalRows = `in out
on off
yes no
ok cancel apply
up down left right top bottom center middle
enable disable
enabled disabled
import export
undo redo
open close save
upload download
show hide
add remove delete edit
start stop pause resume restart play
next previous back first last
forward backward back reply
cut copy paste move
increase decrease
maximize minimize restore
max min
maximum minimum
more less fewer
larger smaller bigger
accept reject decline
allow deny block
expand collapse
light dark
login logout signup
ascending descending
horizontal vertical
horizontally vertically
width height length
row column
before after
above below
old new current
public private
input output
file folder
tab window
send receive
sent received inbox outbox
from to
read write
encrypt decrypt
encode decode
attach detach
online offline
male female
portrait landscape
header footer
upper lower
uppercase lowercase
superscript subscript
bold italic underline
small medium large
low medium high
billing shipping
audio video
username password
today tomorrow yesterday
second minute hour day week month year
hourly daily weekly monthly yearly
north south east west
red green blue yellow orange purple pink black white gray brown
monday tuesday wednesday thursday friday saturday sunday
january february march april may june july august september october november december`

// A table gives the rows in which the key of a name stands.
type table map[string][]int

var (
	synonyms = sync.OnceValue(func() table { return readTable(synonymRows) })
	rivals   = sync.OnceValue(func() table { return readTable(rivalRows) })
)

func readTable(rows string) table {
	t := table{}
	for i, row := range strings.Split(rows, "\n") {
		for entry := range strings.FieldsSeq(row) {
			key := nameOf(split(entry)).key
			t[key] = append(t[key], i)
		}
	}
	return t
}

func (t table) together(a, b string) bool {
	return slices.ContainsFunc(t[a], func(row int) bool { return slices.Contains(t[b], row) })
}

// opposed reports whether two stems exclude each other, by the table or as "mute" and "unmute" do.
func opposed(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if prefix, ok := strings.CutSuffix(b, a); ok && len(a) > 2 && wordList("un dis de non in im re").has(prefix) {
		return true
	}
	return a != b && rivals().together(a, b)
}

// known reports whether a word is one that people mean when they write it.
func known(w word) bool {
	return ordinary.has(w.text) || ordinary.has(w.stem) || commands.has(w.stem) || synonyms()[w.stem] != nil || rivals()[w.stem] != nil
}
