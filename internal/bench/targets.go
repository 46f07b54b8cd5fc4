package main

import "github.com/oa/oa/desktop/specimen"

// A target is a phrase, and the reaction that shows that its control was hit. Both are model-labelled.
type target struct{ phrase, reaction string }

// A gallery is a program with its targets.
type gallery struct {
	kind specimen.Kind
	// named go by their captions, described by role, ordinal, relation or synonym.
	named     []string
	described []target
	// absent are not there, or are hidden, covered or disabled.
	absent []string
}

func galleries() []gallery {
	return []gallery{
		{
			kind: specimen.GTK,
			named: []string{
				"Ledger", "Reports", "New invoice", "Undo", "Find", "Reload", "Email", "Passphrase", "Currency", "Yearly", "Paid", "Include tax",
				"Send a copy to me", "History", "Attachments", "Save", "Save As", "Cancel",
			},
			described: []target{
				{"the second Delete button", "Delete Toner"}, {"last Edit button", "Edit Staples"}, {"the Delete button next to Paper", "Delete Paper"},
				{"the field next to Email", "Email"}, {"the City field in Shipping", "Shipping City"}, {"Street under Billing", "Billing Street"},
				{"preferences", "Settings"}, {"refresh", "Reload"}, {"the first tab", "Summary"}, {"the drop-down", "Currency"},
				{"the password field", "Passphrase"}, {"Cancel in the Invoices window", "Cancel"},
			},
			absent: []string{"Print", "the fourth Delete button", "Send reminder", "Purge", "Save All", "Redo", "Taxes"},
		},
		{
			kind: specimen.Qt,
			named: []string{
				"Library", "Playback", "Play", "Stop", "Next track", "Artist", "Album", "Year", "Genre", "Shuffle", "Repeat all", "Show lyrics",
				"Speakers", "Headphones", "Open Road", "Podcasts", "Import",
			},
			described: []target{
				{"the Remove button to the right of Workout", "Remove Workout"}, {"first Rename button", "Rename Favourites"}, {"the Radio tab", "Radio"},
				{"the field below Artist", "Album"}, {"the third check box", "Show lyrics"}, {"settings", "Preferences"}, {"exit", "Quit"},
				{"the last item in the list", "Last Light"}, {"the combo box", "Genre"},
			},
			absent: []string{"Export", "Burn disc", "Previous track", "the Composer field", "Jazz", "Play in the Calculator window"},
		},
		{
			kind: specimen.Chromium,
			named: []string{
				"Home", "Offers", "Contact us", "Log in", "Basket", "Notifications", "First name", "Last name", "Phone", "PIN", "Country", "Gift wrap",
				"Standard", "Express", "Remarks", "Place order",
			},
			described: []target{
				{"the Add button in the row of Compost", "Add compost"}, {"second Remove button", "Remove can"}, {"the box next to Phone", "Phone"},
				{"the newsletter checkbox", "Newsletter"}, {"sign in", "Log in"}, {"shopping cart", "Basket"}, {"the second link", "Offers"},
				{"the Search plants field", "Search"}, {"the button right of Place order", "Back"},
			},
			absent: []string{"Log out", "Redeem voucher", "Refund", "Close account", "Imprint", "the Middle name field", "Cancel order"},
		},
	}
}

// calculatorKeys are galculator's, with what its display shows after each.
func calculatorKeys() []target {
	return []target{
		{"7", "7"}, {"8", "78"}, {"9", "789"}, {"4", "7894"}, {"5", "78945"}, {"6", "789456"}, {"1", "7894561"}, {"2", "78945612"},
		{"3", "789456123"}, {"0", "7894561230"}, {"+/-", "-7894561230"}, {"C", "0"}, {"9", "9"}, {"sqrt", "3"},
	}
}

// dialogButtons are zenity's, which prints the one that was pressed.
func dialogButtons() []string {
	return []string{"Overwrite", "Keep both", "Skip", "Rename", "Show folder"}
}

func tkTargets() []target {
	targets := []target{{"the field next to Company", "Company"}, {"the Room drop-down", "Room"}, {"the Parking check box", "Parking"}, {"the Next button", "Next"}}
	for _, name := range []string{
		"Guest", "Arrival", "Departure", "Telephone", "Postcode", "Passport number", "Voucher", "Board", "Floor", "Payment",
		"Breakfast", "Late checkout", "Pets allowed", "Book", "Clear form", "Check rates", "Print receipt", "Previous", "Help", "Exit",
	} {
		targets = append(targets, target{name, name})
	}
	return targets
}
