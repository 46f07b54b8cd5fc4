package sandbox

// Main does nothing: Windows has no sandbox.
func Main() {}

func backends() []backend { return nil }
