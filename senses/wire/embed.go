package wire

// Embed returns a vector for each text, one after the other, as little-endian floats.
const Embed Op[EmbedRequest, None, []byte] = "embed"

// An EmbedRequest holds short texts. The end of a long one is ignored.
type EmbedRequest struct {
	Parts Parts    `json:"parts"`
	Texts []string `json:"texts"`
}
