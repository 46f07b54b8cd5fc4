package specimen

import (
	"net/http"
	"slices"
	"strings"
)

// Cases returns every case. None depends on another.
func Cases() []Case {
	return slices.Concat(forms(), repeats(), widgets(), timing(), scrolling(), boundaries(), windows(), documents())
}

func on(page string, steps ...Step) Case { return Case{page, page, steps} }

func (c Case) named(name string) Case {
	c.Name = name
	return c
}

func forms() []Case {
	return []Case{
		on("signin",
			fill("email", "dana@harbour.example", "user").at(`textbox "Email address"`),
			fill("password field", "tr0ub4dor &3", "password").at(`textbox "Password"`),
			tick("keep me signed in", "stay").at(`checkbox "Keep me signed in"`),
			refuse(Click, "Sign in with Facebook", ""),
			click("Sign in button", "submit").at(`button "Sign in" `).wants("sent", "user=dana@harbour.example&pw=tr0ub4dor &3&website=&stay=on").says("MV-20417")),
		on("checkout",
			fill("Email", "ines@costa.example", "email").at(`textbox "Email`),
			fill("delivery first name", "Inês", "delivery first-name").at("Delivery address", `textbox "First name"`),
			fill("Postcode in the billing address", "1100-148", "billing postcode").at("Billing address", `textbox "Postcode"`),
			fill("delivery city", "Lagos", "delivery town-or-city").at("Delivery address", `textbox "Town or city"`),
			refuse(Type, "Last name", "Costa"),
			pick("delivery country", "Niger", "delivery country").at("Delivery address", `combobox "Country"`),
			refuse(Select, "billing country", "Atlantis"),
			tick("Express delivery", "express").at(`radio "Express`),
			tick("agree to the terms checkbox", "terms").at(`checkbox "I agree`),
			click("Place order", "place").at(`button "Place order"`).says("FG-88213")),
		on("legacy",
			fill("permit number", "R-55102", "permit").at(`cell "Permit No.`, "textbox"),
			fill("Surname", "O'Neill", "surname").at(`cell "Surname`, "textbox"),
			fill("Vehicle Reg", "MV31 KLO", "vehicle").at(`cell "Vehicle Reg.`, "textbox"),
			do(Select, "zone", "B - Station").wants("zone", "B - Station").at(`cell "Zone:"`, "combobox"),
			tick("12 months", "twelve").at("text: 6 months", "radio"),
			click("submit", "submit").at(`button "Submit`)),
		on("profile",
			fill("Display name", "Dana Reyes-Müller 李", "name").at(": Dana Reyes"),
			fill("job title", "", "job").at(": Designer"),
			refuse(Type, "Login", "other@harbour.example"),
			fill("location", "Porto", "location").at(`textbox "Add a location"`),
			fill("About you", "Type and print.\nAsk me about \"ink\".", "bio").at(`textbox "About you"`),
			click("Save", "save").at(`button "Save changes"`).wants("saved", "bio,job,location,name").says("Profile updated")),
		on("booking",
			pick("hall", "Mill Barn", "hall").at(`combobox "Which hall?"`),
			fill("date", "2031-03-09", "date").at(`textbox "Date of your event"`),
			fill("start time", "18:30", "time").at(`textbox "Start time"`),
			fill("guests", "45", "guests").at(`spinbutton "Number of guests"`),
			fill("temperature slider", "22", "heat").at(`slider "Room temperature"`),
			pick("Equipment", "Tea urn", "equipment").at(`listbox "Equipment"`),
			click("Request booking", "submit").at(`button "Request booking"`)),
		on("survey",
			tick("Yes for Do you have a library card", "card yes").at("library card?", `radio "Yes"`),
			tick("No under visit with children", "children no").at("with children?", `radio "No"`),
			tick("Good for Staff", "Staff Good").at(`rowheader "Staff"`, "radio", "radio", "radio"),
			tick("Fiction", "Fiction").at(": Fiction"),
			click("send answers", "send").at(`button "Send my answers"`)),
		on("wizard",
			fill("postcode", "MV1", "postcode").at(`textbox "What is your postcode?"`),
			click("Continue", "next1").at(`button "Continue"`).says("Enter a full postcode"),
			fill("postcode", "MV4 7QT", "postcode").at(`textbox "What is your postcode?"`),
			click("Continue", "next1").at(`button "Continue"`).says("Garden waste"),
			tick("Recycling", "Recycling").at(`radio "Recycling"`),
			click("Continue", "next2").at(`button "Continue"`),
			click("accept and send", "send").at(`button "Accept and send"`)),
		on("verify",
			do(Type, "mobile number", "5550142398").at(`textbox "Mobile number"`).touching("phone").wants("masked", "(555) 014-2398"),
			click("text me a code", "send").at(`button "Text me a code"`),
			Step{Action: Type, Target: "Digit 1", Text: "493817", KeyByKey: true}.at(`textbox "Digit 1"`).touching("digit").wants("code", "493817")),
		on("home",
			fill("search box", "dry bag", "search").at("searchbox"),
			press("Enter").touching("search-go").wants("query", "?q=dry+bag"),
			pick("sort by", "Price: high to low", "sort").at(`combobox "Sort by"`),
			click("page 3", "page 3").at(`link "3"`).wants("query", "?page=3"),
			click("next page", "next").at(`link "Next page"`).wants("query", "?page=2"),
			do(Back, "", "").wants("query", "?page=3")).named("search"),
	}
}

