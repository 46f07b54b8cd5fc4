package daemon

func (f *features) addWeb() {}
