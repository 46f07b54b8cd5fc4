// Package documents reads PDF and DOCX files.
package documents

// A Service is the document tools as a feature.
type Service struct{}