func repeats() []Case {
	return []Case{
		on("members",
			click("Edit for Priya Raman", "edit Priya Raman").at(`link "Priya Raman"`, `button "Edit"`),
			refuse(Click, "Remove", ""),
			refuse(Click, "Remove Priya", ""),
			refuse(Click, "Remove in the row of Marcus Webb", ""),
			click("Remove button in Ann Lee's row", "remove Ann Lee").at(`link "Ann Lee"`, `button "Remove"`),
			tick("checkbox next to Chen Wei", "tick Chen Wei").at(`link "Ben Lindqvist"`, "checkbox"),
			pick("role of Tomas Herrera", "Admin", "role Tomás Herrera").at(`link "Tomás Herrera"`, "combobox"),
			click("last Edit button", "edit Zoë Martin").at(`link "Zoë Martin"`, `button "Edit"`)),
		on("cards",
			click("Add to basket for the Fjord flask", "add Fjord flask").at(`link "Fjord flask"`, `button "Add to basket"`).says("Added to your basket"),
			click("add Delta towel to basket", "add Delta towel").at(`link "Delta towel"`, `button "Add to basket"`),
			click("wish list button on Kestrel lantern", "wish Kestrel lantern").at(`link "Kestrel lantern"`, `button "Save to wish list"`),
			click("second Add to basket button", "add Boulder stove").at(`link "Boulder stove"`, `button "Add to basket"`),
			refuse(Click, "Add to basket for the Fjord kayak", ""),
			tick("waterproof filter", "Waterproof").at(`checkbox "Waterproof"`),
			click("Isle compass", "open Isle compass").at(`link "Isle compass"`).wants("at", "/section/isle-compass")),
		on("pricing",
			click("Choose plan under Team", "choose Team").at(`button "Choose plan"`, `button "Choose plan"`),
			click("Learn more about Payroll", "more Payroll").at(": Payroll", `link "Learn more"`)),
		on("inbox",
			do(Hover, "Lunch on Thursday?", "").at("Lunch on Thursday?").wants("over", "Lunch on Thursday?"),
			click("Archive", "Archive Lunch on Thursday?").at(`button "Archive"`),
			click("the message Photos from the shoot", "open Photos from the shoot").at("Photos from the shoot").says("shared folder")),
	}
}

