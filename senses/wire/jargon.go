package wire

// Jargon is the names that speech is likely to hold. They bias recognition, and spoken forms are resolved to them.
type Jargon struct {
	// Project is the folder whose file names and identifiers count, or "".
	Project string `json:"project,omitempty"`
	// Hidden lists the files and folders that are not to be read.
	Hidden []string `json:"hidden,omitempty"`
	// Recent holds the files that the conversation has touched, the newest last.
	Recent []string `json:"recent,omitempty"`
	// Vocabulary is the file of the owner's corrections. It is read again with each Jargon.
	Vocabulary string `json:"vocabulary,omitempty"`
}
