package daemon

func (f *features) addTables() {}
