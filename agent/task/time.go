package task

import (
	"regexp"
	"strings"
	"sync"
)

type timeCues struct {
	about, foreign, remind, recall, timer, flag, agenda, manage *regexp.Regexp
	repeats, timed, timeFirst, timeLast, schedule, clause       *regexp.Regexp
}

var timePatterns = sync.OnceValue(func() timeCues {
	const (
		polite  = `(?is)^(?:(?:please|hey|ok|okay|also|and|can you|could you|would you|will you|i want you to|i need you to|i'd like you to),? )*`
		end     = `(?:,? (?:please|thanks))?[.!?\s]*$`
		day     = `(?:mon|tues|wednes|thurs|fri|satur|sun|week ?|work ?)days?|weekends?|mornings?|afternoons?|evenings?|nights?`
		unit    = `(?:s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?|months?|years?)`
		number  = `(?:\d+|an?|one|two|three|four|five|six|ten|fifteen|twenty|thirty|half an?|other)`
		clock   = `(?:\d{1,2}(?::\d\d)? ?[ap]\.?m\.?|\d{1,2}:\d\d|noon|midnight)`
		opener  = `(?:(?:every|each|once an?) (?:` + number + ` ?)?(?:` + day + `|` + unit + `)|hourly|daily|nightly|weekly|monthly|tomorrow|tonight|(?:on |next )?(?:` + day + `) at|at ` + clock + `|in ` + number + ` ?` + unit + `)\b`
		further = `(?:,? (?:at|on|and|in|in the|on the|of the|from|to|between|o'clock|[ap]\.?m\.?|utc|\d[\w:.]*|\w+/\w+|noon|midnight|` + day + `|` + unit + `))*`
		// A chore is work that makes sense again and again. Its opposite is a change to the code that has a time in it.
		chore = `(?:summari[sz]e|check|run|tell me|send me|show me|give me|let me know|fetch|pull|back ?up|report|review|look (?:at|for|up)|search|clean ?up|ping|scan|download)\b`
		work  = `(?:` + chore + `|(?:` + changeVerbs + `|` + createVerbs + `|` + runVerbs + `|say|list|read|find|count|open|send|copy|move|post|email|print)\b)`
		kind  = `(?:reminders?|(?:scheduled|recurring) (?:jobs?|tasks?)|attention items?)`
	)
	return timeCues{
		about: regexp.MustCompile(`\b(?:(?:my|an?|the|that|any|all|what|which) (?:\S+ )?` + kind + `|(?:my|today's|tomorrow's) (?:agenda|schedules?)|snooze|wake me|` +
			`(?:notify|alert|ping|nudge) me (?:in|at|on|every|tomorrow|when))\b`),
		repeats: regexp.MustCompile(`\b(?:every|each) (?:` + number + ` ?)?(?:` + day + `|minutes?|hours?|days?|weeks?|months?)\b`),
		foreign: regexp.MustCompile(`(?i)recu[eé]rdame|rappelle-moi|erinnere? mich|lembr[ae]-me|me lembre|ricordami|herinner me|напомни|提醒我|リマインド`),
		remind: regexp.MustCompile(polite + `(?:(` + opener + further + `),? (?:please )?)?` +
			`(?:remind me|((?:set|add|create|make|give me) (?:up )?(?:me )?an? (?:new )?reminder))[:,]? (.+?)` + end),
		timed:  regexp.MustCompile(`(?i)\b` + opener),
		recall: regexp.MustCompile(`(?i)^(?:(?:of|about|again),? )*(?:what|how|why|where|which|who|whether|when (?:i|we|did|was|is))\b`),
		timer:  regexp.MustCompile(polite + `(?:(?:set|start) an? (timer|alarm)|(wake) me(?: up)?) (?:for )?(.+?)` + end),
		flag:   regexp.MustCompile(polite + `flag (?:for (?:my )?attention:? (.+?)|(.+?) for (?:my attention|attention|later))` + end),
		agenda: regexp.MustCompile(polite + `(?:what(?:'s| is| do i have| have i got) (?:on (?:my |the |today's )?(?:agenda|schedule)|due|scheduled|coming up)|` +
			`(?:(?:show|list|tell|give|read)(?: me)? |what(?:'s| is| are) )?(?:all )?(?:my |the |today's )?(?:agenda|` + kind + `)|(?:show|list)(?: me)? my (?:jobs|schedules?)|` +
			`(?:what|which|do i have any|are there any) (?:` + kind + `|jobs are scheduled)(?: (?:do i have|are there|are set))?)(?: (?:for )?(?:today|tomorrow|this week))?` + end),
		manage: regexp.MustCompile(polite + `(cancel|delete|remove|pause|resume|snooze|complete|dismiss) (?:(?:the|my|that) )?(?:([\w' -]+?) )??(reminder|(?:scheduled )?job)` +
			`(?: (?:number )?#?(\d+)| (?:to|about|called|named) (.+?))?(?: (?:for|until|till|by) (.+?))?` + end),
		timeFirst: regexp.MustCompile(polite + `(` + opener + further + `[,:]? (?:(?:please|can you|could you|i want you to) )*` + work + `.*?)` + end),
		timeLast:  regexp.MustCompile(polite + `(` + chore + `(.*?),? ` + opener + further + `)` + end),
		schedule:  regexp.MustCompile(polite + `schedule:? (?:an? (?:job|task) )?(?:to |for |that )?(.*\b` + opener + `.*?)` + end),
		// In "check that it fires every hour" and "tell me the weather tomorrow" the time belongs to what is asked about.
		clause: regexp.MustCompile(`(?i)\b(?:that|which|if|whether|why|how|what|when|who|is|are|runs|fires|for|from|of|on)\s*$|\b(?:that|which|if|whether|why|how|when|who)\b|[.!?\n]\s`),
	}
})

