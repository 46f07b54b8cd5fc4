// Package jargon knows the names that speech is likely to hold: a project's files and identifiers, and the owner's
// vocabulary. It tips the recogniser towards them, and puts them in place of their spoken forms.
//
// Plain English is left alone. Words become a name only if they sound like it and something shows that a name is
// meant: a spoken sign, a word such as "function", their place in the sentence, or their rarity.
package jargon
