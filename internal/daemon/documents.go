package daemon

import "github.com/oa/oa/agent/toolbox/documents"

func (f *features) addDocuments() { f.documents = new(documents.Service) }