// A TimeOrder is what a request's wording settles about reminders and jobs. The tools find the time in Text.
type TimeOrder struct {
	// Tool is reminder, scheduler or agenda.
	Tool, Action string
	// Text is what to be reminded of or to do, with its time. Which names the reminder or job that is there, and Until is a time that stood apart.
	Text, Which, Until string
}

// OnTime reports whether a request may be about a reminder, a scheduled job or the agenda.
func OnTime(request string) bool {
	if _, ok := ToKeepTime(request); ok {
		return true
	}
	text := opening(request)
	if !SpeaksOfReminders(text) && !timePatterns().repeats.MatchString(Plain(text)) {
		return false
	}
	// A program may have reminders of its own, or do something every hour.
	order := Read(text)
	return !order.Changes || !order.AboutFiles || strings.Contains(Plain(text), "remind me ")
}

// SpeaksOfReminders reports whether a request has a word for a reminder, a job or the agenda, and not only a time.
func SpeaksOfReminders(request string) bool {
	c, text := timePatterns(), opening(request)
	plain := Plain(text)
	_, rest, asked := strings.Cut(plain, "remind me ")
	return asked && !c.recall.MatchString(rest) || c.about.MatchString(plain) || c.foreign.MatchString(text)
}

// ToKeepTime reads a request that plainly sets, changes or lists reminders or jobs.
func ToKeepTime(request string) (TimeOrder, bool) {
	c, text := timePatterns(), strings.TrimSpace(request)
	if len(text) > readLimit || Typed(text) != text {
		return TimeOrder{}, false
	}
	if m := c.remind.FindStringSubmatch(text); m != nil {
		// "Add a reminder to README.md" is an edit.
		edits := m[2] != "" && Read(text).AboutFiles && !c.timed.MatchString(text)
		return TimeOrder{Tool: "reminder", Action: "set", Text: strings.TrimSpace(m[1] + " " + m[3])}, !edits && !c.recall.MatchString(m[3])
	}
	if m := c.timer.FindStringSubmatch(text); m != nil {
		what := map[string]string{"timer": "The timer is up", "alarm": "Alarm", "wake": "Wake up"}[strings.ToLower(m[1]+m[2])]
		return TimeOrder{Tool: "reminder", Action: "set", Text: what, Until: m[3]}, !Read(text).AboutFiles
	}
	if m := c.flag.FindStringSubmatch(text); m != nil {
		return TimeOrder{Tool: "reminder", Action: "flag", Text: m[1] + m[2]}, true
	}
	if c.agenda.MatchString(text) {
		return TimeOrder{Tool: "agenda"}, true
	}
	if m := c.manage.FindStringSubmatch(text); m != nil && len(Names(text)) == 0 {
		return manageOrder(m)
	}
	job := ""
	if m := c.timeFirst.FindStringSubmatch(text); m != nil {
		job = m[1]
	} else if m := c.schedule.FindStringSubmatch(text); m != nil {
		job = m[1]
	} else if m := c.timeLast.FindStringSubmatch(text); m != nil && !c.clause.MatchString(m[2]) && isForLater(m[1], m[2]) {
		job = m[1]
	}
	return TimeOrder{Tool: "scheduler", Action: "create", Text: job}, job != ""
}

// isForLater tells "check the disk every hour" and "run the tests at 5pm" from "check the weather tomorrow".
func isForLater(order, object string) bool {
	lower := strings.ToLower(order)
	_, moment, _ := strings.Cut(lower, strings.ToLower(object)+" ")
	first, _, _ := strings.Cut(moment, " ")
	verb, _, _ := strings.Cut(lower, " ")
	return listed("every each once hourly daily nightly weekly monthly", first) || listed("run pull back backup clean cleanup download", verb)
}

func manageOrder(m []string) (TimeOrder, bool) {
	order := TimeOrder{Tool: "reminder", Action: strings.ToLower(m[1]), Which: m[4] + m[5], Until: m[6]}
	if order.Which == "" {
		order.Which = m[2]
	}
	if kind := strings.ToLower(m[3]); kind != "reminder" {
		order.Tool = "scheduler"
		// "Remove the lint job" is as likely about a CI file.
		return order, order.Until == "" && (kind != "job" || m[4] != "" || listed("pause resume", order.Action))
	}
	if order.Action != "snooze" && order.Until != "" {
		order.Which, order.Until = strings.TrimSpace(order.Which+" "+order.Until), ""
	}
	return order, true
}
