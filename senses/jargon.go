package senses

import (
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sandbox"
	"github.com/oa/oa/senses/jargon"
	"github.com/oa/oa/senses/wire"
)

// JargonOf says where the caller's names are. Recent holds the files that their conversation has touched, the newest last,
// each absolute or relative to the project.
func JargonOf(c *feature.Caller, recent []string) wire.Jargon {
	j := wire.Jargon{Vocabulary: jargon.VocabularyFile(c.Home)}
	if !c.Project.Workspace {
		j.Project, j.Recent, j.Hidden = c.Project.Root, recent, append(sandbox.Credentials(c.Getenv), c.Home.Dir)
	}
	return j
}