func widgets() []Case {
	return []Case{
		on("dropdowns",
			click("Payment terms dropdown", "terms-box").at(`combobox "Payment terms"`).says("Net 60"),
			click("Net 30", "Net 30").at(`option "Net 30"`).wants("terms", "Net 30"),
			pick("Currency", "Swiss franc", "currency").at(`combobox "Currency"`).touching("currency-box", "Swiss franc")),
		on("journey",
			fill("From", "Manch", "From").at(`combobox "From"`),
			click("Manchester Piccadilly", "Manchester Piccadilly").at(`option "Manchester Piccadilly"`),
			fill("To field", "New", "To").at(`combobox "To"`),
			click("Newcastle suggestion", "Newcastle").at(`option "Newcastle"`),
			click("Find trains", "find").at(`button "Find trains"`).wants("journey", "Manchester Piccadilly to Newcastle")),
		on("settings",
			click("Notifications tab", "tab Notifications").at(`tab "Notifications"`),
			click("weekly digest toggle", "switch Weekly digest").at("Weekly digest", "switch"),
			click("Advanced options", "advanced").at("Advanced options"),
			tick("pause at weekends", "quiet").at(`checkbox "Pause`),
			click("Save", "save").at(`button "Save"`)),
		on("divs",
			click("slate blue", "Slate blue").at("Slate blue"),
			click("size L", "size L").at(": M", ": L"),
			click("+", "more").at(": +"),
			click("Add to bag", "add").at("ADD TO BAG"),
			click("×", "dismiss").at("×")),
		on("calendar",
			do(Click, "Collection date", "").at(`textbox "Collection date"`).touching("day").says("March 2031"),
			click("next month", "next").at(`button "Next month"`),
			click("14", "day 14").at(`gridcell "14"`).wants("date", "14 April 2031")),
		on("files",
			click("Finance folder", "Finance").at(`treeitem "▸ Finance"`),
			click("Tax returns", "Tax returns").at(`treeitem "Tax returns"`),
			click("more actions for budget-2031.xlsx", "menu budget-2031.xlsx").at("budget-2031.xlsx", `button "More actions"`),
			click("Rename", "Rename budget-2031.xlsx").at(`menuitem "Rename"`)),
		on("home",
			do(Hover, "Camping", "").at(`link "Camping"`).says("Sleeping bags"),
			do(Hover, "Cooking", "").at(`link "Cooking"`).says("Water filters"),
			click("Water filters", "filters").at(`link "Water filters"`).wants("at", "/section/water-filters"),
			do(Back, "", "").wants("at", "/home")).named("menus"),
		on("tooltip",
			do(Hover, "how this is worked out", "").at(`"How this is worked out"`).wants("tip", "shown").says("12 seats"),
			do(Hover, "Payment methods", "").at("Payment methods").wants("menu", "true"),
			click("direct debit", "debit").at(`link "Set up direct debit"`)),
		on("keys",
			press("?").wants("help", "shown"),
			press("Ctrl+K").wants("palette", "open"),
			press("Escape").wants("palette", "closed"),
			press("Control+k").wants("palette", "open"),
			fill("command box", "new", "command").at(`textbox "Type a command"`),
			press("ArrowDown").wants("highlight", "New expense"),
			press("Enter").wants("ran", "New expense"),
			fill("Hours", "75", "hours").at(`textbox "Hours"`),
			press("Backspace").wants("hours", "7"),
			press("Tab").wants("focus", "rate")),
		on("editor",
			fill("headline", "Office closed on Friday", "title").at("Add a headline"),
			fill("message body", "The boiler is being replaced.", "body").at(`textbox "Message body"`),
			press("Control+a").wants("selected", "The boiler is being replaced."),
			click("Bold", "Bold").at(`button "Bold"`).touching("body").wants("bold", "The boiler is being replaced."),
			click("Post", "post").at(`button "Post"`)),
	}
}

