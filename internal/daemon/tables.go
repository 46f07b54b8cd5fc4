package daemon

import "github.com/oa/oa/agent/toolbox/tables"

func (f *features) addTables() { f.all = append(f.all, tables.Feature()) }
