package documents

import (
	"context"
	"fmt"

	"github.com/oa/oa/internal/feature"
)

// Text returns a PDF or DOCX file, told by its content, with a mark before each page of a PDF.
func (s *Service) Text(_ context.Context, _ *feature.Caller, name string, _ []byte) (string, error) {
	return "", fmt.Errorf("cannot read %s: no reader is connected", name)
}