func timing() []Case {
	return []Case{
		on("late",
			click("Generate report", "run").at(`button "Generate report"`),
			do(Wait, "", "Your report is ready").says("View report"),
			click("View report", "view").at(`link "View report"`)),
		on("disabled",
			refuse(Click, "Import from a spreadsheet", ""),
			fill("Project name", "Lido signs", "name").at(`textbox "Project name"`),
			click("Create project", "create").at(`button "Create project"`),
			click("Publish", "publish").at(`button "Publish"`).wants("published", "true")),
		on("moving",
			click("Win a voucher", "spin").at(`button "Win a voucher"`),
			click("Quick basket", "open").at(`button "Quick basket"`),
			click("Check out", "checkout").at(`button "Check out"`)),
		on("busy",
			click("Sync with bank", "sync").at(`button "Sync with bank"`),
			click("Approve printer ink", "approve Printer ink").at(`cell "Printer ink"`, `button "Approve"`)),
		on("consent",
			refuse(Click, "Save article", ""),
			click("reject cookies", "reject").at(`button "Reject all"`),
			click("show comments", "comments").at(`button "Show 41 comments"`),
			click("Save article", "save").at(`button "Save article"`)),
		on("todo",
			fill("What needs doing?", "Order envelopes", "new").at(`textbox "What needs doing?"`),
			press("Enter").wants("tasks", "5"),
			tick("checkbox for Call the printer", "done Call the printer").at("Order envelopes", "checkbox"),
			click("delete Book the photographer", "delete Book the photographer").at("Book the photographer", `button "Delete"`).wants("tasks", "4"),
			refuse(Click, "delete Book the photographer", "")),
	}
}

func scrolling() []Case {
	return []Case{
		on("terms",
			do(Scroll, "Tenancy terms", "bottom").at(`region "Tenancy terms"`).wants("read", "all"),
			click("I accept", "accept").at(`button "I accept"`),
			tick("Plot 33", "plot 33").at(`radio "Plot 33"`)),
		on("feed",
			do(Scroll, "", "bottom").wants("batch 2", "loaded"),
			do(Scroll, "", "bottom").wants("batch 3", "loaded"),
			click("Share on the Thorney warning", "share Thorney").at("Flood warning for Thorney", `button "Share"`)),
		on("virtual",
			do(Scroll, "invoice list", "bottom").at(`list "Invoice list"`).wants("list", "at its end"),
			click("Send reminder for INV-1498", "remind 1498").at("INV-1498", `button "Send reminder"`)),
		on("catalogue",
			click("Request a printed catalogue", "catalogue").at(`button "Request a printed catalogue"`).says("on its way"),
			click("Add to basket for Rowan rope", "add Rowan rope").at(`link "Rowan rope"`, `button "Add to basket"`)),
	}
}

func boundaries() []Case {
	return []Case{
		on("frames",
			fill("Application number", "31/00482/FUL", "number").at(`textbox "Application number"`),
			click("Look up", "look").at(`button "Look up"`),
			fill("your comment", "It would shade our garden.", "comment").at(`textbox "Your comment"`),
			click("Submit comment", "post").at(`button "Submit comment"`)),
		on("payment",
			fill("card number", "4000123412349010", "card").at(`textbox "Card number"`),
			fill("expiry", "04/33", "expiry").at(`textbox "Expiry date"`),
			fill("CVC", "737", "cvc").at(`textbox "Security code"`),
			pick("issuing country", "Ireland", "country").at(`combobox "Issuing country"`),
			click("Pay button", "pay").at(`button "Pay £`).wants("paid", "9010")),
		on("chat",
			click("Chat with us", "launch").at(`button "Chat with us"`),
			fill("message box", "Do you sell tent pegs?", "message").at(`textbox "Write a message`),
			press("Enter").wants("asked", "Do you sell tent pegs?"),
			click("Helpful", "good").at(`button "Helpful"`)),
		on("shadow",
			fill("company name", "Larch & Sons", "Company name").at(`textbox "Company name"`),
			fill("VAT number", "GB 123 4567 89", "VAT number").at(`textbox "VAT number"`),
			tick("monthly statements", "Send statements monthly").at(`checkbox "Send statements monthly"`),
			click("Add customer", "Add customer").at(`button "Add customer"`)),
		on("closed",
			tick("Weekends only", "weekends").at(`radio "Weekends only"`),
			fill("your street", "Jetty Road", "street").at(`textbox "Your street`),
			click("Vote", "vote").at(`button "Vote"`).says("58% agree")),
	}
}

// A click that opens a dialog stops the page, which may then report it only after the answer.
func opensDialog(target, key string) Step { return do(Click, target, "").touching(key) }

func windows() []Case {
	return []Case{
		on("confirm",
			opensDialog("Delete project", "delete").at(`button "Delete project"`).says("for good?"),
			do(Dismiss, "", "").touching("delete").wants("deleted", "false"),
			opensDialog("Archive project", "archive").at(`button "Archive project"`).says("to the archive?"),
			do(Accept, "", "").touching("archive").wants("archived", "true")),
		on("prompt",
			opensDialog("Rename board", "rename").at(`button "Rename board"`).says("New name for the board"),
			do(Accept, "", "Signage ideas").touching("rename").wants("name", "Signage ideas"),
			opensDialog("Copy link", "copy").at(`button "Copy link"`).says("on your clipboard"),
			click("Add to favourites", "star").at(`button "Add to favourites"`).touching("copy")),
		on("modal",
			click("Revoke", "revoke").at(`button "Revoke"`).says("Revoke this key?"),
			press("Escape").wants("dialog", "closed"),
			click("Revoke", "revoke").at(`button "Revoke"`),
			click("Revoke", "really").at("Revoke this key?", `button "Revoke"`),
			click("Create key", "new").at(`button "Create key"`),
			fill("Name", "Backups", "name").at(`heading "Create key"`, `textbox "Name"`),
			click("Create key", "create").at(`heading "Create key"`, `button "Create key"`)),
		on("popup",
			click("Connect Postbox", "connect Postbox").at("Postbox", `button "Connect"`),
			fill("Postbox address", "dana@postbox.example", "address").at(`textbox "Postbox address"`),
			click("Allow", "allow").at(`button "Allow"`).wants("granted", "dana@postbox.example"),
			click("Import contacts", "import").at(`button "Import contacts"`)),
		on("tabs",
			click("size chart link", "chart").at(`link "boot size chart"`),
			click("Show in inches", "inches").at(`button "Show in inches"`),
			do(Tabs, "", "").says("Summit boots", "Boot size chart"),
			do(Tabs, "Summit boots", ""),
			pick("Size", "UK 8.5", "size").at(`combobox "Size"`),
			click("Buy now", "buy").at(`button "Buy now"`)),
		on("spa",
			click("Northwind Bank", "northwind").at(`link "Northwind Bank"`).wants("route", "?customer=northwind").says("£2,310"),
			click("Notes", "notes").at(`link "Notes"`).wants("route", "?customer=northwind&notes"),
			do(Back, "", "").wants("route", "?customer=northwind"),
			click("Send statement", "statement northwind").at(`button "Send statement"`),
			do(Back, "", "").wants("route", "list"),
			click("Larch and Sons", "larch").at(`link "Larch & Sons"`).wants("route", "?customer=larch")),
	}
}

func documents() []Case {
	holds := func(text string) func([]byte) bool {
		return func(content []byte) bool { return string(content) == text }
	}
	isA := func(mediaType string) func([]byte) bool {
		return func(content []byte) bool { return strings.HasPrefix(http.DetectContentType(content), mediaType) }
	}
	return []Case{
		on("upload",
			do(Upload, "Proof of address", "gas-bill.txt").at(`button "Proof of address"`).touching("proof").wants("proof text", Uploads()["gas-bill.txt"]),
			do(Upload, "Browse files", "logbook.txt").at(`button "Browse files"`).touching("vehicle").wants("vehicle text", Uploads()["logbook.txt"])),
		on("download",
			do(Download, "Download for February", "").at(`cell "February"`, `link "Download"`).wants("get February", clicked).saves(holds(statement("February"))),
			do(Download, "Export all as CSV", "").at(`button "Export all as CSV"`).wants("export", clicked).saves(holds("month,balance\nJanuary,4120\nFebruary,3870\nMarch,5045\n"))),
		on("errors",
			click("Refresh figures", "refresh").at(`button "Refresh figures"`).wants("status", "503"),
			do(Console, "", "").says("forecast request was refused", "quarterly"),
			do(Network, "", "").says("/api/forecast", "503", "/missing/chart.png", "404")),
		on("article",
			do(Snapshot, "", "").says("Oyster beds recover faster"),
			do(Read, "", "").says("five years of monitoring", "17,850", "September spring tides"),
			do(DOM, "#count", "").says("<td>41,200"),
			do(Evaluate, "", "window.edition.number").says("7314"),
			do(Screenshot, "", "").saves(isA("image/")),
			do(PDF, "", "").saves(isA("application/pdf"))),
	}
}
